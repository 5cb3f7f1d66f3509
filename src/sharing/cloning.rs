//! A new store from a bundle or a remote, of ours or of dsh-git-memory's.

use std::path::Path;

use git2::FileMode;
use git2::build::TreeUpdateBuilder;

use super::remote;
use crate::error::{Error, Result};
use crate::redact::Redactor;
use crate::repo::git;
use crate::store::create::{self, SCAFFOLD};
use crate::store::layout::mode_for;
use crate::store::{Found, Operation, Store, layout};

impl Store {
    /// The history comes whole. Of the files, only the store's own kinds of data do: its script and
    /// README are ours.
    pub fn clone_from(root: &Path, source: &str, redactor: &Redactor) -> Result<Self> {
        let store = Self::at(root);
        let is_remote = !Path::new(source).is_file();
        let mut fetched = None;
        let first_commit = |repo: &git2::Repository| {
            let (_, tip) = remote::fetch_into(repo.path(), source)?
                .ok_or_else(|| Error::NotAStore(source.into()))?;
            create::check_is_store(repo, tip, source)?;
            fetched = Some(tip);
            let theirs = repo.find_commit(tip)?;
            let files = git::differences(repo, None, Some(theirs.tree_id()))?
                .into_iter()
                .filter_map(|file| Some((file.path, file.new?)));
            // From a backup, also what its user kept beside the memories.
            let is_attachment = |path: &str, mode: i32| {
                !is_remote
                    && layout::in_record_folder(path)
                    && !path.contains("/.")
                    && mode & 0o100 == 0
            };
            let mut tree = TreeUpdateBuilder::new();
            let mut has_summary = false;
            for (path, (blob, _)) in files
                .filter(|(path, (_, mode))| layout::is_shared(path) || is_attachment(path, *mode))
            {
                has_summary |= path == layout::SUMMARY;
                tree.upsert(path, blob, FileMode::Blob)?;
            }
            // An older format is upgraded as in any store, by a commit that `undo` sees through.
            let format = git::blob_at(&theirs.tree()?, layout::FORMAT);
            if let Some(format) = format {
                tree.upsert(layout::FORMAT, format, FileMode::Blob)?;
            }
            let is_theirs = |path: &str| {
                has_summary && path == layout::SUMMARY || format.is_some() && path == layout::FORMAT
            };
            for (path, text) in SCAFFOLD.iter().filter(|(path, _)| !is_theirs(path)) {
                tree.upsert(*path, repo.blob(text.as_bytes())?, mode_for(path))?;
            }
            let tree = repo.find_tree(
                tree.create_updated(repo, &repo.find_tree(repo.treebuilder(None)?.write()?)?)?,
            )?;
            let message = Operation::Init("Make a store of a clone").message(&[]);
            if tree.id() == theirs.tree_id() {
                Ok(tip)
            } else {
                git::write_commit(repo, &tree, &[&theirs], &message)
            }
        };
        if !matches!(store.survey()?, Found::Nothing) || !store.create(first_commit)? {
            return Err(Error::StoreExists(root.to_owned()));
        }
        if let Some(tip) = fetched.filter(|_| is_remote) {
            store.set_remote(source)?;
            store.note_exchange(tip, false)?;
        }
        store.mend_epoch(true, redactor)?;
        Ok(Self::init(root, redactor)?.0)
    }
}
