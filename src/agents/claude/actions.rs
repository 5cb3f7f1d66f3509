//! Claude Code's commands and edits.

use crate::language::inside;
use crate::record::Ending;
use crate::sessions::actions::{Arguments, Deed};
use crate::sessions::events::Events;
use crate::sessions::json::{Block, has_word};
use crate::text::Slice;

/// Near the start of the error of a call that was never run.
const REFUSALS: [&str; 8] = [
    "The user doesn't want to",
    "Permission to use",
    "Permission for this",
    "requested permissions",
    "requires approval",
    "PreToolUse",
    "was blocked",
    "<tool_use_error>",
];

pub fn begin(call: &Block, input: &str, time: i64, events: &mut Events) {
    match &*call.name {
        _ if !events.wants_actions => {}
        "Bash" | "PowerShell" => {
            events.act(Deed::Command, &call.id, &Arguments::read(input).command, time)
        }
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
            events.act(Deed::Edit, &call.id, &Arguments::read(input).file_path, time)
        }
        _ => {}
    }
}

/// Whether a row with a tool's result is worth parsing. That of an edit which worked holds the whole
/// file, and no news.
pub fn may_end_in(line: &[u8], events: &Events) -> bool {
    let pending = events.calls.pending();
    pending.iter().any(|(id, deed)| *deed == Deed::Command && has_word(line, id))
        || !pending.is_empty() && has_word(line, "\"is_error\"")
}

/// `is_denied` is set if the row says that the user, a rule or a hook denied the call.
pub fn end(result: &Block, output: &str, is_denied: bool, events: &mut Events) {
    if !events.calls.is_pending(&result.tool_use_id) {
        return;
    }
    let (first_line, rest) = output.split_once('\n').unwrap_or((output, ""));
    let start = output.slice(..300);
    if let Some(task_id) = find_background_task(first_line) {
        return events.calls.detach(&result.tool_use_id, task_id, "");
    }
    let (ending, output) = match result.is_error {
        Some(true) if first_line.trim_start_matches("Error: ").starts_with("Exit code ") => {
            (Ending::Failed, rest)
        }
        Some(true) if is_denied || REFUSALS.iter().any(|sign| start.contains(sign)) => {
            (Ending::Refused, "")
        }
        Some(true) => (Ending::Failed, output),
        _ => (Ending::Worked, output),
    };
    events.outcome(&result.tool_use_id, ending, output);
}

/// Reads the `<task-notification>` elements of a row, which report how background commands ended.
pub fn end_background_tasks(line: &[u8], events: &mut Events) {
    for notification in String::from_utf8_lossy(line).split("<task-notification>").skip(1) {
        let summary = inside(notification, "summary").unwrap_or_default();
        let ending = match inside(notification, "status") {
            Some("completed") => Ending::Worked,
            Some("failed") => Ending::Failed,
            _ => Ending::Unknown,
        };
        if let Some(task_id) = inside(notification, "task-id")
            && summary.starts_with("Background command")
        {
            events.end_process(task_id, ending, None);
        }
    }
}

/// The id in a notice such as "Command running in background with ID: b1."
fn find_background_task(notice: &str) -> Option<&str> {
    let (description, rest) = notice.strip_prefix("Command ")?.split_once("ID: ")?;
    rest.split(['.', ')', ' ']).next().filter(|_| description.contains("background"))
}
