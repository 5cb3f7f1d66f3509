//! The personal data that a push would send for the first time, in any version of any file.

use std::collections::{BTreeMap, HashSet};

use git2::{Oid, Repository};
use serde::Serialize;

use crate::error::Result;
use crate::record::markdown;
use crate::repo::git;
use crate::sharing::remote::Fetched;
use crate::store::{CommitId, Store, hand_commits, history, layout};
use crate::{files, gate, redact};

#[derive(Debug, Serialize)]
pub struct Personal {
    pub kind: &'static str,
    pub value: String,
    /// The id of the memory that holds it, or the path of another file.
    pub place: String,
    /// Whether only an earlier version has it.
    pub is_in_history: bool,
}

impl Store {
    pub fn new_personal_data(&self, fetched: &Fetched, commit: CommitId) -> Result<Vec<Personal>> {
        let repo = git::open(&self.root)?;
        fetched.lend_to(&repo)?;
        let (tree, theirs) = (repo.find_commit(commit.0)?.tree()?, Vec::from_iter(fetched.tip));
        let mut found = BTreeMap::new();
        for commit in history::walk(&repo, Some(commit.0), &theirs)? {
            for (personal, version) in added_by(&repo, commit?)? {
                let is_in_history =
                    version.is_some_and(|(path, blob)| git::blob_at(&tree, &path) != Some(blob));
                if found.get(&personal.value).is_none_or(|known: &Personal| known.is_in_history) {
                    found.insert(personal.value.clone(), Personal { is_in_history, ..personal });
                }
            }
        }
        if let Some(tip) = fetched.tip {
            let gone_out = sent(&repo, tip, found.keys().cloned().collect())?;
            found.retain(|value, _| !gone_out.contains(value));
        }
        Ok(found.into_values().collect())
    }
}

/// Those of some values that stand in a history. Its newest commits are the likeliest.
fn sent(repo: &Repository, tip: Oid, wanted: HashSet<String>) -> Result<HashSet<String>> {
    let mut sent = HashSet::new();
    if wanted.is_empty() {
        return Ok(sent);
    }
    for commit in history::walk(repo, Some(tip), &[])? {
        let values = added_by(repo, commit?)?.into_iter().map(|(personal, _)| personal.value);
        sent.extend(values.filter(|value| wanted.contains(value)));
        if sent.len() == wanted.len() {
            break;
        }
    }
    Ok(sent)
}

/// A file's path and blob.
type File = (String, Oid);

/// The personal data in a commit's files, and in its message unless that is ours.
fn added_by(repo: &Repository, commit: Oid) -> Result<Vec<(Personal, Option<File>)>> {
    let (commit, mut found) = (repo.find_commit(commit)?, Vec::new());
    let mut add = |(place, data): (String, Vec<_>), file: Option<File>| {
        let personal =
            |(kind, value)| Personal { kind, value, place: place.clone(), is_in_history: false };
        found.extend(data.into_iter().map(|datum| (personal(datum), file.clone())));
    };
    if !hand_commits::is_ours(&commit) {
        add(
            personal_data(
                &format!("the message of {}", CommitId(commit.id()).short()),
                commit.message_bytes(),
            ),
            None,
        );
    }
    let parent = commit.parent(0).ok().map(|parent| parent.tree_id());
    for file in git::differences(repo, parent, Some(commit.tree_id()))? {
        if let Some((blob, _)) = file.new {
            add(
                personal_data(&file.path, repo.find_blob(blob)?.content()),
                Some((file.path, blob)),
            );
        }
    }
    Ok(found)
}

fn personal_data(path: &str, bytes: &[u8]) -> (String, Vec<(&'static str, String)>) {
    if layout::is_bookkeeping(path) || layout::project_of_file(path).is_some() {
        return Default::default();
    }
    let parse = || markdown::parse(path, bytes, Default::default()).ok();
    match layout::is_record_or_skill(path).then(parse).flatten() {
        Some(item) => (item.id().to_string(), gate::personal_items(&item.as_record()).collect()),
        None => (path.to_owned(), redact::personal_data(&files::decode(bytes))),
    }
}
