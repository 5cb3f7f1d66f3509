use std::io::Write;
use std::path::{Path, PathBuf};

use super::console::{Console, Exit};
use crate::agents;
use crate::agents::AnyAgent;
use crate::environment::Environment;
use crate::error::Result;

/// Answer a hook of Claude Code's or Codex's; `install` sets this up
///
/// It exits with 0 whatever happens, since any other status could block the user's prompt.
#[derive(clap::Args)]
#[command(after_help = r#"Example:
  echo '{"hook_event_name": "SessionStart", "cwd": "/srv/shop"}' | dsh-memory hook claude"#)]
pub struct Arguments {
    /// claude or codex
    #[arg(value_parser = parse_agent)]
    agent: AnyAgent,
    /// In place of $DSH_HOME, which an agent may not have
    #[arg(long, value_name = "DIR")]
    dsh_home: Option<PathBuf>,
}

fn parse_agent(name: &str) -> Result<AnyAgent, String> {
    let hooked: Vec<_> = agents::ALL
        .iter()
        .filter(|agent| agent.hook().is_some())
        .map(|agent| agent.name())
        .collect();
    agents::named(name)
        .ok()
        .filter(|agent| agent.hook().is_some())
        .ok_or(format!("expected {}", hooked.join(" or ")))
}

impl Arguments {
    pub fn dsh_home(&self) -> Option<&Path> {
        self.dsh_home.as_deref()
    }
}

pub fn run(arguments: Arguments, environment: Environment, _: &Console) -> Result<Exit> {
    let (output, fault) = crate::serve::hook::answer(environment, arguments.agent);
    if let Some(output) = output {
        writeln!(std::io::stdout(), "{output}").ok();
    }
    fault.map_or(Ok(Exit::Done), Err)
}
