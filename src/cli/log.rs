use super::console::{Console, Exit, FAINT, ID, Page, STRONG};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{self, Memory};
use crate::store::{Entry, Headline};
use crate::time;

/// Show the history, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dsh-memory log\n  dsh-memory log c71e --patch")]
pub struct Arguments {
    /// Only the history of this memory
    id: Option<String>,
    /// How many commits to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Show what changed in the files
    #[arg(long, short)]
    patch: bool,
}

pub fn run(
    Arguments { id, limit, patch }: Arguments,
    environment: Environment,
    console: &Console,
) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    if id.is_some() || patch || console.json {
        let entries = ops::log::log(&memory, id.as_deref(), limit, patch)?;
        return console.report(&entries, |page, entries| {
            for entry in entries {
                render(page, entry);
            }
        });
    }
    let headlines = ops::log::headlines(&memory, 0..limit)?;
    console.report(&(), |page, ()| {
        for Headline { entry, total, .. } in &headlines {
            render(page, entry);
            if *total > entry.changes.len() {
                page.line(format!("  ... and {} more", total - entry.changes.len()));
            }
        }
    })
}

fn render(page: &mut Page, entry: &Entry) {
    page.styled(ID, entry.commit.short()).styled(FAINT, format!("  {}  ", time::local(entry.time)));
    page.styled(STRONG, &*entry.subject).put("\n");
    match &entry.patch {
        Some(patch) => page.line(&**patch),
        None if entry.kind == "init" => page,
        None => page.changes(&entry.changes),
    };
}
