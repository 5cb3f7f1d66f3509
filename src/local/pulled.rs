//! Which commits other machines made, so that a bare `undo` takes none of theirs.

use std::collections::HashSet;

use super::Local;
use crate::error::Result;

const KEY: &str = "pulled";

impl Local {
    pub fn pulled(&self) -> HashSet<String> {
        self.get(KEY).unwrap_or_default()
    }

    pub fn note_pulled(&self, commits: &[String]) -> Result<()> {
        self.write(|state| {
            state.update(KEY, |pulled: &mut HashSet<String>| pulled.extend(commits.to_vec()))
        })
    }
}
