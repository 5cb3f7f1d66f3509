//! Proposes memories from what was said. [`rules`] reads only the human's words, and needs nothing
//! else. [`model`] asks a language model about the whole conversation, and believes only what it
//! can find there.

pub mod check;
pub mod model;
pub mod pitfalls;
pub mod rules;
