//! The part of a turn that answers a query.

use super::turn::{PastTurn, errors_in, file_name};
use crate::language::{self, Wanted, shell};
use crate::record::{Ending, Step};
use crate::text::{headline, path_end};

const MAX_FOLLOWING: usize = 5;

/// The step that holds most of some terms. If that is an error, also what followed it.
pub fn best(turn: &PastTurn, wanted: &Wanted) -> String {
    // Of equals, the first.
    let steps = turn.steps.iter().enumerate().rev();
    match steps.max_by_key(|(_, step)| wanted.count_in(step.texts())) {
        Some((at, Step::Command(command))) => match command.error.as_deref() {
            Some(error) if wanted.count_in([error]) > 0 => aftermath(error, &turn.steps[at + 1..]),
            _ => turn.steps[at].to_string(),
        },
        Some((_, step)) => step.to_string(),
        None => String::new(),
    }
}

/// What followed the first error that has one of some signatures.
pub fn after_error(turn: &PastTurn, signatures: &[String]) -> Option<String> {
    let is_wanted =
        |line: &&str| language::error_signature(line).is_some_and(|it| signatures.contains(&it));
    turn.steps.iter().enumerate().filter(|_| !signatures.is_empty()).find_map(|(at, step)| {
        Some(aftermath(errors_in(step).into_iter().find(is_wanted)?, &turn.steps[at + 1..]))
    })
}

/// The edit of a file, what was asked for, and the last reply.
pub fn of_edit(turn: &PastTurn, paths: &[&str]) -> Option<String> {
    let ends_in = |path: &str, end: &str| {
        path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with(['/', '\\']))
    };
    let is_meant =
        |edited: &&str| paths.iter().any(|it| ends_in(edited, it) || ends_in(it, edited));
    let edited = turn.edited().find(is_meant)?;
    let mut parts = vec![format!("edited {}", path_end(edited, 60))];
    parts.extend(turn.prompts().next().map(|prompt| format!("human: {}", headline(prompt, 70))));
    parts.extend(last_reply(&turn.steps));
    Some(parts.join(" → "))
}

fn last_reply(steps: &[Step]) -> Option<String> {
    let reply = steps.iter().rfind(|step| matches!(step, Step::Assistant(_)))?;
    Some(headline(&reply.to_string(), 400))
}

/// An error, the next edits and commands that worked, and the turn's last reply.
fn aftermath(error: &str, later: &[Step]) -> String {
    let mut parts = vec![headline(error, 80)];
    for step in later {
        let part = match step {
            Step::Edit(path) => format!("edited {}", file_name(path)),
            Step::Command(command)
                if command.ending == Ending::Worked
                    && !command.line.split(' ').next().is_some_and(shell::is_reader) =>
            {
                format!("`{}` worked", headline(&command.line, 80))
            }
            _ => continue,
        };
        if parts.len() <= MAX_FOLLOWING && !parts.contains(&part) {
            parts.push(part);
        }
    }
    parts.extend(last_reply(later));
    parts.join(" → ")
}
