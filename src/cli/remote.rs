use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{Memory, share};

/// Show or set the private Git repository that your machines share
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory remote git@git.example:me/memory.git")]
pub struct Arguments {
    url: Option<String>,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let url = share::remote(&Memory::open(environment)?, arguments.url.as_deref())?;
    console.report(&serde_json::json!({ "url": url }), |page, _| {
        _ = page.line(url.as_deref().unwrap_or("The store has no remote."))
    })
}
