//! What agents have saved with a quote that no log has shown yet.

use serde::{Deserialize, Serialize};

use super::Local;
use crate::error::Result;
use crate::record::{MemoryId, ProjectId};
use crate::time::Time;

pub(super) const PREFIX: &str = "claims/";

#[derive(Debug, Serialize, Deserialize)]
pub struct OpenClaim<T> {
    /// The finding that stands in for it.
    pub id: MemoryId,
    pub project: ProjectId,
    pub saved_at: Time,
    pub claim: T,
}

impl Local {
    pub fn open_claims<T: serde::de::DeserializeOwned>(&self) -> Vec<OpenClaim<T>> {
        self.all(PREFIX)
    }

    pub fn save_claim(&self, claim: &OpenClaim<impl Serialize>) -> Result<()> {
        self.put(&key(&claim.id), claim)
    }

    pub fn close_claim(&self, id: &MemoryId) -> Result<()> {
        self.remove_all(&key(id))
    }
}

fn key(id: &MemoryId) -> String {
    format!("{PREFIX}{}", crate::text::digest(id.as_str(), 16))
}
