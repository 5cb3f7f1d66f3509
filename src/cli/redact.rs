use std::io::{self, BufWriter};

use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::{At, Result};
use crate::ops::Context;

/// Copy standard input to standard output without its secrets and home paths
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory redact < build.log")]
pub struct Arguments {}

pub fn run(_: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let redactor = Context::load(environment)?.redactor;
    if console.json {
        let mut text = Vec::new();
        redactor.filter(io::stdin().lock(), &mut text).at("read", "standard input")?;
        return console
            .report(&serde_json::json!({ "text": String::from_utf8_lossy(&text) }), |_, _| {});
    }
    let output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    redactor.filter(io::stdin().lock(), output).at("filter", "standard input")?;
    Ok(Exit::Done)
}
