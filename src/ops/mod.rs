//! What a user does, a file each. An operation takes a [`Memory`], returns a typed report, and
//! prints nothing.

pub mod brief;
pub mod clear;
pub mod doctor;
pub mod edit;
pub mod export;

pub mod import;
pub mod init;
pub mod install;
pub mod list;
pub mod log;
pub mod notice;
pub mod past;
pub mod projects;
pub mod publish;
pub mod purge;
pub mod recall;
pub mod receipt;
pub mod recent;
pub mod refile;
pub mod remember;

pub mod review;
pub mod runs;
pub mod search;
pub mod session;
pub mod settings;
pub mod setup;
pub mod share;
pub mod show;
pub mod skills;
pub mod status;
pub mod sync;
pub mod tools;
pub mod transcript;
pub mod undo;
pub mod upgrade;

mod announce;
mod block;
mod caller;
mod capture;
mod change;
pub mod corrections;
mod drift;
mod find;
mod last_session;
mod outlearned;
mod remarks;
mod requests;
mod save;
mod session_index;
mod staleness;
mod stored_skills;
mod target;
mod unshared;

pub use caller::{Caller, Door};
pub use change::{Changed, Retiring};
pub use target::Target;

use crate::config::{self, Settings, SettingsFile};
use crate::environment::Environment;
use crate::error::Result;
use crate::index::{Index, Snapshot};
use crate::record::Selection;
use crate::redact::Redactor;
use crate::store::Store;

/// The environment and settings, read once at a door. Enough for what needs no store.
pub struct Context {
    pub environment: Environment,
    pub settings: Settings,
    pub redactor: Redactor,
}

impl Context {
    pub fn load(environment: Environment) -> Result<Self> {
        let settings = SettingsFile::read(&environment.settings_file())?.settings()?;
        let purged = config::purged::read(&environment)?;
        let context = Self::with(environment, settings);
        Ok(Self { redactor: context.redactor.masking(purged), ..context })
    }

    pub fn with(environment: Environment, settings: Settings) -> Self {
        let patterns = settings.redact_patterns.iter().map(|pattern| pattern.0.clone()).collect();
        Self { redactor: Redactor::new(patterns, &environment.home), environment, settings }
    }

    pub fn open(self) -> Result<Memory> {
        let Self { environment, settings, redactor } = self;
        Ok(Memory {
            store: Store::open(&environment.root)?,
            environment,
            settings,
            redactor,
            snapshot: None,
            chat: None,
        })
    }
}

/// An open store with the settings that govern it.
pub struct Memory {
    pub environment: Environment,
    pub settings: Settings,
    pub redactor: Redactor,
    pub store: Store,
    snapshot: Option<Snapshot>,
    /// Where the chat is that is told of its changes.
    chat: Option<Target>,
}

impl Memory {
    pub fn open(environment: Environment) -> Result<Self> {
        Context::load(environment)?.open()
    }

    /// Brings the index up to date, so that no prompt has to wait for that.
    pub fn warm(&self) -> Result<()> {
        self.store.local().prune_conversations();
        self.index().browse(&Selection::All, |_| Ok(()))
    }

    /// For several reads in a row, such as those of one page: the files are looked at once, now.
    pub fn with_snapshot(self) -> Result<Self> {
        Ok(Self { snapshot: Some(Snapshot::take(&self.store)?), ..self })
    }

    /// For a chat, whose `/memory undo` can then take back what it has changed.
    pub fn in_chat(self, caller: &Caller) -> Self {
        Self { chat: Some(caller.target()), ..self }
    }

    fn index(&self) -> Index<'_> {
        Index::of(&self.store, &self.redactor).at(self.snapshot.as_ref())
    }
}
