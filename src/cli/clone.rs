use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{Context, share};
use crate::text::count;

/// Make a new store from a backup or a remote
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory clone ~/memory.bundle")]
pub struct Arguments {
    #[arg(value_name = "FILE|URL")]
    source: String,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let cloned = share::clone(Context::load(environment)?, &arguments.source)?;
    console.warn_of_leaks(&cloned.secrets);
    console.report(&cloned, |page, cloned| {
        page.line(format!(
            "Made the store at {}, with {}.",
            cloned.root.display(),
            count(cloned.memories, "memory")
        ));
    })
}
