//! Private keys in PEM and its relatives: whole, cut off at either end, escaped into one line, or
//! with line numbers.

use std::ops::Range;

use memchr::memmem;

use super::Reading;
use super::value::{self, run_end};

/// Shorter runs of base64 are taken for words, unless they end a key.
const LINE_BYTES: usize = 20;
/// The most that may stand between two lines of a key: a newline, quotes, indentation, a line
/// number.
const MAX_GAP: usize = 48;

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

/// The trigger is the end of a `BEGIN` or `END` marker, or PuTTY's line count.
pub fn read(text: &[u8], trigger: Range<usize>) -> Reading {
    let near = trigger.start.saturating_sub(32);
    let dashes = memmem::rfind(&text[near..trigger.start], b"----").map(|at| near + at);
    let marker_start =
        dashes.map_or(trigger.start, |at| at - usize::from(text[..at].ends_with(b"-")));
    if memmem::find(&text[marker_start..trigger.start], b"END ").is_some() {
        return body_start(text, marker_start).map(|start| start..trigger.end).into();
    }
    body_end(text, trigger.end).map(|end| marker_start..end).into()
}

/// The trigger lies in the first line of a key that has lost its markers.
pub fn read_headless(text: &[u8], trigger: Range<usize>) -> Reading {
    let start = trigger.start
        - text[..trigger.start].iter().rev().take(8).take_while(|&&it| is_base64(it)).count();
    let start =
        memmem::find(&text[start..trigger.start], b"MII").map_or(trigger.start, |at| start + at);
    let is_key = text[start..].starts_with(b"MII") || text[start..].starts_with(b"b3Bl");
    is_key.then(|| body_end(text, start)).flatten().map(|end| start..end).into()
}

/// Reads on through lines of base64 and the closing marker. `None` if there is no such line.
fn body_end(text: &[u8], mut at: usize) -> Option<usize> {
    let mut end = None;
    let mut gap_start = at;
    while at < text.len() && at - gap_start <= MAX_GAP {
        let rest = &text[at..];
        if end.is_some() && (rest.starts_with(b"-----END ") || rest.starts_with(b"---- END ")) {
            let name_end =
                run_end(text, at + 5, |byte| byte.is_ascii_uppercase() || b" 2".contains(&byte));
            return Some(run_end(text, name_end, |byte| byte == b'-'));
        }
        if ["Proc-Type:", "DEK-Info:", "Comment:", "Version:"]
            .iter()
            .any(|name| rest.starts_with(name.as_bytes()))
        {
            at = run_end(&text[..value::line_end(text, at, 120)], at, |byte| byte != b'\\');
            gap_start = at;
        } else if rest[0] == b'\\' {
            at += if matches!(rest.get(1), Some(b'n' | b'r' | b't')) { 2 } else { 1 };
        } else if is_base64(rest[0]) {
            let run = at..run_end(text, at, is_base64);
            let word = &text[run.clone()];
            let is_line = word.len() >= LINE_BYTES && !value::is_placeholder(word);
            if is_line
                || word.ends_with(b"=") && end.is_some()
                || word.len() >= 6 && value::looks_random(word)
            {
                (end, gap_start) = (Some(run.end), run.end);
            } else if !word.iter().all(|byte| byte.is_ascii_digit() || *byte == b'+')
                && !marker_follows(text, run.end)
            {
                break;
            }
            at = run.end;
        } else {
            at += 1;
        }
    }
    end
}

fn marker_follows(text: &[u8], at: usize) -> bool {
    let dashes = run_end(&text[..text.len().min(at + MAX_GAP)], at, |byte| {
        b" \t\r\n\\nr\"'+".contains(&byte)
    });
    text[dashes..].starts_with(b"-----END")
}

/// Reads back from a closing marker through lines of base64.
fn body_start(text: &[u8], marker: usize) -> Option<usize> {
    let (mut at, mut start) = (marker, None);
    while at > 0 && start.unwrap_or(marker) - at <= MAX_GAP + LINE_BYTES {
        let run = text[..at].iter().rev().take_while(|&&byte| is_base64(byte)).count();
        if text[..at].ends_with(b"----") {
            break;
        } else if run >= 2 * LINE_BYTES && !value::is_placeholder(&text[at - run..at]) {
            start = Some(at - run + usize::from(text[..at - run].ends_with(b"\\")));
        }
        at -= run.max(1);
    }
    start
}
