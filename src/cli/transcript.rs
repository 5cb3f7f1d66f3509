use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{self, Context};

/// Print a session's compact, redacted transcript
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory transcript 69f32b6f")]
pub struct Arguments {
    /// A log file, or a session's id or the start of it
    #[arg(value_name = "LOG|SESSION")]
    session: String,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let transcript = ops::transcript::transcript(&Context::load(environment)?, &arguments.session)?;
    if let Some(warning) = &transcript.warning {
        console.warn(warning);
    }
    console.report(&transcript, |page, transcript| {
        for message in &transcript.messages {
            page.line(message);
        }
    })
}
