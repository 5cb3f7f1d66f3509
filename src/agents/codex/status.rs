//! Parses what Codex's tools and scripts print about a command's process.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::record::Ending;
use crate::text::Slice;

const EXIT_CODE_PREFIXES: [&str; 2] = ["Exit code: ", "Process exited with code "];
const RUNNING_PREFIX: &str = "Process running with session ID ";
const REFUSAL_WORDS: [&str; 4] = ["rejected", "Rejected", "denied", "blocked by"];

#[derive(Debug, PartialEq)]
pub enum Status {
    Ended(Ending),
    /// With the id by which `write_stdin` polls it.
    Running(String),
}

#[derive(Debug, PartialEq)]
pub struct CommandResult {
    pub status: Status,
    pub output: String,
}

pub fn classify_exit_code(exit_code: Option<i64>) -> Ending {
    match exit_code {
        Some(0) => Ending::Worked,
        Some(_) => Ending::Failed,
        None => Ending::Unknown,
    }
}

/// A direct call's output is JSON, or a header and the process's own text, or a message from Codex.
pub fn parse_tool_output(tool_output: &str) -> CommandResult {
    let json: Value = serde_json::from_str(tool_output).unwrap_or_default();
    if let Some(exit_code) = json["metadata"]["exit_code"].as_i64() {
        let status = Status::Ended(classify_exit_code(Some(exit_code)));
        return CommandResult {
            status,
            output: json["output"].as_str().unwrap_or_default().into(),
        };
    }
    let (header, output) = tool_output.split_once("\nOutput:").unwrap_or((tool_output, ""));
    let find_field = |prefix: &str| header.lines().find_map(|line| line.strip_prefix(prefix));
    let exit_code = EXIT_CODE_PREFIXES.into_iter().find_map(find_field);
    let status = match (exit_code, find_field(RUNNING_PREFIX)) {
        (Some(exit_code), _) => Status::Ended(classify_exit_code(exit_code.trim().parse().ok())),
        (None, Some(process_id)) => Status::Running(process_id.trim().to_owned()),
        _ if REFUSAL_WORDS.iter().any(|word| header.contains(word)) => {
            Status::Ended(Ending::Refused)
        }
        _ if header.starts_with("Success") => Status::Ended(Ending::Worked),
        _ => Status::Ended(Ending::Unknown),
    };
    CommandResult { status, output: output.to_owned() }
}

/// The results that a script has printed, in order: as JSON, or with a label such as `exit=1`.
/// Labels count only if the script's `source` reads an exit code.
pub fn parse_script_output(source: &str, printed: &str) -> Vec<CommandResult> {
    static JSON_FIELD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(exit_code|exit|code|session_id)": ?(-?[0-9]+)"#).expect("it is valid")
    });
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        let exit = r"(?:\bexit_?(?:code)?[=:] ?|(?:[(\[]|[-=] |(?m:^))exit )(-?[0-9]+|running|undefined)\b";
        let session = r"\bsession(?:_id)?[=:] ?([0-9]+)";
        Regex::new(&format!("(?i-u){exit}(?: {session})?|{session}")).expect("it is valid")
    });
    let ended = |code: &str| Status::Ended(classify_exit_code(code.parse().ok()));
    let mut statuses: Vec<(usize, Status)> = Vec::new();
    for field in JSON_FIELD.captures_iter(printed) {
        let status = match &field[1] {
            "session_id" => Status::Running(field[2].to_owned()),
            "exit_code" => ended(&field[2]),
            name if source.contains(&format!("{name}:")) && source.contains(".exit_code") => {
                ended(&field[2])
            }
            _ => continue,
        };
        statuses.push((field.get_match().end(), status));
    }
    let is_json = !statuses.is_empty();
    if !is_json && (source.contains(".exit_code") || source.contains(".session_id")) {
        for label in LABEL.captures_iter(printed) {
            let status = match label.get(2).or(label.get(3)) {
                Some(process_id) => Status::Running(process_id.as_str().to_owned()),
                None => ended(&label[1]),
            };
            statuses.push((label.get_match().end(), status));
        }
    }

    let ends: Vec<usize> = statuses.iter().skip(1).map(|(end, _)| *end).collect();
    let is_single = statuses.len() == 1;
    let build_result = |(index, (start, status)): (usize, (usize, Status))| {
        let segment = printed.slice(start..ends.get(index).copied().unwrap_or(printed.len()));
        let output = match is_json {
            true => read_output_field(segment).unwrap_or_default(),
            // A label may stand before its output or after it.
            false if is_single => LABEL.replace(printed, "").into_owned(),
            false => String::new(),
        };
        CommandResult { status, output }
    };
    statuses.into_iter().enumerate().map(build_result).collect()
}

/// Codex may have truncated the JSON around the field.
fn read_output_field(json: &str) -> Option<String> {
    let (_, value) = json.split_once("\"output\":")?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}
