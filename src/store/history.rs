//! Reads commits back, newest first.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use git2::{Blob, Commit, Oid, Patch, Repository};
use serde::Serialize;

use super::message::{MAX_LINES, Trailers};
use super::{Change, CommitId, Store, Version, ending, layout, tombstones};
use crate::error::{Error, Result};
use crate::record::Item;
use crate::redact::{Redacted, Redactor};
use crate::repo::git;
use crate::repo::git::Difference;
use crate::time::Time;

pub struct History<'a> {
    repo: &'a Repository,
    redactor: &'a Redactor,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub commit: CommitId,
    pub time: Time,
    pub subject: Redacted,
    /// `sync`, `clear`, `undo` and so on; `git` for a commit that we did not make.
    pub kind: String,
    pub changes: Vec<Change>,
    /// The cut-offs that it made or lifted, which an undo takes back too.
    #[serde(skip)]
    pub cut_offs: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<Redacted>,
}

/// A commit with its first changes.
pub struct Headline {
    pub entry: Entry,
    /// How many changes it has in all.
    pub total: usize,
    pub is_undone: bool,
}

/// A secret in a commit: its kind and place, never its value.
#[derive(Debug, Serialize)]
pub struct Leak {
    pub kind: &'static str,
    pub place: String,
    pub commit: CommitId,
}

impl std::fmt::Display for Leak {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} in {} of commit {}", self.kind, self.place, self.commit.short())
    }
}

impl Store {
    /// Reads the history without taking any lock.
    pub fn history<T>(
        &self,
        redactor: &Redactor,
        read: impl FnOnce(&History) -> Result<T>,
    ) -> Result<T> {
        read(&History::of(&git::open(&self.root)?, redactor))
    }
}

impl<'a> History<'a> {
    pub(super) fn of(repo: &'a Repository, redactor: &'a Redactor) -> Self {
        Self { repo, redactor }
    }

    pub fn latest(&self, limit: usize) -> Result<Vec<Entry>> {
        self.commits()?.take(limit).map(|commit| self.entry(CommitId(commit.id()))).collect()
    }

    /// A range of the commits. Of a large one, only the first files are read.
    pub fn headlines(&self, range: Range<usize>) -> Result<Vec<Headline>> {
        let (mut headlines, mut undone) = (Vec::new(), HashSet::new());
        for (at, commit) in self.commits()?.take(range.end).enumerate() {
            let message = String::from_utf8_lossy(commit.message_bytes());
            let is_undone = undone.contains(&commit.id().to_string());
            undone
                .extend(Trailers::read(&message).undoes.filter(|_| !is_undone).map(str::to_owned));
            if at >= range.start {
                let (entry, total) = match Trailers::read(&message).kind {
                    "init" => (self.describe(&commit, Vec::new()), 0),
                    _ => self.excerpt(&commit.id().to_string(), 0..MAX_LINES)?,
                };
                headlines.push(Headline { entry, total, is_undone });
            }
        }
        Ok(headlines)
    }

    /// A commit with the changes to a range of its files, and the number of those in all.
    pub fn excerpt(&self, name: &str, range: Range<usize>) -> Result<(Entry, usize)> {
        let commit = self.named(name)?;
        let mut files = self.differences(&commit)?;
        files.retain(|file| layout::is_scoped(&file.path) || file.path == layout::SUMMARY);
        // The two halves of a moved file must stay together.
        files.sort_by(|one, other| ending(&one.path).cmp(ending(&other.path)));
        let groups: Vec<_> =
            files.chunk_by(|one, other| ending(&one.path) == ending(&other.path)).collect();
        let shown = groups.iter().take(range.end).skip(range.start).copied().flatten();
        Ok((self.describe(&commit, self.load(&commit, shown)?), groups.len()))
    }

    pub fn text(&self, version: &Version) -> Result<Redacted> {
        Ok(self
            .redactor
            .redact(&crate::files::decode(self.repo.find_blob(version.blob)?.content())))
    }

    /// The commits that changed one memory, following its file from folder to folder.
    pub fn of_record(&self, record: &Item, limit: usize) -> Result<Vec<Entry>> {
        let (mut paths, mut entries) = (vec![record.path().to_owned()], Vec::new());
        for commit in self.commits()? {
            if entries.len() == limit {
                break;
            // Reading a message costs a tenth of looking a path up in a tree.
            } else if Trailers::read(&String::from_utf8_lossy(commit.message_bytes()))
                .rule_out(record.id())
            {
                continue;
            }
            let blobs = |commit: &Commit| {
                commit
                    .tree()
                    .map(|tree| paths.iter().map(|it| git::blob_at(&tree, it)).collect::<Vec<_>>())
            };
            let (own, earlier) = (
                blobs(&commit)?,
                commit.parents().map(|it| blobs(&it)).collect::<Result<Vec<_>, _>>()?,
            );
            if earlier.contains(&own) {
                continue;
            }
            // A file that appears may have been moved from any that went.
            let appears = earlier.first().is_none_or(|blobs| blobs.iter().all(Option::is_none));
            let is_its = |file: &str| paths.iter().any(|path| path == file);
            let changes =
                self.changes(&commit, |file, is_gone| is_its(file) || is_gone && appears)?;
            let Some(change) = changes.into_iter().find(|change| is_its(change.path())) else {
                continue;
            };
            let origin = change.before.as_ref().map(|before| before.path.clone());
            let entry = self.describe(&commit, vec![change]);
            // An undo brings back a memory that is older than it.
            let is_first = origin.is_none() && !["undo", "withdraw"].contains(&&*entry.kind);
            entries.push(entry);
            paths.extend(origin.filter(|origin| !paths.contains(origin)));
            if is_first {
                break;
            }
        }
        Ok(entries)
    }

