//! Backups, and several machines that share one remote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::runs::Summary;
use super::{Context, Memory, projects, publish, stored_skills, unshared};
use crate::error::{Error, Result};
use crate::files;
use crate::local::Guarded;
use crate::record::{Item, Selection};
use crate::sharing::{self, Personal, Rejected, Standing};
use crate::store::{self, Change, CommitId, Leak, Store};

#[derive(Debug, Serialize)]
pub struct Backup {
    pub file: PathBuf,
    pub commit: CommitId,
    /// In the history, and so in the bundle.
    pub secrets: Vec<Leak>,
    /// Files that are not in it, because they cannot be committed.
    pub left_out: Vec<store::Held>,
}

pub fn backup(memory: &Memory, file: &Path) -> Result<Backup> {
    let refuse =
        |reason: &str| Err(Error::ForeignFile { path: file.to_owned(), reason: reason.to_owned() });
    if store::canonical(file).starts_with(store::canonical(memory.store.root())) {
        return refuse("a backup must lie outside the store");
    } else if files::read(file)?.is_some_and(|old| !old.is_empty() && !old.starts_with(b"# v")) {
        return refuse("it exists, and is no Git bundle");
    }
    let work = || {
        memory.record_projects()?;
        let transaction = memory.begin(&Selection::All)?;
        let commit = memory.store.bundle(file)?;
        Ok(Backup {
            file: file.to_owned(),
            commit,
            secrets: transaction.history().leaks(Some(commit), None)?,
            left_out: transaction
                .held()
                .iter()
                .cloned()
                .chain(unshared::left_out(memory, &Selection::All)?)
                .collect(),
        })
    };
    memory.journaled("backup", work, |backup| Summary {
        commit: Some(backup.commit),
        ..Summary::default()
    })
}

#[derive(Debug, Serialize)]
pub struct Cloned {
    pub root: PathBuf,
    pub memories: usize,
    pub secrets: Vec<Leak>,
}

/// Makes a store from a bundle or a remote. It never overwrites one.
pub fn clone(context: Context, source: &str) -> Result<Cloned> {
    let store = Store::clone_from(
        &context.environment.root,
        &address(&context.redactor, source)?,
        &context.redactor,
    )?;
    let memory = context.open()?;
    let secrets = store.history(&memory.redactor, |history| history.leaks(None, None))?;
    Ok(Cloned {
        root: store.root().to_owned(),
        memories: memory.index().catalogue(&Selection::All)?.records.len(),
        secrets,
    })
}

/// Sets the remote if one is given, and returns it.
pub fn remote(memory: &Memory, url: Option<&str>) -> Result<Option<String>> {
    if let Some(url) = url {
        memory.store.set_remote(&address(&memory.redactor, url)?)?;
    }
    Ok(memory.store.remote()?.map(|url| memory.redactor.without_secrets(&url)))
}

fn address(redactor: &crate::redact::Redactor, url: &str) -> Result<String> {
    match redactor.secret_in(url) {
        Some(_) => Err(Error::BadRequest(
            "the address holds a credential; use SSH or a Git credential helper".to_owned(),
        )),
        None => sharing::address(url.trim()),
    }
}

/// What a push would send that the user has yet to agree to.
pub struct Outgoing {
    pub url: String,
    /// For the first push: how many memories and skills each scope has, in any status.
    pub first: Option<BTreeMap<String, usize>>,
    pub personal: Vec<Personal>,
}

fn count_by_scope(memory: &Memory) -> Result<BTreeMap<String, usize>> {
    let mut records: Vec<_> =
        memory.index().catalogue(&Selection::All)?.records.into_iter().map(Item::Memory).collect();
    let mut memories = BTreeMap::new();
    records
        .extend(stored_skills::all(memory, &Selection::All)?.records.into_iter().map(Item::Skill));
    for project in projects::list(memory)? {
        memories.entry(project.name).or_default();
    }
    for record in &records {
        *memories.entry(record.scope().name().to_owned()).or_default() += 1;
    }
    Ok(memories)
}

#[derive(Debug, Serialize)]
pub struct Pushed {
    pub commit: CommitId,
    pub pushed: bool,
    /// How much of this machine's work has stayed behind, to be reviewed after a purge.
    pub unshared: usize,
    /// The old and new paths of files whose names Windows or macOS could not hold.
    pub renamed: Vec<(String, String)>,
}

