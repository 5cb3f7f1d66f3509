//! The agents that we know, a folder each behind [`Agent`]: its logs, its hooks, and how it is
//! installed.
//!
//! A new agent is one more folder, and one more entry in [`ALL`].

pub mod claude;
pub mod codex;
pub mod dsh;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use crate::environment::Environment;
use crate::error::Result;
use crate::integrations::Plan;
use crate::models::{Host, Model, Variables};
use crate::problem::Problem;
use crate::sessions::{Format, Found, Session, Text};

pub type AnyAgent = &'static dyn Agent;

pub const ALL: &[AnyAgent] = &[&dsh::Dsh, &claude::Claude, &codex::Codex];

pub trait Agent: Sync {
    /// In settings and on the command line. It is also the name of its program.
    fn name(&self) -> &'static str {
        self.logs().agent()
    }

    fn title(&self) -> &'static str;

    /// The variable that moves its folder.
    fn home_variable(&self) -> Option<&'static str> {
        None
    }

    /// Where it keeps its settings and logs.
    fn home(&self, environment: &Environment) -> PathBuf {
        let moved = self.home_variable().and_then(|variable| environment.foreign_path(variable));
        moved.unwrap_or_else(|| environment.home.join(format!(".{}", self.name())))
    }

    fn has_been_used(&self, environment: &Environment) -> bool {
        self.home(environment).exists()
    }

    /// Whether its logs are read even when it is not connected.
    fn is_read_by_default(&self) -> bool {
        false
    }

    fn logs(&self) -> &'static dyn Format;

    /// The user's own model, through this program. It is given `variables` besides its own.
    fn model(
        &self,
        environment: &Environment,
        variables: Variables,
        host: &dyn Host,
    ) -> Result<Box<dyn Model>, String>;

    fn install(&self, environment: &Environment) -> Result<Plan>;

    fn uninstall(&self, environment: &Environment) -> Result<Plan>;

    fn is_connected(&self, environment: &Environment) -> bool;

    /// What is wrong with what was installed, if anything was.
    fn fault(&self, environment: &Environment) -> Option<Problem>;

    fn hook(&self) -> Option<&dyn Hook> {
        None
    }
}

/// What differs between agents that call `dsh-memory hook`.
pub trait Hook: Sync {
    fn session(&self, input: &HookInput) -> HookSession;

    /// The size of some context, as the agent counts it against its limit.
    fn measure(&self, context: &str) -> usize;
}

#[derive(Deserialize)]
pub struct HookInput {
    pub hook_event_name: String,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    /// The project of a Claude Code session. It follows `/cd`.
    pub session_root_dir: Option<PathBuf>,
    pub transcript_path: Option<PathBuf>,
    pub source: Option<String>,
    pub prompt: Option<Text>,
    /// Set inside a subagent, though not by every version of Codex.
    pub agent_id: Option<String>,
}

/// What a hook can find out about the session that calls it.
pub struct HookSession {
    /// Where it belongs, if that may differ from the input's `cwd`.
    pub started_in: Option<PathBuf>,
    pub is_subagent: bool,
    pub is_scripted: bool,
}

/// In any letter case. The error lists the choices.
pub fn named(name: &str) -> Result<AnyAgent, String> {
    let known = ALL.iter().copied().find(|agent| agent.name().eq_ignore_ascii_case(name.trim()));
    known.ok_or_else(|| {
        format!(
            "expected one of {}",
            ALL.iter().map(|agent| agent.name()).collect::<Vec<_>>().join(", ")
        )
    })
}

pub fn find_sessions(agents: &[AnyAgent], environment: &Environment) -> Found {
    let mut all = Found::default();
    for agent in ALL.iter().filter(|agent| agents.contains(agent)) {
        let found = agent.logs().find(&agent.home(environment));
        all.sessions.extend(found.sessions);
        all.unreadable.extend(found.unreadable);
    }
    all
}

/// The session in a file or a folder, whichever agent wrote it.
pub fn session_at(path: &Path) -> Result<Session, String> {
    Session::at(path, &ALL.iter().map(|agent| agent.logs()).collect::<Vec<_>>())
}

impl PartialEq for dyn Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Debug for dyn Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for dyn Agent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(serializer)
    }
}
