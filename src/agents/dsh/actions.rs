//! DSH's commands and edits.

use crate::record::Ending;
use crate::sessions::actions::{Arguments, Deed, list_patched_paths};
use crate::sessions::events::Events;

/// The markers stand in the last lines of a command's output.
const MARKER_LINE_COUNT: usize = 5;
const EXIT_CODE_MARKERS: [&str; 3] =
    ["[exit code: ", "[Command finished with exit code ", "[shell exited: code "];
const INTERRUPTION_MARKERS: [&str; 6] = [
    "[timed out",
    "[killed",
    "[stopped: ",
    "[Command timed out",
    "[shell exited]",
    "[shell killed",
];

pub fn begin(id: &str, tool: &str, arguments: &str, time: i64, events: &mut Events) {
    match tool {
        _ if !events.wants_actions => {}
        "bash" | "pwsh" => events.act(Deed::Command, id, &Arguments::read(arguments).command, time),
        "edit" | "write" | "str_replace_editor" => {
            let Arguments { command, file_path, .. } = Arguments::read(arguments);
            if &*command != "view" {
                events.act(Deed::Edit, id, &file_path, time);
            }
        }
        "apply_patch" => {
            for path in list_patched_paths(&Arguments::read(arguments).input) {
                events.act(Deed::Edit, id, path, time);
            }
        }
        _ => {}
    }
}

/// `is_error` means that the tool itself failed, and so that a command never ran.
pub fn end(id: &str, output: &str, is_error: bool, events: &mut Events) {
    if !events.calls.is_pending(id) {
        return;
    }
    let find_marker = |prefix: &str| {
        output.lines().rev().take(MARKER_LINE_COUNT).find_map(|line| line.strip_prefix(prefix))
    };
    let moved_job = find_marker("[still running after ")
        .and_then(|rest| rest.split_once("background job ")?.1.split(']').next());
    if let Some(job_id) = output.strip_prefix("started background job ").or(moved_job) {
        return events.calls.detach(id, job_id.trim(), "");
    }
    let is_interrupted = output.starts_with("Your command timed out")
        || INTERRUPTION_MARKERS.into_iter().any(|marker| find_marker(marker).is_some());
    let exit_code = EXIT_CODE_MARKERS.into_iter().find_map(find_marker);
    let ending = if is_error || find_marker("[sandbox: ").is_some() {
        Ending::Refused
    } else if is_interrupted || output.starts_with("Patch stopped after ") {
        Ending::Unknown
    } else if exit_code.is_some_and(|code| !code.starts_with("0]")) {
        Ending::Failed
    } else {
        Ending::Worked
    };
    events.outcome(id, ending, output);
}

/// For a `job/settled` row of a background command. `detail` is such as `exit code: 2`.
pub fn end_job(job_id: &str, detail: &str, events: &mut Events) {
    let ending = match detail.strip_prefix("exit code: ") {
        _ if detail.contains("[sandbox: ") => Ending::Refused,
        Some("0") => Ending::Worked,
        Some(_) => Ending::Failed,
        None => Ending::Unknown,
    };
    events.end_process(job_id, ending, None);
}
