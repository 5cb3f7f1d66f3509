//! The tree that a merge is making, and the files that it holds back.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Repository, Tree};

use crate::error::Result;
use crate::record::{HANDBOOK, Item, ProjectId, ROLLOUTS, Scope, markdown};
use crate::redact::Redactor;
use crate::repo::git;
use crate::sharing::unshared::{self, Files};
use crate::store::file_names::FileNames;
use crate::store::{Version, layout, tombstones};
use crate::time::Time;

pub struct Draft<'a> {
    pub repo: &'a Repository,
    pub redactor: &'a Redactor,
    tree: Tree<'a>,
    /// `None` removes the file.
    edits: BTreeMap<String, Option<Oid>>,
    /// Those of the tree as it was.
    projects: OnceCell<HashSet<ProjectId>>,
    file_names: Option<FileNames>,
    pub held: Files,
}

impl<'a> Draft<'a> {
    pub fn new(repo: &'a Repository, redactor: &'a Redactor, tree: Oid) -> Result<Self> {
        let (edits, projects, file_names, held) = Default::default();
        Ok(Self { repo, redactor, tree: repo.find_tree(tree)?, edits, projects, file_names, held })
    }

    pub fn blob(&self, path: &str) -> Option<Oid> {
        self.edits.get(path).copied().unwrap_or_else(|| git::blob_at(&self.tree, path))
    }

    pub fn text(&self, path: &str) -> String {
        git::text_of(self.repo, self.blob(path))
    }

    /// A file without dates must compare the same on every machine.
    pub fn load(&self, path: &str, blob: Oid) -> Result<Version> {
        Version::load(self.repo, path, blob, Time::default(), self.redactor)
    }

    pub fn put(&mut self, path: &str, blob: Oid) {
        self.edits.insert(path.to_owned(), Some(blob));
    }

    pub fn write(&mut self, path: &str, text: String) -> Result<()> {
        self.put(path, self.repo.blob(text.as_bytes())?);
        Ok(())
    }

    pub fn remove(&mut self, path: &str) {
        self.edits.insert(path.to_owned(), None);
    }

    pub fn bury(&mut self, buried: &[impl serde::Serialize], now: Time) -> Result<()> {
        let path = tombstones::path_of_month(now);
        if buried.is_empty() {
            Ok(())
        } else {
            self.write(&path, self.text(&path) + &tombstones::lines(buried))
        }
    }

    /// Writes an item where its scope and status demand, and returns it with that path.
    pub fn write_item(&mut self, mut item: Item) -> Result<Item> {
        if !item.is_skill() {
            let mut record = item.as_record().into_owned();
            let home = if item.is_conversation() { ROLLOUTS } else { HANDBOOK };
            let mut path = self.file_names()?.proper_path(&record, home);
            while self.blob(&path).is_some() {
                record.path.clear();
                path = self.file_names()?.choose(&record, home);
            }
            *item.path_mut() = path;
        }
        self.write(item.path(), markdown::render(&item))?;
        Ok(item)
    }

    fn file_names(&mut self) -> Result<&mut FileNames> {
        if self.file_names.is_none() {
            let files = git::differences(self.repo, None, Some(self.tree.id()))?;
            self.file_names = Some(FileNames::among(files.iter().map(|file| &file.path)));
        }
        Ok(self.file_names.get_or_insert_default())
    }

    /// `base` is the kept side's file of which it is the next version.
    pub fn hold(&mut self, path: &str, file: impl AsRef<[u8]>, base: Option<String>) -> Result<()> {
        let blob = self.repo.blob(file.as_ref())?;
        let place = unshared::place_of(path, blob);
        if let Some(base) = base {
            self.held.insert(unshared::place_of_base(&place), self.repo.blob(base.as_bytes())?);
        }
        self.held.insert(place, blob);
        Ok(())
    }

    /// Gives a project's file to the items that have come, or have been held, without it.
    pub fn provide_project(&mut self, project: &ProjectId, path: &str, blob: Oid) {
        let is_its = |path: &String| {
            layout::is_scoped(path) && Scope::of_path(path).project() == Some(project)
        };
        if self.blob(path).is_some() {
            return;
        }
        if self.edits.iter().any(|(path, blob)| blob.is_some() && is_its(path)) {
            self.put(path, blob);
        } else if self.held.keys().any(is_its) {
            self.held.insert(path.to_owned(), blob);
        }
    }

    pub fn has_project(&self, project: &ProjectId) -> bool {
        self.projects().contains(project)
    }

    /// The id that a purge has given a project.
    pub fn renamed(&self, project: &ProjectId) -> Option<ProjectId> {
        project
            .renamed_among(self.projects().iter())
            .filter(|_| !self.has_project(project))
            .cloned()
    }

    fn projects(&self) -> &HashSet<ProjectId> {
        self.projects.get_or_init(|| {
            let folder = self
                .tree
                .get_name(layout::PROJECTS)
                .and_then(|it| self.repo.find_tree(it.id()).ok());
            let id =
                |file: git2::TreeEntry| ProjectId::parse(file.name().ok()?.strip_suffix(".toml")?);
            folder.iter().flatten().filter_map(id).collect()
        })
    }

    pub fn finish(self) -> Result<Oid> {
        let mut tree = TreeUpdateBuilder::new();
        for (path, blob) in &self.edits {
            match blob {
                Some(blob) => _ = tree.upsert(path, *blob, FileMode::Blob)?,
                None if git::blob_at(&self.tree, path).is_some() => _ = tree.remove(path)?,
                None => {}
            }
        }
        Ok(tree.create_updated(self.repo, &self.tree)?)
    }
}
