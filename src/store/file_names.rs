//! Where the file of a memory or a capture belongs. It keeps its name, and moves only when its
//! scope or status demands it.

use std::collections::{HashMap, HashSet};

use crate::platform::names::folded;
use crate::record::{ARCHIVE, HANDBOOK, ROLLOUTS, Record, Scope, Status};
use crate::text::Slice;
use crate::{gate, text};

/// Every commit rewrites a folder's whole listing and every read opens each folder, so a crowded
/// month fills subfolders one after another.
const MAX_FILES_IN_FOLDER: usize = 100;

#[derive(Default)]
pub struct FileNames {
    taken: HashSet<String>,
    /// How many files lie under each month's folder.
    crowding: HashMap<String, usize>,
}

impl FileNames {
    pub fn among<'a>(paths: impl Iterator<Item = &'a String>) -> Self {
        let mut names = Self::default();
        for path in paths {
            names.take(path);
        }
        names
    }

    fn take(&mut self, path: &str) {
        if self.taken.insert(folded(path)) {
            let month = path.match_indices('/').nth(2).map_or("", |(end, _)| path.slice(..end));
            *self.crowding.entry(month.to_owned()).or_default() += 1;
        }
    }

    /// A path that no other file has. `home` is the top folder for its kind, while it is not
    /// retired.
    pub fn choose(&mut self, record: &Record, home: &str) -> String {
        let proper = self.proper_path(record, home);
        let stem = proper.rsplit_once('.').map_or(&*proper, |(stem, _)| stem);
        let mut choices =
            [proper.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}.md")));
        let path = choices
            .find(|path| *path == record.path || !self.taken.contains(&folded(path)))
            .unwrap_or_default();
        self.take(&path);
        path
    }

    /// A name that has a word which was edited out is made anew.
    pub fn choose_for_memory(&mut self, record: &Record, stored: Option<&Record>) -> String {
        let home = if record.path.starts_with(ROLLOUTS) { ROLLOUTS } else { HANDBOOK };
        let name = record.path.rsplit('/').next().unwrap_or_default().trim_end_matches(".md");
        let reworded = stored.filter(|stored| stored.text != record.text);
        if reworded.is_some_and(|stored| gate::words_edited_out(&stored.text, &record.text)(name)) {
            return self.choose(&Record { path: String::new(), ..record.clone() }, home);
        }
        self.choose(record, home)
    }

    pub fn proper_path(&self, record: &Record, home: &str) -> String {
        let top = if record.status.is_retired() { ARCHIVE } else { home };
        if let Some((_, rest)) = record.path.split_once('/')
            && Scope::of_path(&record.path) == record.scope
        {
            return format!("{top}/{rest}");
        }
        let mut folder = format!("{top}/{}/{}", record.scope, record.created_at.format("%Y-%m"));
        if let Some(count @ MAX_FILES_IN_FOLDER..) = self.crowding.get(&folder) {
            folder = format!("{folder}/{:02x}", count / MAX_FILES_IN_FOLDER);
        }
        // What needs approval may be personal, and a name shows in more places than a file's text.
        let is_private = home == ROLLOUTS
            || record.status == Status::Candidate
            || record.provenance.approved_at.is_some()
            || gate::personal_data(record).is_some();
        let words = if is_private { String::new() } else { text::slug(&record.text, 48) };
        let words = if words.is_empty() { "memory" } else { &words };
        format!("{folder}/{words}-{}.md", text::slug(record.id.as_str(), 64))
    }
}
