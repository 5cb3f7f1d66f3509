//! The part of a merge that settles memories, captures and skills, each followed by its id.
//!
//! A change on one side applies as it stands. A removal yields to what was said anew. Where both
//! sides have changed a memory or have learned the same, the gate's [`reconcile`] decides.

use std::collections::HashMap;

use super::crossing::Crossing;
use super::draft::Draft;
use super::inspect::Rejected;
use crate::error::Result;
use crate::gate::reconcile::{self, is_reworded};
use crate::gate::{Gate, Tombstones, Transition};
use crate::record::{Fields, Fingerprint, Item, MemoryId, Record, Scope, Status, markdown};
use crate::redact;
use crate::store::{Change, Version};
use crate::time::Time;

const CHANGED_TWICE: &str =
    "both sides have changed it, and the later one counts; `log --patch` shows the other";

/// The tombstones that each side has gained since the base.
pub struct Removed {
    pub by_kept: Tombstones,
    pub by_incoming: Tombstones,
}

impl Removed {
    fn both(&self) -> [&Tombstones; 2] {
        [&self.by_kept, &self.by_incoming]
    }
}

pub struct Items<'d, 'a> {
    draft: &'d mut Draft<'a>,
    crossing: &'d Crossing,
    now: Time,
    /// What has become of the files that the kept side has changed, by their path in the base.
    changed: HashMap<String, Option<Version>>,
    added: HashMap<MemoryId, Version>,
    /// The memories that only the kept side has changed, by path, and those paths by statement.
    own: HashMap<String, Record>,
    by_statement: HashMap<(Scope, Fingerprint), String>,
    removed: Removed,
    /// The memories that have come as they were, and those that were made of both sides'.
    arrived: Vec<Record>,
    joined: Vec<Record>,
    rejected: Vec<Rejected>,
}

impl<'d, 'a> Items<'d, 'a> {
    pub fn new(
        draft: &'d mut Draft<'a>,
        own: Vec<Change>,
        removed: Removed,
        crossing: &'d Crossing,
        now: Time,
    ) -> Self {
        let (changed, added, by_path, by_statement, arrived, joined, rejected) = Default::default();
        let mut items = Self {
            draft,
            crossing,
            now,
            changed,
            added,
            own: by_path,
            by_statement,
            removed,
            arrived,
            joined,
            rejected,
        };
        for change in own {
            if let Some(Item::Memory(record)) = change.new_item() {
                if record.status != Status::Superseded {
                    items
                        .by_statement
                        .insert((record.scope.clone(), record.fingerprint()), record.path.clone());
                }
                items.own.insert(record.path.clone(), record.clone());
            }
            match (change.before, change.after) {
                (Some(before), after) => drop(items.changed.insert(before.path, after)),
                (None, after) => items
                    .added
                    .extend(after.and_then(|it| Some((it.item.as_ref()?.id().clone(), it)))),
            }
        }
        items
    }

    /// Each change comes with the path that its file has in the base.
    pub fn take_all(&mut self, changes: Vec<(Option<String>, Change)>) -> Result<()> {
        let mut placed = Vec::new();
        for (origin, change) in changes {
            let current = self.current(origin, &change)?;
            if let Some(current) = &current {
                self.own.remove(&current.path);
            }
            placed.push((change, current));
        }
        // Removals first, since they free paths.
        placed.sort_by_key(|(change, _)| change.after.is_some());
        for (Change { before, after }, current) in placed {
            match (before, after, current) {
                (Some(base), None, Some(kept))
                    if !outlasts(&self.removed.by_incoming, &base, &kept) =>
                {
                    self.draft.remove(&kept.path)
                }
                (_, None, _) => {}
                (Some(base), Some(incoming), None)
                    if !outlasts(&self.removed.by_kept, &base, &incoming) => {}
                (None, Some(incoming), _) if names(&self.crossing.removed, &incoming) => {}
                (base, Some(incoming), kept)
                    if self.must_wait(base.as_ref(), &incoming, kept.as_ref()) =>
                {
                    self.hold(base, incoming, kept)?
                }
                (base, Some(incoming), None) => self.add(incoming, base.is_none())?,
                (base, Some(incoming), Some(kept)) => self.join(base, kept, incoming)?,
            }
        }
        Ok(())
    }

    /// The kept side's version of what a change is about.
    fn current(&self, origin: Option<String>, change: &Change) -> Result<Option<Version>> {
        if let Some(changed) = origin.as_ref().and_then(|origin| self.changed.get(origin)) {
            return Ok(changed.clone());
        } else if let Some(origin) = origin {
            return self.draft.blob(&origin).map(|blob| self.draft.load(&origin, blob)).transpose();
        }
        let (path, item) = (change.path(), change.item());
        let by_id = item.and_then(|item| self.added.get(item.id()));
        // A skill is known by its name, and a capture by its session, which its path holds.
        match self
            .draft
            .blob(path)
            .filter(|_| by_id.is_none() && item.and_then(Item::memory).is_none())
        {
            Some(blob) => self.draft.load(path, blob).map(Some),
            None => Ok(by_id.cloned()),
        }
    }

