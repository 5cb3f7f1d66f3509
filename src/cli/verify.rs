use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::text::count;

/// Check that a capsule or a recipe is exactly as it was exported
///
/// To know who made it, compare its SHA-256 with one that its sender gave you another way.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory verify recipe.zip")]
pub struct Arguments {
    file: std::path::PathBuf,
}

pub fn run(arguments: Arguments, _: Environment, console: &Console) -> Result<Exit> {
    console.report(&crate::verify(arguments.file)?, |page, it| {
        let holds = match it.kind {
            "capsule" => count(it.runs, "run"),
            _ => format!("{} and {}", count(it.memories, "memory"), count(it.skills, "skill")),
        };
        page.line(format!("A sound {} of {holds}.\nSHA-256: {}", it.kind, it.digest));
    })
}
