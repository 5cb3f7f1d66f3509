//! A commit as its user thinks of it: what happened to each memory, wherever its file went.

use std::collections::HashMap;

use git2::{Oid, Repository};
use serde::Serialize;
use serde::ser::SerializeStruct;

use super::file_names::FileNames;
use super::layout;
use crate::error::Result;
use crate::gate::{Admitted, Gate, Reprieve, Tombstone};
use crate::messages::Message;
use crate::record::{Item, Record, Scope, Status, markdown};
use crate::redact::Redactor;
use crate::time::Time;

/// A file as one commit has it.
#[derive(Debug, Clone)]
pub struct Version {
    pub path: String,
    pub(crate) blob: Oid,
    /// Redacted, since an adopted store's history may hold secrets. `None` for a broken file, or
    /// one of another kind.
    pub item: Option<Item>,
}

impl Version {
    pub(crate) fn load(
        repo: &Repository,
        path: &str,
        blob: Oid,
        undated: Time,
        redactor: &Redactor,
    ) -> Result<Self> {
        let mut item = if layout::is_record_or_skill(path) {
            markdown::parse(path, repo.find_blob(blob)?.content(), undated).ok()
        } else {
            None
        };
        if let Some(record) = &mut item {
            redactor.redact_fields(record);
        }
        Ok(Self { path: path.to_owned(), blob, item })
    }
}

#[derive(Debug, Clone)]
pub struct Change {
    pub before: Option<Version>,
    pub after: Option<Version>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Added,
    Held,
    Restored,
    Approved,
    Moved,
    Updated,
    Superseded,
    Archived,
    Removed,
}

impl Message for Action {
    const PREFIX: &str = "action";
}

impl Change {
    /// What committing a gate's decisions would change.
    pub fn planned(gate: &mut Gate) -> Vec<Self> {
        let mut names = FileNames::among(gate.slots().map(|slot| &gate.record(slot).path));
        let version = |record: Record| Version {
            path: record.path.clone(),
            blob: Oid::ZERO_SHA1,
            item: Some(Item::Memory(record)),
        };
        let change = |admitted: Admitted| {
            let (before, after) = admitted.into_versions();
            Self { before: before.map(version), after: Some(version(after)) }
        };
        gate.admitted(|record, stored| names.choose_for_memory(record, stored))
            .into_iter()
            .map(change)
            .collect()
    }

    /// Joins the two halves of each moved file, which share a record's id.
    pub(crate) fn pair(mut files: Vec<Self>) -> Vec<Self> {
        let id = |version: &Option<Version>| Some(version.as_ref()?.item.as_ref()?.id().clone());
        let removed = files.iter().enumerate().filter(|(_, file)| file.after.is_none());
        let mut removed: HashMap<_, _> =
            removed.filter_map(|(at, file)| Some((id(&file.before)?, at))).collect();
        for at in 0..files.len() {
            if files[at].before.is_none()
                && let Some(origin) = id(&files[at].after).and_then(|id| removed.remove(&id))
            {
                files[at].before = files[origin].before.take();
            }
        }
        files.retain(|file| file.before.is_some() || file.after.is_some());
        files
    }

    pub fn old_item(&self) -> Option<&Item> {
        self.before.as_ref()?.item.as_ref()
    }

    pub fn new_item(&self) -> Option<&Item> {
        self.after.as_ref()?.item.as_ref()
    }

    pub fn item(&self) -> Option<&Item> {
        self.new_item().or(self.old_item())
    }

    /// For the statement that it removes, archives, corrects or moves away.
    pub fn tombstone(&self, now: Time) -> Option<Tombstone> {
        let old = self.old_item()?;
        let is_taken_back = match self.new_item() {
            // A file that an edit has broken still holds its memory.
            None => self.after.is_none(),
            Some(new) => {
                new.fingerprint() != old.fingerprint()
                    || is_alive(old) && !is_alive(new)
                    || new.updated_at() < old.updated_at()
            }
        };
        let mut tombstone = is_taken_back.then(|| Tombstone::new(old, now))?;
        tombstone.deleted = self.after.is_none().then(|| Tombstone::mark_of(old.id()));
        let is_moved =
            |new: &Item| is_alive(new) && new.scope() != old.scope() && new.text() == old.text();
        tombstone.moved =
            self.new_item().is_some_and(is_moved).then(|| Tombstone::mark_of(old.id()));
        Some(tombstone)
    }

    /// For an archived memory that it brings back with no later date, as an undo does.
    pub fn reprieve(&self, now: Time) -> Option<Reprieve> {
        let (old, new) = (self.old_item()?.memory()?, self.new_item()?);
        let is_back = old.status == Status::Archived && is_alive(new);
        (is_back && new.updated_at() <= old.updated_at).then(|| Reprieve::new(&old.id, now))
    }

    /// The item whose statement it adds or brings back.
    pub fn brought(&self) -> Option<&Item> {
        let new = self.new_item().filter(|new| is_alive(new))?;
        let was_there = |old: &Item| is_alive(old) && old.fingerprint() == new.fingerprint();
        (!self.old_item().is_some_and(was_there)).then_some(new)
    }

    pub fn path(&self) -> &str {
        self.after.as_ref().or(self.before.as_ref()).map_or("", |version| &version.path)
    }

    pub fn scope(&self) -> Scope {
        Scope::of_path(self.path())
    }

    /// Whether it is the user's content, rather than the store's own bookkeeping.
    pub fn is_content(&self) -> bool {
        let path = self.path();
        layout::is_scoped(path) || path == layout::SUMMARY
    }

    pub fn is_capture(&self) -> bool {
        self.item().is_some_and(Item::is_conversation)
    }

    /// Its place in a list: memories before captures, by action, oldest first.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.is_capture(), self.action(), self.item().map(Item::updated_at))
    }

    pub fn action(&self) -> Action {
        let (old, new) = (self.old_item(), self.new_item());
        match (old.map(Item::status), new.map(Item::status)) {
            _ if self.after.is_none() => Action::Removed,
            (old, new) if old == new && self.before.is_some() => match self.old_item() {
                Some(old) if *old.scope() != self.scope() => Action::Moved,
                _ => Action::Updated,
            },
            (_, Some(Status::Superseded)) => Action::Superseded,
            (_, Some(Status::Archived)) => Action::Archived,
            (_, Some(Status::Candidate | Status::Conflicted)) => Action::Held,
            (Some(old), Some(_)) if old.is_retired() => Action::Restored,
            (Some(_), Some(_)) => Action::Approved,
            _ if self.before.is_some() => Action::Updated,
            _ => Action::Added,
        }
    }
}

fn is_alive(item: &Item) -> bool {
    item.status() != Status::Archived
}

impl Serialize for Change {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Change", 5)?;
        fields.serialize_field("action", &self.action())?;
        fields.serialize_field("id", &self.item().map(Item::id))?;
        fields
            .serialize_field("text", &self.item().filter(|_| !self.is_capture()).map(Item::text))?;
        fields.serialize_field("project", &self.scope().project())?;
        fields.serialize_field("path", self.path())?;
        fields.end()
    }
}
