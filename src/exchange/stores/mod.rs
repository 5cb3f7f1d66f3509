//! Other tools' stores, a file each. They are only ever read.

mod claude;
mod codex;
mod forge;
pub mod guardian;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::{Batch, Home, Incoming};
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::files;
use crate::time::Time;

const MAX_FILE_BYTES: u64 = 256 << 20;

pub const TOOLS: &[Tool] = &[forge::TOOL, guardian::TOOL, claude::TOOL, codex::TOOL];

/// A program whose memories can be imported.
#[derive(Clone, Copy)]
pub struct Tool {
    /// On the command line.
    pub name: &'static str,
    pub title: &'static str,
    /// Where its store would be.
    pub place: fn(&Environment) -> PathBuf,
    /// The files that may hold memories, given that place.
    list: fn(&Path, &Environment) -> Vec<PathBuf>,
    read_file: fn(&File, &Clues) -> Result<Batch, String>,
}

impl serde::Serialize for Tool {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

/// What this machine knows of where its user has worked.
pub struct Clues<'a> {
    pub environment: &'a Environment,
    /// Those directories and the ones that a tool lists itself, found on first use.
    pub all_directories: OnceCell<BTreeSet<PathBuf>>,
    /// Each session's directory, by its id.
    pub sessions: HashMap<String, PathBuf>,
    pub directories: BTreeSet<PathBuf>,
    /// The address of the repository in a directory, where a log gives it.
    pub repositories: HashMap<PathBuf, String>,
}

impl Tool {
    pub fn named(name: &str) -> Option<Self> {
        TOOLS.iter().copied().find(|tool| tool.name.eq_ignore_ascii_case(name))
    }

    /// The files that hold its memories.
    pub fn files(self, environment: &Environment) -> Vec<PathBuf> {
        let mut files = (self.list)(&(self.place)(environment), environment);
        files.retain(|file| file.is_file());
        files
    }

    /// A file that cannot be read is named, and stops no other.
    pub fn read(self, environment: &Environment, clues: &Clues) -> Result<Batch> {
        let (files, mut batch) = (self.files(environment), Batch::default());
        if files.is_empty() {
            return Err(Error::NoForeignStore {
                tool: self.title,
                place: (self.place)(environment),
            });
        }
        for path in files {
            let read = File::read(&path).and_then(|file| (self.read_file)(&file, clues));
            let Batch { items, chats, .. } = read.unwrap_or_else(|reason| {
                vec![Incoming { place: String::new(), content: Err(reason) }].into()
            });
            let placed = |it: Incoming| Incoming {
                place: format!("{} {}", path.display(), it.place).trim_end().to_owned(),
                ..it
            };
            batch.items.extend(items.into_iter().map(placed));
            batch.chats.extend(chats);
        }
        Ok(batch)
    }
}

struct File<'a> {
    path: &'a Path,
    text: String,
    modified: Time,
}

impl<'a> File<'a> {
    fn read(path: &'a Path) -> Result<Self, String> {
        let bytes = files::read_at_most(path, MAX_FILE_BYTES).map_err(|error| error.to_string())?;
        let modified =
            path.metadata().map(|metadata| files::modified(&metadata)).unwrap_or_default();
        Ok(Self {
            path,
            text: files::decode_strictly(&bytes).map_err(|fault| fault.to_string())?,
            modified,
        })
    }

    /// The name of the folder that lies so many levels above it.
    fn folder(&self, levels: usize) -> String {
        self.path
            .ancestors()
            .nth(levels)
            .and_then(Path::file_name)
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect::<BTreeSet<_>>().into_iter()
}

fn markdown_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries
        .map(|entry| entry.path().to_owned())
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
}

/// The project of the one directory that fits. If none does, or several, the project is lost.
fn only<'a>(directories: impl IntoIterator<Item = &'a Path>, clue: &str) -> Home {
    let directories: BTreeSet<&Path> = directories.into_iter().collect();
    directories
        .first()
        .filter(|it| directories.len() == 1 && (it.is_absolute() || it.starts_with("~")))
        .map_or(Home::Lost(clue.to_owned()), |it| Home::Directory(it.into()))
}

fn describe(error: &serde_json::Error) -> String {
    let place = if error.line() > 1 { format!(" (line {})", error.line()) } else { String::new() };
    format!("it {}{place}", files::json_fault(error))
}
