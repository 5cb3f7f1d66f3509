//! Whether a memory names a file that its project no longer has.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// A larger project is not searched to its end, and then only a path with a folder in it is called
/// missing.
const MAX_ENTRIES: usize = 1500;
const SKIPPED: [&str; 8] =
    [".git", "node_modules", "target", "vendor", "dist", "build", ".venv", "__pycache__"];
#[rustfmt::skip]
const EXTENSIONS: [&str; 36] = [
    "rs", "go", "py", "rb", "js", "mjs", "jsx", "ts", "tsx", "vue", "svelte", "java", "kt", "swift",
    "c", "h", "cc", "cpp", "cs", "php", "sh", "sql", "proto", "tf", "yaml", "yml", "toml", "json",
    "ini", "conf", "xml", "md", "html", "css", "scss", "gradle",
];

pub struct Files<'a> {
    top: &'a Path,
    listing: OnceCell<Vec<PathBuf>>,
}

impl<'a> Files<'a> {
    pub fn under(top: &'a Path) -> Self {
        Self { top, listing: OnceCell::new() }
    }

    /// The first file that a text names and the project lacks. A project that has gone itself
    /// proves nothing.
    pub fn missing<'t>(&self, text: &'t str) -> Option<&'t str> {
        let words = text.split(|c: char| !c.is_ascii_graphic() || "`'\"(),;".contains(c));
        let mut named = words
            .map(|word| word.trim_end_matches(['.', ':', '!', '?']).trim_start_matches("./"))
            .filter(|it| is_file_name(it));
        named
            .find(|name| self.top.is_dir() && !self.top.join(name).exists() && !self.may_have(name))
    }

    /// A memory may give a path from some folder further down.
    fn may_have(&self, name: &str) -> bool {
        let listing = self.listing.get_or_init(|| {
            let entries = WalkDir::new(self.top)
                .into_iter()
                .filter_entry(|it| !SKIPPED.iter().any(|name| it.file_name() == *name));
            entries.flatten().take(MAX_ENTRIES).map(|entry| entry.path().to_owned()).collect()
        });
        let starts_at_top =
            name.split_once('/').is_some_and(|(folder, _)| self.top.join(folder).is_dir());
        listing.iter().any(|path| path.ends_with(name))
            || listing.len() == MAX_ENTRIES && !starts_at_top
    }
}

fn is_file_name(word: &str) -> bool {
    let Some((stem, extension)) = word.rsplit_once('.') else { return false };
    let first = word.split('/').next().unwrap_or_default();
    let is_product = extension == "js"
        && !stem.contains('/')
        && (stem.starts_with(char::is_uppercase) || ["node", "next", "vue"].contains(&stem));
    let is_elsewhere = word.starts_with(['/', '.'])
        || first != word && first.contains('.')
        || SKIPPED.contains(&first);
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-/".contains(&byte));
    EXTENSIONS.contains(&extension) && stem.len() > 1 && is_plain && !is_product && !is_elsewhere
}