    fn must_wait(
        &self,
        base: Option<&Version>,
        incoming: &Version,
        kept: Option<&Version>,
    ) -> bool {
        let (scope, crossing) = (Scope::of_path(&incoming.path), self.crossing);
        let said_at = incoming.item.as_ref().map(Item::updated_at).unwrap_or_default();
        if !crossing.has_unknown_text && !crossing.cuts_off(&scope, said_at) {
            return false;
        }
        let is_in_new_project = scope.project().is_some_and(|it| !self.draft.has_project(it));
        let Some(kept) = kept else { return true };
        let known = [base, Some(kept)].into_iter().flatten().flat_map(words_of).collect::<Vec<_>>();
        is_in_new_project && scope != Scope::of_path(&kept.path)
            || words_of(incoming).iter().any(|words| !known.contains(words))
    }

    /// What the incoming side has not changed is taken from the kept one, where it is blanked.
    fn hold(
        &mut self,
        base: Option<Version>,
        incoming: Version,
        kept: Option<Version>,
    ) -> Result<()> {
        if base.is_none() && names(&self.removed.by_kept, &incoming) {
            return Ok(());
        }
        match (base.and_then(|it| it.item), incoming.item, kept.and_then(|it| it.item)) {
            (Some(Item::Memory(base)), Some(Item::Memory(new)), Some(Item::Memory(mut kept))) => {
                let held = reconcile::overlay(&base, new, kept.clone());
                let has_own_text = is_reworded(&base.text, &kept.text);
                // The correction must wait, but what it corrects is wrong already.
                if !has_own_text && !kept.status.is_retired() && is_reworded(&base.text, &held.text)
                {
                    self.draft.remove(&kept.path);
                    Transition::Archive.apply(&mut kept);
                    self.write(kept.clone())?;
                }
                let base = (!has_own_text).then(|| markdown::render(&Item::Memory(kept)));
                self.draft.hold(&incoming.path, markdown::render(&Item::Memory(held)), base)
            }
            (base, Some(Item::Capture(new)), Some(Item::Capture(mut kept))) => {
                kept.absorb(&new, base.as_ref().map_or("", Item::text));
                self.draft.hold(&kept.path.clone(), markdown::render(&Item::Capture(kept)), None)
            }
            _ => self.draft.hold(
                &incoming.path,
                self.draft.repo.find_blob(incoming.blob)?.content(),
                None,
            ),
        }
    }

    fn add(&mut self, incoming: Version, is_new: bool) -> Result<()> {
        let Some(Item::Memory(mut record)) = incoming.item else {
            self.draft.put(&incoming.path, incoming.blob);
            return Ok(());
        };
        if let Some(twin) = self.take_twin_of(&record) {
            return self.write(reconcile::join(None, twin, record, &self.removed.both()).0);
        } else if is_new && retire(&self.removed.by_kept, &record) {
            Transition::Archive.apply(&mut record);
            return self.write(record);
        } else if self.draft.blob(&incoming.path).is_some() {
            return self.write(record);
        }
        self.draft.put(&incoming.path, incoming.blob);
        self.arrived.push(record);
        Ok(())
    }

    fn join(&mut self, base: Option<Version>, kept: Version, incoming: Version) -> Result<()> {
        let is_same =
            |one: &Version, other: &Version| (&one.path, one.blob) == (&other.path, other.blob);
        if is_same(&kept, &incoming) {
            return Ok(());
        }
        // Without a base, a text that the other side has edited away is known to be the earlier.
        let differ = base.is_none()
            && kept.item.as_ref().map(Item::statement)
                != incoming.item.as_ref().map(Item::statement);
        if differ && names(&self.removed.by_kept, &incoming) {
            return Ok(());
        }
        let is_untouched = base.as_ref().is_some_and(|base| is_same(base, &kept))
            || differ && names(&self.removed.by_incoming, &kept);
        self.draft.remove(&kept.path);
        match (base.and_then(|it| it.item), kept.item.clone(), incoming.item.clone()) {
            // After an unknown text has been purged, not even a file's name is taken.
            _ if is_untouched && !self.crossing.has_unknown_text => self.add(incoming, false),
            (base, Some(Item::Memory(own)), Some(Item::Memory(new))) => {
                let base = base.and_then(Item::into_memory);
                let (mut joined, other) =
                    reconcile::join(base.as_ref(), own, new, &self.removed.both());
                if self.crossing.has_unknown_text {
                    joined.path = kept.path;
                }
                if let Some(twin) = self.take_twin_of(&joined) {
                    joined = reconcile::join(None, twin, joined, &self.removed.both()).0;
                }
                [joined].into_iter().chain(other).try_for_each(|record| self.write(record))
            }
            (base, Some(Item::Capture(mut own)), Some(Item::Capture(new))) => {
                own.absorb(&new, base.as_ref().map_or("", Item::text));
                if let Some(base) = base {
                    own.status = if own.status == base.status() { new.status } else { own.status };
                    own.scope = if own.scope == *base.scope() { new.scope } else { own.scope };
                }
                self.draft.write_item(Item::Capture(own)).map(drop)
            }
            // A skill is taken whole, and a file that can be read is better than one that cannot.
            (_, own, new) => {
                let is_incoming =
                    is_untouched || new.map(|it| it.updated_at()) >= own.map(|it| it.updated_at());
                let (stays, yields) = if is_incoming { (incoming, kept) } else { (kept, incoming) };
                self.draft.put(&stays.path, stays.blob);
                if !is_incoming && self.crossing.drops_history {
                    return self.hold(None, yields, None);
                } else if !is_untouched {
                    let path = format!(
                        "one version of {}",
                        self.draft.redactor.without_secrets(&yields.path)
                    );
                    self.rejected.push(Rejected { path, reason: CHANGED_TWICE.to_owned() });
                }
                Ok(())
            }
        }
    }

