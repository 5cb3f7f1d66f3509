//! Looking through an agent's folders.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{Format, Found, Log, Session};

/// None, if there is no such folder.
pub fn entries(folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
    match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        entries => entries?.collect(),
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// For an agent that keeps a session in one file, at most `depth` folders below one of `roots`.
/// `id_of` knows a log by its name. Of two files of one session, the plain one is taken, or else
/// the later.
pub fn find_files(
    format: &'static dyn Format,
    roots: &[PathBuf],
    depth: usize,
    id_of: fn(&str) -> Option<&str>,
) -> Found {
    let (mut unreadable, mut by_id) = (Vec::new(), BTreeMap::<String, Log>::new());
    let mut folders: Vec<_> = roots.iter().map(|root| (root.clone(), depth)).collect();
    while let Some((folder, depth)) = folders.pop() {
        let listed = entries(&folder).map_err(|error| unreadable.push((folder, error.to_string())));
        for entry in listed.unwrap_or_default() {
            let (name, kind) =
                (entry.file_name().to_string_lossy().into_owned(), entry.file_type().ok());
            let Some(id) = id_of(&name) else {
                folders.extend(
                    (depth > 0 && kind.is_some_and(|it| !it.is_file()))
                        .then(|| (entry.path(), depth - 1)),
                );
                continue;
            };
            let metadata = crate::platform::live_metadata(&entry);
            // Its name in the cursor leaves the folder out, so that a log which is moved keeps its
            // place.
            let form = name.rsplit('.').next().unwrap_or_default().to_owned();
            match metadata.map(|metadata| Log::new(entry.path(), form, &metadata)) {
                Ok(log) => {
                    let rank = |log: &Log| (log.name == "jsonl", log.modified, log.bytes);
                    if by_id.get(id).is_none_or(|known| rank(known) < rank(&log)) {
                        by_id.insert(id.to_owned(), log);
                    }
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => unreadable.push((entry.path(), error.to_string())),
            }
        }
    }
    Found {
        sessions: by_id.into_iter().map(|(id, log)| Session::new(format, id, vec![log])).collect(),
        unreadable,
    }
}