    /// The last versions of the memories that are no longer in the store, and whose ids start so;
    /// or of skills so named.
    pub fn removed_records(&self, id: &str) -> Result<Vec<Item>> {
        let mut found: Vec<Item> = Vec::new();
        for commit in self.commits()?.filter(|_| !id.is_empty()) {
            for record in self
                .changes(&commit, |_, is_gone| is_gone)?
                .into_iter()
                .filter_map(|it| it.before?.item)
            {
                let is_named = record.id().as_str().starts_with(id)
                    || matches!(&record, Item::Skill(skill) if skill.name == id);
                let is_new = is_named && found.iter().all(|known| known.id() != record.id());
                found.extend(is_new.then_some(record));
            }
        }
        Ok(found)
    }

    pub fn entry(&self, commit: CommitId) -> Result<Entry> {
        let commit = self.repo.find_commit(commit.0)?;
        Ok(self.describe(&commit, self.changes(&commit, |_, _| true)?))
    }

    /// The commit that a hash, its prefix or a name such as `HEAD~2` stands for.
    pub fn resolve(&self, name: &str) -> Result<CommitId> {
        let (head, commit) = (git::head(self.repo)?.id(), self.named(name)?.id());
        git::contains(self.repo, head, commit)
            .then_some(CommitId(commit))
            .ok_or_else(|| Error::UnknownCommit(name.to_owned()))
    }

    /// Whether a commit had been made when `head` was the latest.
    pub fn is_in(&self, commit: CommitId, head: &str) -> bool {
        self.named(head).is_ok_and(|head| git::contains(self.repo, head.id(), commit.0))
    }