    /// The same statement as the kept side has it, whose file is removed.
    fn take_twin_of(&mut self, record: &Record) -> Option<Record> {
        let path = self.by_statement.get(&(record.scope.clone(), record.fingerprint()));
        let twin = self.own.remove(path.filter(|_| record.status != Status::Superseded)?)?;
        self.draft.remove(&twin.path);
        Some(twin)
    }

    fn write(&mut self, mut record: Record) -> Result<()> {
        if record.created_at == Time::default() {
            (record.created_at, record.updated_at) = (self.now, self.now.max(record.updated_at));
        }
        self.joined.extend(self.draft.write_item(Item::Memory(record))?.into_memory());
        Ok(())
    }

    /// Has the gate set what is new on each side against the other's.
    pub fn finish(mut self) -> Result<Vec<Rejected>> {
        let is_new = |record: &&Record| self.added.contains_key(&record.id);
        let withdrawn: Vec<Record> = self
            .own
            .values()
            .filter(is_new)
            .filter(|it| retire(&self.removed.by_incoming, it))
            .cloned()
            .collect();
        let own = std::mem::take(&mut self.own).into_values().collect();
        let mut gate = Gate::new(self.draft.redactor, own, Tombstones::default(), self.now);
        for slot in gate.slots_of(&withdrawn)? {
            gate.archive(slot);
        }
        gate.meet(std::mem::take(&mut self.arrived));
        for record in std::mem::take(&mut self.joined) {
            gate.meet(vec![record]);
        }
        for admitted in gate.admitted(|record, _| record.path.clone()) {
            let (_, record) = admitted.into_versions();
            self.draft.remove(&record.path);
            self.write(record)?;
        }
        Ok(self.rejected)
    }
}

/// Whether one side's tombstones name what the other has learned too, and has not retired.
fn retire(tombstones: &Tombstones, record: &Record) -> bool {
    let Record { id, scope, text, updated_at, .. } = record;
    // A text that has been blanked since can be known only by its id.
    let is_blanked_version = text.contains(redact::BLANK) && tombstones.deleted(id, *updated_at);
    // After a purge a move may wait for review, while its tombstone has gone ahead.
    !record.status.is_retired()
        && !tombstones.only_moved(record)
        && (is_blanked_version || tombstones.name_item(id, scope, text, *updated_at))
}

fn names(tombstones: &Tombstones, version: &Version) -> bool {
    version.item.as_ref().is_some_and(|it| {
        tombstones.name_item(it.id(), it.scope(), it.statement(), it.updated_at())
    })
}

/// Whether one side's version stays although the other has removed the file: it says something
/// else by now, or has changed and is not what their tombstones name.
fn outlasts(removed: &Tombstones, base: &Version, version: &Version) -> bool {
    let (Some(old), Some(new)) = (&base.item, &version.item) else {
        return base.blob != version.blob;
    };
    let state = |it: &Item| (it.updated_at(), it.status(), it.scope().mark().to_owned());
    let is_named = removed.deleted(old.id(), new.updated_at())
        || removed.name(old.scope(), old.statement(), new.updated_at());
    !new.is_conversation() && is_reworded(old.text(), new.text())
        || state(old) != state(new) && !is_named
}

/// Each field that holds free text; for a file that cannot be read, its id as a blob.
fn words_of(version: &Version) -> Vec<String> {
    let Some(mut item) = version.item.clone() else { return vec![version.blob.to_string()] };
    let extra = serde_json::json!(item.extra_mut()).to_string();
    let texts = item.texts_mut().into_iter().filter(|(field, text)| redact::is_prose(field, text));
    texts.map(|(_, text)| text.clone()).chain([extra]).collect()
}
