//! Codex's commands and edits: direct calls, the items of paginated logs, and scripts in older logs.

use std::collections::HashMap;

use serde_json::Value;

use super::script::{self, ToolCall};
use super::status::{self, CommandResult, Status};
use crate::language::shell;
use crate::record::Ending;
use crate::sessions::actions::{Deed, list_patched_paths};
use crate::sessions::events::Events;
use crate::sessions::questions::items;

/// What a result is about.
enum Subject {
    /// With the id of its call.
    Command(String),
    /// With the id of the polled process. `None` if the script computes it.
    Poll(Option<String>),
}

struct Script {
    source: String,
    subjects: Vec<Subject>,
    printed: String,
}

/// A tool call that waits for its output.
enum Pending {
    Poll(String),
    Script(Script),
}

#[derive(Default)]
pub struct Actions {
    /// Whether each command has a `CommandExecution` item.
    is_paginated: bool,
    /// By call id.
    pending: HashMap<String, Pending>,
    /// The scripts that have outlived their call, by cell id.
    cells: HashMap<String, Script>,
}

impl Actions {
    pub fn new(is_paginated: bool) -> Self {
        Self { is_paginated, ..Self::default() }
    }

    pub fn has_pending_call(&self, events: &Events) -> bool {
        !self.pending.is_empty() || !events.calls.pending().is_empty()
    }

    pub fn begin(&mut self, id: &str, tool: &str, arguments: &str, time: i64, events: &mut Events) {
        let parse = || serde_json::from_str::<Value>(arguments).unwrap_or_default();
        let pending = match tool {
            _ if !events.wants_actions => None,
            "shell" | "shell_command" | "container.exec" | "exec_command" | "local_shell" => {
                return begin_command(id, &parse(), time, events);
            }
            "apply_patch" => {
                let json = parse();
                return begin_patch(
                    id,
                    json["input"].as_str().unwrap_or(arguments),
                    &[],
                    time,
                    events,
                );
            }
            _ if self.is_paginated => None,
            "write_stdin" => read_id(&parse()["session_id"]).map(Pending::Poll),
            "exec" => begin_script(id, arguments, time, events).map(Pending::Script),
            "wait" => read_id(&parse()["cell_id"])
                .and_then(|id| self.cells.remove(&id))
                .map(Pending::Script),
            _ => None,
        };
        self.pending.extend(pending.map(|pending| (id.to_owned(), pending)));
    }

    pub fn expects_output(&self, id: &str, events: &Events) -> bool {
        self.pending.contains_key(id) || events.calls.is_pending(id)
    }

    pub fn end(&mut self, id: &str, output: &str, events: &mut Events) {
        let subject = match self.pending.remove(id) {
            Some(Pending::Script(script)) => return self.continue_script(script, output, events),
            Some(Pending::Poll(process_id)) => Subject::Poll(Some(process_id)),
            None => Subject::Command(id.to_owned()),
        };
        let mut result = status::parse_tool_output(output);
        let is_edit = events.calls.get(id).is_some_and(|call| call.deed == Deed::Edit);
        // A patch that was aborted, or does not apply, has no exit code.
        if is_edit && result.status == Status::Ended(Ending::Unknown) {
            result.status = Status::Ended(Ending::Failed);
        }
        apply_result(&subject, &result, events);
    }

    fn continue_script(&mut self, mut script: Script, output: &str, events: &mut Events) {
        let (header, printed) = output.split_once("\nOutput:").unwrap_or((output, ""));
        script.printed.push_str(printed);
        let first_line = header.lines().next().unwrap_or_default();
        if let Some(cell_id) = first_line.strip_prefix("Script running with cell ID ") {
            self.cells.insert(cell_id.trim().to_owned(), script);
            return;
        }
        let results = status::parse_script_output(&script.source, &script.printed);
        for (subject, result) in attribute_results(script, &results).into_iter().flatten() {
            apply_result(&subject, result, events);
        }
    }

    /// For a `CommandExecution` or `FileChange` item, or a `patch_apply_end` event. It ends a direct
    /// call, or is the only record of a call that a script made.
    pub fn complete(
        &self,
        item: &Value,
        is_from_earlier_turn: bool,
        time: i64,
        events: &mut Events,
    ) {
        let id = item["id"].as_str().or(item["call_id"].as_str()).unwrap_or_default();
        if events.calls.get(id).is_none() {
            if is_from_earlier_turn {
                events.require_earlier_rows();
            }
            events.act(Deed::Command, id, &read_command_line(&item["command"]), time);
            for (path, change) in item["changes"].as_object().into_iter().flatten() {
                events.act(Deed::Edit, id, path, time);
                events.act(Deed::Edit, id, change["move_path"].as_str().unwrap_or_default(), time);
            }
        }
        let ending = match item["status"].as_str() {
            Some("declined") => Ending::Refused,
            Some("failed") => Ending::Failed,
            _ if item["success"] == false => Ending::Failed,
            _ if item["changes"].is_object() => Ending::Worked,
            _ => status::classify_exit_code(item["exit_code"].as_i64()),
        };
        events.set_outcome(
            id,
            ending,
            Some(item["aggregated_output"].as_str().unwrap_or_default()),
        );
    }
}

