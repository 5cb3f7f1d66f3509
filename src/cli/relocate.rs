use super::console::{Console, Exit};
use super::scope;
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{Memory, refile};

/// Move memories to another project, or make them global
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory move c71e --global", mut_group("scope", |group| group.required(true)))]
pub struct Arguments {
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    #[command(flatten)]
    scope: scope::Writing,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let target = arguments.scope.target(&memory)?;
    let changed =
        console.retiring(&memory, |it| refile::relocate(&memory, &arguments.ids, &target, &it))?;
    console.changed(&changed, &changed.records)
}
