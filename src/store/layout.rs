//! Which files the store has, and a walk over those of some scopes.

use std::fs::{self, Metadata};
use std::io::ErrorKind;

use rayon::prelude::*;

use super::Store;
use crate::error::{At, Result};
use crate::files;
use crate::record::{FOLDERS, Item, ProjectId, SKILLS, Scope, Selection, markdown, skill};
use crate::redact::Redactor;
use crate::text::Slice;
use crate::time::{self, Time};

pub const SUMMARY: &str = "summary.md";
pub const PROJECTS: &str = "projects";
pub const TOMBSTONES: &str = ".sync/removed";
pub const WATERMARK: &str = ".last-sync";
pub const FORMAT: &str = ".sync/format";
pub const FORMAT_VERSION: &str = "2";
/// It is read as it is, and upgraded by the first change.
pub const OLD_FORMAT_VERSION: &str = "1";

const FOLDERS_WORTH_THREADS: usize = 16;

/// What belongs to no scope, and is looked after by every change.
const SHARED: [&str; 8] =
    [SUMMARY, PROJECTS, SKILLS, TOMBSTONES, FORMAT, "README.md", ".gitignore", "scripts"];

/// Whether a path lies in one of the three folders of records.
pub fn in_record_folder(path: &str) -> bool {
    path.split_once('/').is_some_and(|(folder, _)| FOLDERS.contains(&folder))
}

pub fn is_record(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    in_record_folder(path)
        && ["md", "markdown"].iter().any(|ours| extension.eq_ignore_ascii_case(ours))
}

/// Whether a file is read as a record: a memory, a capture or a skill.
pub fn is_record_or_skill(path: &str) -> bool {
    is_record(path) || skill::is_file(path)
}

/// Whether a path lies in a folder that is divided by scope.
pub fn is_scoped(path: &str) -> bool {
    in_record_folder(path) || path.split('/').next() == Some(SKILLS)
}

/// The files that every store has, and that come from the binary.
pub fn is_scaffold(path: &str) -> bool {
    [SUMMARY, "README.md", ".gitignore", "scripts/recover"].contains(&path)
}

/// Hashes and numbers, which never hold text.
pub fn is_bookkeeping(path: &str) -> bool {
    path.starts_with(TOMBSTONES) || [FORMAT, WATERMARK].contains(&path)
}

/// Whether machines exchange this file: the store's own kinds of data, and no script or setting.
pub fn is_shared(path: &str) -> bool {
    let lies_in = |folder: &str, ending: &str| {
        path.strip_prefix(folder)
            .and_then(|rest| rest.strip_prefix('/')?.strip_suffix(ending))
            .is_some_and(|name| !name.contains('/'))
    };
    let is_plain = path.split('/').all(|name| !is_litter(name) && !matches!(name, "" | "." | ".."));
    is_plain
        && (is_record(path)
            || skill::is_file(path)
            || path == SUMMARY
            || lies_in(PROJECTS, ".toml")
            || lies_in(TOMBSTONES, ".jsonl"))
}

/// Whether a change to the selected scopes looks at this file, or into this folder.
pub fn covers(selection: &Selection, path: &str, is_folder: bool) -> bool {
    let mut parts = path.split('/');
    let (top, second, third) = (parts.next().unwrap_or_default(), parts.next(), parts.next());
    if is_litter(path.rsplit('/').next().unwrap_or_default()) {
        false
    } else if FOLDERS.contains(&top) {
        match second {
            None => true,
            Some(folder) if is_folder || third.is_some() => {
                selection.contains(&Scope::of_folder(folder))
            }
            Some(_) => selection.contains(&Scope::Global),
        }
    } else {
        let is_within = |outer: &str, inner: &str| {
            inner
                .strip_prefix(outer)
                .is_some_and(|rest| matches!(rest.bytes().next(), None | Some(b'/')))
        };
        SHARED.iter().any(|shared| is_within(shared, path) || is_folder && is_within(path, shared))
    }
}

/// What the store's `.gitignore` names, and what Git itself refuses to track.
fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        && name.get(name.len().saturating_sub(4)..).is_some_and(|end| end.starts_with(".sw"))
        || name.starts_with(".#")
        || name.starts_with('#') && name.ends_with('#')
        || name.ends_with('~')
        || [".DS_Store", "Thumbs.db", ".obsidian", ".git"]
            .iter()
            .any(|litter| name.eq_ignore_ascii_case(litter))
}

