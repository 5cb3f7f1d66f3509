//! Long-term memory for coding agents, kept as Markdown in a private Git repository.
//!
//! ```text
//! agent logs ─ sessions ─ redact ─ extract ─┐
//! remember, tools, imports, dashboard ──────┴─ gate ─ store (one Git commit) ─ index ─ search, recall, brief
//! ```
//!
//! A module uses only those listed after it:
//!
//! - [`cli`], [`serve`], [`web`]: the doors. They parse a request, call one operation and give back
//!   the result.
//! - [`ops`]: what a user does, a file each.
//! - [`exchange`]: formats to import and export.
//! - [`extract`]: proposes memories from what was said.
//! - [`config`]: the settings.
//! - [`agents`]: a folder for each agent, behind one trait.
//! - [`integrations`]: what `install` needs for any agent, and the schedule.
//! - [`models`]: what it takes to call a model.
//! - [`sessions`]: reads what is new in a log.
//! - [`index`]: a disposable view of the store, and ranking.
//! - [`sharing`]: remotes, clones and merging.
//! - [`store`]: the layout, transactions, history and projects.
//! - [`repo`]: Git's objects, refs and index.
//! - [`adoption`]: what dsh-git-memory has left behind.
//! - [`gate`]: admits, holds or refuses a proposal.
//! - [`local`]: this machine's locks, cursors and aliases.
//! - [`problem`]: what is wrong, with its remedy.
//! - [`redact`]: finds secrets, personal data and home paths.
//! - [`language`]: words, sentences, negation, and who wrote a passage.
//! - [`record`], [`environment`]: plain values and their rules.
//! - [`messages`]: what users read, in English and Chinese.
//! - [`files`], [`yaml`], [`text`], [`time`], [`panics`], [`error`]: what all of them share.
//! - [`platform`]: all that differs between Unix and Windows.

pub mod adoption;
pub mod agents;
pub mod cli;
pub mod config;
pub mod environment;
pub mod error;
pub mod exchange;
pub mod extract;
pub mod files;
pub mod gate;
pub mod index;
pub mod integrations;
pub mod language;
pub mod local;
pub mod messages;
pub mod models;
pub mod ops;
pub mod panics;
pub mod platform;
pub mod problem;
pub mod record;
pub mod redact;
pub mod repo;
pub mod serve;
pub mod sessions;
pub mod sharing;
pub mod store;
pub mod text;
pub mod time;
pub mod web;
pub mod yaml;

pub use exchange::{Verified, verify};
