//! Where this machine keeps what it knows of purged strings. Like the logs that still hold them,
//! that belongs to one machine, and it must outlast the store.

use std::path::PathBuf;

use crate::environment::Environment;
use crate::error::{At, Result};
use crate::files;
use crate::redact::PurgedTexts;

pub fn file(environment: &Environment) -> PathBuf {
    environment.dsh_home.join("dsh-memory.purged.json")
}

/// A damaged file is an error, since going on without it would bring the strings back.
pub fn read(environment: &Environment) -> Result<PurgedTexts> {
    let path = file(environment);
    match files::read(&path)? {
        Some(bytes) => serde_json::from_slice(&bytes).at("read", &path),
        None => Ok(PurgedTexts::default()),
    }
}

pub fn add(environment: &Environment, literal: &str) -> Result<PurgedTexts> {
    let (mut purged, path) = (read(environment)?, file(environment));
    purged.add(literal);
    files::replace_durably(&path, &serde_json::to_vec(&purged).at("write", &path)?)?;
    Ok(purged)
}