    fn named(&self, name: &str) -> Result<Commit<'a>> {
        self.repo
            .revparse_single(name.trim())
            .and_then(|it| it.peel_to_commit())
            .map_err(|_| Error::UnknownCommit(name.to_owned()))
    }

    /// What a bare `undo` means: the latest change that is not a sync, an undo, or undone already.
    pub fn latest_undoable(&self, pulled: &HashSet<String>) -> Result<CommitId> {
        let mut undone = HashSet::new();
        let mut latest_sync = None;
        for commit in self.commits()? {
            let (id, message) =
                (CommitId(commit.id()), String::from_utf8_lossy(commit.message_bytes()));
            let trailers = Trailers::read(&message);
            match trailers.kind {
                _ if undone.contains(&id.to_string()) => {}
                "undo" | "withdraw" => undone.extend(trailers.undoes.map(str::to_owned)),
                // What another machine did is undone only by name, like a sync.
                kind if kind == "pull"
                    || [id.to_string(), git::origin_of(&commit)]
                        .iter()
                        .any(|it| pulled.contains(it)) => {}
                "rename" => {}
                "sync" => latest_sync = latest_sync.or(Some(id.short())),
                // What came before an adoption was another program's work, and is undone only by
                // name.
                "init" => break,
                // They also take sessions out of search, which may have given no memory.
                "forget" | "clear" => return Ok(id),
                _ if !self.entry(id)?.changes.is_empty() => return Ok(id),
                _ => {}
            }
        }
        Err(Error::NothingToUndo { latest_sync })
    }

    /// The text that an entry's commit changed in its files, as a unified diff.
    pub fn patch(&self, entry: &Entry) -> Result<Redacted> {
        let mut patch = Vec::new();
        for Change { before, after } in &entry.changes {
            let bytes = |it: &Option<Version>| {
                it.as_ref().map_or(Ok(vec![]), |it| {
                    self.repo.find_blob(it.blob).map(|it| it.content().to_vec())
                })
            };
            let [old_path, new_path] = [before, after]
                .map(|version| version.as_ref().map(|version| Path::new(&version.path)));
            let (old, new) = (bytes(before)?, bytes(after)?);
            patch.extend_from_slice(
                &Patch::from_buffers(
                    &old,
                    old_path.or(new_path),
                    &new,
                    new_path.or(old_path),
                    None,
                )?
                .to_buf()?,
            );
        }
        Ok(self.redactor.redact(&String::from_utf8_lossy(&patch)))
    }

    /// The secrets in the history of `tip`, or of every ref, that are not in that of `known`.
    pub fn leaks(&self, tip: Option<CommitId>, known: Option<CommitId>) -> Result<Vec<Leak>> {
        let (tip, known, mut leaks) =
            (tip.map(|tip| tip.0), Vec::from_iter(known.map(|known| known.0)), Vec::new());
        each_version(self.repo, tip, &known, |commit, path, blob| {
            let kind = self
                .redactor
                .secret_in(&crate::files::decode(blob.content()))
                .or(self.redactor.secret_in(path));
            leaks.extend(kind.map(|kind| Leak {
                kind,
                place: self.redactor.without_secrets(path),
                commit: CommitId(commit.id()),
            }));
        })?;
        for commit in walk(self.repo, tip, &known)? {
            let commit = self.repo.find_commit(commit?)?;
            let kind = self.redactor.secret_in(&String::from_utf8_lossy(commit.message_bytes()));
            leaks.extend(kind.map(|kind| Leak {
                kind,
                place: "the message".to_owned(),
                commit: CommitId(commit.id()),
            }));
        }
        Ok(leaks)
    }

    /// Sorting needs the whole history, so that is put off until a merge is met.
    fn commits(&self) -> Result<impl Iterator<Item = Commit<'a>> + use<'a>> {
        let repo = self.repo;
        let line = std::iter::successors(Some(git::head(repo)?), |commit| {
            commit.parent(0).ok().filter(|_| commit.parent_count() == 1)
        });
        Ok(line.flat_map(move |commit| {
            let sorted = (commit.parent_count() > 1)
                .then(|| walk(repo, Some(commit.id()), &[]).ok())
                .flatten();
            let older = sorted
                .into_iter()
                .flatten()
                .skip(1)
                .filter_map(move |id| repo.find_commit(id.ok()?).ok());
            [commit].into_iter().chain(older)
        }))
    }

    fn describe(&self, commit: &Commit, mut changes: Vec<Change>) -> Entry {
        let message = String::from_utf8_lossy(commit.message_bytes());
        let kind = Trailers::read(&message).kind.to_owned();
        let cut_offs = changes.extract_if(.., |it| tombstones::is_cut_off(it.path())).collect();
        changes.retain(|change| {
            change.is_content()
                || kind == "merge-projects" && change.path().starts_with(layout::PROJECTS)
        });
        changes.sort_by_key(Change::rank);
        Entry {
            commit: CommitId(commit.id()),
            time: time_of(commit),
            subject: self.redactor.redact(message.lines().next().unwrap_or_default()),
            kind,
            changes,
            cut_offs,
            patch: None,
        }
    }

    /// The changes to some files, chosen by their path and by whether they were removed.
    fn changes(&self, commit: &Commit, wanted: impl Fn(&str, bool) -> bool) -> Result<Vec<Change>> {
        self.load(
            commit,
            self.differences(commit)?.iter().filter(|file| wanted(&file.path, file.new.is_none())),
        )
    }

    fn differences(&self, commit: &Commit) -> Result<Vec<Difference>> {
        git::differences(
            self.repo,
            commit.parent(0).ok().map(|parent| parent.tree_id()),
            Some(commit.tree_id()),
        )
    }

    fn load<'f>(
        &self,
        commit: &Commit,
        files: impl Iterator<Item = &'f Difference>,
    ) -> Result<Vec<Change>> {
        let change = |Difference { path, old, new, .. }: &Difference| {
            let load =
                |(blob, _)| Version::load(self.repo, path, blob, time_of(commit), self.redactor);
            Ok(Change { before: old.map(load).transpose()?, after: new.map(load).transpose()? })
        };
        Ok(Change::pair(files.map(change).collect::<Result<_>>()?))
    }
}

/// Visits each version of each file once, newest first: in the history of `tip`, or of every ref,
/// less that of `known`.
pub(crate) fn each_version(
    repo: &Repository,
    tip: Option<Oid>,
    known: &[Oid],
    mut visit: impl FnMut(&Commit, &str, &Blob),
) -> Result<()> {
    let mut seen = HashSet::new();
    for commit in walk(repo, tip, known)? {
        let commit = repo.find_commit(commit?)?;
        for file in git::differences(
            repo,
            commit.parent(0).ok().map(|parent| parent.tree_id()),
            Some(commit.tree_id()),
        )? {
            if let Some((blob, _)) =
                file.new.filter(|(blob, _)| seen.insert((file.path.clone(), *blob)))
            {
                visit(&commit, &file.path, &repo.find_blob(blob)?);
            }
        }
    }
    Ok(())
}

pub(crate) fn walk<'a>(
    repo: &'a Repository,
    tip: Option<Oid>,
    known: &[Oid],
) -> Result<git2::Revwalk<'a>> {
    let mut walk = repo.revwalk()?;
    walk.set_sorting(git2::Sort::TOPOLOGICAL | git2::Sort::TIME)?;
    match tip {
        Some(tip) => walk.push(tip)?,
        None => walk.push_glob("*")?,
    }
    known.iter().try_for_each(|&known| walk.hide(known))?;
    Ok(walk)
}

pub(crate) fn time_of(commit: &Commit) -> Time {
    Time::from_timestamp(commit.time().seconds(), 0).unwrap_or_default()
}
