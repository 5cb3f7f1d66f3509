use std::time::Duration;

use super::console::{Console, Exit, FAINT, Page};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::install::{self, Integration, Report};
use crate::time;

/// Connect an agent, or set up a timer that syncs
///
/// It creates the store if there is none, and can be run again at any time.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory install dsh\n  dsh-memory install claude --dry-run\n  dsh-memory install schedule --every 1h"
)]
pub struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// How often the schedule syncs
    #[arg(long, value_name = "SPAN", default_value = "30m", value_parser = parse_interval)]
    every: Duration,
}

#[derive(clap::Args)]
pub struct Choice {
    /// dsh, claude, codex or schedule
    #[arg(value_parser = Integration::named)]
    pub what: Integration,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

fn parse_interval(text: &str) -> Result<Duration, String> {
    Some(time::parse_span(text)?)
        .filter(|span| span.as_secs() >= 60)
        .ok_or_else(|| "expected a minute or more".to_owned())
}

pub fn run(
    Arguments { choice, every }: Arguments,
    environment: Environment,
    console: &Console,
) -> Result<Exit> {
    console.report(&install::install(environment, choice.what, every, choice.dry_run)?, render)
}

pub fn render(page: &mut Page, report: &Report) {
    for step in &report.steps {
        page.put(if report.dry_run { "Would " } else { "" });
        let (verb, object, lines) = step.describe();
        page.line(format!(
            "{} {object}",
            if report.dry_run { verb.to_lowercase() } else { verb.to_owned() }
        ));
        for line in lines {
            page.styled(FAINT, format!("  {line}")).put("\n");
        }
    }
    if report.steps.is_empty() {
        page.line("Nothing needed to change.");
    }
    if report.dry_run {
        page.line("\nNothing was changed. This would hold afterwards:");
    }
    for note in &report.notes {
        page.line(note);
    }
}
