//! A file that ends in the SHA-256 of everything before it. That shows any change by accident or by
//! an editor. It is no signature: against a forger, compare the digest with one that came another
//! way.

use crate::text;

pub const DIGITS: usize = 64;

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    text::digest(bytes, DIGITS)
}

/// Adds the digest, and then the bytes that close the file.
pub fn close(mut file: Vec<u8>, ending: &str) -> Vec<u8> {
    file.extend([&digest(&file), ending].concat().bytes());
    file
}

pub fn check(file: &[u8], ending: &str) -> Result<(), String> {
    let parts =
        file.strip_suffix(ending.as_bytes()).and_then(|rest| rest.split_last_chunk::<DIGITS>());
    let is_whole = parts.is_some_and(|(body, seal)| digest(body).as_bytes() == seal);
    is_whole.then_some(()).ok_or_else(|| "it has changed since it was exported".to_owned())
}
