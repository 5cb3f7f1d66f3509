//! Creates the store, or validates, adopts and hardens the one that is there.

use std::path::PathBuf;

use serde::Serialize;

use super::Context;
use crate::error::Result;
use crate::index::Index;
use crate::record::Selection;
use crate::store::{Initialised, Store};

#[derive(Debug, Serialize)]
pub struct Report {
    pub root: PathBuf,
    pub created: bool,
    pub adopted: bool,
    /// In any status.
    pub memories: usize,
}

impl Report {
    pub fn summary(&self) -> String {
        let (root, memories) = (self.root.display(), crate::text::count(self.memories, "memory"));
        if self.created {
            format!("Created the store at {root}.")
        } else if self.adopted {
            format!(
                "Adopted the dsh-git-memory store at {root}, with its history and {memories}.\n\
                 They stay global, as they were: every project sees them.\n\
                 Reading goes on from its watermark. `dsh-memory sync --all` also finds the sessions that it skipped."
            )
        } else {
            format!("The store at {root} is sound and private, with {memories}.")
        }
    }
}

pub fn init(context: &Context) -> Result<Report> {
    let (store, outcome) = Store::init(&context.environment.root, &context.redactor)?;
    let created = outcome == Initialised::Created;
    let memories = if created {
        0
    } else {
        Index::of(&store, &context.redactor).catalogue(&Selection::All)?.records.len()
    };
    Ok(Report {
        root: store.root().to_owned(),
        created,
        adopted: outcome == Initialised::Adopted,
        memories,
    })
}
