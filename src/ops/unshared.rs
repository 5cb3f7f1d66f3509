//! The review of work that a purge on another machine has set aside.

use super::{Changed, Memory, projects};
use crate::error::{Error, Result};
use crate::gate::{self, Decision, Gate, Hold, Tombstone};
use crate::messages::Message;
use crate::record::{Channel, Item, Record, Scope, Selection, Status, markdown};
use crate::sharing::{Unshared, merge_note};
use crate::store::{Held, Operation, Transaction, layout};
use crate::{text, time};

pub struct Pending {
    unshared: Unshared,
    /// `None` for the note, and for a file that cannot be read.
    item: Option<Item>,
    /// As a memory that waits, under its handle. Any other kind of file is given whole.
    pub shown: Record,
}

impl Pending {
    pub fn is_version_of(&self, item: &Item) -> bool {
        self.item.as_ref().is_some_and(|own| own.id() == item.id())
    }

    /// The version in force that it would replace or conflict with.
    pub fn earlier(&self, memory: &Memory) -> Option<Item> {
        let earlier = memory.find(self.item.as_ref()?.memory()?.id.as_str(), &Selection::All);
        earlier.ok().filter(|it| it.is_in_force(time::now()))
    }
}

pub fn all(memory: &Memory, selection: &Selection) -> Result<Vec<Pending>> {
    let read = |unshared: Unshared| {
        let (path, text) = (&unshared.path, &unshared.text);
        let parse = || markdown::parse(path, text.as_bytes(), time::now()).ok();
        let item = layout::is_record_or_skill(path).then(parse).flatten();
        let whole =
            || Record::new(format!("{path}\n\n{text}"), Scope::of_path(path), Default::default());
        let mut shown = item.clone().and_then(Item::into_memory).unwrap_or_else(whole);
        (shown.id, shown.path) = (unshared.handle.clone(), unshared.address());
        shown.status = Status::Candidate;
        memory.redactor.redact_fields(&mut shown);
        Pending { unshared, item, shown }
    };
    let all = memory.store.unshared()?.into_iter().map(read);
    Ok(all.filter(|pending| selection.contains(&pending.shown.scope)).collect())
}

/// The one whose handle starts so.
pub fn named(memory: &Memory, name: &str) -> Result<Option<Pending>> {
    let (name, mut matches) = (name.trim().to_lowercase(), all(memory, &Selection::All)?);
    matches.retain(|it| !name.is_empty() && it.shown.id.as_str().starts_with(&name));
    let is_only_match = matches.len() == 1
        && matches!(
            memory.find(&name, &Selection::All),
            Err(Error::UnknownMemory(_) | Error::Unshared(_))
        );
    Ok(matches.pop().filter(|_| is_only_match))
}

/// For a backup or a clear, which take only what is on the branch.
pub fn left_out(memory: &Memory, selection: &Selection) -> Result<impl Iterator<Item = Held>> {
    let held = |it: Pending| Held {
        path: it.shown.id.to_string(),
        reason: Hold::AfterPurge.english(),
        since: it.shown.updated_at,
    };
    Ok(all(memory, selection)?.into_iter().map(held))
}

pub fn decide(memory: &Memory, pending: Vec<Pending>, decision: Decision) -> Result<Changed> {
    if let (Some(first), Decision::Replace | Decision::Coexist) = (pending.first(), decision) {
        let (id, status) = (first.shown.id.to_string(), first.shown.status.to_string());
        return Err(Error::WrongStatus { id, status, action: "reviewed" });
    }
    let operation = Operation::Review(decision);
    let mut changed =
        memory.change_with_files(&Selection::All, &operation, None, |gate, transaction| {
            if decision == Decision::Reject {
                let items = pending.iter().filter_map(|it| it.item.as_ref());
                transaction.bury(
                    &items.map(|item| Tombstone::new(item, time::now())).collect::<Vec<_>>(),
                )?;
                return Ok(Vec::new());
            }
            let slots = pending.iter().map(|it| take_back(memory, it, gate, transaction));
            slots.filter_map(Result::transpose).collect()
        })?;
    // Only now, so that a crash leaves it in both places.
    let gone: Vec<_> = pending.iter().map(|it| (&it.unshared, None)).collect();
    memory.begin(&Selection::Only(Vec::new()))?.revise_unshared(&gone)?;
    memory.store.erase_rejected()?;
    projects::tidy(memory, &[])?;
    if changed.records.is_empty() {
        let status = if decision == Decision::Reject { Status::Archived } else { Status::Active };
        changed.records =
            pending.into_iter().map(|it| Item::Memory(Record { status, ..it.shown })).collect();
    }
    Ok(changed)
}

fn take_back(
    memory: &Memory,
    pending: &Pending,
    gate: &mut Gate,
    transaction: &mut Transaction,
) -> Result<Option<gate::Slot>> {
    let Unshared { path, text, base, project_file, .. } = &pending.unshared;
    if let (Some(project), Some(file)) = (pending.shown.scope.project(), project_file)
        && transaction.is_free(&layout::project_file(project))?
    {
        transaction.write(&layout::project_file(project), &memory.redactor.redact_file(file));
    }
    let current = transaction.pending_text(path)?;
    let file = match (pending.item.clone(), markdown::parse(path, current.as_bytes(), time::now()))
    {
        (Some(Item::Memory(mut record)), _) => {
            memory.redactor.redact_fields(&mut record);
            let base =
                base.as_ref().and_then(|it| markdown::parse(path, it.as_bytes(), time::now()).ok());
            // It is compared with a memory that has been read through the redactor.
            let mut base = base.and_then(Item::into_memory);
            if let Some(base) = &mut base {
                memory.redactor.redact_fields(base);
            }
            return Ok(Some(gate.take_back(record, base.as_ref())));
        }
        (Some(Item::Capture(held)), Ok(Item::Capture(mut capture))) => {
            capture.absorb(&held, "");
            markdown::render(&Item::Capture(capture))
        }
        _ if path == layout::SUMMARY => {
            merge_note(base.as_deref().unwrap_or_default(), &current, text)?
        }
        _ => text.clone(),
    };
    transaction.make_way(Some(path), path)?;
    transaction.write(path, &memory.redactor.redact_file(&file));
    Ok(None)
}

/// Changes a memory where it waits, so that words can be taken out before they reach the store.
pub fn edit(memory: &Memory, pending: Pending, edit: impl FnOnce(&mut Record)) -> Result<Changed> {
    let Some(Item::Memory(old)) = &pending.item else {
        return Err(Error::BadRequest(format!(
            "{} is no memory; `purge --text` takes words out of it",
            text::headline(&pending.unshared.path, 100)
        )));
    };
    let mut record = old.clone();
    edit(&mut record);
    gate::check_fields(&mut record, Channel::User, gate::MAX_TEXT_CHARS, &memory.redactor)?;
    gate::drop_words_edited_out(old, &mut record);
    let file = markdown::render(&Item::Memory(record.clone()));
    let mut transaction = memory.begin(&Selection::Only(Vec::new()))?;
    transaction.revise_unshared(&[(&pending.unshared, Some(file))])?;
    if !record.statement_is(old) {
        transaction.bury(&[Tombstone::new(&Item::Memory(old.clone()), time::now())])?;
    }
    transaction.commit(&Operation::Removals)?;
    let revised = named(memory, pending.shown.id.as_str())?.map(|it| Item::Memory(it.shown));
    Ok(Changed { records: Vec::from_iter(revised), commit: None, changes: Vec::new() })
}
