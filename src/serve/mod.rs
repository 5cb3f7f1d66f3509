//! The doors through which agents reach the memory: [`plugin`] is the child of the DSH plugin,
//! [`hook`] answers Claude Code and Codex, and [`mcp`] is a server for any MCP client. Each request
//! reads the settings afresh, so a change takes effect on the next one.

mod bulletin;
mod command;
pub mod hook;
mod host;
pub mod mcp;
mod page;
pub mod plugin;

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::Error;
use crate::redact::Redactor;

/// An error as one line for a model or a page.
fn describe(error: &Error) -> String {
    Redactor::default().without_secrets(&format!("{error} ({})", error.hint()))
}

/// A request that panicked leaves nothing half done behind these locks.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
