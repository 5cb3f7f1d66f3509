//! Names that only Linux can hold. Ours never are, but a file made by hand may have one.

use git2::{Oid, Repository};

use super::{Operation, Store, Version, layout};
use crate::error::{Error, Result};
use crate::platform::names::{NEEDS_PORTABLE_NAMES, renamings};
use crate::record::{Selection, markdown};
use crate::redact::Redactor;
use crate::repo::git::{self, Difference};
use crate::time;

impl Store {
    /// Before a push. Commits hand edits, and then renames such files. Returns their old and new
    /// paths.
    pub fn make_names_portable(&self, redactor: &Redactor) -> Result<Vec<(String, String)>> {
        let mut transaction = self.begin(&Selection::All, redactor)?;
        let repo = git::open(&self.root)?;
        let files = shared_files(&repo, git::head(&repo)?.id())?;
        let mut renamed = Vec::new();
        for (old, new) in renamings(&Vec::from_iter(files.iter().map(|file| &*file.path))) {
            let file = files.iter().find(|file| file.path == old).and_then(|file| file.new);
            let Some((blob, _)) = file else { continue };
            let version = Version::load(&repo, old, blob, time::now(), redactor)?;
            transaction.make_way(Some(old), &new)?;
            match version.item.filter(|item| !item.is_skill()) {
                // Its id may have come from its path, and must stay.
                Some(item) => {
                    transaction.write(&new, &redactor.redact_file(&markdown::render(&item)))
                }
                None => {
                    transaction.restore(Version::load(&repo, &new, blob, time::now(), redactor)?)
                }
            }
            renamed.push((old.to_owned(), new));
        }
        if !renamed.is_empty() {
            transaction.commit(&Operation::Rename)?;
        }
        Ok(renamed)
    }
}

/// Of what is fetched. Here one such file would overwrite another, or look deleted.
pub(crate) fn check_names(repo: &Repository, commit: Oid) -> Result<()> {
    if !NEEDS_PORTABLE_NAMES {
        return Ok(());
    }
    let files = shared_files(repo, commit)?;
    let renamings = renamings(&Vec::from_iter(files.iter().map(|file| &*file.path)));
    renamings.first().map_or(Ok(()), |(path, _)| Err(Error::UnportableName((*path).to_owned())))
}

fn shared_files(repo: &Repository, commit: Oid) -> Result<Vec<Difference>> {
    let mut files = git::differences(repo, None, Some(repo.find_commit(commit)?.tree_id()))?;
    files.retain(|file| layout::is_shared(&file.path));
    Ok(files)
}
