//! Finds what an [`Erasure`] reaches, and completes it with the memories and quotes that it
//! implies.

use std::collections::{BTreeSet, HashSet};

use git2::{Oid, Repository};

use super::erasure::{Erasure, Fate};
use super::{Store, history};
use crate::error::Result;
use crate::gate::Tombstone;
use crate::record::Item;
use crate::repo::git;
use crate::time;

/// A larger file is none of ours. Passing it over could leave what is purged, so it stops the
/// purge.
const MAX_LOOSE_BYTES: u64 = 128 << 20;

/// What an erasure would take, in any commit or in the files.
#[derive(Default)]
pub struct Reach {
    /// The latest version of each memory that goes.
    pub dropped: Vec<Item>,
    /// Those that stay with something blanked.
    pub blanked: Vec<Item>,
    /// Other files that go or change.
    pub files: BTreeSet<String>,
    /// Of commits and tags.
    pub messages: usize,
    pub(super) tombstones: Vec<Tombstone>,
}

impl Reach {
    pub fn items(&self) -> usize {
        self.dropped.len() + self.blanked.len() + self.files.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items() == 0 && self.messages == 0
    }

    /// Whether it takes no memory or file but those of an earlier survey.
    pub fn is_within(&self, earlier: &Self) -> bool {
        let known: HashSet<_> =
            earlier.dropped.iter().chain(&earlier.blanked).map(Item::id).collect();
        self.dropped.iter().chain(&self.blanked).all(|item| known.contains(item.id()))
            && self.files.is_subset(&earlier.files)
    }
}

/// The files in which to look: some that are not committed, and the history of a tip or of every
/// ref.
pub struct Ground<'a> {
    pub repo: &'a Repository,
    pub tip: Option<Oid>,
    pub loose: Vec<(String, Vec<u8>)>,
}

impl Ground<'_> {
    pub fn survey(&self, erasure: &mut Erasure) -> Result<Reach> {
        let mut committed = Vec::new();
        history::each_version(self.repo, self.tip, &[], |_, path, blob| {
            committed.push((path.to_owned(), blob.id()));
        })?;
        let spared = self.find_quotes(erasure, &committed)?;
        let (mut reach, now) = (Reach::default(), time::now());
        let (mut seen, mut buried) = (HashSet::new(), HashSet::new());
        self.each_version(&committed, |path, bytes| match erasure.file(path, bytes, now) {
            (Fate::Kept, _) if erasure.path(path) == path => {}
            (_, None) => drop(reach.files.insert(path.to_owned())),
            // Of a memory that has left the project, only its versions there go.
            (Fate::Dropped, Some(item))
                if erasure.takes_path(path)
                    && !erasure.everything
                    && !erasure.memories.contains(item.id())
                    && !erasure.shared_ids.contains_key(item.id()) =>
            {
                reach.files.insert(path.to_owned());
                reach.tombstones.push(Tombstone::new(&item, now));
            }
            (fate, Some(item)) => {
                let is_dropped = matches!(fate, Fate::Dropped);
                let goes_whole = erasure.everything
                    || erasure.memories.contains(item.id())
                        && !erasure.shared_ids.contains_key(item.id());
                // A log that is read again gives it masked, which is another statement.
                let masked = erasure.literal.as_ref().map(|_| erasure.blank_fields(&item));
                // A capture that stays must be free to grow.
                let is_buried =
                    (is_dropped || !item.is_conversation()) && !spared.contains(item.text());
                for version in [&item].into_iter().chain(&masked).filter(|_| is_buried) {
                    if buried.insert((item.id().clone(), version.fingerprint())) {
                        let mut tombstone = Tombstone::new(version, now);
                        tombstone.purged = goes_whole.then(|| Tombstone::mark_of(item.id()));
                        reach.tombstones.push(tombstone);
                    }
                }
                let copy = erasure.shared_ids.contains_key(item.id()).then(|| path.to_owned());
                if seen.insert((item.id().clone(), copy)) {
                    if is_dropped { &mut reach.dropped } else { &mut reach.blanked }.push(item);
                }
            }
        })?;
        let unshared = seen.into_iter().filter(|(_, copy)| copy.is_none());
        erasure.touched = unshared.map(|(id, _)| id).collect();
        Ok(reach)
    }

    /// Newest first.
    fn each_version(
        &self,
        committed: &[(String, Oid)],
        mut visit: impl FnMut(&str, &[u8]),
    ) -> Result<()> {
        for (path, bytes) in &self.loose {
            visit(path, bytes);
        }
        for (path, blob) in committed {
            visit(path, self.repo.find_blob(*blob)?.content());
        }
        Ok(())
    }

    /// Has the words of the memories that go blanked elsewhere. Returns the words that are spared,
    /// since a file that only shares an id with one of them has them too.
    fn find_quotes(
        &self,
        erasure: &mut Erasure,
        committed: &[(String, Oid)],
    ) -> Result<HashSet<String>> {
        let mut texts: Vec<String> = erasure.literal.iter().cloned().collect();
        let (mut seen, mut spared, now) = (HashSet::new(), HashSet::new(), time::now());
        if !erasure.everything && (erasure.project.is_some() || !erasure.memories.is_empty()) {
            self.each_version(committed, |path, bytes| {
                let (fate, Some(item)) = erasure.file(path, bytes, now) else { return };
                let is_dropped = matches!(fate, Fate::Dropped);
                // A memory belongs to the project that its latest version lay in.
                if seen.insert(item.id().clone()) && is_dropped {
                    erasure.memories.insert(item.id().clone());
                }
                let words =
                    item.provenance().quoted_words().cloned().chain([item.text().to_owned()]);
                if !is_dropped && erasure.shared_ids.contains_key(item.id()) {
                    spared.extend(words);
                } else if (erasure.takes_memory(&item)
                    || erasure.shared_ids.contains_key(item.id()))
                    && !item.is_conversation()
                {
                    texts.extend(words);
                }
            })?;
        }
        erasure
            .blank_quotes(texts.iter().filter(|text| !spared.contains(*text)).map(String::as_str));
        Ok(spared)
    }
}

impl Store {
    pub fn survey_erasure(&self, erasure: &mut Erasure) -> Result<Reach> {
        let repo = git::open(&self.root)?;
        let mut reach =
            Ground { repo: &repo, tip: None, loose: self.loose_files()? }.survey(erasure)?;
        let mut count = |message: &[u8]| {
            let message = String::from_utf8_lossy(message);
            reach.messages +=
                usize::from(!erasure.everything && erasure.message(&message) != message);
        };
        for commit in history::walk(&repo, None, &[])? {
            count(repo.find_commit(commit?)?.message_bytes());
        }
        for tag in repo.references()?.filter_map(|reference| reference.ok()?.peel_to_tag().ok()) {
            count(tag.message_bytes().unwrap_or_default());
        }
        Ok(reach)
    }

    /// The regular files that HEAD does not have as they are: hand edits, and what editors leave
    /// behind.
    pub(super) fn loose_files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let repo = git::open(&self.root)?;
        let head = git::head(&repo)?.tree()?;
        let entries = walkdir::WalkDir::new(&self.root)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git")
            .flatten();
        let mut files = Vec::new();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            let path = entry
                .path()
                .strip_prefix(&self.root)
                .unwrap_or(entry.path())
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/");
            if git::blob_at(&head, &path)
                .is_none_or(|blob| Some(blob) != git::hash_of(entry.path()))
            {
                files.push((path, crate::files::read_at_most(entry.path(), MAX_LOOSE_BYTES)?));
            }
        }
        Ok(files)
    }
}
