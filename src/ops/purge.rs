//! Erases from the files, from all history and from every local cache. Unlike a clear, it cannot be
//! undone.

use serde::Serialize;

use super::runs::Summary;
use super::{Memory, publish};
use crate::error::{Error, Result};
use crate::gate::{CutOff, Removal};
use crate::local::Guarded;
use crate::record::Selection;
use crate::store::epoch::{Kind, Purge};
use crate::store::{CommitId, Erasure, Reach};
use crate::{config, time};

/// Less than this would blank parts of ordinary words everywhere.
const MIN_TEXT_BYTES: usize = 4;

pub enum Selector {
    Memories(Vec<String>),
    Project(super::Target),
    Text(String),
    Secrets,
    All,
}

#[derive(Debug, Serialize)]
pub struct Purged {
    /// Memories and other files that went, or had something blanked.
    pub purged: usize,
    pub commit: Option<CommitId>,
    /// Where it may still be.
    pub beyond_reach: Vec<String>,
}

/// What a purge would take.
pub fn survey(memory: &Memory, selector: &Selector) -> Result<Reach> {
    let mut erasure = erasure(memory, selector)?;
    let reach = memory.store.survey_erasure(&mut erasure)?;
    if selector.has_effect(&reach) {
        memory.store.check_erasable(&erasure)?;
    }
    Ok(reach)
}

impl Selector {
    /// Some bear on what is read later, and on other machines, even if nothing here matches.
    pub fn has_effect(&self, reach: &Reach) -> bool {
        !reach.is_empty() || matches!(self, Self::Project(_) | Self::Text(_) | Self::All)
    }
}

/// If the user has been `shown` what goes, no more does.
pub fn purge(memory: &Memory, selector: &Selector, shown: Option<&Reach>) -> Result<Purged> {
    let summarise: fn(&Purged) -> Summary = |it| Summary {
        commit: it.commit,
        counts: vec![("purged", it.purged)],
        ..Summary::default()
    };
    memory.journaled("purge", || erase(memory, selector, shown), summarise)
}

fn erase(memory: &Memory, selector: &Selector, shown: Option<&Reach>) -> Result<Purged> {
    let (local, mut erasure) = (memory.store.local(), erasure(memory, selector)?);
    // A sync or an exchange under way holds text of its own.
    let _locks = (local.lock(Guarded::Sync)?, local.lock(Guarded::Exchange)?);
    let transaction = memory.begin(&Selection::All)?;
    let reach = memory.store.survey_erasure(&mut erasure)?;
    if shown.is_some_and(|shown| !reach.is_within(shown)) {
        return Err(Error::PurgeHasGrown);
    }
    let (purged, mut commit) = (reach.items(), None);
    if selector.has_effect(&reach) {
        memory.store.check_erasable(&erasure)?;
        commit = Some(transaction.erase(&erasure, reach, record(memory, selector, &erasure)?)?);
    } else {
        drop(transaction);
    }
    local.erase_caches()?;
    if let Selector::Project(_) | Selector::All = selector {
        local.forget_places(erasure.project.as_ref())?;
    }
    // A file that was held for its secret can be committed now.
    drop(memory.begin(&Selection::All)?);

    let strays = publish::publish(memory)?
        .into_iter()
        .map(|copy| Some(format!("{}, which you have edited", copy.display())));
    let homes = memory.settings.sync_sources.iter().map(|agent| agent.home(&memory.environment));
    let logs: String = homes.map(|home| format!("; see {}", home.display())).collect();
    let remote = memory.store.remote()?.map(|url| {
        format!(
            "the remote {url}, until `dsh-memory push --force`; its host may keep old \
             commits even then"
        )
    });
    let beyond_reach = [
        Some(format!("your agents' own logs, and their providers{logs}")),
        Some("backups, bundles and exports made before now".to_owned()),
        remote.or(Some("any remote that it was pushed to".to_owned())),
        Some("other clones, until they pull the purge".to_owned()),
    ];
    Ok(Purged {
        purged,
        commit,
        beyond_reach: beyond_reach.into_iter().chain(strays).flatten().collect(),
    })
}

/// What other machines and later syncs are told of it.
fn record(memory: &Memory, selector: &Selector, erasure: &Erasure) -> Result<Purge> {
    let (kind, reaches) = match (selector, &erasure.project) {
        (_, Some(project)) => (Kind::Project, memory.projects()?.marks_of(project)),
        (Selector::All, _) => (Kind::All, vec![CutOff::ALL.to_owned()]),
        (Selector::Text(_), _) => (Kind::Text, Vec::new()),
        (Selector::Secrets, _) => (Kind::Secrets, Vec::new()),
        _ => (Kind::Memories, Vec::new()),
    };
    let mut redactor = memory.redactor.clone();
    if let Some(literal) = &erasure.literal {
        redactor = redactor.masking(config::purged::add(&memory.environment, literal)?);
    }
    let cut_off = |cut_off| Removal::CutOff(CutOff { cut_off, at: time::now() });
    Ok(Purge {
        removals: reaches.into_iter().map(cut_off).collect(),
        ..Purge::new(kind, &redactor)
    })
}

fn erasure(memory: &Memory, selector: &Selector) -> Result<Erasure> {
    let mut erasure = Erasure::default();
    if let Selector::Memories(_) | Selector::Project(_) = selector {
        erasure.shared_ids =
            memory.duplicate_ids()?.into_keys().map(|id| (id, Vec::new())).collect();
    }
    match selector {
        Selector::All => erasure.everything = true,
        Selector::Secrets => erasure.secrets = Some(memory.redactor.clone()),
        Selector::Project(target) => {
            erasure.project = memory.writable(target)?.0.project().cloned()
        }
        Selector::Text(text) if text.trim().len() < MIN_TEXT_BYTES => {
            return Err(Error::BadRequest(format!(
                "the text to purge must have {MIN_TEXT_BYTES} characters or more"
            )));
        }
        Selector::Text(text) => erasure.literal = Some(text.trim().to_owned()),
        Selector::Memories(ids) => {
            for id in ids {
                let item = memory.or_removed(id, memory.find_or_skill(id, &Selection::All))?;
                erasure.memories.insert(item.id().clone());
                if let Some(meant) = erasure.shared_ids.get_mut(item.id()) {
                    meant.push(item.path().to_owned());
                }
            }
        }
    }
    Ok(erasure)
}
