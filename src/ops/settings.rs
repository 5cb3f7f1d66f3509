//! Reads and changes settings. It needs no store.

use super::{Memory, publish};
use crate::agents::AnyAgent;
use crate::config::{Extractor, Pauses, Setting, SettingsFile};
use crate::environment::Environment;
use crate::error::Result;
use crate::local::{Guarded, Spending};
use crate::store::Store;

pub fn list(environment: &Environment) -> Result<Vec<Setting>> {
    Ok(SettingsFile::read(&environment.settings_file())?.settings()?.list())
}

pub fn get(environment: &Environment, key: &str) -> Result<Setting> {
    SettingsFile::read(&environment.settings_file())?.settings()?.get(key)
}

pub fn set(environment: &Environment, key: &str, value: &str) -> Result<Setting> {
    let mut file = SettingsFile::read(&environment.settings_file())?;
    // Before as well: the switch may have been moved by hand, and saving loses the time of that.
    let follow = |file: &SettingsFile| {
        file.settings().map_or(Ok(()), |it| Pauses::follow(environment, it.enabled).map(drop))
    };
    follow(&file)?;
    let extractor = file.settings().map_or(Extractor::Rules, |it| it.sync_extractor);
    let setting = file.set(key, value)?;
    if extractor != Extractor::Rules
        && file.settings().is_ok_and(|it| it.sync_extractor == Extractor::Rules)
    {
        file.set("model.last_extractor", &extractor.to_string())?;
    }
    follow(&file)?;
    file.settings()?;
    // What failed with one model is worth a try with another.
    let local = Store::open(&environment.root).ok().map(|store| store.local().clone());
    if let Some(local) =
        local.filter(|_| setting.key.starts_with("model.") || setting.key == "sync.extractor")
        && let Some(_lock) = local.try_lock(Guarded::Sync)?
    {
        local
            .save_spending(&Spending { tokens: local.spending()?.tokens, ..Spending::default() })?;
    }
    if let ("enabled" | "skills.root", Ok(memory)) =
        (setting.key, Memory::open(environment.clone()))
    {
        publish::publish(&memory)?;
    }
    if let ("exclude" | "model.exclude", Ok(memory)) =
        (setting.key, Memory::open(environment.clone()))
    {
        // A worktree that is removed before the next sync can be known only now.
        let mut projects = memory.projects()?;
        memory.survey_excluded(&mut projects);
        projects.save_aliases()?;
    }
    if let Ok(memory) = Memory::open(environment.clone()) {
        memory.drop_stale_session_index()?;
    }
    Ok(setting)
}

/// Switches reflection off, or back to the model that was chosen.
pub fn use_model(environment: &Environment, on: bool) -> Result<Setting> {
    let settings = SettingsFile::read(&environment.settings_file())?.settings()?;
    let extractor = if on { settings.extractor_when_on() } else { Extractor::Rules };
    set(environment, "sync.extractor", &extractor.to_string())
}

/// Adds an agent to `sync.sources`, or takes it out.
pub fn set_source(environment: &Environment, agent: AnyAgent, is_read: bool) -> Result<()> {
    let mut sources = SettingsFile::read(&environment.settings_file())?.settings()?.sync_sources;
    if sources.contains(&agent) != is_read {
        sources.retain(|&known| known != agent);
        sources.extend(is_read.then_some(agent));
        set(environment, "sync.sources", &serde_json::json!(sources).to_string())?;
    }
    Ok(())
}
