use std::borrow::Cow;
use std::fs::{self, DirEntry, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::Stat;

/// The terminal, whatever standard input is.
pub const TERMINAL: &str = "/dev/tty";
/// A little more than a step of the clock that dates files.
pub const CLOCK_TICK_MILLIS: i64 = 12;

pub fn stat(file: &Metadata) -> Stat {
    Stat {
        modified: (file.mtime(), file.mtime_nsec()),
        changed: (file.ctime(), file.ctime_nsec()),
        device: file.dev(),
        inode: file.ino(),
        user: file.uid(),
        group: file.gid(),
        is_executable: file.mode() & 0o100 != 0,
    }
}

/// Of a file that another program may be writing to. A symlink is followed.
pub fn live_metadata(entry: &DirEntry) -> io::Result<Metadata> {
    let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
    if is_link { fs::metadata(entry.path()) } else { entry.metadata() }
}

/// It stays when a file or folder is renamed.
pub fn file_number(path: &Path) -> io::Result<u64> {
    Ok(fs::metadata(path)?.ino())
}

pub fn is_pipe(file: &Metadata) -> bool {
    file.file_type().is_fifo()
}

pub fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(bytes, offset)
}

/// Replaces any file at `to` in one step.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// Puts a file, or a folder's list of names, on the disk.
pub fn flush(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// One form for the ways of writing a path whose links are resolved.
pub fn one_spelling(path: PathBuf) -> PathBuf {
    path
}

/// A text in which paths that the system takes for the same are equal.
pub fn comparable(text: &str) -> Cow<'_, str> {
    text.into()
}

/// The ways in which a folder may stand in a text.
pub fn spellings_of(folder: &str) -> Vec<String> {
    vec![folder.trim_end_matches('/').to_owned()]
}
