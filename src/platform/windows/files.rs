use std::borrow::Cow;
use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_BACKUP_SEMANTICS;

use super::Stat;

pub const TERMINAL: &str = "CONIN$";
pub const CLOCK_TICK_MILLIS: i64 = 20;

const TICKS_PER_SECOND: i64 = 10_000_000;
const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;
/// Access denied, a sharing violation, and a lock violation.
const IN_USE: [i32; 3] = [5, 32, 33];
/// Each pause is twice the last: about four seconds in all.
const MAX_PAUSES: u32 = 12;

/// A listing has neither a file's number nor the time of its last change.
pub fn stat(file: &Metadata) -> Stat {
    let ticks = file.last_write_time().cast_signed();
    let modified =
        (ticks / TICKS_PER_SECOND - SECONDS_FROM_1601_TO_1970, ticks % TICKS_PER_SECOND * 100);
    Stat { modified, changed: modified, ..Stat::default() }
}

/// NTFS updates a listing's size and time only when the writer closes the file.
pub fn live_metadata(entry: &DirEntry) -> io::Result<Metadata> {
    fs::metadata(entry.path())
}

pub fn file_number(path: &Path) -> io::Result<u64> {
    let file = winapi_util::Handle::from_path_any(path)?;
    Ok(winapi_util::file::information(&file)?.file_index())
}

/// Pipes lie in no folder here.
pub fn is_pipe(_: &Metadata) -> bool {
    false
}

pub fn read_exact_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    when_free(|| fs::rename(from, to))
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    when_free(|| {
        // Git's objects are read-only.
        fs::remove_file(path).or_else(|_| {
            let mut permissions = fs::symlink_metadata(path)?.permissions();
            #[expect(clippy::permissions_set_readonly_false, reason = "it is no Unix mode")]
            permissions.set_readonly(false);
            fs::set_permissions(path, permissions).and_then(|()| fs::remove_file(path))
        })
    })
}

/// A file cannot be replaced or removed while a program has it open without sharing that right.
/// Virus scanners, indexers and our own readers hold one for a moment.
fn when_free(change: impl Fn() -> io::Result<()>) -> io::Result<()> {
    for pause in 0..MAX_PAUSES {
        match change() {
            Err(error) if error.raw_os_error().is_some_and(|code| IN_USE.contains(&code)) => {
                std::thread::sleep(Duration::from_millis(1 << pause));
            }
            done => return done,
        }
    }
    change()
}

/// Flushing takes the right to write, and opening a folder takes a flag.
pub fn flush(path: &Path) -> io::Result<()> {
    let file = File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path);
    // Not every file system can flush a folder.
    file.and_then(|file| file.sync_all())
        .or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
}

/// A name's ending decides that here.
pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// In lower case, since a folder that has gone cannot tell its own. `std` puts the prefix for long
/// paths back where it is needed.
pub fn one_spelling(path: PathBuf) -> PathBuf {
    let Some(text) = path.to_str() else { return path };
    let text = text.to_lowercase().replacen(r"\\?\unc\", r"\\", 1);
    text.strip_prefix(r"\\?\").unwrap_or(&text).into()
}

/// In lower case, with forward slashes.
pub fn comparable(text: &str) -> Cow<'_, str> {
    text.to_lowercase().replace(r"\\", "/").replace('\\', "/").into()
}

/// Also as JSON, Git Bash and [`one_spelling`] have it.
pub fn spellings_of(folder: &str) -> Vec<String> {
    let folder = folder.replace('/', r"\").trim_end_matches('\\').to_owned();
    let mut cases = vec![folder.clone(), folder.to_lowercase()];
    if let Some((drive, rest)) = folder.split_once(':') {
        let drive = drive.to_lowercase();
        cases.extend([format!("{drive}:{rest}"), format!(r"\{drive}{rest}")]);
    }
    cases.iter().flat_map(|it| [r"\", r"\\", "/"].map(|slash| it.replace('\\', slash))).collect()
}
