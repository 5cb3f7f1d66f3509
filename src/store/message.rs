//! Commit messages: a subject that says what happened where, a line for each memory, and trailers
//! for `undo`.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::json;

use super::{Action, Change, CommitId, layout};
use crate::gate;
use crate::messages::Language;
use crate::record::{Item, MemoryId, Scope, skill};
use crate::text::{self, Slice, count};

pub const MAX_LINES: usize = 20;
const KIND_TRAILER: &str = "Change: ";
const ITEMS_TRAILER: &str = "Touches: ";
const UNDO_TRAILER: &str = "Undoes: ";
const EPOCH_TRAILER: &str = "Epoch: ";
const COVERS_TRAILER: &str = "Covers: ";
const TRAILERS: [&str; 5] =
    [KIND_TRAILER, ITEMS_TRAILER, UNDO_TRAILER, EPOCH_TRAILER, COVERS_TRAILER];

/// What a commit was made for.
#[derive(Debug, Clone, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Operation {
    /// Creates or adopts the store; the subject says which.
    Init(&'static str),
    Mend,
    /// To the current format.
    Upgrade,
    /// Only notes removals: a clear of nothing, or what was committed with plain `git`.
    Removals,
    /// Records what a project is now known by.
    Identify,
    /// Gives files names that every system can hold.
    Rename,
    Sync,
    Remember,
    Edit,
    Move,
    Forget,
    Restore,
    Review(crate::gate::Decision),
    Import,
    SaveSkill,
    RemoveSkill,
    Pull,
    /// Of so many memories.
    Purge(usize),
    /// Joins two projects; the names are theirs.
    MergeProjects(String, String),
    HandEdit,
    /// Hand edits, committed so that a clear can be undone.
    Recovery,
    Clear {
        recovery: CommitId,
    },
    Undo {
        /// `None` if only one project's part of it is undone.
        commit: Option<CommitId>,
        subject: String,
    },
    /// Undoes what a hook saved from a prompt that no person typed.
    Withdraw {
        commit: CommitId,
        subject: String,
    },
    /// Removes what was learned from prompts that the user has taken back.
    Retract,
}

impl Operation {
    /// Whether a memory that it brings back loses its tombstone.
    pub(super) fn lifts_tombstones(&self) -> bool {
        matches!(
            self,
            Self::Undo { .. }
                | Self::Withdraw { .. }
                | Self::Retract
                | Self::Restore
                | Self::Move
                | Self::MergeProjects(..)
        )
    }

    /// Whether a memory that it removes leaves one.
    pub(super) fn leaves_tombstones(&self) -> bool {
        !matches!(self, Self::Withdraw { .. } | Self::Retract)
    }

    pub(crate) fn message(&self, changes: &[Change]) -> String {
        let mut content: Vec<&Change> =
            changes.iter().filter(|change| change.is_content()).collect();
        content.sort_by_key(|change| change.rank());
        let mut message = text::headline(&self.subject(&content), 100) + "\n\n";
        let several_scopes = content.iter().any(|change| change.scope() != content[0].scope());
        for change in content.iter().take(MAX_LINES) {
            writeln!(message, "{}", change.line(several_scopes)).ok();
        }
        if content.len() > MAX_LINES {
            writeln!(message, "... and {} more", content.len() - MAX_LINES).ok();
        }
        if let Self::Clear { recovery } = self {
            writeln!(
                message,
                "\nThis is not erasure: all of it is in {}, and `dsh-memory undo` brings it back.",
                recovery.short()
            )
            .ok();
        }
        // Cutting a line, or setting it beside an id, can make harmless words read as a secret,
        // which no push would pass.
        let message = crate::redact::Redactor::default().without_secrets(&message);
        let mut message =
            format!("{}\n\n{KIND_TRAILER}{}\n", message.trim_end(), <&str>::from(self));
        if let Self::Undo { commit: Some(commit), .. } | Self::Withdraw { commit, .. } = self {
            writeln!(message, "{UNDO_TRAILER}{commit}").ok();
        }
        let keeps_ids = matches!(
            self,
            Self::Sync
                | Self::Remember
                | Self::Edit
                | Self::Forget
                | Self::Restore
                | Self::Review(_)
        );
        if keeps_ids && content.len() <= MAX_LINES {
            let marks: Vec<_> =
                content.iter().filter_map(|change| Some(mark_of(change.item()?.id()))).collect();
            writeln!(message, "{ITEMS_TRAILER}{}", marks.join(" ")).ok();
        }
        message
    }

