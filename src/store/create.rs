//! Makes a store, adopts one of dsh-git-memory's, or mends and hardens one of ours.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Repository, RepositoryInitOptions};

use super::{Found, Operation, Store, intent, layout};
use crate::error::{At, Error, Result};
use crate::local::Local;
use crate::platform;
use crate::record::{FOLDERS, Selection};
use crate::redact::Redactor;
use crate::repo::git;
use crate::store::layout::mode_for;
use crate::{adoption, files};

const STAGING_PREFIX: &str = ".dsh-memory-init";

pub(crate) const SCAFFOLD: [(&str, &str); 5] = [
    ("README.md", include_str!("../../templates/store/README.md")),
    (".gitignore", include_str!("../../templates/store/gitignore")),
    ("scripts/recover", include_str!("../../templates/store/scripts/recover")),
    (layout::SUMMARY, ""),
    (layout::FORMAT, "2\n"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Initialised {
    Created,
    Adopted,
    Validated,
}

impl Store {
    pub fn init(root: &Path, redactor: &Redactor) -> Result<(Self, Initialised)> {
        let store = Self::at(root);
        let outcome = match store.survey()? {
            Found::Nothing if store.create(scaffold_commit)? => Initialised::Created,
            Found::OldStore => Initialised::Adopted,
            Found::Nothing | Found::Store => Initialised::Validated,
        };
        store.verify()?;
        if outcome == Initialised::Adopted {
            adoption::refuse_running_sync(root)?;
        }
        for exposed in store.exposed()? {
            exposed.protect().at("protect", &exposed.path)?;
        }
        store.complete(outcome, redactor)?;
        Ok((store, outcome))
    }

    /// Builds the repository aside and renames it into place, so a store is whole or absent. Its
    /// intent then has the files written. False if another `init` came first.
    pub(crate) fn create(
        &self,
        first_commit: impl FnOnce(&Repository) -> Result<Oid>,
    ) -> Result<bool> {
        let root = &self.root;
        let existed = root.exists();
        fs::create_dir_all(root).at("create", root)?;
        let build = || {
            platform::make_private(root).at("protect", root)?;
            let staging = tempfile::Builder::new()
                .prefix(STAGING_PREFIX)
                .tempdir_in(root)
                .at("write to", root)?;
            let git_folder = new_repository(staging.path(), first_commit)?;
            match platform::rename(&git_folder, &root.join(".git")) {
                Err(_) if root.join(".git").exists() => Ok(false),
                renamed => renamed
                    .at("create", root)
                    .and_then(|()| files::flush_folder(root))
                    .map(|()| true),
            }
        };
        build().inspect_err(|_| {
            if !existed {
                fs::remove_dir(root).ok();
            }
        })
    }

    /// Adds the files and folders that are missing, and in an adopted store replaces the old tool's
    /// README.
    fn complete(&self, outcome: Initialised, redactor: &Redactor) -> Result<()> {
        let adopted = outcome == Initialised::Adopted;
        let watermark = files::read(&self.root.join(layout::WATERMARK))?.unwrap_or_default();
        let mut change = self.begin(&Selection::All, redactor)?;
        for (path, template) in SCAFFOLD {
            let text = match files::read(&self.root.join(path))? {
                Some(theirs) => adoption::adopted_file(path, &theirs, template).filter(|_| adopted),
                None => Some(template.into()),
            };
            let Some(text) = text else { continue };
            let refuse = |kind| Error::Uncommittable {
                path: path.to_owned(),
                reason: format!("it holds a secret ({kind})"),
            };
            change.write(path, &Redactor::default().scan(text).map_err(refuse)?);
        }
        change.remove(layout::WATERMARK);
        change.commit(&if adopted {
            Operation::Init(adoption::SUBJECT)
        } else {
            Operation::Mend
        })?;

        if !self.root.join(layout::WATERMARK).exists() {
            files::replace(&self.root.join(layout::WATERMARK), &watermark)?;
        }
        for folder in
            FOLDERS.iter().chain(&[crate::record::SKILLS]).map(|folder| self.root.join(folder))
        {
            fs::create_dir_all(&folder).at("create", &folder)?;
        }
        // Left by an `init` that was killed. One that still runs has lost the race by now, and says
        // so.
        for entry in fs::read_dir(&self.root).at("read", &self.root)?.flatten().filter(is_staging) {
            let age = entry
                .metadata()
                .and_then(|it| it.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if outcome == Initialised::Created && age.is_some_and(|age| age.as_secs() > 5)
                || age.is_some_and(|age| age.as_secs() > 60)
            {
                fs::remove_dir_all(entry.path()).ok();
            }
        }
        Ok(())
    }

    /// Checks that HEAD and every file in it can be read.
    pub fn verify(&self) -> Result<()> {
        let check = || {
            let repo = git::open_idle(&self.root)?;
            let files = git::differences(&repo, None, Some(git::head(&repo)?.tree_id()))?;
            Ok(files
                .iter()
                .filter_map(|file| file.new)
                .try_for_each(|(blob, _)| repo.odb()?.read_header(blob).map(drop))?)
        };
        check().map_err(|error| match error {
            Error::Git(error) => Error::IncompleteRepository {
                root: self.root.clone(),
                reason: error.message().to_owned(),
            },
            other => other,
        })
    }

    /// The files and folders of its own that `init` would put back.
    pub fn missing_parts(&self) -> Vec<&'static str> {
        SCAFFOLD
            .iter()
            .map(|(path, _)| *path)
            .chain(FOLDERS)
            .filter(|part| !self.root.join(part).exists())
            .collect()
    }

    /// What is not owner-only.
    pub fn exposed(&self) -> Result<Vec<platform::Exposed>> {
        let repo = &git::open(&self.root)?;
        let files = git::differences(repo, None, Some(git::head(repo)?.tree_id()))?.into_iter();
        let executables = files.filter(|file| {
            file.new.is_some_and(|(_, mode)| mode == i32::from(FileMode::BlobExecutable))
        });
        let executables: HashSet<PathBuf> = executables.map(|file| file.path.into()).collect();
        Ok(platform::Exposed::under(&self.root, |path| executables.contains(path)))
    }
}

/// Whether a folder holds nothing, or only what an interrupted `init` left.
pub fn is_vacant(root: &Path) -> Result<bool> {
    let is_trace = |entry: &fs::DirEntry| is_staging(entry) || entry.file_name() == ".DS_Store";
    Ok(fs::read_dir(root).at("read", root)?.flatten().all(|entry| is_trace(&entry)))
}

fn is_staging(entry: &fs::DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(STAGING_PREFIX.as_bytes())
}

/// Makes a repository in `folder`, and returns its Git folder.
fn new_repository(
    folder: &Path,
    first_commit: impl FnOnce(&Repository) -> Result<Oid>,
) -> Result<PathBuf> {
    git::set_up();
    let repo = Repository::init_opts(
        folder,
        RepositoryInitOptions::new().initial_head("main")?.external_template(false),
    )?;
    let mut config = repo.config()?;
    // For the user's own `git` in the store: private files, readable names, and no say for global
    // ignore rules.
    for (key, value) in [
        ("core.sharedRepository", "0600"),
        ("core.quotePath", "false"),
        ("core.autocrlf", "false"),
        ("core.longpaths", "true"),
        ("core.excludesFile", "/dev/null"),
    ] {
        config.set_str(key, value)?;
    }
    let commit = first_commit(&repo)?;
    repo.reference(&git::branch(&repo)?, commit, false, git::NAME)?;
    intent::note(&Local::in_git_folder(repo.path()), None, commit, &intent::FollowUp::default())?;
    Ok(repo.path().to_owned())
}

fn scaffold_commit(repo: &Repository) -> Result<Oid> {
    let mut tree = TreeUpdateBuilder::new();
    for (path, text) in SCAFFOLD {
        tree.upsert(path, repo.blob(text.as_bytes())?, mode_for(path))?;
    }
    let empty = repo.find_tree(repo.treebuilder(None)?.write()?)?;
    let tree = repo.find_tree(tree.create_updated(repo, &empty)?)?;
    git::write_commit(repo, &tree, &[], &Operation::Init("Create the memory store").message(&[]))
}

pub(super) fn is_template(bytes: &[u8]) -> bool {
    SCAFFOLD.iter().any(|(_, template)| template.as_bytes() == bytes)
}

/// Refuses a commit that is not of a store in a format that we know, ours or dsh-git-memory's.
pub(crate) fn check_is_store(repo: &Repository, commit: Oid, source: &str) -> Result<()> {
    super::portable::check_names(repo, commit)?;
    let tree = repo.find_commit(commit)?.tree()?;
    let format =
        git::blob_at(&tree, layout::FORMAT).map(|blob| repo.find_blob(blob)).transpose()?;
    match format.as_ref().map(|blob| files::decode(blob.content())).as_deref().map(str::trim) {
        Some(layout::FORMAT_VERSION | layout::OLD_FORMAT_VERSION) => Ok(()),
        Some(other) => Err(Error::UnknownFormat(crate::text::headline(other, 20))),
        // A host's new repository may begin with a README.
        None if git::blob_at(&tree, layout::SUMMARY).is_some() || tree.len() <= 1 => Ok(()),
        None => Err(Error::NotAStore(source.into())),
    }
}
