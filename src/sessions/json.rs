//! Strings and messages as logs really hold them.

use std::fmt;
use std::ops::Deref;

use serde::Deserialize;
use serde::de::{Deserializer, Visitor};
use serde_json::value::RawValue;

/// A JSON string that may hold half a surrogate pair, as JavaScript writes when it cuts a string
/// inside an emoji.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Text(String);

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lossy;

        impl Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                // The strict check is several times faster.
                let text = str::from_utf8(bytes)
                    .map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
                Ok(Text(text.into_owned()))
            }
        }

        deserializer.deserialize_bytes(Lossy)
    }
}

/// Text, or blocks of which some hold text.
#[derive(Debug, Default)]
pub struct Content(pub Vec<Block>);

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Block {
    #[serde(rename = "type")]
    pub kind: Text,
    pub text: Text,
    pub id: Text,
    pub name: Text,
    pub input: Option<Box<RawValue>>,
    pub tool_use_id: Text,
    pub is_error: Option<bool>,
    pub content: Option<Box<RawValue>>,
}

impl Content {
    /// Any other value is no content.
    pub fn of(value: Option<&RawValue>) -> Result<Self, String> {
        let json = value.map_or("", RawValue::get);
        Ok(Self(match json.as_bytes().first() {
            Some(b'"') => {
                vec![Block {
                    kind: Text("text".to_owned()),
                    text: parse(json.as_bytes())?,
                    ..Block::default()
                }]
            }
            Some(b'[') => parse(json.as_bytes())?,
            _ => Vec::new(),
        }))
    }

    /// Without reasoning, which also has a `text`.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let is_text =
            |block: &&Block| ["text", "Text", "input_text", "output_text"].contains(&&*block.kind);
        self.0.iter().filter(is_text).map(|block| &*block.text)
    }

    pub fn text(&self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
    }
}

/// A field that is null is as good as one that is missing.
pub fn text(field: &Option<Text>) -> &str {
    field.as_deref().unwrap_or_default()
}

/// An ISO 8601 time in epoch milliseconds.
pub fn millis(field: &Option<Text>) -> Option<i64> {
    chrono::DateTime::parse_from_rfc3339(field.as_deref()?).ok().map(|time| time.timestamp_millis())
}

/// Whether a row holds a word, which is far quicker to learn than what the row means.
pub fn has_word(line: &[u8], word: &str) -> bool {
    memchr::memmem::find(line, word.as_bytes()).is_some()
}

/// Parses a row. The error gives a place and never the row's text, which has not been redacted.
pub fn parse<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T, String> {
    serde_json::from_slice(line).map_err(|error| {
        format!("a row {} (at its byte {})", crate::files::json_fault(&error), error.column())
    })
}

/// A 64-bit FNV-1a hash. Cursors store these, so it must never change.
pub fn mark(bytes: impl AsRef<[u8]>) -> u64 {
    bytes.as_ref().iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