/// A file in the store, or something that stands in the place of one.
pub struct Listed {
    pub path: String,
    pub metadata: Metadata,
}

impl Listed {
    pub fn folder(&self) -> &str {
        self.path.slice(..self.path.rfind('/').unwrap_or(0))
    }
}

/// The files of some scopes, as one walk found them.
pub struct Listing {
    pub started: Time,
    pub items: Vec<Listed>,
}

impl Store {
    pub fn listing(&self, tops: &[&str], selection: &Selection) -> Result<Listing> {
        Ok(Listing { started: time::now(), items: self.walk(tops, selection)? })
    }

    /// Everything but folders that a change to the selection covers, under the given top folders
    /// (`""` is the root). No symlink is followed.
    pub fn walk(&self, tops: &[&str], selection: &Selection) -> Result<Vec<Listed>> {
        let is_real =
            |top: &&&str| self.root.join(top).symlink_metadata().is_ok_and(|it| it.is_dir());
        let mut folders: Vec<String> =
            tops.iter().filter(is_real).map(|&top| top.to_owned()).collect();
        let mut items = Vec::new();
        while !folders.is_empty() {
            let list = |folder: &String| self.list(folder, selection);
            let listings: Result<Vec<_>> = match folders.len() {
                ..FOLDERS_WORTH_THREADS => folders.iter().map(list).collect(),
                _ => folders.par_iter().map(list).collect(),
            };
            folders.clear();
            for (files, inner) in listings? {
                items.extend(files);
                folders.extend(inner);
            }
        }
        Ok(items)
    }

    /// The files and the folders in one folder. Not with walkdir: a directory entry's own
    /// `metadata` resolves no path, which halves the cost.
    fn list(&self, folder: &str, selection: &Selection) -> Result<(Vec<Listed>, Vec<String>)> {
        let (place, mut files, mut folders) = (self.root.join(folder), Vec::new(), Vec::new());
        let entries = match fs::read_dir(&place) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok((files, folders)),
            entries => entries.at("read", &place)?,
        };
        let is_inside_scope = folder.contains('/') && in_record_folder(folder);
        for entry in entries {
            let entry = entry.at("read", &place)?;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let path =
                if folder.is_empty() { name.to_string() } else { [folder, "/", &name].concat() };
            let Ok(kind) = entry.file_type() else { continue };
            if !(if is_inside_scope {
                !is_litter(&name)
            } else {
                covers(selection, &path, !kind.is_file())
            }) {
                continue;
            }
            if kind.is_dir() {
                folders.push(path);
            } else if let Ok(metadata) = entry.metadata() {
                files.push(Listed { path, metadata });
            }
        }
        Ok((files, folders))
    }

    /// The record in a file, redacted, or why it cannot be read.
    pub fn read(&self, item: &Listed, redactor: &Redactor) -> Result<Item, String> {
        if item.metadata.len() > markdown::MAX_FILE_BYTES {
            return Err("it is larger than the limit of 1 MiB".to_owned());
        } else if let Some(kind) = redactor.secret_in(&item.path) {
            return Err(format!("its name holds a secret ({kind})"));
        }
        let bytes = fs::read(self.root.join(&item.path)).map_err(|error| error.to_string())?;
        let parsed = markdown::parse(&item.path, &bytes, files::modified(&item.metadata));
        let mut record = parsed.map_err(|fault| redactor.redact(&fault.to_string()).to_string())?;
        if record.text().is_empty() {
            return Err("it has no text".to_owned());
        }
        redactor.redact_fields(&mut record);
        Ok(record)
    }
}

pub fn mode_for(path: &str) -> git2::FileMode {
    if path.starts_with("scripts/") { git2::FileMode::BlobExecutable } else { git2::FileMode::Blob }
}

pub fn project_file(project: &ProjectId) -> String {
    format!("{PROJECTS}/{project}.toml")
}

pub fn project_of_file(path: &str) -> Option<ProjectId> {
    ProjectId::parse(path.strip_prefix(PROJECTS)?.strip_prefix('/')?.strip_suffix(".toml")?)
}
