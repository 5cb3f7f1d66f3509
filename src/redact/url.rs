//! Credentials between a URL's scheme and its host.

use std::ops::Range;

use memchr::{memchr, memrchr};

use super::{Reading, value};

const MAX_USERINFO_BYTES: usize = 512;

pub fn read(text: &[u8], scheme_end: Range<usize>) -> Reading {
    let start = scheme_end.end;
    let reach = &text[..text.len().min(start + MAX_USERINFO_BYTES)];
    let end =
        value::run_end(reach, start, |byte| byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte));
    credential(&text[start..end]).map(|span| start + span.start..start + span.end).into()
}

fn credential(url: &[u8]) -> Option<Range<usize>> {
    let first_at = memchr(b'@', url)?;
    // People leave `@`, `/` and `#` unescaped in passwords, so the host is what follows the last
    // `@` before the path.
    let host_end = value::run_end(url, first_at, |byte| !b"/?,".contains(&byte));
    let mut userinfo = &url[..memrchr(b'@', &url[..host_end])?];
    // With both `@` and `/` in it, a password seems to end early. The real host is then found in
    // the "path".
    let later_at =
        memrchr(b'@', &url[..value::run_end(url, host_end, |byte| !b"?,".contains(&byte))])?;
    let names_host =
        |at: usize| url.get(at + 1).is_some_and(u8::is_ascii_alphabetic) && url[at - 1] != b'/';
    let is_bare_word = !url[userinfo.len()..host_end].contains(&b'.');
    if later_at > host_end && userinfo.contains(&b':') && (is_bare_word || names_host(later_at)) {
        userinfo = &url[..later_at];
    }
    let user = &userinfo[..memchr(b':', userinfo).unwrap_or(userinfo.len())];
    if user.iter().any(|byte| b"/?#[".contains(byte)) {
        return None;
    }
    let password = userinfo.get(user.len() + 1..).unwrap_or_default();
    let port_digits = value::run_end(password, 0, |byte| byte.is_ascii_digit());
    let is_port =
        (1..=5).contains(&port_digits) && matches!(password.get(port_digits), Some(b'/' | b'?'));
    if !is_port && value::is_literal(password) {
        return Some(user.len() + 1..userinfo.len());
    }
    (!is_port && user.len() >= 16 && value::looks_random(user) && value::is_literal(user))
        .then_some(0..user.len())
}
