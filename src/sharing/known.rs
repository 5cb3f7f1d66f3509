//! Which commits of another history are known to one, although a purge has changed their ids.

use std::collections::HashSet;

use git2::{Oid, Repository};

use crate::error::Result;
use crate::repo::git;
use crate::store::history;
use crate::store::message::Trailers;

/// The origins of a history's commits, and of those that they cover.
pub struct Known<'a> {
    repo: &'a Repository,
    origins: HashSet<String>,
}

impl<'a> Known<'a> {
    pub fn to(repo: &'a Repository, tip: Oid) -> Result<Self> {
        let mut origins = HashSet::new();
        for commit in history::walk(repo, Some(tip), &[])? {
            let commit = repo.find_commit(commit?)?;
            let message = String::from_utf8_lossy(commit.message_bytes());
            origins.extend(Trailers::read(&message).covers.into_iter().map(str::to_owned));
            origins.insert(git::origin_of(&commit));
        }
        Ok(Self { repo, origins })
    }

    pub fn has(&self, commit: Oid) -> bool {
        let origin = self.repo.find_commit(commit).map(|commit| git::origin_of(&commit));
        self.origins.contains(&origin.unwrap_or_else(|_| git::origin_of_id(commit)))
    }

    /// Takes a commit and its history as known.
    pub fn add(&mut self, commit: Oid) -> Result<()> {
        self.origins.extend(Self::to(self.repo, commit)?.origins);
        Ok(())
    }

    /// The newest known commit in the history of `tip`: the base for the changes of the others.
    pub fn base_of(&self, tip: Oid) -> Result<Option<Oid>> {
        let mut first = None;
        for commit in history::walk(self.repo, Some(tip), &[])?.flatten() {
            if !self.has(commit) {
                continue;
            } else if self.repo.find_commit(commit)?.parent_count() > 0 {
                return Ok(Some(commit));
            }
            // A first commit that two stores have in common may be later than all else they share.
            first.get_or_insert(commit);
        }
        Ok(first)
    }

    /// The origins of the other commits in the history of `tip`.
    pub fn lacks(&self, tip: Oid) -> Result<Vec<String>> {
        let mut origins = Vec::new();
        for commit in history::walk(self.repo, Some(tip), &[])? {
            origins.push(git::origin_of(&self.repo.find_commit(commit?)?));
        }
        origins.retain(|origin| !self.origins.contains(origin));
        Ok(origins)
    }
}
