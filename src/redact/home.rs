//! Home directories on Linux, macOS and Windows, whose last part names a person.

use std::ops::Range;

use memchr::memmem;

use super::{Reading, value};

pub fn read(text: &[u8], trigger: Range<usize>) -> Reading {
    let start = prefix_start(text, trigger.start);
    let on_windows = text[start..trigger.start].contains(&b':') || text[trigger.start] == b'\\';
    let end = match &text[trigger.clone()] {
        b"/root" => Some(trigger.end).filter(|&end| text.get(end) == Some(&b'/')),
        b"/home/" | b"/Users/" => name_end(text, trigger.end, on_windows),
        // Elsewhere `/users/` is a route of some API.
        _ if on_windows && start < trigger.start => name_end(text, trigger.end, true),
        _ => None,
    };
    end.filter(|_| starts_path(text, start)).map(|end| start..end).into()
}

/// Where a given home directory stands in a text.
pub fn occurrences<'a>(text: &'a [u8], home: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let ends_name = |at: usize| {
        !text.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    let spans = memmem::find_iter(text, home).map(|start| start..start + home.len());
    spans.filter(move |span| starts_path(text, span.start) && ends_name(span.end))
}

/// Takes in a drive (`C:`, `/c`, `/mnt/c`) or a mount point that belongs to the home's path.
fn prefix_start(text: &[u8], at: usize) -> usize {
    let length = match &text[at.saturating_sub(24)..at] {
        [.., drive, b':', b'\\'] if drive.is_ascii_alphabetic() => 3,
        [.., b'/', b'm', b'n', b't', b'/', drive] if drive.is_ascii_alphabetic() => 6,
        [.., drive, b':'] | [.., b'/', drive]
            if drive.is_ascii_alphabetic() && text[at + 1] | 0x20 == b'u' =>
        {
            2
        }
        before => {
            let mounts =
                ["/var", "/usr", "/export", "/data", "/mnt", "/nfs", "/System/Volumes/Data"];
            mounts
                .iter()
                .find(|mount| before.ends_with(mount.as_bytes()))
                .map_or(0, |mount| mount.len())
        }
    };
    if starts_path(text, at - length) { at - length } else { at }
}

fn starts_path(text: &[u8], at: usize) -> bool {
    match &text[..at] {
        [.., b' ', b'-', b'I' | b'L'] => true,
        [.., b'.' | b'_' | b'-' | b'~' | b'@' | b'}' | b')' | b']' | b'*'] => false,
        _ => value::starts_word(text, at),
    }
}

fn name_end(text: &[u8], after: usize, may_hold_spaces: bool) -> Option<usize> {
    let text = &text[..text.len().min(after + 64)];
    let start = value::run_end(text, after, |byte| byte == b'\\');
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    // Only a separator after it shows that a space or another script is part of the name rather
    // than of the sentence.
    let wide_end = value::run_end(text, start, |byte| {
        in_name(byte) || byte >= 0x80 || may_hold_spaces && byte == b' '
    });
    let is_one_name = str::from_utf8(&text[start..wide_end]).is_ok_and(|name| {
        name.chars().all(|c| c.is_ascii() || c.is_alphabetic())
            && name.split(' ').count() <= 3
            && !name.ends_with(' ')
    });
    let end = match text.get(wide_end) {
        Some(b'/' | b'\\') if is_one_name => wide_end,
        _ => value::trim_punctuation(text, start..value::run_end(text, start, in_name)).end,
    };
    let name = &text[start..end];
    let is_page = [".html", ".php", ".js", ".ts", ".tsx", ".vue"]
        .iter()
        .any(|it| name.ends_with(it.as_bytes()));
    let is_shared =
        value::is_any(name, &["", "...", "Shared", "Public", "Default", "All Users", "linuxbrew"]);
    (!is_page && !is_shared).then_some(end)
}
