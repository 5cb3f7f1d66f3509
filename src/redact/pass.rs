//! The bare word "pass", which is far more often a verb or a test's result than a password's name.

use std::ops::Range;

use super::value::{self, Value, contains_any, is_any};

/// Words after which "pass" is a verb, or a round of some work.
#[rustfmt::skip]
const BEFORE_VERB: &[&str] = &[
    "test", "tests", "checks", "specs", "calls", "callers", "cases", "builds", "suites", "all",
    "both", "they", "we", "i", "you", "to", "should", "must", "will", "would", "can", "not", "now",
    "still", "that", "first", "second", "third", "next", "final", "last", "one", "single", "-",
    "--", "---", "✓", "✔", "✅",
];

/// Whether the name at `name` is the bare word, and what follows it is no password.
pub fn is_ordinary_word(text: &[u8], name: Range<usize>, found: &Value) -> bool {
    if !text[name.clone()].eq_ignore_ascii_case(b"pass") {
        return false;
    }
    let before = &text[name.start.saturating_sub(60)..name.start];
    let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let previous = line.trim_ascii_end().rsplit(|&byte| byte == b' ').next().unwrap_or_default();
    let value = &text[found.span.clone()];
    let is_test_name =
        value.starts_with(b"Test") && value.len() > 12 || value.starts_with(b"test_");
    let is_code =
        is_test_name || value.contains(&b' ') || value.iter().any(|byte| b"=({<\"".contains(byte));
    let could_be_chosen =
        !is_code && value.len() >= 6 && value::looks_random(value) && !value::is_code_name(value);
    let names_account = contains_any(
        line,
        &["user:", "user=", "user ", "username", "login", "account", "admin", "root"],
    );

    match text[name.end..] {
        [b':', ..] => {
            let rest = &text[found.span.end..value::line_end(text, found.span.end, 80)];
            let is_result = &text[name] == b"PASS"
                && (is_test_name || !rest.trim_ascii().is_empty() && !names_account);
            let is_yaml_item = previous == b"-" && !is_code;
            (is_result || is_any(previous, BEFORE_VERB) && !is_yaml_item) && !could_be_chosen
        }
        [b' ', next, ..] if !b":=".contains(&next) => {
            !could_be_chosen && (is_code || !names_account)
        }
        _ => false,
    }
}
