use std::path::PathBuf;

use super::console::{Console, Exit, Page};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{Memory, clear};
use crate::text::count;

/// Empty the memory, in a way that can be undone
///
/// This is not erasure: everything stays in the store's history. What is cleared is not learned
/// again.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dsh-memory clear\n  dsh-memory clear --project . --yes")]
pub struct Arguments {
    /// Only this project: a directory, or a name [default: everything, and summary.md]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let project = arguments.project.map(|it| super::scope::project(&memory, &it)).transpose()?;
    let selection = clear::selection(&memory, project.as_ref())?;
    if !arguments.yes {
        let mut question = Page::default();
        question.line(if project.is_some() {
            "This clears one project:"
        } else {
            "This clears summary.md and every memory:"
        });
        for (scope, memories) in clear::count(&memory, &selection)? {
            question.line(format!("  {memories:>6}  {}", scope.name()));
        }
        question.line("The sessions until now will no longer be found by a search.");
        console.confirm("a clear", question.line("It can be undone, and it is not erasure."))?;
    }
    let cleared = clear::clear(&memory, &selection)?;
    for file in &cleared.left {
        console.warn(format!(
            "{} stays, since it could not be committed for recovery: {}",
            &*memory.redactor.redact(&file.path),
            file.reason
        ));
    }
    console.report(&cleared, |page, cleared| {
        let Some(commit) = cleared.commit else {
            page.line("There was nothing to clear.");
            if let Some(commit) = cleared.cut_off_commit {
                page.cut_off(commit);
            }
            return;
        };
        page.line(format!(
            "Cleared {} (commit {}).",
            count(cleared.cleared, "memory"),
            commit.short()
        ));
        page.line(format!("To get everything back: dsh-memory undo {}", commit.short()));
        page.line(format!(
            "This is not erasure: it all stays in the store's history, at {}.",
            cleared.recovery_commit.short()
        ));
        page.line("`dsh-memory purge` erases for good.");
    })
}
