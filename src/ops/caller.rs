//! The running session that a door speaks for.

use std::path::PathBuf;

use serde::Deserialize;

use super::Target;
use crate::agents::Hook;
use crate::record::Source;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Caller {
    pub agent: String,
    pub session: Option<String>,
    pub turn: Option<u32>,
    pub directory: PathBuf,
    /// Whether a script has started the session.
    #[serde(rename = "scripted")]
    pub is_scripted: bool,
    #[serde(skip)]
    pub door: Door,
}

#[derive(Clone, Default)]
pub enum Door {
    /// It stays connected, and knows whose a prompt is.
    #[default]
    Plugin,
    /// It runs once for each event, has a limit on its context, and may be given a timer's prompt.
    /// Only the log shows that.
    Hook { hook: &'static dyn Hook, log: Option<PathBuf> },
}

impl Caller {
    pub fn target(&self) -> Target {
        // A session without a directory must not borrow the one that we happen to run in.
        Target::Project(if self.directory.has_root() { self.directory.clone() } else { "/".into() })
    }

    pub(super) fn source(&self) -> Source {
        Source { agent: Some(self.agent.clone()), session: self.session.clone(), turn: self.turn }
    }
}
