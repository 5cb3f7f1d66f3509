//! Counts the row types and tools of a log that its parser does not know, so that a change of format
//! is reported.

use std::collections::BTreeMap;

use super::json::has_word;
use crate::text;

/// Bounds the memory that a log of arbitrary names can take.
const MAX_NAMES: usize = 100;
const MAX_NAME_CHARS: usize = 80;

/// The names come from a log, and have not been redacted.
#[derive(Debug, Clone, Default)]
pub struct Census {
    pub agent_version: Option<String>,
    /// All tool calls, known or not.
    pub call_count: usize,
    /// Calls of unknown tools, and unknown rows that look like a call.
    pub unknown_call_count: usize,
    pub unknown_row_count: usize,
    pub unknown_rows: BTreeMap<String, usize>,
    pub unknown_tools: BTreeMap<String, usize>,
}

impl Census {
    pub fn set_version(&mut self, version: &str) {
        if !version.is_empty() && self.agent_version.as_deref() != Some(version) {
            self.agent_version = Some(text::headline(version, MAX_NAME_CHARS));
        }
    }

    /// `known_tools` is separated by white space. The tools of MCP servers and our own are known.
    pub fn count_call(&mut self, tool: &str, known_tools: &str) {
        self.call_count += 1;
        let is_external = tool.starts_with("mcp_") || tool.starts_with("memory_");
        if !is_external && !is_listed(tool, known_tools) {
            self.unknown_call_count += 1;
            increment(&mut self.unknown_tools, tool, 1);
        }
    }

    pub fn count_unknown_row(&mut self, row_type: &str, line: &[u8]) {
        self.unknown_row_count += 1;
        increment(&mut self.unknown_rows, row_type, 1);
        let call_fields =
            ["\"arguments\"", "\"command\"", "\"input\"", "\"call_id\"", "\"callId\""];
        if call_fields.iter().any(|field| has_word(line, field)) {
            self.call_count += 1;
            self.unknown_call_count += 1;
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.call_count += other.call_count;
        self.unknown_call_count += other.unknown_call_count;
        self.unknown_row_count += other.unknown_row_count;
        for (name, &count) in &other.unknown_rows {
            increment(&mut self.unknown_rows, name, count);
        }
        for (name, &count) in &other.unknown_tools {
            increment(&mut self.unknown_tools, name, count);
        }
    }
}

/// `list` is separated by white space.
pub fn is_listed(name: &str, list: &str) -> bool {
    let is_boundary = |index: Option<usize>| {
        index.and_then(|index| list.as_bytes().get(index)).is_none_or(u8::is_ascii_whitespace)
    };
    !name.is_empty()
        && list.match_indices(name).any(|(start, _)| {
            is_boundary(start.checked_sub(1)) && is_boundary(Some(start + name.len()))
        })
}

fn increment(counts: &mut BTreeMap<String, usize>, name: &str, count: usize) {
    let name = text::headline(if name.is_empty() { "(unnamed)" } else { name }, MAX_NAME_CHARS);
    if counts.len() < MAX_NAMES || counts.contains_key(&name) {
        *counts.entry(name).or_default() += count;
    }
}
