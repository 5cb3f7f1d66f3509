//! What purges mean for work that was done without knowing of them.
//!
//! A purge names the memories that it took by hashes of their ids, so any machine can do the same
//! to its own history. It never says what text it took. Only the machine that made it can mask
//! that, and on any other, new words wait for the user.

use std::collections::{HashMap, HashSet};

use git2::{Oid, Repository};

use crate::error::{Error, Result};
use crate::gate::{Removal, Tombstone, Tombstones};
use crate::record::{Item, ProjectId, Scope, markdown};
use crate::redact::Redactor;
use crate::store::epoch::{Epoch, Kind, Purge};
use crate::store::erasure::Fate;
use crate::store::rewrite::Rewriter;
use crate::store::survey::Ground;
use crate::store::{Erasure, history, layout};
use crate::time::Time;

/// By default, no purge lies between the two sides.
#[derive(Default)]
pub struct Crossing {
    erasures: Vec<Erasure>,
    pub removed: Tombstones,
    pub has_unknown_text: bool,
    /// Whether the incoming side's commits are dropped, and its old versions with them.
    pub drops_history: bool,
}

impl Crossing {
    /// For the changes in the history of `tip`.
    pub fn new(repo: &Repository, redactor: &Redactor, crossed: &Epoch, tip: Oid) -> Result<Self> {
        let purges = crossed.purges(repo)?;
        let erasures = erasures(repo, redactor, &purges, tip, true)?;
        let has_unknown_text = purges.iter().any(|purge| purge.is_unknown_to(redactor));
        let removed = purges.into_iter().flat_map(|purge| purge.removals).collect();
        Ok(Self { erasures, removed, has_unknown_text, drops_history: true })
    }

    /// The path and blob of a file without what is known to be purged. `None` if all of it goes.
    pub fn scrub(
        &self,
        repo: &Repository,
        path: &str,
        mut blob: Oid,
    ) -> Result<Option<(String, Oid)>> {
        let mut path = path.to_owned();
        for erasure in &self.erasures {
            match erasure.file(&path, repo.find_blob(blob)?.content(), Time::default()).0 {
                Fate::Kept => {}
                Fate::Blanked(bytes) => blob = repo.blob(&bytes)?,
                Fate::Dropped => return Ok(None),
            }
            path = erasure.path(&path);
        }
        Ok(Some((path, blob)))
    }

    /// Whether a purge of everything, or of its project, has cut it off.
    pub fn cuts_off(&self, scope: &Scope, said_at: Time) -> bool {
        self.removed.cut_off(scope, None, said_at)
    }
}

/// Does some purges to another history, and returns its new tip. It has yet to have those `lacked`.
pub fn purge_again(
    repo: &Repository,
    redactor: &Redactor,
    crossed: &Epoch,
    lacked: &Epoch,
    mut tip: Oid,
) -> Result<Oid> {
    let mut purges = lacked.purges(repo)?;
    // It names each memory that it touched. What we have left of those is proposed again.
    for purge in purges.iter_mut().filter(|purge| purge.is_format_1) {
        purge.kind = Kind::Memories;
    }
    if purges.iter().any(|purge| purge.is_unknown_to(redactor)) {
        return Err(Error::UnknownPurgedText);
    }
    let count = purges.len();
    purges.extend(crossed.beyond(lacked).purges(repo)?);
    // It has had the others, and what it has learned since then stays.
    for purge in &mut purges[count..] {
        purge.removals.retain(|removal| matches!(removal, Removal::Tombstone(_)));
        purge.kind = if purge.kind == Kind::All { Kind::Memories } else { purge.kind };
    }
    purges.push(Purge::new(Kind::Secrets, redactor));
    for erasure in erasures(repo, redactor, &purges, tip, false)? {
        tip = Rewriter::run(repo, &erasure, Some(tip))?.new_id(tip);
    }
    Ok(tip)
}

/// What some purges would be in the history of `tip`, with the texts that this machine masks.
fn erasures(
    repo: &Repository,
    redactor: &Redactor,
    purges: &[Purge],
    tip: Oid,
    spares_unnamed: bool,
) -> Result<Vec<Erasure>> {
    let (mut ids, mut projects) = (HashMap::new(), HashSet::new());
    if purges.iter().any(|purge| matches!(purge.kind, Kind::Memories | Kind::Project | Kind::All)) {
        history::each_version(repo, Some(tip), &[], |_, path, blob| {
            let parse = || markdown::parse(path, blob.content(), Time::default()).ok();
            let item: Option<Item> = layout::is_record_or_skill(path).then(parse).flatten();
            ids.extend(item.map(|item| (Tombstone::mark_of(item.id()), item.id().clone())));
            projects.extend(layout::project_of_file(path));
        })?;
    }
    let mut erasures = Vec::new();
    for purge in purges {
        let erasure = Erasure {
            everything: purge.kind == Kind::All,
            project: project_of(purge, &projects),
            memories: purge.marks().filter_map(|mark| ids.get(mark).cloned()).collect(),
            secrets: (purge.kind == Kind::Secrets).then(|| redactor.clone()),
            spares_unnamed,
            ..Erasure::default()
        };
        let takes_some =
            erasure.everything || erasure.project.is_some() || !erasure.memories.is_empty();
        erasures.extend((takes_some || erasure.secrets.is_some()).then_some(erasure));
    }
    erasures.extend((!redactor.purged().is_empty()).then(|| Erasure::masking(redactor.purged())));
    for erasure in &mut erasures {
        Ground { repo, tip: Some(tip), loose: Vec::new() }.survey(erasure)?;
    }
    Ok(erasures)
}

fn project_of(purge: &Purge, projects: &HashSet<ProjectId>) -> Option<ProjectId> {
    let Removal::CutOff(first) = purge.removals.first()? else { return None };
    projects.iter().find(|id| id.hash() == first.cut_off).cloned()
}
