//! What the gate has held, and the user's decisions about it.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Serialize;

use super::staleness::Files;
use super::unshared::{self, Pending};
use super::{Changed, Memory, Target, outlearned, skills, stored_skills};
use crate::error::{Error, Result};
use crate::gate::{Decision, Gate, Hold, Slot};
use crate::messages::Message;
use crate::record::{Item, Record, Selection, Skill, Status};
use crate::store::Operation;
use crate::{text, time};

#[derive(Debug, Serialize)]
pub struct Waiting {
    #[serde(flatten)]
    pub item: Item,
    pub reason: String,
    /// To be handed back with a decision.
    pub revision: String,
    /// Those that can be made about it.
    pub decisions: &'static [Decision],
    /// The memories in force that it conflicts with or may replace; for a skill, the version that
    /// was approved before.
    pub rivals: Vec<Item>,
    /// For a skill, the lines that differ from that version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// In the place of an id, it names all that a purge has set aside.
pub const ALL_UNSHARED: &str = "unshared";

const OF_CANDIDATE: &[Decision] = &[Decision::Approve, Decision::Reject];
const OF_PAIR: &[Decision] = &[Decision::Replace, Decision::Coexist, Decision::Reject];

impl Waiting {
    fn new(record: Record) -> Self {
        let decisions = if record.status == Status::Candidate { OF_CANDIDATE } else { OF_PAIR };
        let (revision, item) = (record.revision(), Item::Memory(record));
        let reason = Hold::of(&item).english();
        Self { reason, revision, decisions, rivals: Vec::new(), diff: None, item }
    }

    /// A decision is about both sides, also if there was no rival when it was shown.
    fn at(gate: &Gate, slot: Slot) -> Self {
        let rivals = gate.opponents_of(slot).into_iter().map(|it| gate.record(it).clone());
        let rivals: Vec<Item> = rivals.map(Item::Memory).collect();
        let theirs: BTreeSet<String> = rivals.iter().map(Item::revision).collect();
        let alone = Self::new(gate.record(slot).clone());
        let revision = format!("{}-{}", alone.revision, String::from_iter(theirs));
        Self { revision, rivals, ..alone }
    }

