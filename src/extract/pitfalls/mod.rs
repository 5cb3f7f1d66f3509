//! Commands that agents keep getting wrong.
//!
//! A [`CommandFix`] is a command that failed and, with nothing edited in between, worked after a small
//! change. [`harmless`] lists the changes that are safe to teach. Mends of one kind in three
//! sessions make a pitfall.

mod fix;
mod harmless;

pub use fix::CommandFix;
use foldhash::HashSet;

use crate::language::shell;
use crate::record::{Command, Ending, Step};

pub const MIN_SESSIONS: usize = 3;
/// An agent may look around before it tries again.
const MAX_COMMANDS_BETWEEN: usize = 3;
/// Programs that prepare a shell for the commands that follow.
const SHELL_SETUP: [&str; 8] = ["cd", "source", ".", "export", "unset", "nvm", "conda", "eval"];

/// Those of one turn.
pub fn fixes(steps: &[Step]) -> Vec<CommandFix> {
    let mend_at = |at: usize| {
        let Step::Command(failed @ Command { error: Some(error), .. }) = &steps[at] else {
            return None;
        };
        let failing = shell::words(&failed.line)?;
        let until_edit = steps[at + 1..].iter().take_while(|step| !matches!(step, Step::Edit(_)));
        let mut found = None;
        let mut is_unmodified = true;
        for retry in commands(until_edit).take(MAX_COMMANDS_BETWEEN + 1) {
            let working = shell::words(&retry.line).filter(|_| retry.ending == Ending::Worked);
            if working.as_ref() == Some(&failing) {
                return None;
            }
            if let Some(working) = working.filter(|_| is_unmodified && found.is_none()) {
                found = CommandFix::between(&failing, &working, error)
                    .filter(harmless::is_worth_teaching);
            }
            // Any other command that ran may have fixed the cause.
            is_unmodified &= matches!(retry.ending, Ending::Failed | Ending::Refused)
                || shell::is_read_only(&retry.line);
        }
        found
    };
    (0..steps.len()).filter_map(mend_at).collect()
}

/// The forms of command that have been seen to work, as [`CommandFix::failing_forms`] names them.
pub fn forms_that_worked(steps: &[Step]) -> Vec<i64> {
    let mut forms = HashSet::default();
    for command in commands(steps.iter()).filter(|command| command.ending == Ending::Worked) {
        let Some(words) = shell::words(&command.line) else { continue };
        // After a pipe the status is another program's. A program that is missing would still show.
        let has_own_status = !command.line.contains(['|', ';']);
        forms.extend(has_own_status.then(|| fix::form(&words)));
        for part in words.split(|word| shell::is_operator(word)) {
            // From here on, the shell is no longer as a session finds it.
            if part.first().is_some_and(|program| SHELL_SETUP.contains(program)) {
                return forms.into_iter().collect();
            }
            forms.extend(has_own_status.then(|| fix::form(part)));
            forms.extend((!command.line.contains("||")).then(|| fix::form_of_head(part)));
        }
    }
    forms.into_iter().collect()
}

/// The form of the command that a pitfall's text shows to fail.
pub fn failing_form_in(text: &str) -> Option<i64> {
    Some(fix::form(&shell::words(text.split('`').nth(1)?)?))
}

/// Returns `false` for the text of a pitfall whose change is not harmless, or that names one task's
/// path, number or branch.
pub fn is_teachable(text: &str) -> bool {
    let mut commands = text.split('`').skip(1).step_by(2).filter_map(shell::words);
    let pair = commands.next().zip(commands.next());
    let fix = pair.and_then(|(failing, working)| CommandFix::between(&failing, &working, ""));
    fix.is_some_and(|fix| {
        harmless::classify_change(&fix).is_some() && text.starts_with(&fix.text())
    })
}

fn commands<'a>(steps: impl Iterator<Item = &'a Step>) -> impl Iterator<Item = &'a Command> {
    steps.filter_map(|step| if let Step::Command(command) = step { Some(command) } else { None })
}

#[cfg(test)]
mod tests;
