use super::console::{Console, Exit};
use super::install::{Choice, render};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::install;

/// Disconnect an agent, or remove the timer; the memory stays
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory uninstall dsh")]
pub struct Arguments {
    #[command(flatten)]
    choice: Choice,
}

pub fn run(
    Arguments { choice }: Arguments,
    environment: Environment,
    console: &Console,
) -> Result<Exit> {
    console.report(&install::uninstall(&environment, choice.what, choice.dry_run)?, render)
}
