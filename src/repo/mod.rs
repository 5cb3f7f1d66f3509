//! Git's objects, refs and index, through libgit2. It knows nothing of memories.
//!
//! [`git`] opens a repository and reads it. [`locks`] moves a ref or replaces the [`index`] under a
//! lock that can be known as ours after a crash. [`packing`] keeps the objects small, and [`fault`]
//! lets tests stop any step.

pub mod fault;
pub mod git;
pub mod index;
pub mod locks;
pub mod packing;
