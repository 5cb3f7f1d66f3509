use std::process::Stdio;

use super::console::{Console, Exit};
use crate::environment::{self, Environment};
use crate::error::Result;
use crate::web::Dashboard;

/// Open the dashboard in your browser
///
/// It listens on this machine only, until Ctrl-C. Whoever has the address that it prints can use
/// it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory ui --port 7420 --no-open")]
pub struct Arguments {
    /// [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let dashboard = Dashboard::bind(environment, arguments.port.unwrap_or(0))?;
    let url = dashboard.url();
    console.report(&serde_json::json!({ "url": url }), |page, _| _ = page.line(&url))?;
    console.note("The dashboard runs until Ctrl-C.");
    if !arguments.no_open {
        let mut browser = environment::browser(&dashboard.url_for_one_use());
        // Without a browser, the address has been printed.
        std::thread::spawn(move || {
            browser.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status()
        });
    }
    dashboard.serve().map(|()| Exit::Done)
}
