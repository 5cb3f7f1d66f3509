use std::process::Command;

use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::{At, Error, Result};
use crate::platform;

/// Start a program with some variables set, and without a window; a task of Windows' can do neither
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {
    /// NAME=VALUE..., then the program and its arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

pub fn run(Arguments { words }: Arguments, _: Environment, _: &Console) -> Result<Exit> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let variables = words.iter().map_while(|word| word.split_once('=').filter(|it| is_name(it.0)));
    let [program, arguments @ ..] = &words[variables.clone().count()..] else {
        return Err(Error::BadRequest("expected a program".to_owned()));
    };
    let mut command = Command::new(program);
    platform::detach(command.args(arguments).envs(variables)).map(|_| Exit::Done).at("run", program)
}