/// `force` lets a purge replace the remote's history, and nothing else. The first push, and any
/// that sends new personal data, goes on only if `confirm` agrees.
pub fn push(
    memory: &Memory,
    force: bool,
    confirm: impl FnOnce(&Outgoing) -> Result<()>,
) -> Result<Pushed> {
    let work = || {
        let _lock = memory.store.local().lock(Guarded::Exchange)?;
        memory.record_projects()?;
        drop(memory.begin(&Selection::All)?);
        memory.store.mend_epoch(true, &memory.redactor)?;
        let renamed = memory.store.make_names_portable(&memory.redactor)?;
        let fetched = memory.store.fetch()?;
        let (standing, commit) = memory.store.standing(&fetched)?;
        match standing {
            Standing::Ahead => return Err(Error::RemoteAhead),
            Standing::Unpurged if !force => return Err(Error::RemoteUnpurged),
            _ => {}
        }
        let known = fetched.tip().filter(|_| standing != Standing::Unpurged);
        if let Some(leak) = memory
            .store
            .history(&memory.redactor, |history| history.leaks(Some(commit), known))?
            .first()
        {
            return Err(Error::SecretInHistory(leak.to_string()));
        }
        let is_first = !memory.store.is_push_agreed()?;
        let personal = memory.store.new_personal_data(&fetched, commit)?;
        if is_first || !personal.is_empty() {
            let first = is_first.then(|| count_by_scope(memory)).transpose()?;
            confirm(&Outgoing { url: remote(memory, None)?.unwrap_or_default(), first, personal })?;
        }
        memory.store.push(&fetched, commit)?;
        Ok(Pushed {
            commit,
            pushed: standing != Standing::Same,
            unshared: memory.store.unshared()?.len(),
            renamed,
        })
    };
    memory.journaled("push", work, |pushed| Summary {
        commit: Some(pushed.commit),
        ..Summary::default()
    })
}

#[derive(Debug, Serialize)]
pub struct Pulled {
    pub commit: Option<CommitId>,
    pub changes: Vec<Change>,
    pub rejected: Vec<Rejected>,
    /// Whether the remote keeps history that was not taken, until `push --force` replaces it.
    pub needs_force: bool,
    /// Whether this store's history has given way to one that another machine has purged.
    pub followed_purge: bool,
    /// How much of this machine's work waits for review after a purge.
    pub unshared: usize,
    /// The user's own tags and branches that still hold history from before a purge.
    pub unpurged_refs: Vec<String>,
}

pub fn pull(memory: &Memory) -> Result<Pulled> {
    let work = || {
        let _lock = memory.store.local().lock(Guarded::Exchange)?;

        memory.record_projects()?;
        drop(memory.begin(&Selection::All)?);
        // Before the fetch, which leaves out the objects that this would erase.
        let was_mended = memory.store.mend_epoch(true, &memory.redactor)?;
        // The store's lock is not held while the network is waited for.
        let fetched = memory.store.fetch()?;
        let merged = memory.begin(&Selection::All)?.merge(&fetched)?;
        let followed_purge = was_mended || merged.has_followed_purge;
        if followed_purge {
            publish::publish(memory)?;
        }
        projects::tidy(memory, &merged.committed.changes)?;
        let mut changes: Vec<Change> =
            merged.committed.changes.into_iter().filter(Change::is_content).collect();
        // What has been set aside has left the branch, but it has not been removed.
        let set_aside = unshared::all(memory, &Selection::All)?;
        let waits = |item: &Item| set_aside.iter().any(|it| it.is_version_of(item));
        changes.retain(|change| change.after.is_some() || !change.item().is_some_and(waits));
        changes.sort_by_key(Change::rank);
        Ok(Pulled {
            commit: merged.committed.commit,
            changes,
            rejected: merged.rejected,
            needs_force: merged.needs_force,
            followed_purge,
            unshared: set_aside.len(),
            unpurged_refs: if followed_purge { memory.store.unpurged_refs()? } else { Vec::new() },
        })
    };
    memory.journaled("pull", work, |it| Summary {
        commit: it.commit,
        changes: &it.changes,
        counts: vec![("rejected", it.rejected.len())],
        has_failed: false,
    })
}
