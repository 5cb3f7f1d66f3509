//! The sessions that the plugin has seen in a headless or SDK run. Their logs do not show that.
//!
//! Each is an empty file beside the settings, so that it outlasts the store and its local state.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{At, Result};
use crate::sessions::folders::{entries, file_name};
use crate::{files, text};

pub struct ScriptedSessions(HashSet<String>);

impl ScriptedSessions {
    pub fn load(dsh_home: &Path) -> io::Result<Self> {
        let files = entries(&get_directory(dsh_home))?;
        Ok(Self(files.iter().map(|entry| file_name(&entry.path())).collect()))
    }

    pub fn contains(&self, session_id: &str) -> bool {
        !self.0.is_empty() && self.0.contains(&hash_id(session_id))
    }
}

pub fn record_scripted_session(dsh_home: &Path, session_id: &str) -> Result<()> {
    let directory = get_directory(dsh_home);
    let path = directory.join(hash_id(session_id));
    if path.exists() {
        return Ok(());
    }
    std::fs::create_dir_all(&directory).at("create", &directory)?;
    files::replace_durably(&path, b"")
}

pub fn get_directory(dsh_home: &Path) -> PathBuf {
    dsh_home.join("dsh-memory.scripted")
}

/// A client of the SDK chooses the id, which may be no valid file name.
fn hash_id(session_id: &str) -> String {
    text::digest(session_id, 32)
}
