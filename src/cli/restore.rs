use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{Memory, refile};

/// Bring archived or superseded memories back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory restore c71e")]
pub struct Arguments {
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let changed = console.retiring(&memory, |it| refile::restore(&memory, &arguments.ids, &it))?;
    console.changed(&changed, &changed.records)
}