    fn subject(&self, content: &[&Change]) -> String {
        let (captures, memories): (Vec<&Change>, Vec<&Change>) = content
            .iter()
            .filter(|change| layout::is_record(change.path()))
            .partition(|change| change.is_capture());
        let all = tally(&memories);
        // What the operation was aimed at, without the memories that it displaced.
        let aimed_at: Vec<&Change> =
            memories.iter().copied().filter(|it| it.action() != Action::Superseded).collect();
        let new: Vec<&Change> =
            memories.iter().copied().filter(|change| change.before.is_none()).collect();
        let skills =
            count(content.iter().filter(|change| skill::is_file(change.path())).count(), "skill");
        match self {
            Self::SaveSkill => format!("Save {skills}"),
            Self::RemoveSkill => format!("Remove {skills}"),
            Self::Import if memories.is_empty() && captures.is_empty() => {
                format!("Import {skills}")
            }
            Self::Init(subject) => (*subject).to_owned(),
            Self::Mend => "Restore the store's own files".to_owned(),
            Self::Upgrade => format!("Upgrade the store to format {}", layout::FORMAT_VERSION),
            Self::Identify => "Note how a project is recognised".to_owned(),
            Self::Rename => "Rename files for Windows and macOS".to_owned(),
            Self::Removals => "Note what is not to be learned again".to_owned(),
            Self::Forget if content.is_empty() => "Forget a session".to_owned(),
            Self::Sync | Self::Import if memories.is_empty() => {
                format!("Capture turns of {}", count(captures.len(), "session"))
            }
            Self::Sync | Self::Remember | Self::Import if new.is_empty() => format!("Update {all}"),
            Self::Sync => format!("Learn {}", tally(&new)),
            Self::Remember => format!("Remember {}", tally(&new)),
            Self::Import => format!("Import {}", tally(&new)),
            Self::Pull if memories.is_empty() => "Pull changes".to_owned(),
            Self::Pull => format!("Pull changes to {all}"),
            Self::Purge(memories) => {
                format!("Purge {} from all history", count(*memories, "memory"))
            }
            Self::Edit => format!("Edit {}", tally(&aimed_at)),
            Self::Move => format!("Move {}", tally(&aimed_at).replacen(" in ", " to ", 1)),
            Self::Forget => format!("Forget {all}"),
            Self::Restore => format!("Restore {}", tally(&aimed_at)),
            Self::Review(decision) => {
                format!("Review {}: {decision}", tally(&aimed_at[..aimed_at.len().min(1)]))
            }
            Self::MergeProjects(from, into) => format!("Merge project {from} into {into}"),
            Self::HandEdit if memories.is_empty() => "Keep hand edits".to_owned(),
            Self::HandEdit => format!("Keep hand edits to {all}"),
            Self::Recovery => "Keep hand edits for recovery before a clear".to_owned(),
            Self::Clear { .. } => format!("Clear {all}"),
            Self::Undo { subject, commit: None } => format!("Undo a part of \"{subject}\""),
            Self::Undo { subject, .. } => format!("Undo \"{subject}\""),
            Self::Retract => format!("Withdraw what was taken back: {all}"),
            Self::Withdraw { subject, .. } => {
                format!("Withdraw \"{subject}\", which no person typed")
            }
        }
    }
}

/// `2 memories in shop-api`
fn tally(memories: &[&Change]) -> String {
    let scopes: BTreeSet<Scope> = memories.iter().map(|change| change.scope()).collect();
    let projects: Vec<&str> =
        scopes.iter().filter_map(Scope::project).map(|project| project.name()).collect();
    let place = match projects[..] {
        [] if !memories.is_empty() => return count(memories.len(), "global memory"),
        [] => return count(0, "memory"),
        [one] => one.to_owned(),
        [one, other] if scopes.len() == 2 => format!("{one} and {other}"),
        _ => count(projects.len(), "project"),
    };
    let global = if scopes.contains(&Scope::Global) { " and globally" } else { "" };
    format!("{} in {place}{global}", count(memories.len(), "memory"))
}

