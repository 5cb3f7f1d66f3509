use std::path::PathBuf;

use super::console::{Console, Exit};
use super::scope;
use crate::environment::Environment;
use crate::error::Result;
use crate::exchange::stores::Tool;
use crate::ops::Memory;
use crate::ops::import::{self, Imported, Options};
use crate::text::count;

const MAX_ERRORS: usize = 20;

/// Add memories from a file or from another tool, through the gate and as one commit
///
/// JSON Lines hold an object a line, with "text" and any other field of a record. In Markdown each
/// list item or paragraph is a memory. A record that names its own scope keeps it. Another tool's
/// store is found by itself, and is only read.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory import notes.md --global\n  dsh-memory import guardian --dry-run"
)]
pub struct Arguments {
    /// forge, guardian, claude or codex; or JSON Lines, Markdown or a recipe, where - reads
    /// standard input
    #[arg(value_name = "TOOL|FILE")]
    source: PathBuf,
    /// Show the result, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the records as your own word, with their pins and approvals, as for your own export
    #[arg(long)]
    mine: bool,
    #[command(flatten)]
    scope: scope::Writing,
}

pub fn run(
    Arguments { source, dry_run, mine, scope }: Arguments,
    environment: Environment,
    console: &Console,
) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let options = Options {
        target: scope.target(&memory)?,
        is_chosen: scope.is_given(),
        dry_run,
        is_mine: mine,
    };
    let imported = match source.to_str().and_then(Tool::named) {
        Some(tool) => import::import_store(&memory, tool, dry_run, mine)?,
        None => import::import_file(&memory, &source, &options)?,
    };
    console.report(&imported, |page, imported| {
        _ = page.line(summary(imported, dry_run)).changes(&imported.changes)
    })?;
    Ok(warn(console, &imported, &source.to_string_lossy()))
}

pub fn summary(imported: &Imported, dry_run: bool) -> String {
    let besides = [
        (imported.held, "held for `dsh-memory review`"),
        (imported.captured, "chat turns kept to be searched"),
        (imported.duplicates, "known already"),
        (
            imported.removed_before,
            "removed from this store earlier (`undo` or `restore` brings back what was not purged)",
        ),
    ];
    let besides: String = besides
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!("; {number} {what}"))
        .collect();
    let commit =
        imported.commit.map(|commit| format!(" (commit {})", commit.short())).unwrap_or_default();
    format!(
        "{} {}{besides}{commit}.",
        if dry_run { "Would add" } else { "Added" },
        count(imported.added, "memory")
    )
}

/// Names what was left out.
pub fn warn(console: &Console, imported: &Imported, source: &str) -> Exit {
    if imported.refused.is_empty() {
        return Exit::Done;
    }
    let faults: String = imported
        .refused
        .iter()
        .take(MAX_ERRORS)
        .map(|it| format!("\n  {}: {}", it.place, it.reason))
        .collect();
    let message =
        format!("{} of {source} left out:{faults}", count(imported.refused.len(), "record"));
    console.error(
        message,
        "deal with those, then import again; what is known already is not added twice",
    );
    if imported.refused.iter().any(|refused| refused.malformed) {
        Exit::Failed
    } else {
        Exit::Refused
    }
}
