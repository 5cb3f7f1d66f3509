use super::console::{Console, Exit};
use crate::environment::{self, Environment};
use crate::error::{At, Result};
use crate::ops::{self, Context};
use crate::platform;

/// Create the store, or check and protect the one that is there
///
/// A dsh-git-memory store is adopted in place, with its history and records.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory init")]
pub struct Arguments {
    /// Set by the first process, after it has dropped its environment.
    #[arg(long, hide = true)]
    rebuilt: bool,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    if !arguments.rebuilt {
        let binary = environment::binary()?;
        let mut again = environment::rebuilt(&binary);
        again.args(std::env::args_os().skip(1)).arg("--rebuilt");
        return platform::hand_over(&mut again).map(Exit::from).at("run", binary);
    }
    console.report(&ops::init::init(&Context::load(environment)?)?, |page, report| {
        page.line(report.summary());
        if report.created {
            page.line(
                "Next, `dsh-memory setup` connects your agents, or `dsh-memory sync` \
                 learns from DSH's sessions.",
            );
        }
    })
}
