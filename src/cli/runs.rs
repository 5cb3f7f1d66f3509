use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{Memory, runs};
use crate::time;

/// Show past runs from the journal, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory runs --limit 5")]
pub struct Arguments {
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    console.report(&runs::runs(&Memory::open(environment)?, arguments.limit), |page, runs| {
        for run in runs {
            let counts: Vec<_> =
                run.counts.iter().map(|(name, number)| format!("{name} {number}")).collect();
            page.put(format!(
                "{}  {}  {:<9} {:<8}",
                run.id,
                time::local(run.started),
                run.operation,
                run.outcome
            ));
            page.line(format!(" {:>5} ms  {}", run.milliseconds, counts.join(", ")));
        }
    })
}
