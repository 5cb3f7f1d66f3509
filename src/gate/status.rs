//! Why a memory is held, and the one place in which its status changes.

use super::checks::{has_new_personal_data, personal_data};
use crate::messages::Message;
use crate::record::{Channel, Item, MemoryId, ProjectId, Record, Scope, Status, UNSHARED_REF};
use crate::time::Time;

/// In the file of a rule that is offered for every project: in how many it was said.
pub const SAID_IN: &str = "said_in_projects";

/// Why something waits for the user.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hold {
    AfterPurge,
    Conflict,
    Clash,
    Personal(&'static str),
    Skill,
    ByAgent,
    ByModel,
    /// The user has said it in several projects.
    Widespread,
    Unplaced,
    Unapproved,
}

impl Message for Hold {
    const PREFIX: &str = "hold";
}

impl Hold {
    /// For an item that waits.
    pub fn of(item: &Item) -> Self {
        let record = item.as_record();
        match (record.status, personal_data(&record), record.provenance.channel()) {
            _ if record.path.starts_with(UNSHARED_REF) => Self::AfterPurge,
            (Status::Conflicted, ..) => Self::Conflict,
            (Status::Active, ..) if !record.may_replace.is_empty() => Self::Clash,
            (_, Some(kind), _) => Self::Personal(kind),
            _ if item.is_skill() => Self::Skill,
            _ if record.scope.project().is_some_and(ProjectId::is_unplaced) => Self::Unplaced,
            _ if record.scope == Scope::Global && record.extra.contains_key(SAID_IN) => {
                Self::Widespread
            }
            (.., Some(Channel::Agent)) => Self::ByAgent,
            (.., Some(Channel::Model)) => Self::ByModel,
            _ => Self::Unapproved,
        }
    }
}

/// What can happen to a memory.
pub enum Transition<'a> {
    /// It arrives, with no conflict from elsewhere.
    Propose(Channel),
    /// It needs the user's approval.
    Hold,
    /// The user has changed it from this version.
    Edit(&'a Record),
    /// The user says it again, or restores it.
    Affirm,
    Approve(Time),
    /// The user must choose between it and these.
    Conflict(Vec<MemoryId>),
    Supersede,
    Archive,
}

impl Transition<'_> {
    pub fn apply(self, record: &mut Record) {
        let held = if record.status.is_retired() { record.status } else { Status::Candidate };
        record.status = match self {
            Self::Propose(channel) => {
                record.conflicts_with.clear();
                let is_agents_rule = channel == Channel::Agent
                    && !record.provenance.is_users_word()
                    && (record.kind.is_rule() || record.scope == Scope::Global);
                match record.status {
                    _ if is_agents_rule || lacks_approval(record) => held,
                    Status::Conflicted => Status::Active,
                    status => status,
                }
            }
            Self::Hold => held,
            Self::Edit(old) if has_new_personal_data(old, record) => {
                record.provenance.approved_at = None;
                held
            }
            Self::Edit(old) => {
                let has_lost_its_reason =
                    personal_data(old).is_some() && personal_data(record).is_none();
                if record.status == Status::Candidate && has_lost_its_reason {
                    Status::Active
                } else {
                    record.status
                }
            }
            Self::Affirm => {
                record.conflicts_with.clear();
                if record.status != Status::Active && lacks_approval(record) {
                    Status::Candidate
                } else {
                    Status::Active
                }
            }
            Self::Approve(now) => {
                record.provenance.approved_at = Some(now);
                record.conflicts_with.clear();
                Status::Active
            }
            Self::Conflict(rivals) => {
                record.conflicts_with = rivals;
                // One that waits for approval goes on waiting for that.
                if record.status == Status::Candidate {
                    Status::Candidate
                } else {
                    Status::Conflicted
                }
            }
            Self::Supersede => Status::Superseded,
            Self::Archive => Status::Archived,
        };
    }
}

/// Personal data is in force only once the user has approved it.
fn lacks_approval(record: &Record) -> bool {
    record.provenance.approved_at.is_none() && personal_data(record).is_some()
}
