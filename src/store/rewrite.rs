//! Rewrites history without what an [`Erasure`] takes. Other commits keep their messages, authors
//! and dates.

use foldhash::HashMap;
use git2::{ObjectType, Oid, Repository, Sort, TreeEntry};

use super::erasure::{Erasure, Fate};
use super::{CommitId, history};
use crate::error::Result;
use crate::repo::git;
use crate::time;

pub struct Rewriter<'a> {
    repo: &'a Repository,
    erasure: &'a Erasure,
    /// What each version of a file or folder has become, at each path that it has had. Most of one
    /// commit's are the last one's too.
    entries: HashMap<Oid, Vec<(String, Option<Oid>)>>,
    commits: HashMap<Oid, Oid>,
}

impl<'a> Rewriter<'a> {
    /// Rewrites the history of a tip, or of every ref. No ref moves.
    pub fn run(repo: &'a Repository, erasure: &'a Erasure, tip: Option<Oid>) -> Result<Self> {
        let mut rewriter =
            Self { repo, erasure, entries: HashMap::default(), commits: HashMap::default() };
        let mut walk = repo.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
        match tip {
            Some(tip) => walk.push(tip)?,
            None => walk.push_glob("*")?,
        }
        for commit in walk {
            rewriter.commit(commit?)?;
        }
        Ok(rewriter)
    }

    pub fn new_id(&self, commit: Oid) -> Oid {
        *self.commits.get(&commit).unwrap_or(&commit)
    }

    fn commit(&mut self, id: Oid) -> Result<()> {
        let old = self.repo.find_commit(id)?;
        let tree = self.tree("", old.tree_id(), history::time_of(&old))?;
        let tree =
            self.repo.find_tree(tree.map_or_else(|| self.repo.treebuilder(None)?.write(), Ok)?)?;
        let parents: Vec<Oid> = old.parent_ids().map(|parent| self.new_id(parent)).collect();
        let said = String::from_utf8_lossy(old.message_bytes());
        let mut message = self.erasure.message(&said);
        let named =
            super::message::Trailers::read(&said).undoes.and_then(|undone| undone.parse().ok());
        for (old, new) in named
            .into_iter()
            .chain(old.parent_ids())
            .filter_map(|old| Some((old, *self.commits.get(&old)?)))
        {
            message = message
                .replace(&old.to_string(), &new.to_string())
                .replace(&CommitId(old).short(), &CommitId(new).short());
        }
        let is_same = tree.id() == old.tree_id()
            && message == said
            && old.parent_ids().eq(parents.iter().copied());
        let parents = parents
            .into_iter()
            .map(|parent| self.repo.find_commit(parent))
            .collect::<Result<Vec<_>, _>>()?;
        let write = || {
            let parents: Vec<_> = parents.iter().collect();
            let commit = self.repo.commit_create_buffer(
                &old.author(),
                &old.committer(),
                &message,
                &tree,
                &parents,
            )?;
            // The one way to add a header.
            self.repo.commit_signed(
                &String::from_utf8_lossy(&commit),
                &git::origin_of(&old),
                Some(git::ORIGIN_HEADER),
            )
        };
        self.commits.insert(id, if is_same { id } else { write()? });
        Ok(())
    }

    /// `None` if nothing is left in it.
    fn tree(&mut self, folder: &str, id: Oid, undated: time::Time) -> Result<Option<Oid>> {
        let old = self.repo.find_tree(id)?;
        let mut changed = Vec::new();
        for entry in &old {
            let Ok(name) = entry.name() else { continue };
            let mut places = self.entries.get(&entry.id()).into_iter().flatten();
            let known = places.find(|(path, _)| path.strip_prefix(folder) == Some(name));
            let known = known.map(|&(_, target)| target);
            if known == Some(Some(entry.id())) {
                continue;
            }
            let path = format!("{folder}{name}");
            let target = known.map_or_else(|| self.entry(&path, &entry, undated), Ok)?;
            let new_name = self.erasure.name(&path, name);
            let is_same = target == Some(entry.id());
            // A renamed entry that is otherwise the same must not be passed over next time.
            if known.is_none() && (new_name == name || !is_same) {
                self.entries.entry(entry.id()).or_default().push((path, target));
            }
            if new_name != name || !is_same {
                changed.push((entry, new_name, target));
            }
        }
        if changed.is_empty() {
            return Ok((!old.is_empty()).then_some(id));
        }
        let mut new = self.repo.treebuilder(Some(&old))?;
        for (entry, mut name, target) in changed {
            new.remove(entry.name()?)?;
            while new.get(&name)?.is_some() {
                name.insert(0, '_');
            }
            if let Some(target) = target {
                new.insert(&name, target, entry.filemode())?;
            }
        }
        Ok((!new.is_empty()).then(|| new.write()).transpose()?)
    }

    fn entry(&mut self, path: &str, entry: &TreeEntry, undated: time::Time) -> Result<Option<Oid>> {
        match entry.kind() {
            Some(ObjectType::Tree) => self.tree(&format!("{path}/"), entry.id(), undated),
            Some(ObjectType::Blob) => {
                let blob = self.repo.find_blob(entry.id())?;
                Ok(match self.erasure.file(path, blob.content(), undated).0 {
                    Fate::Kept => Some(entry.id()),
                    Fate::Blanked(bytes) => Some(self.repo.blob(&bytes)?),
                    Fate::Dropped => None,
                })
            }
            _ => Ok(Some(entry.id())),
        }
    }
}
