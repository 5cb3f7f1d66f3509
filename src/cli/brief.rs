use super::console::{Console, Exit};
use super::scope;
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{Memory, brief};

/// Print the block that an agent is given when a session starts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory brief --budget 3000")]
pub struct Arguments {
    /// The size of the whole block [default: brief.max_chars]
    #[arg(long, value_name = "CHARS")]
    budget: Option<usize>,
    #[command(flatten)]
    scope: scope::Reading,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let target = arguments.scope.target(&memory)?;
    console.report(&brief::brief(&memory, &target, arguments.budget, None)?, |page, given| {
        page.put(&given.block).put(if given.block.is_empty() { "" } else { "\n" });
    })
}
