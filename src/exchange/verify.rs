//! Checks a capsule or a recipe.

use std::path::Path;

use serde::Serialize;

use super::{capsule, recipe, seal};
use crate::error::{Error, Result};
use crate::files;

const MAX_BYTES: u64 = 32 << 20;

/// What a sound file is. Digests are SHA-256 in lower-case hex.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Verified {
    /// `capsule` or `recipe`.
    pub kind: &'static str,
    /// Of the whole file, as `sha256sum` prints it.
    pub digest: String,
    pub manifest_digest: String,
    pub runs: usize,
    pub memories: usize,
    pub skills: usize,
}

/// Checks that a capsule or a recipe is byte for byte as it was exported. It needs no store and no
/// network.
///
/// ```no_run
/// let verified = dsh_memory::verify("report.html")?;
/// println!("a {} with the digest {}", verified.kind, verified.digest);
/// # Ok::<(), dsh_memory::error::Error>(())
/// ```
pub fn verify(path: impl AsRef<Path>) -> Result<Verified> {
    let file = files::read_at_most(path.as_ref(), MAX_BYTES)?;
    let blank = Verified { digest: seal::digest(&file), ..Verified::default() };
    let verified = if recipe::is_zip(&file) {
        recipe::read(&file).map(|(manifest, manifest_digest)| {
            let (memories, skills) = (manifest.memories.len(), manifest.skills.len());
            Verified { kind: "recipe", manifest_digest, memories, skills, ..blank }
        })
    } else {
        capsule::check(&file).map(|(manifest_digest, runs)| Verified {
            kind: "capsule",
            manifest_digest,
            runs,
            ..blank
        })
    };
    verified.map_err(|reason| Error::Unverified { path: path.as_ref().to_owned(), reason })
}
