//! What the session index keeps of a turn.

use super::place::Placed;
use crate::config::Folder;
use crate::language::shell;
use crate::ops::Memory;
use crate::platform::{self, comparable};
use crate::record::{Command, Ending, Step};
use crate::redact::Redacted;
use crate::sessions::actions::{Action, Deed};
use crate::sessions::{Message, Role};

const MAX_MESSAGE_CHARS: usize = 8000;

/// In order, with personal data masked.
pub fn of(
    memory: &Memory,
    Placed { turn, place, .. }: &Placed,
    excluded: &FolderNames,
) -> Vec<Step> {
    // What a model wrote may repeat what the user asked not to have kept.
    let keeps_replies = memory.settings.capture_assistant && !turn.is_confided;
    let said = |message: &Message| {
        let step = match message.role {
            Role::Human => Step::Human,
            Role::Agent if keeps_replies => Step::Agent,
            Role::Assistant if keeps_replies => Step::Assistant,
            _ => return None,
        };
        let text = message.text.without_personal_data().cut(MAX_MESSAGE_CHARS);
        Some((message.time, step(text.trim().to_owned())))
    };
    let mut steps: Vec<_> = turn.messages.iter().filter_map(said).collect();
    if !turn.actions.is_empty() && !turn.is_confided {
        let folders = [Some(&place.top), turn.directory.as_ref()].into_iter().flatten();
        let folders: Vec<_> =
            folders.map(|it| memory.redactor.redact(&it.to_string_lossy())).collect();
        let allowed = turn.actions.iter().filter(|it| !excluded.are_in(it));
        steps.extend(allowed.filter_map(|it| Some((it.time, done(it, &folders)?))));
        steps.sort_by_key(|(time, _)| *time);
    }
    steps.dedup_by(|(_, next), (_, step)| matches!(step, Step::Edit(_)) && step == next);
    steps.into_iter().map(|(_, step)| step).collect()
}

/// `folders` are the project's top and the session's directory.
fn done(Action { deed, text, outcome, .. }: &Action, folders: &[Redacted]) -> Option<Step> {
    let masked = |text: &Redacted| text.without_personal_data().to_string();
    let text = masked(text);
    match deed {
        Deed::Edit if matches!(outcome.ending, Ending::Failed | Ending::Refused) => None,
        Deed::Edit => {
            let path = shell::join_path(folders.last().map_or("", |directory| directory), &text);
            let inside = |folder: &Redacted| after_folder(&path, folder)?.strip_prefix(['/', '\\']);
            Some(Step::Edit(folders.iter().find_map(inside).unwrap_or(&path).to_owned()))
        }
        // It may hold a memory, which a purge by its id could not find here.
        Deed::Command
            if text.contains("dsh-memory remember") || text.contains("dsh-memory edit") =>
        {
            None
        }
        Deed::Command => {
            // Agents often begin by going to where they are already.
            let after_cd = |folder: &Redacted| {
                let rest = after_folder(text.strip_prefix("cd ")?.trim_start_matches('"'), folder)?;
                rest.trim_start_matches(['/', '"']).strip_prefix(" && ")
            };
            let line = folders.iter().find_map(after_cd).unwrap_or(&text).to_owned();
            let error = outcome.error.as_ref().map(masked);
            Some(Step::Command(Command { line, ending: outcome.ending, error }))
        }
    }
}

fn after_folder<'a>(text: &'a str, folder: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(folder.len())?;
    (comparable(start) == comparable(folder)).then_some(rest)
}

/// The ways in which an action may name some folders.
pub struct FolderNames(Vec<String>);

impl FolderNames {
    /// Both as the user wrote them and with their links resolved.
    pub fn of(memory: &Memory, folders: &[Folder]) -> Self {
        let written = folders.iter().map(|folder| folder.path(&memory.environment.home));
        let spellings = written
            .chain(memory.resolve(folders))
            .flat_map(|path| platform::spellings_of(&path.to_string_lossy()));
        Self(spellings.map(|it| comparable(&memory.redactor.redact(&it)).into_owned()).collect())
    }

    /// Whether a command or an edit names a path in one of the folders.
    pub fn are_in(&self, action: &Action) -> bool {
        let goes_on = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let text = comparable(&action.text);
        self.0.iter().any(|name| text.split(name).skip(1).any(|rest| !rest.starts_with(goes_on)))
    }
}
