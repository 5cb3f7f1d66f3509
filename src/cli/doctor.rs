use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::doctor;

/// Check everything, and say how to mend what is wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory doctor --fix")]
pub struct Arguments {
    /// Apply the remedies that lose nothing
    #[arg(long)]
    fix: bool,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let diagnosis = doctor::doctor(&environment, arguments.fix)?;
    console.report(&diagnosis, |page, diagnosis| {
        for fixed in &diagnosis.fixed {
            page.line(format!("Fixed: {fixed}"));
        }
        for note in &diagnosis.notes {
            page.line(note);
        }
        page.problems(&diagnosis.problems).put(if diagnosis.problems.is_empty() {
            "No problem found.\n"
        } else {
            ""
        });
    })?;
    Ok(if diagnosis.problems.is_empty() { Exit::Done } else { Exit::Failed })
}
