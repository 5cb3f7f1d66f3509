//! The commands that an agent has run and the files that it has edited.

use std::borrow::Cow;

use serde::Deserialize;

use super::json::{self, Text};
use crate::language;
use crate::record::Ending;
use crate::redact::{Redacted, Redactor};
use crate::time::Time;

const COMMAND_CHARS: usize = 1000;
const ERROR_CHARS: usize = 240;
const PATCH_HEADERS: [&str; 4] =
    ["*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: "];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deed {
    Command,
    Edit,
}

#[derive(Debug, Clone)]
pub struct Action {
    pub deed: Deed,
    /// The command line, or the file's path.
    pub text: Redacted,
    pub time: Time,
    pub outcome: Outcome,
    /// A hash of its call's id.
    pub(super) mark: u64,
}

#[derive(Debug, Clone)]
pub struct Outcome {
    pub ending: Ending,
    pub error: Option<Redacted>,
}

/// What must be known of a call to interpret its result.
#[derive(Clone, Copy)]
pub struct Call {
    pub deed: Deed,
    /// Whether a pipe or a later command gives its status, so that only its output shows a failure.
    pub hides_status: bool,
}

/// The arguments that we read, as most agents' tools name them.
#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Arguments {
    pub command: Text,
    #[serde(alias = "notebook_path", alias = "path")]
    pub file_path: Text,
    /// The patch of `apply_patch`.
    pub input: Text,
    pub plan: Text,
}

/// The files that a patch in the `apply_patch` format changes.
pub fn list_patched_paths(patch: &str) -> impl Iterator<Item = &str> {
    let body = patch.split_once("*** Begin Patch").map_or("", |(_, body)| body);
    body.lines().filter_map(|line| PATCH_HEADERS.iter().find_map(|it| line.strip_prefix(it)))
}

impl Arguments {
    /// A model may write any JSON, or none.
    pub fn read(json: &str) -> Self {
        json::parse(json.as_bytes()).unwrap_or_default()
    }
}

impl Action {
    pub(super) fn new(deed: Deed, id: &str, text: Redacted, time: Time) -> Self {
        // An edit's result is read only if it is an error.
        let ending = if deed == Deed::Edit { Ending::Worked } else { Ending::Unknown };
        let outcome = Outcome { ending, error: None };
        Self { deed, text: text.cut(COMMAND_CHARS), time, outcome, mark: json::mark(id) }
    }
}

impl Outcome {
    pub(super) fn new(call: Call, ending: Ending, output: &str, redactor: &Redactor) -> Self {
        let may_hide_error = ending == Ending::Worked && call.hides_status;
        if call.deed == Deed::Edit || ending != Ending::Failed && !may_hide_error {
            return Self { ending, error: None };
        }
        let output = &match output.contains('\x1b') {
            true => Cow::Owned(anstream::adapter::strip_str(output).collect()),
            false => Cow::Borrowed(output),
        };
        if may_hide_error && language::error_lines(output).next().is_none() {
            return Self { ending, error: None };
        }
        // All of it is redacted first, since a secret may be known only by the line before it.
        let error = redactor.redact(output).part(language::reason_for_failure);
        let ending = if may_hide_error { Ending::Unknown } else { ending };
        Self { ending, error: error.map(|line| line.cut(ERROR_CHARS)) }
    }
}
