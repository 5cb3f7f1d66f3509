//! Which repository each directory held, so that a session still finds its project when the
//! directory has gone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Local;
use crate::error::Result;
use crate::record::{Identity, ProjectId};
use crate::time::Time;

const KEY: &str = "aliases";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Alias {
    /// The main checkout, which is the directory itself unless that is a linked worktree.
    pub checkout: String,
    pub identity: Identity,
    /// The inode and birth time of its Git folder, which change when another repository takes the
    /// path.
    pub repository: Option<(u64, u64)>,
    /// The project that it was last found to be.
    pub project: Option<ProjectId>,
    /// Whether the user chose that project, which then stands against any match.
    pub chosen: bool,
    /// Whether its identity has changed, and the store has yet to be told.
    pub is_unrecorded: bool,
    /// The repositories that had this path before, oldest first, each with the time until which it
    /// did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former: Vec<(Time, Alias)>,
}

/// By canonical path.
pub type Aliases = BTreeMap<String, Alias>;

impl Local {
    pub fn aliases(&self) -> Aliases {
        self.get(KEY).unwrap_or_default()
    }

    /// Changes them as they stand by now, which another process may have done too.
    pub fn update_aliases(&self, change: impl Fn(&mut Aliases)) -> Result<()> {
        self.write(|state| state.update(KEY, &change))
    }
}
