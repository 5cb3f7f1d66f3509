//! Connects an agent or a scheduler, and disconnects it.

use std::time::Duration;

use serde::Serialize;

use super::{Context, init, settings};
use crate::agents::AnyAgent;
use crate::agents::dsh::Dsh;
use crate::config::SettingsFile;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::integrations::{Plan, Step, schedule};
use crate::store::Store;
use crate::{adoption, agents};

/// What can be installed.
#[derive(Debug, Clone, Copy)]
pub enum Integration {
    Agent(AnyAgent),
    Schedule,
}

impl Integration {
    pub fn named(name: &str) -> Result<Self, String> {
        if name.trim().eq_ignore_ascii_case("schedule") {
            return Ok(Self::Schedule);
        }
        agents::named(name).map(Self::Agent).map_err(|choices| format!("{choices}, schedule"))
    }

    pub fn agent(self) -> Option<AnyAgent> {
        if let Self::Agent(agent) = self { Some(agent) } else { None }
    }
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub steps: Vec<Step>,
    /// What the user should know, or must still do.
    pub notes: Vec<String>,
    pub dry_run: bool,
}

pub fn install(
    environment: Environment,
    integration: Integration,
    every: Duration,
    dry_run: bool,
) -> Result<Report> {
    let context = Context::load(environment)?;
    let environment = &context.environment;
    // Planned first, so that a refusal leaves nothing behind.
    let mut plan = match integration {
        Integration::Agent(agent) => agent.install(environment)?,
        Integration::Schedule => {
            let variables: Vec<_> =
                agents::ALL.iter().filter_map(|agent| agent.home_variable()).collect();
            let command =
                SettingsFile::read(&environment.settings_file())?.settings()?.model_command.0;
            let agents = agents::ALL.iter().map(|agent| agent.name());
            let programs: Vec<&str> =
                command.first().map(String::as_str).into_iter().chain(agents).collect();
            schedule::install(environment, every, &variables, &programs)?
        }
    };
    if let Some(agent) = integration.agent().filter(|agent| !agent.has_been_used(environment)) {
        plan.note(format!("{} has not been used on this machine yet.", agent.title()));
    }
    match Store::open(&environment.root) {
        Err(Error::NoStore(root) | Error::NotAdopted(root)) if dry_run => {
            plan.note(format!("The store is set up at {}.", root.display()))
        }
        Err(Error::NoStore(_) | Error::NotAdopted(_)) => plan.note(init::init(&context)?.summary()),
        opened => drop(opened?),
    }
    if integration.agent() == Some(&Dsh) && has_opted_out(environment)? {
        plan.note(
            "DSH's settings say `memory.enabled: false`, so memory starts off. \
             `dsh-memory config set enabled true` turns it on.",
        );
        if !dry_run {
            settings::set(environment, "enabled", "false")?;
        }
    }
    let mut report = carry_out(plan, dry_run)?;
    if let Some(agent) =
        integration.agent().filter(|agent| !context.settings.sync_sources.contains(agent))
    {
        report.notes.push(format!(
            "The logs of {} are read from the next sync on, with their history (sync.sources).",
            agent.title()
        ));
        if !dry_run {
            settings::set_source(environment, agent, true)?;
        }
    }
    Ok(report)
}

/// For the plugin that `dsh plugin add` has installed. An old tool's store is adopted only when the
/// user asks.
pub fn start_with_bundle(environment: &Environment) -> Result<()> {
    if let Err(Error::NoStore(_)) = Store::open(&environment.root) {
        init::init(&Context::load(environment.clone())?)?;
        if has_opted_out(environment)? {
            settings::set(environment, "enabled", "false")?;
        }
    }
    Ok(())
}

fn has_opted_out(environment: &Environment) -> Result<bool> {
    let is_undecided = !SettingsFile::read(&environment.settings_file())?.mentions("enabled");
    Ok(is_undecided && adoption::had_opted_out(environment))
}

pub fn uninstall(
    environment: &Environment,
    integration: Integration,
    dry_run: bool,
) -> Result<Report> {
    let mut plan = match integration {
        Integration::Agent(agent) => agent.uninstall(environment)?,
        Integration::Schedule => schedule::uninstall(environment)?,
    };
    if let Some(agent) = integration.agent().filter(|_| plan.steps.is_empty()) {
        plan.note(format!(
            "Found no hook, plugin or server of ours in {}.",
            agent.home(environment).display()
        ));
    }
    // Broken settings must not keep anyone from uninstalling.
    let sources = Context::load(environment.clone()).map(|it| it.settings.sync_sources);
    let source = integration.agent().filter(|agent| {
        !agent.is_read_by_default() && sources.ok().is_none_or(|it| it.contains(agent))
    });
    if let Some(agent) = source {
        plan.note(format!("The logs of {} are no longer read (sync.sources).", agent.title()));
    }
    plan.note(format!("The memory stays at {}.", environment.root.display()));
    let report = carry_out(plan, dry_run)?;
    if let Some(agent) = source
        && !dry_run
    {
        settings::set_source(environment, agent, false)?;
    }
    Ok(report)
}

fn carry_out(Plan { steps, notes }: Plan, dry_run: bool) -> Result<Report> {
    steps.iter().filter(|_| !dry_run).try_for_each(Step::take)?;
    Ok(Report { steps, notes, dry_run })
}
