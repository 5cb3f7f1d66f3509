use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{Memory, share};

/// Merge the remote's changes, memory by memory
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory pull")]
pub struct Arguments {}

pub fn run(_: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let pulled = share::pull(&Memory::open(environment)?)?;
    for file in &pulled.rejected {
        console.warn(format!("{} was not taken: {}", file.path, file.reason));
    }
    if pulled.needs_force {
        console.warn(
            "the remote's history holds what this store must not; `dsh-memory push \
             --force` replaces it",
        );
    }
    for name in &pulled.unpurged_refs {
        console.warn(format!("{name} still holds history from before the purge; it is never pushed, and yours to delete"));
    }
    console.warn_of_unshared(pulled.unshared);
    console.report(&pulled, |page, pulled| {
if pulled.followed_purge { page.line("Another machine has purged. The history from before that has been erased here too."); }
        page.line(
            pulled
                .commit
                .map_or("Nothing new.".to_owned(), |it| format!("Pulled (commit {}).", it.short())),
        )
        .changes(&pulled.changes);
    })
}