/// Pairs each printed result with its call. `None` if a result is missing or extra, since the
/// others could then be misattributed.
fn attribute_results(
    script: Script,
    results: &[CommandResult],
) -> Option<Vec<(Subject, &CommandResult)>> {
    let is_computed_poll = |subject: &Subject| matches!(subject, Subject::Poll(None));
    let has_poll_loop =
        script.source.contains("while") && script.subjects.iter().any(is_computed_poll);
    let mut subjects = script.subjects.into_iter().peekable();
    let mut pairs = Vec::new();
    let mut running_id = None;
    for result in results {
        // A script polls a computed id only if the previous result is a running process.
        while running_id.is_none() && subjects.next_if(is_computed_poll).is_some() {}
        let is_poll =
            running_id.is_some() && (has_poll_loop || subjects.next_if(is_computed_poll).is_some());
        let subject = if is_poll { Subject::Poll(running_id.clone()) } else { subjects.next()? };
        running_id = match &result.status {
            Status::Running(process_id) => Some(process_id.clone()),
            // A label such as `exit=running` does not repeat the id.
            Status::Ended(Ending::Unknown) if is_poll => running_id,
            Status::Ended(_) => None,
        };
        pairs.push((subject, result));
    }

    // A loop that breaks on a failure never makes its remaining calls.
    let has_stopped_early = script.source.contains("break")
        && results.last()?.status != Status::Ended(Ending::Worked)
        && !script.printed.contains("tokens truncated");
    let is_complete = subjects.all(|subject| is_computed_poll(&subject));
    (is_complete || has_stopped_early).then_some(pairs)
}

fn apply_result(
    subject: &Subject,
    CommandResult { status, output }: &CommandResult,
    events: &mut Events,
) {
    match (subject, status) {
        (Subject::Command(id), Status::Ended(ending)) => {
            events.set_outcome(id, *ending, Some(output))
        }
        (Subject::Command(id), Status::Running(process_id)) => {
            events.calls.detach(id, process_id, output)
        }
        // An interrupted poll says nothing about its process.
        (Subject::Poll(None), _) | (Subject::Poll(_), Status::Ended(Ending::Unknown)) => {}
        (Subject::Poll(Some(process_id)), Status::Ended(ending)) => {
            events.end_process(process_id, *ending, Some(output))
        }
        (Subject::Poll(Some(process_id)), Status::Running(_)) => {
            events.calls.append_output(process_id, output)
        }
    }
}

/// Returns `None` if the script neither runs nor polls a command. Its patches have events of their
/// own.
fn begin_script(id: &str, source: &str, time: i64, events: &mut Events) -> Option<Script> {
    if !["exec_command", "shell_command", "write_stdin"].iter().any(|tool| source.contains(tool)) {
        return None;
    }
    let mut subjects = Vec::new();
    for (index, ToolCall { name, arguments }) in script::find_tool_calls(source).iter().enumerate()
    {
        if name == "write_stdin" {
            subjects.push(Subject::Poll(read_id(&arguments["session_id"])));
        } else if name == "exec_command" || name == "shell_command" {
            let call_id = format!("{id}:{index}");
            events.act(Deed::Command, &call_id, &read_command(arguments), time);
            events.calls.remove_pending(&call_id);
            subjects.push(Subject::Command(call_id));
        }
    }
    Some(Script { source: source.to_owned(), subjects, printed: String::new() })
}

fn begin_command(id: &str, arguments: &Value, time: i64, events: &mut Events) {
    let command = read_command(arguments);
    // A patch may also be given through the shell.
    let prefix = command.split_once("apply_patch").map(|(prefix, _)| prefix);
    let Some(prefix) = prefix.filter(|_| list_patched_paths(&command).next().is_some()) else {
        return events.act(Deed::Command, id, &command, time);
    };
    let mut directories = Vec::from_iter(arguments["workdir"].as_str());
    if let Some(["cd", directory, "&&" | ";"]) = shell::words(prefix).as_deref() {
        directories.push(directory.trim_matches(['"', '\'']));
    }
    begin_patch(id, &command, &directories, time, events);
}

/// Each of `directories` is relative to the one before it, and the patch's paths to the last.
fn begin_patch(id: &str, patch: &str, directories: &[&str], time: i64, events: &mut Events) {
    for path in list_patched_paths(patch) {
        let resolved =
            directories.iter().rfold(path.to_owned(), |path, it| shell::join_path(it, &path));
        events.act(Deed::Edit, id, &resolved, time);
    }
}

fn read_command(arguments: &Value) -> String {
    read_command_line(arguments.get("cmd").unwrap_or(&arguments["command"]))
}

/// From a string, or from a program with its arguments, which is mostly a shell with its script.
fn read_command_line(command: &Value) -> String {
    let words: Vec<&str> = items(command).filter_map(Value::as_str).collect();
    match (command.as_str(), &words[..]) {
        (Some(line), _) | (None, &[_, "-lc" | "-c" | "-Command", line]) => line.to_owned(),
        _ => shell_words::join(words),
    }
}

fn read_id(id: &Value) -> Option<String> {
    id.as_str().map(str::to_owned).or_else(|| Some(id.as_number()?.to_string()))
}