    fn of_skill(memory: &Memory, skill: &Skill) -> Result<Self> {
        let approved = skills::last_approved(memory, skill)?.and_then(|it| it.item).map(as_shown);
        let item = as_shown(Item::Skill(skill.clone()));
        let diff = |old: &Item| {
            let [old, new] = [old, &item].map(|it| text::revealed(it.text()));
            let diff = similar::TextDiff::from_lines(&old, &new);
            diff.unified_diff().missing_newline_hint(false).to_string()
        };
        Ok(Self {
            reason: Hold::of(&item).english(),
            revision: item.revision(),
            decisions: OF_CANDIDATE,
            diff: approved.as_ref().map(diff),
            rivals: Vec::from_iter(approved),
            item,
        })
    }
}

/// A range of what waits, and how much waits in all. What a purge has set aside comes first.
pub fn waiting(
    memory: &Memory,
    target: &Target,
    range: Range<usize>,
) -> Result<(Vec<Waiting>, usize)> {
    let selection = memory.readable(target)?;
    let pending = unshared::all(memory, &selection)?;
    let describe = |it: &Pending| Waiting {
        rivals: Vec::from_iter(it.earlier(memory)),
        ..Waiting::new(it.shown.clone())
    };
    let first = pending.iter().take(range.end).skip(range.start).map(describe);
    let rest = range.start.saturating_sub(pending.len())..range.end.saturating_sub(pending.len());
    let (stored, total) = waiting_in_store(memory, selection, rest)?;
    Ok((first.chain(stored).collect(), pending.len() + total))
}

/// Skills, then what is held, then clashes, each oldest first.
fn waiting_in_store(
    memory: &Memory,
    selection: Selection,
    range: Range<usize>,
) -> Result<(Vec<Waiting>, usize)> {
    let skills = stored_skills::with_status(memory, &selection, Status::Candidate)?;
    let listed = skills.iter().take(range.end).skip(range.start);
    let rest = range.start.saturating_sub(skills.len())..range.end.saturating_sub(skills.len());
    let (records, total) = memory.index().browse(&selection, |view| {
        let (mut cards, clashes) = (view.cards()?, view.clashes()?.0);
        cards.retain(|card| card.status.awaits_review());
        cards.sort_by_key(|card| card.updated);
        let record = |at: usize| match cards.get(at) {
            Some(card) => view.record(card),
            None => Ok(clashes[at - cards.len()].newer.clone()),
        };
        let total = cards.len() + clashes.len();
        Ok(((rest.start..rest.end.min(total)).map(record).collect::<Result<Vec<_>>>()?, total))
    })?;
    let mut waiting: Vec<_> =
        listed.map(|it| Waiting::of_skill(memory, it)).collect::<Result<_>>()?;
    // The gate that will decide says who the rivals are.
    if !records.is_empty() {
        let gate = memory.rehearsal(&records.iter().map(|it| it.scope.clone()).collect())?;
        waiting.extend(gate.slots_of(&records)?.into_iter().map(|slot| Waiting::at(&gate, slot)));
    }
    Ok((waiting, skills.len() + total))
}

/// Notes what the user has been shown on a door that cannot hand a revision back.
pub fn note_shown(memory: &Memory, waiting: &[Waiting]) {
    let held = waiting.iter().filter(|it| !it.decisions.is_empty());
    memory.store.local().note_revisions(held.map(|it| (it.item.id().clone(), it.revision.clone())));
}

pub fn count(memory: &Memory, target: &Target) -> Result<usize> {
    let selection = memory.readable(target)?;
    let skills = stored_skills::with_status(memory, &selection, Status::Candidate)?;
    Ok(skills.len()
        + memory.store.local().previews().len()
        + unshared::all(memory, &selection)?.len()
        + memory
            .index()
            .browse(&selection, |view| Ok(view.count_waiting()? + view.clashes()?.0.len()))?)
}

/// A skill is shown as its whole file, since an agent would read all of that.
pub(super) fn as_shown(mut item: Item) -> Item {
    if let Item::Skill(skill) = &mut item {
        skill.text = skill.render();
    }
    item
}

/// What has lately been learned, and is in force.
pub fn recent(memory: &Memory, target: &Target) -> Result<Vec<Waiting>> {
    let describe = |record: Record| {
        let (day, sessions) = (time::day(record.updated_at), record.provenance.sessions());
        let reason = match record.provenance.is_users_word() {
            true => format!("you said it in {}, last on {day}", text::count(sessions, "session")),
            false => format!("it was found on {day}, and is not your word"),
        };
        Waiting { reason, decisions: &[], ..Waiting::new(record) }
    };
    Ok(super::recent::learned(memory, target)?.into_iter().map(describe).collect())
}

/// The card of an item that the user has just changed, if it waits.
pub fn again(memory: &Memory, item: &Item) -> Result<Option<Waiting>> {
    let target = item.scope().project().cloned().map_or(Target::Global, Target::Known);
    Ok(waiting(memory, &target, 0..usize::MAX)?.0.into_iter().find(|it| it.item.id() == item.id()))
}

/// Active memories that are past their `review_after`, name files that have gone, or would no
/// longer be learned.
pub fn stale(memory: &Memory, target: &Target) -> Result<Vec<Waiting>> {
    let (mut projects, now) = (memory.projects()?, time::now());
    let here = if let Target::Project(directory) = target {
        Some(projects.place(directory))
    } else {
        None
    };
    let mut records = memory.index().catalogue(&memory.readable(target)?)?.records;
    records.retain(|record| record.is_in_force(now));
    records
        .sort_by(|one, other| (&one.scope, one.updated_at).cmp(&(&other.scope, other.updated_at)));
    let outlearned = outlearned::among(memory, &records);
    let mut stale = Vec::new();
    for records in records.chunk_by(|one, other| one.scope == other.scope) {
        let folder = records[0].scope.project().and_then(|project| {
            here.as_ref()
                .map(|place| place.top.as_path())
                .or(projects.folders_of(project).find(|folder| folder.is_dir()))
        });
        let files = folder.map(Files::under);
        for record in records {
            let overdue = record
                .review_after
                .filter(|&date| date <= now)
                .map(|date| format!("it was due for review on {}", time::day(date)));
            let missing = || {
                Some(format!(
                    "it names {}, which is not in the project",
                    files.as_ref()?.missing(&record.text)?
                ))
            };
            let outlearned = || outlearned.get(&record.id).map(|reason| (*reason).to_owned());
            stale.extend(overdue.or_else(missing).or_else(outlearned).map(|reason| Waiting {
                reason,
                decisions: &[],
                ..Waiting::new(record.clone())
            }));
        }
    }
    Ok(stale)
}

/// `revision` is that of the text that the user saw. Without it, it is the one last shown on the
/// command line.
pub fn decide(
    memory: &Memory,
    id: &str,
    decision: Decision,
    revision: Option<&str>,
) -> Result<Changed> {
    if id == ALL_UNSHARED {
        return decide_all_unshared(memory, decision);
    }
    let pending = unshared::named(memory, id)?;
    let item = match &pending {
        Some(pending) => Item::Memory(pending.shown.clone()),
        None => memory.find_or_skill(id, &Selection::All)?,
    };
    let shown =
        revision.map(str::to_owned).or_else(|| memory.store.local().shown().remove(item.id()));
    let changed_since = Err(Error::ChangedSinceShown(item.id().to_string()));
    // It may have been shown with its rivals, or by itself.
    let has_changed = |current: &[String]| {
        decision != Decision::Reject && shown.as_ref().is_some_and(|shown| !current.contains(shown))
    };
    if let Some(pending) = pending {
        return if has_changed(&[item.revision()]) {
            changed_since
        } else {
            unshared::decide(memory, vec![pending], decision)
        };
    }
    match item {
        Item::Skill(ref skill)
            if skill.status.awaits_review()
                && has_changed(&[as_shown(item.clone()).revision()]) =>
        {
            changed_since
        }
        Item::Skill(skill) => skills::decide(memory, skill, decision),
        Item::Memory(record) => {
            memory.revise(record, &Operation::Review(decision), |gate, slot| {
                let record = gate.record(slot);
                let card = Waiting::at(gate, slot);
                let is_waiting = record.status.awaits_review() || !card.rivals.is_empty();
                if is_waiting && has_changed(&[record.revision(), card.revision]) {
                    return Err(Error::ChangedSinceShown(record.id.to_string()));
                }
                gate.decide(slot, decision)
            })
        }
        Item::Capture(_) | Item::Turn(_) => Err(Error::UnknownMemory(item.id().to_string())),
    }
}

/// Nothing is decided unseen.
fn decide_all_unshared(memory: &Memory, decision: Decision) -> Result<Changed> {
    let (pending, shown) = (unshared::all(memory, &Selection::All)?, memory.store.local().shown());
    match pending.iter().find(|it| shown.get(&it.shown.id) != Some(&it.shown.revision())) {
        Some(unseen) => Err(Error::ChangedSinceShown(unseen.shown.id.to_string())),
        None => unshared::decide(memory, pending, decision),
    }
}
