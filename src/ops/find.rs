//! Finds what the user names by an id.

use std::collections::BTreeMap;

use super::{Memory, stored_skills};
use crate::error::{Error, Result};
use crate::record::{Item, MemoryId, Selection};

impl Memory {
    /// The memory or capture with this id, unique start of an id, or path.
    pub(super) fn find(&self, name: &str, selection: &Selection) -> Result<Item> {
        let name = name.trim();
        let mut matches = self.index().browse(selection, |view| view.named(name))?;
        let is_exact = |record: &Item| {
            record.id().as_str().eq_ignore_ascii_case(name) || record.path() == name
        };
        if matches.iter().any(is_exact) {
            matches.retain(is_exact);
        }
        if matches.len() > 1 {
            let matches = matches
                .iter()
                .take(5)
                .map(|record| format!("{} ({})", record.id(), record.path()))
                .collect();
            return Err(Error::AmbiguousMemory { prefix: name.to_owned(), matches });
        }
        if matches.is_empty() && self.store.unshared()?.iter().any(|it| it.handle.as_str() == name)
        {
            return Err(Error::Unshared(name.to_owned()));
        }
        matches.pop().ok_or_else(|| Error::UnknownMemory(self.redactor.redact(name).to_string()))
    }

    /// Also a skill, by its id or name.
    pub(super) fn find_or_skill(&self, name: &str, selection: &Selection) -> Result<Item> {
        match self.find(name, selection) {
            Err(unknown @ Error::UnknownMemory(_)) => {
                stored_skills::named(self, name, selection)?.map(Item::Skill).ok_or(unknown)
            }
            found => found,
        }
    }

    /// As [`Self::find_or_skill`] in every project, but first where the index last saw a whole id.
    /// That may miss a fresh copy of its file in another project, so it is only for reading.
    pub(super) fn find_to_read(&self, name: &str) -> Result<Item> {
        let scopes = self.index().last_scopes_of(name.trim());
        self.find(name, &Selection::Only(scopes))
            .or_else(|_| self.find_or_skill(name, &Selection::All))
    }

    /// What was found, or else a memory that has been cleared or undone, as it last was.
    pub(super) fn or_removed(&self, name: &str, found: Result<Item>) -> Result<Item> {
        match found {
            Err(unknown @ Error::UnknownMemory(_)) => {
                let mut removed = self
                    .store
                    .history(&self.redactor, |history| history.removed_records(name.trim()))?;
                match removed.len() {
                    0 | 1 => removed.pop().ok_or(unknown),
                    _ => Err(Error::AmbiguousMemory {
                        prefix: name.to_owned(),
                        matches: removed.iter().take(5).map(|it| it.id().to_string()).collect(),
                    }),
                }
            }
            found => found,
        }
    }

    /// The ids that several files have, as after a copy, each with their paths.
    pub(super) fn duplicate_ids(&self) -> Result<BTreeMap<MemoryId, Vec<String>>> {
        let mut paths: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let skills =
            stored_skills::all(self, &Selection::All)?.records.into_iter().map(Item::Skill);
        for item in self
            .index()
            .browse(&Selection::All, |view| view.everything())?
            .into_iter()
            .chain(skills)
        {
            paths.entry(item.id().clone()).or_default().push(item.path().to_owned());
        }
        paths.retain(|_, paths| paths.len() > 1);
        Ok(paths)
    }

    pub(super) fn find_all(&self, names: &[String], selection: &Selection) -> Result<Vec<Item>> {
        names.iter().map(|name| self.find(name, selection)).collect()
    }
}
