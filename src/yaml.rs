//! YAML to and from JSON values. No other module knows the library.

use serde_json::{Map, Value};

use crate::error::Malformed;
use crate::text;

/// The library bounds aliases and nesting by itself.
pub fn parse(yaml: &str) -> Result<Value, Malformed> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(yaml, options).map_err(|error| Malformed {
        line: error.location().map_or(1, |location| location.line() as usize),
        reason: format!("it is not valid YAML: {}", text::headline(&error.to_string(), 160)),
    })
}

pub fn write(fields: &Map<String, Value>) -> String {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(fields, options)
        .expect("any JSON object can be written as YAML")
}
