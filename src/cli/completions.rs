use clap_complete::Shell;

use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;

/// Print the completions for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  dsh-memory completions bash > ~/.local/share/bash-completion/completions/dsh-memory"
)]
pub struct Arguments {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(arguments: Arguments, _: Environment, console: &Console) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut super::definition(),
        env!("CARGO_PKG_NAME"),
        &mut script,
    );
    let script = String::from_utf8_lossy(&script);
    console.report(&serde_json::json!({ "script": script }), |page, _| _ = page.put(&script))
}
