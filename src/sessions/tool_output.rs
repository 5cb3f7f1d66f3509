//! What tools have shown an agent, for tracing where its words come from.

use aho_corasick::AhoCorasick;
use serde_json::Value;

use super::json::has_word;
use super::{Reader, Session};
use crate::text::Slice;

impl Reader<'_> {
    /// The lines of tool output that may hold one of some terms. It stops where the agent saves
    /// `saved`, since what follows may repeat that.
    pub fn tool_output_with(&mut self, session: &Session, terms: &[String], saved: &str) -> String {
        // A stem is the start of its word, but for a last letter.
        let starts = terms
            .iter()
            .map(|it| if it.is_ascii() && it.len() > 3 { it.slice(..it.len() - 1) } else { it });
        let Ok(finder) = AhoCorasick::builder().ascii_case_insensitive(true).build(starts) else {
            return String::new();
        };
        let unescaped =
            saved.split(['"', '\\', '\n']).max_by_key(|part| part.len()).unwrap_or(saved);
        let mut found = String::new();
        let visit = |line: &[u8], is_output: bool| {
            if is_output {
                let raw = || String::from_utf8_lossy(line).replace("\\n", "\n").into();
                each_string(&serde_json::from_slice(line).unwrap_or_else(|_| raw()), &mut |text| {
                    for line in text.lines().filter(|line| finder.is_match(line)) {
                        found.extend([line, "\n"]);
                    }
                });
            }
            !terms.is_empty()
                && (is_output || !has_word(line, "memory_save") || !has_word(line, unescaped))
        };
        // What lies behind damage has not been read for quotes either.
        self.each_line(session, visit).ok();
        found
    }
}

fn each_string(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        // A single word is the log's own: a role, a type or an id.
        Value::String(text) if text.contains([' ', '.']) || !text.is_ascii() => visit(text),
        Value::Array(items) => items.iter().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields.values().for_each(|field| each_string(field, visit)),
        _ => {}
    }
}
