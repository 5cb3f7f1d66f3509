//! The session index: a disposable view of the agents' logs, in a SQLite file of its own.
//!
//! A sync gives a [`Writer`] the [`PastTurn`]s that are new. [`Past`] reads those of some scopes.
//! A file bears the signature of the settings and removals under which it was written, and is of no
//! use under another.

mod file;
mod read;
mod search;
mod section;
mod turn;
mod write;

pub use file::IndexFile;
pub use read::Past;
pub use turn::PastTurn;
pub use write::{KnownLog, LogUpdate, NewTurn, Writer};
