//! Reading and replacing small files.

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use crate::error::{At, Error, Malformed, Result};
use crate::platform;
use crate::text::Slice;
use crate::time::{self, Time};

/// The text of a file as an editor saved it: a byte order mark names its encoding, and UTF-8 is the
/// rest.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// As [`decode`], for text that will be kept: bytes that are not text are a fault, never a guess.
pub fn decode_strictly(bytes: &[u8]) -> Result<String, Malformed> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    let text = crate::text::with_plain_spacing(&text);
    match text.find(|c| c == '\0' || has_errors && c == '\u{FFFD}') {
        None => Ok(text),
        Some(at) => Err(Malformed {
            line: text.slice(..at).matches('\n').count() + 1,
            reason: "it is not UTF-8 text; save it as UTF-8".to_owned(),
        }),
    }
}

/// The bytes of a file, or `None` if it is not there.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    // Opening a FIFO would wait for ever.
    let is_fifo = fs::metadata(path).is_ok_and(|file| platform::is_pipe(&file));
    match if is_fifo { Err(io::Error::other("it is not a regular file")) } else { fs::read(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).at("read", path),
    }
}

/// The bytes of a file that the user named, or of standard input for `-`. A larger one is refused
/// unread.
pub fn read_at_most(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let (input, length): (Box<dyn Read>, _) = if path == "-" {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).at("read", path)?;
        let length = file.metadata().at("read", path)?.len();
        (Box::new(file), length)
    };
    let mut bytes = Vec::new();
    if length > limit
        || input.take(limit + 1).read_to_end(&mut bytes).at("read", path)? as u64 > limit
    {
        return Err(Error::FileTooLarge { path: path.to_owned(), limit });
    }
    Ok(bytes)
}

/// Reads state that can be done without: a missing or damaged file is `None`.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&read(path).ok()??).ok()
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, &serde_json::to_vec(value).at("write", path)?)
}

/// What is wrong with some JSON, to follow "it". The parser's own message could quote it, secrets
/// and all.
pub fn json_fault(error: &serde_json::Error) -> &'static str {
    if error.is_data() {
        "lacks a field, or has one of the wrong type"
    } else if error.to_string().starts_with("recursion limit") {
        "is nested too deeply"
    } else {
        "is not valid JSON"
    }
}

/// Replaces a file in one step, so that no reader sees half of it.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    install(draft(path, bytes)?, path)
}

/// As [`replace`], and the new file is on disk when this returns.
pub fn replace_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    let draft = draft(path, bytes)?;
    draft.as_file().sync_all().at("write", path)?;
    install(draft, path).and_then(|()| flush_folder(folder_of(path)))
}

/// Writes a file that the user named, owner-only. A symlink or a device such as `/dev/stdout` stays
/// what it is.
pub fn write_output(path: &Path, bytes: &[u8]) -> Result<()> {
    match fs::metadata(path) {
        Ok(target) if !target.is_file() => fs::write(path, bytes).at("write", path),
        _ => replace_durably(&fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()), bytes),
    }
}

pub fn flush_folder(folder: &Path) -> Result<()> {
    platform::flush(folder).at("write", folder)
}

/// Removes a file if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match platform::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.at("remove", path),
    }
}

pub fn modified(metadata: &Metadata) -> Time {
    let (seconds, nanoseconds) = platform::stat(metadata).modified;
    time::from_millis(seconds.saturating_mul(1000).saturating_add(nanoseconds / 1_000_000))
}

/// A number that changes whenever the file does. On Unix it includes the change time, which no
/// program can set back.
pub fn stamp(metadata: &Metadata) -> u64 {
    let platform::Stat { inode, modified, changed, .. } = platform::stat(metadata);
    [inode, metadata.len(), modified.0 as u64, changed.0 as u64, changed.1 as u64]
        .into_iter()
        .fold(0, |stamp, part| (stamp ^ part).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29))
}

fn install(draft: NamedTempFile, path: &Path) -> Result<()> {
    let (_, draft) = draft.keep().map_err(io::Error::from).at("write", path)?;
    platform::rename(&draft, path).inspect_err(|_| drop(fs::remove_file(&draft))).at("write", path)
}

fn draft(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let folder = folder_of(path);
    fs::create_dir_all(folder).at("create", folder)?;
    let mut draft = NamedTempFile::new_in(folder).at("write", path)?;
    platform::make_private(draft.path()).at("protect", path)?;
    draft.write_all(bytes).at("write", path)?;
    Ok(draft)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
