//! Procedures that agents load by name.
//!
//! A skill is an order to an agent, so only a version that the user has approved on this machine is
//! in force. Adding one approves it. Whatever else brings or changes one leaves it waiting for
//! review.

use std::path::PathBuf;

use serde::Serialize;

use super::stored_skills::{all, named, version};
use super::{Changed, Memory, Target, publish};
use crate::error::{Error, Refusal, Result};
use crate::gate::{self, Decision, Outcome};
use crate::index::{Broken, Catalogue};
use crate::local::Approval;
use crate::record::{Channel, Item, Provenance, Scope, Selection, Skill, Status, markdown, skill};
use crate::store::{Operation, Transaction, Version};
use crate::{text, time};

pub const MAX_CHARS: usize = 20_000;
const MAX_VERSIONS: usize = 50;

pub struct Draft {
    pub name: String,
    pub description: String,
    /// If it is blank, the sources are the steps.
    pub body: String,
    pub sources: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Described {
    pub name: String,
    pub description: String,
    #[serde(flatten)]
    pub item: Item,
    pub sources: Vec<crate::record::MemoryId>,
    pub published: Vec<PathBuf>,
    /// Where it should be published and is not, as when a skill that we did not write lies there.
    pub blocked: Vec<PathBuf>,
}

fn describe(memory: &Memory, skill: Skill) -> Described {
    let (published, blocked) = publish::places(memory, &skill)
        .into_iter()
        .partition(|it| publish::is_published(&skill, it));
    Described {
        name: skill.name.clone(),
        description: skill.description().to_owned(),
        sources: skill.sources(),
        published,
        blocked,
        item: Item::Skill(skill),
    }
}

pub fn list(memory: &Memory, target: &Target) -> Result<(Vec<Described>, Vec<Broken>)> {
    let Catalogue { records, broken } = all(memory, &memory.readable(target)?)?;
    Ok((records.into_iter().map(|record| describe(memory, record)).collect(), broken))
}

/// Saves a skill. The user's replaces one of that name, and an agent's only one of its own that
/// still waits.
pub fn add(
    memory: &Memory,
    target: &Target,
    draft: Draft,
    channel: Channel,
) -> Result<(Described, Changed)> {
    let (scope, projects) = memory.writable(target)?;
    let by_user = channel == Channel::User;
    let visible = if by_user && scope == Scope::Global {
        Selection::All
    } else {
        Selection::seen_from(scope.clone())
    };
    let sources = memory.find_all(&draft.sources, &visible)?;
    if let Some(source) = sources.iter().find(|source| !source.is_in_force(time::now())) {
        return Err(Error::UnknownMemory(format!("{}, among those in force", source.id())));
    }
    let steps = || {
        sources
            .iter()
            .map(|source| format!("- {}\n", source.text().replace('\n', "\n  ")))
            .collect()
    };
    let body =
        text::with_plain_spacing(&if draft.body.trim().is_empty() { steps() } else { draft.body });
    // A whole SKILL.md may have been given. The user's further keys stay; an agent sets none.
    let (mut extra, body) = markdown::front_matter(&body)
        .ok()
        .filter(|(fields, _)| fields.contains_key("name"))
        .unwrap_or((Default::default(), &body));
    extra.retain(|key, _| by_user && !["name", "description", "metadata"].contains(&key.as_str()));
    let mut new = Skill {
        extra,
        ..Skill::new(draft.name.trim(), &draft.description, body, scope.clone(), time::now())
    };
    new.provenance = Provenance::written_by(channel);
    new.cite(sources.iter().map(Item::id).collect());

    let (selection, path) = (Selection::Only(vec![scope]), new.path.clone());
    let changed = memory.change_with_files(
        &selection,
        &Operation::SaveSkill,
        Some(&projects),
        |_, transaction| {
            let old = all(memory, &selection)?.records.into_iter().find(|old| old.path == new.path);
            if let Some(old) = &old {
                let is_agents_own = old.status == Status::Candidate
                    && old.provenance.created_by == new.provenance.created_by;
                if !by_user && !is_agents_own {
                    return Err(Refusal::SkillExists.into());
                }
                new.id = old.id.clone();
                if (&old.text, &old.extra) == (&new.text, &new.extra) {
                    new = old.clone();
                }
            }
            let saved = save(memory, transaction, new, old.map(|old| old.path))?;
            if by_user && gate::personal_data(&Item::Skill(saved.clone()).as_record()).is_none() {
                approve(memory, &saved)?;
            }
            Ok(Vec::new())
        },
    )?;
    let saved = all(memory, &selection)?.records.into_iter().find(|saved| saved.path == path);
    Ok((describe(memory, saved.ok_or(Error::UnknownSkill(draft.name))?), changed))
}

/// A skill from elsewhere waits for review, and never replaces one.
pub(super) fn import(
    memory: &Memory,
    transaction: Option<&mut Transaction>,
    skill: Skill,
    scope: &Scope,
) -> Result<Outcome> {
    let name = skill.name.clone();
    let new = Skill {
        provenance: Provenance::written_by(Channel::Import),
        ..skill.placed(&name, scope.clone())
    };
    let new = checked(memory, new)?;
    let known = all(memory, &Selection::Only(vec![scope.clone()]))?.records;
    match (known.iter().find(|old| old.path == new.path), transaction) {
        (Some(old), _) if old.text == new.text => Ok(Outcome::Duplicate),
        (Some(_), _) => Err(Refusal::SkillExists.into()),
        (None, Some(transaction)) => save(memory, transaction, new, None).map(|_| Outcome::Held),
        (None, None) => Ok(Outcome::Held),
    }
}

fn checked(memory: &Memory, mut skill: Skill) -> Result<Skill, Refusal> {
    if !skill::is_name(&skill.name) || crate::platform::names::is_reserved(&skill.name) {
        return Err(Refusal::SkillName);
    } else if skill.description().is_empty() || skill.body().trim().is_empty() {
        return Err(Refusal::IncompleteSkill);
    } else if skill.description().chars().nth(skill::MAX_DESCRIPTION_CHARS).is_some() {
        return Err(Refusal::TooLong { field: "description", limit: skill::MAX_DESCRIPTION_CHARS });
    }
    gate::check_fields(&mut skill, Channel::User, MAX_CHARS, &memory.redactor)?;
    Ok(skill)
}

/// Returns the skill as it will be stored.
fn save(
    memory: &Memory,
    transaction: &mut Transaction,
    skill: Skill,
    old_path: Option<String>,
) -> Result<Skill> {
    let skill = checked(memory, skill)?;
    let file = memory
        .redactor
        .scan(skill.render().into())
        .map_err(|kind| Refusal::Secret { field: "text", kind })?;
    transaction.make_way(old_path.as_deref(), &skill.path)?;
    transaction.write(&skill.path, &file);
    Ok(skill)
}

pub fn remove(memory: &Memory, target: &Target, name: &str) -> Result<Changed> {
    let unknown = || Error::UnknownSkill(memory.redactor.redact(name).to_string());
    remove_found(memory, named(memory, name, &memory.readable(target)?)?.ok_or_else(unknown)?)
}

fn remove_found(memory: &Memory, skill: Skill) -> Result<Changed> {
    let selection = Selection::Only(vec![skill.scope.clone()]);
    let changed =
        memory.change_with_files(&selection, &Operation::RemoveSkill, None, |_, transaction| {
            transaction.remove(&skill.path);
            transaction.explain_held(&skill.path).map_or(Ok(Vec::new()), Err)
        })?;
    publish::publish(memory)?;
    Ok(Changed {
        records: vec![Item::Skill(Skill { status: Status::Archived, ..skill })],
        ..changed
    })
}

pub(super) fn decide(memory: &Memory, skill: Skill, decision: Decision) -> Result<Changed> {
    match (skill.status, decision) {
        (Status::Candidate, Decision::Reject) => match last_approved(memory, &skill)? {
            None => remove_found(memory, skill),
            Some(approved) => {
                let (selection, records) = (
                    Selection::Only(vec![skill.scope.clone()]),
                    approved.item.iter().cloned().collect(),
                );
                let changed = memory.change_with_files(
                    &selection,
                    &Operation::SaveSkill,
                    None,
                    |_, transaction| {
                        transaction.restore(approved);
                        transaction.explain_held(&skill.path).map_or(Ok(Vec::new()), Err)
                    },
                )?;
                Ok(Changed { records, ..changed })
            }
        },
        (Status::Candidate, Decision::Approve) => {
            let head = memory.store.head()?;
            let approval = Approval { skill: skill.id.clone(), version: version(&skill), head };
            memory.store.local().update_skill_state(|state| {
                state.approved.insert(approval.version.clone());
                state.approvals.push(approval.clone());
                state.approvals.drain(..state.approvals.len().saturating_sub(MAX_VERSIONS));
            })?;
            publish::publish(memory)?;
            Ok(Changed {
                records: vec![Item::Skill(Skill { status: Status::Active, ..skill })],
                commit: None,
                changes: Vec::new(),
            })
        }
        (status, _) => Err(Error::WrongStatus {
            id: skill.id.to_string(),
            status: status.to_string(),
            action: "decided so",
        }),
    }
}

/// Takes an approval back, so that the skill waits again. `None` if that version has gone.
pub(super) fn revoke(memory: &Memory, approval: &Approval) -> Result<Option<Skill>> {
    memory.store.local().update_skill_state(|state| {
        state.approved.remove(&approval.version);
        state.approvals.retain(|other| other != approval);
    })?;
    publish::publish(memory)?;
    Ok(all(memory, &Selection::All)?.records.into_iter().find(|it| version(it) == approval.version))
}

/// The version that a waiting one would replace, and that comes back if it is rejected.
pub(super) fn last_approved(memory: &Memory, skill: &Skill) -> Result<Option<Version>> {
    let approved = memory.store.local().skill_state().approved;
    let entries = memory.store.history(&memory.redactor, |history| {
        history.of_record(&Item::Skill(skill.clone()), MAX_VERSIONS)
    })?;
    let mut versions = entries
        .into_iter()
        .flat_map(|entry| entry.changes)
        .flat_map(|it| it.after.into_iter().chain(it.before));
    Ok(versions.find(|it| {
        it.path == skill.path
            && matches!(&it.item, Some(Item::Skill(it)) if approved.contains(&version(it)))
    }))
}

/// Gives one project's skills to another. Where both have a name, the newcomer's gets a number.
pub(super) fn rescope(
    memory: &Memory,
    transaction: &mut Transaction,
    from: &Scope,
    into: &Scope,
) -> Result<()> {
    let skills = all(memory, &[from.clone(), into.clone()].into_iter().collect())?.records;
    for old in skills.iter().filter(|skill| skill.scope == *from && from != into) {
        let numbered = (2..).map(|number| format!("{}-{number}", old.name));
        let is_free =
            |name: &String| skills.iter().all(|other| other.id == old.id || other.name != *name);
        let name = [old.name.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        let new = old.clone().placed(&name, into.clone());
        let saved = save(memory, transaction, new, Some(old.path.clone()))?;
        if old.status == Status::Active {
            approve(memory, &saved)?;
        }
    }
    Ok(())
}

fn approve(memory: &Memory, skill: &Skill) -> Result<()> {
    memory.store.local().update_skill_state(|state| state.approved.extend([version(skill)]))
}
