use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{self, Memory};

/// Revert a change as a new commit, keeping later ones
///
/// Without a commit it takes the latest change that is not a sync, and repeated it walks back.
/// Memories that have changed since are left alone and named. What is undone is not learned again.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dsh-memory undo\n  dsh-memory undo 3f9a1c20")]
pub struct Arguments {
    /// A commit, as `dsh-memory log` shows it
    commit: Option<String>,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let undone = ops::undo::undo(&Memory::open(environment)?, arguments.commit.as_deref())?;
    for skipped in &undone.skipped {
        console.warn(format!("skipped {}: {}", skipped.path, skipped.reason));
    }
    console.report(&undone, |page, undone| match undone.commit {
        Some(commit) => {
            _ = page
                .line(format!("Undid \"{}\" (commit {}).", undone.subject, commit.short()))
                .changes(&undone.changes)
        }
        None if let Some(skill) = &undone.unapproved => {
            _ = page.line(format!(
                "Undid the approval of the skill {skill}; it waits for review again."
            ))
        }
        None => _ = page.line(format!("Nothing of \"{}\" is left to undo.", undone.subject)),
    })
}
