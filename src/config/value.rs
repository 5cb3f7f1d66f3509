//! The types of settings. Each also reads itself from a string, which is how `config set` hands it
//! over.

use std::path::{Path, PathBuf};
use std::time::Duration;

use regex::bytes::Regex;
use serde::{Serialize, Serializer};
use strum::VariantNames;
use toml_edit::Value;

use crate::agents::{self, AnyAgent};
use crate::environment::expand_tilde;
use crate::time;

pub trait FromToml: Sized {
    /// Whether commas separate the items of a list typed without brackets.
    const COMMA_SEPARATED: bool = true;

    fn from_text(text: &str) -> Result<Self, String>;

    fn from_toml(value: &Value) -> Result<Self, String> {
        match value {
            Value::String(text) => Self::from_text(text.value()),
            Value::Integer(number) => Self::from_text(&number.value().to_string()),
            Value::Boolean(flag) => Self::from_text(&flag.value().to_string()),
            other => Err(format!("this cannot be of type {}", other.type_name())),
        }
    }
}

impl FromToml for bool {
    fn from_text(text: &str) -> Result<Self, String> {
        crate::text::parse_flag(text)
    }
}

impl FromToml for usize {
    fn from_text(text: &str) -> Result<Self, String> {
        text.trim()
            .replace('_', "")
            .parse()
            .map_err(|_| "expected a whole number, 0 or more".to_owned())
    }
}

impl<T: FromToml> FromToml for Vec<T> {
    fn from_text(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if let Ok(items) = serde_json::from_str::<Vec<String>>(text) {
            return items.iter().map(|item| T::from_text(item)).collect();
        }
        match text.parse() {
            Ok(list @ Value::Array(_)) => Self::from_toml(&list),
            _ if text.starts_with("[\"") || text.starts_with("['") => {
                Err("the list is not valid; quote each item, and use 'single quotes' \
                     around backslashes"
                    .to_owned())
            }
            _ => {
                let items = text.split(|c| c == ',' && T::COMMA_SEPARATED).map(str::trim);
                items.filter(|item| !item.is_empty()).map(T::from_text).collect()
            }
        }
    }

    fn from_toml(value: &Value) -> Result<Self, String> {
        match value {
            Value::Array(items) => items.iter().map(T::from_toml).collect(),
            Value::String(text) => Self::from_text(text.value()),
            _ => Err("expected a list".to_owned()),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Span(pub Duration);

impl FromToml for Span {
    fn from_text(text: &str) -> Result<Self, String> {
        time::parse_span(text).map(Self)
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Duration::ZERO => serializer.serialize_str("0"),
            span if span.as_secs() <= 120 && span.subsec_nanos() == 0 && span.as_secs() != 60 => {
                serializer.collect_str(&format_args!("{}s", span.as_secs()))
            }
            span => serializer.collect_str(&humantime::format_duration(span)),
        }
    }
}

/// A directory, absolute or under `~`.
#[derive(Debug, Clone, Serialize)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn path(&self, home: &Path) -> PathBuf {
        expand_tilde(&self.0, home)
    }
}

impl FromToml for Folder {
    fn from_text(text: &str) -> Result<Self, String> {
        match PathBuf::from(text.trim()) {
            path if path.is_absolute() || path.starts_with("~") => Ok(Self(path)),
            _ => Err(format!("{text} must be an absolute path, or start with ~/")),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Pattern(pub Regex);

impl FromToml for Pattern {
    const COMMA_SEPARATED: bool = false;

    fn from_text(text: &str) -> Result<Self, String> {
        // The library's message draws the pattern; its last line is the cause.
        let cause = |error: regex::Error| {
            error.to_string().lines().last().unwrap_or_default().replace("error: ", "")
        };
        Regex::new(text)
            .map(Self)
            .map_err(|error| format!("not a regular expression: {}", cause(error)))
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.as_str())
    }
}

impl FromToml for AnyAgent {
    fn from_text(text: &str) -> Result<Self, String> {
        agents::named(text)
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::EnumString, VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Extractor {
    Rules,
    Dsh,
    Claude,
    Codex,
    Openai,
    Command,
}

impl FromToml for Extractor {
    fn from_text(text: &str) -> Result<Self, String> {
        crate::record::parse_name(text)
    }
}

impl FromToml for String {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(text.trim().to_owned())
    }
}

/// The name of an environment variable. People paste the key itself here, and that must not be
/// saved or repeated.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Variable(pub String);

impl FromToml for Variable {
    fn from_text(text: &str) -> Result<Self, String> {
        let name = text.trim().trim_start_matches('$');
        let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_key = name.len() > 24
            && name.contains(|c: char| c.is_ascii_lowercase())
            && name.contains(|c: char| c.is_ascii_digit());
        if is_name && !is_key {
            Ok(Self(name.to_owned()))
        } else {
            Err("expected the name of a variable, not its value".to_owned())
        }
    }
}

/// A program and its arguments: a list, or a line that is split as a shell would, with nothing
/// expanded.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Argv(pub Vec<String>);

impl FromToml for Argv {
    fn from_text(text: &str) -> Result<Self, String> {
        match text.trim() {
            list if list.starts_with('[') => serde_json::from_str(list)
                .map(Self)
                .or_else(|_| Self::from_toml(&list.parse().map_err(|_| "the list is not valid")?)),
            line => shell_words::split(line).map(Self).map_err(|error| error.to_string()),
        }
    }

    fn from_toml(value: &Value) -> Result<Self, String> {
        let words = |items: &toml_edit::Array| {
            items.iter().map(|item| item.as_str().map(str::to_owned)).collect::<Option<_>>()
        };
        match value {
            Value::String(text) => Self::from_text(text.value()),
            _ => value
                .as_array()
                .and_then(words)
                .map(Self)
                .ok_or_else(|| "expected a list of strings".to_owned()),
        }
    }
}
