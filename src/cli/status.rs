use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::text::count;
use crate::{ops, time};

/// Show the state of the memory, and anything that is wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory status")]
pub struct Arguments {}

pub fn run(_: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    console.report(&ops::status::status(&environment)?, |page, status| {
        page.field("Memory", status.state());
        page.field("Store", status.root.display());
        let connected: Vec<_> = status.connected.iter().map(|agent| agent.title()).collect();
        match connected.is_empty() {
            true => page.field("Agents", "none; `dsh-memory setup` connects them"),
            false => page.field("Agents", connected.join(", ")),
        };
        page.field(
            "Memories",
            format!("{} ({})", status.memories, count(status.projects, "project")),
        );
        if let Some(remote) = &status.remote {
            page.field(
                "Remote",
                format!("{remote}; {} unpushed", count(status.unpushed, "commit")),
            );
        }
        page.field("To review", status.review);
        page.field("Last sync", status.last_sync.map_or("never".to_owned(), time::local));
        page.field("Pending", count(status.pending, "session"));
        if status.extractor != crate::config::Extractor::Rules || status.tokens_today > 0 {
            page.field(
                "Model",
                format!(
                    "{}; {} of {} tokens spent today",
                    status.extractor, status.tokens_today, status.tokens_per_day
                ),
            );
        }
        for name in &status.previews {
            page.field("Preview", name);
        }
        for warning in &status.warnings {
            page.field("Warning", warning);
        }
        for exposure in &status.exposed {
            let place = format!(
                "{}, turn {}, {}",
                exposure.session,
                exposure.turn,
                time::local(exposure.time)
            );
            page.field("Rotate", format!("{} typed into {place}", exposure.kind));
        }
        page.put(if status.problems.is_empty() { "" } else { "\n" }).problems(&status.problems);
    })
}
