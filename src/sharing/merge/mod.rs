//! Merges two histories memory by memory, and never with conflict markers.
//!
//! A [`pull`] decides whose commits are kept, once [`inspect`] has found what must not be taken.
//! [`trees`] applies one side's changes to a [`draft`], leaving memories to [`items`] and other
//! files to [`texts`]. If a purge lies between the sides, the changes first go through a
//! [`crossing`]. [`mend`] does the same for what plain `git` has merged.

mod crossing;
mod draft;
mod inspect;
mod items;
mod mend;
mod pull;
mod texts;
mod trees;

pub use inspect::Rejected;
pub use texts::merge_note;