impl Change {
    /// One line for a person: what happened, to which memory.
    pub fn line(&self, with_scope: bool) -> String {
        let id = self
            .item()
            .map(|record| text::headline(record.id().as_str(), 40) + " ")
            .unwrap_or_default();
        let names_scope = self.item().is_some() && (with_scope || self.action() == Action::Moved);
        let scope = if names_scope { format!("[{}] ", self.scope().name()) } else { String::new() };
        format!("{:<10} {id}{scope}{}", self.action(), self.words(Language::English))
    }

    /// For a change that the user is asked to agree to.
    pub fn whole_line(&self) -> String {
        let text = self.item().map_or(self.path(), Item::text);
        format!("{:<10} [{}] {}", self.action(), self.scope().name(), text::revealed(text))
    }

    /// The start of its text. A message is copied to more places than a file, so personal data
    /// stays out of it.
    pub fn words(&self, language: Language) -> String {
        let instead = |id: &str, value: &str| language.format(id, &json!({"value": value}));
        match self.item() {
            None => text::headline(self.path(), 100),
            Some(item) if item.is_conversation() => instead(
                "change-of-turns",
                &text::headline(
                    item.provenance().source.session.as_deref().unwrap_or_default(),
                    60,
                ),
            ),
            Some(Item::Skill(skill)) => instead("change-of-skill", &skill.name),
            Some(item) => match gate::personal_data(&item.as_record()) {
                Some(kind) => instead("change-of-personal-data", kind),
                None => text::headline(item.text(), 120),
            },
        }
    }
}

/// Stands for an id in a trailer. An id that a person chose may be made of a memory's words.
fn mark_of(id: &MemoryId) -> String {
    text::digest(id.as_str(), 6)
}

/// Adds the trailers that place a commit among the purges.
pub(super) fn in_epoch(mut message: String, epoch: Option<String>, covers: &[String]) -> String {
    if let Some(epoch) = epoch {
        writeln!(message, "{EPOCH_TRAILER}{epoch}").ok();
    }
    if !covers.is_empty() {
        writeln!(message, "{COVERS_TRAILER}{}", covers.join(" ")).ok();
    }
    message
}

/// Where our trailers begin in a message; its length if it has none.
pub(super) fn trailers_start(message: &str) -> usize {
    message
        .rfind(&format!("\n\n{KIND_TRAILER}"))
        .filter(|&at| {
            message
                .slice(at..)
                .trim()
                .lines()
                .all(|line| TRAILERS.iter().any(|it| line.starts_with(it)))
        })
        .unwrap_or(message.len())
}

/// What a message says of its commit. Only the last paragraph is read, which no memory's text can
/// reach.
pub struct Trailers<'a> {
    pub kind: &'a str,
    pub undoes: Option<&'a str>,
    pub epoch: Option<&'a str>,
    /// The origins of the commits whose changes it takes in, though they are not its ancestors.
    pub covers: Vec<&'a str>,
    touches: Option<&'a str>,
}

impl<'a> Trailers<'a> {
    pub fn read(message: &'a str) -> Self {
        let last = message.trim_end().rsplit("\n\n").next().unwrap_or_default();
        let value = |name| last.lines().find_map(|line| line.strip_prefix(name));
        Self {
            kind: value(KIND_TRAILER).unwrap_or("git"),
            undoes: value(UNDO_TRAILER),
            epoch: value(EPOCH_TRAILER),
            covers: value(COVERS_TRAILER).into_iter().flat_map(str::split_whitespace).collect(),
            touches: value(ITEMS_TRAILER),
        }
    }

    pub fn is_ours(&self) -> bool {
        self.kind != "git"
    }

    /// Whether they prove that the commit left an item alone.
    pub fn rule_out(&self, id: &MemoryId) -> bool {
        self.touches.is_some_and(|marks| !marks.contains(&mark_of(id)))
    }
}
