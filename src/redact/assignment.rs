//! Values given to secret-looking names, in env files, YAML, JSON, XML, code, URLs and on command
//! lines.
//!
//! The name says how much the value must prove: anything literal given to `password` is one, while
//! `key` takes only what a generator made.

use std::ops::Range;

use super::name::{Name, classify};
use super::value::{self, Value, is_any, run_end, skip_blanks};
use super::{Reading, pass};

const MAX_NAME_BYTES: usize = 64;

/// How the value is tied to the name.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    /// `NAME=value`, `--name value`, `<name>value`: a bare word is data.
    Tight,
    /// `name: value`, `name = value`: a bare word may be code.
    Loose,
    /// `("name", "value")`, `name "value"`: only a string or something generated counts.
    Adjacent,
}

pub fn read(text: &[u8], trigger: Range<usize>) -> Reading {
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    let end =
        run_end(&text[..text.len().min(trigger.end + MAX_NAME_BYTES)], trigger.start, in_name);
    let unread = Reading { secret: None, until: end };
    let before = text[..trigger.start]
        .iter()
        .rev()
        .take(MAX_NAME_BYTES)
        .take_while(|&&byte| in_name(byte))
        .count();
    let start = trigger.start - before;
    let Some((at, tie)) = value_start(text, start..end) else { return unread };
    // In `\nPASSWORD=` and after a colour code, the letter before is no part of the name.
    let start = (start..=trigger.start).rfind(|&at| is_after_escape(text, at)).unwrap_or(start);
    let Some(name) = classify(&text[start..end]).filter(|_| !is_memorys_source(text, start..end))
    else {
        return unread;
    };

    let mut value = value::read(text, at);
    if !value.quoted {
        value.span = bare_span(text, start, value.span);
    }
    if let Some(default) = shell_default(text, &value.span) {
        value = Value { span: default, quoted: true };
    }
    if is_secret(text, name, tie, &value) && !pass::is_ordinary_word(text, start..end, &value) {
        return Some(value.span).into();
    }
    // A refused value may hold an assignment of its own, but a long one is not read over and over.
    Reading { secret: None, until: end.max(value.span.end.saturating_sub(256)) }
}

/// The `session` in a record's own front matter names a conversation, whatever form its agent gives
/// to ids.
fn is_memorys_source(text: &[u8], name: Range<usize>) -> bool {
    let mut lines =
        text[name.start.saturating_sub(MAX_NAME_BYTES)..name.start].rsplit(|&byte| byte == b'\n');
    &text[name] == b"session"
        && lines.next() == Some(b"  ")
        && lines
            .find(|line| !line.starts_with(b"  agent: "))
            .is_some_and(|line| line.trim_ascii_end() == b"source:")
}

fn is_after_escape(text: &[u8], at: usize) -> bool {
    at > 0 && text[at - 1].is_ascii_alphanumeric() && value::starts_word(text, at)
}

/// Where the value of the name at `name` starts, if it has one.
fn value_start(text: &[u8], name: Range<usize>) -> Option<(usize, Tie)> {
    let text = &text[..text.len().min(name.end + 200)];
    let closed = run_end(text, name.end, |byte| b"\\\"'`]*".contains(&byte));
    let at = skip_blanks(text, closed);
    let after = |length: usize| skip_blanks(text, at + length);
    let is_flag = text[name.start] == b'-';
    let (start, tie) = match &text[at..] {
        [b'=', b'=', ..] => (after(run_end(text, at, |byte| byte == b'=') - at), Tie::Adjacent),
        [b'=', b'>', ..] | [b':' | b'?', b'=', ..] | [b'<', b'-', ..] => (after(2), Tie::Loose),
        [b'=', b' ' | b'\t', ..] if at == closed => return None,
        [b'=', ..] if !text[closed..at].contains(&b' ') => (after(1), Tie::Tight),
        [b'=', ..] => (after(1), Tie::Loose),
        [b':', b':', ..] => return None,
        [b':', b'-', ..] if text[..name.start].ends_with(b"${") => (at + 2, Tie::Tight),
        [b':', ..] if text[..name.start].ends_with(b"${") => (at + 1, Tie::Tight),
        // The colon of a Markdown label may stand inside its stars.
        [b':', b'*', b'*', b' ', ..] => (after(3), Tie::Loose),
        [b':', ..] => (past_annotation(text, after(1)), Tie::Loose),
        [0xEF, 0xBC, 0x9A, ..] => (after(3), Tie::Loose),
        [b'>', next, ..]
            if !b"@:/".contains(next)
                && (text[..name.start].ends_with(b"<") || closed > name.end) =>
        {
            (after(1), Tie::Tight)
        }
        _ if let Some(start) = sibling_value(text, at) => (start, Tie::Tight),
        [b',', ..] if closed > name.end && opens_call(text, name.start) => {
            (after(1), Tie::Adjacent)
        }
        [b'(', ..] if is_setter(&text[name.clone()]) => (after(1), Tie::Adjacent),
        [b'|', b'|', ..] | [b'?', b'?', ..] => (after(2), Tie::Adjacent),
        // C#'s `ApiKey { get; set; } = …`, and a type after the name in Go or C: `apiKey string =
        // …`, `key[] = …`.
        [b'{', b' ', b'g', b'e', b't', ..] => (
            skip_blanks(text, run_end(text, at, |byte| !b"=\n".contains(&byte)) + 1),
            Tie::Adjacent,
        ),
        _ if let Some(kind) =
            ["string = ", "[] = "].iter().find(|it| text[at..].starts_with(it.as_bytes())) =>
        {
            (after(kind.len()), Tie::Loose)
        }
        [first, ..] if at > closed && is_flag && *first != b'-' => (at, Tie::Tight),
        [_, ..] if at > closed && closed == name.end => (at, Tie::Adjacent),
        _ => return None,
    };
    Some((past_wrapper(text, start), tie))
}

fn opens_call(text: &[u8], name_start: usize) -> bool {
    matches!(text[..name_start], [.., b'(', b'"' | b'\''] | [.., b'(', b'"' | b'\'', b'#'])
}

fn is_setter(name: &[u8]) -> bool {
    let method = name.rsplit(|&byte| byte == b'.').next().unwrap_or(name);
    let verb = value::words(method).next().unwrap_or_default();
    is_any(verb, &["set", "with"])
        || method.len() < name.len() && is_any(verb, &["password", "api", "token", "secret"])
}

/// Skips a type (`: &str = `), or goes to the next line after YAML's `|` and `>`.
fn past_annotation(text: &[u8], at: usize) -> usize {
    if let [b'|' | b'>', b'\n' | b'\r' | b'-', ..] = text[at..] {
        return run_end(text, at, |byte| b"|>- \t\r\n".contains(&byte));
    }
    let end = run_end(text, at, |byte| byte.is_ascii_alphabetic() || b"&'?[]<> ".contains(&byte));
    if text[at..end].ends_with(b" ") && text[end..].starts_with(b"= ") {
        skip_blanks(text, end + 1)
    } else {
        at
    }
}

/// Skips what stands between `=` and the string in `b"…"`, `[]byte("…")` or `String::from("…")`.
fn past_wrapper(text: &[u8], at: usize) -> usize {
    let wrappers =
        ["b", "r", "u", "L", "@", "[]byte(", "String::from(", "Some(", "SecretStr(", "new String("];
    let wraps = |wrapper: &&str| {
        text[at..].starts_with(wrapper.as_bytes())
            && matches!(text.get(at + wrapper.len()), Some(b'"' | b'\''))
    };
    at + wrappers.into_iter().find(wraps).map_or(0, str::len)
}

/// The value in a field of its own: `value="…"` in XML, or `value: …` after `name:` in YAML and
/// JSON.
fn sibling_value(text: &[u8], at: usize) -> Option<usize> {
    let closing_tag = text[at..].starts_with(b"</").then(|| run_end(text, at, |byte| byte != b'>'));
    let field = run_end(text, closing_tag.unwrap_or(at), |byte| b" \t\r\n,\\\"<>".contains(&byte));
    let field_end = run_end(text, field, |byte| byte.is_ascii_alphabetic());
    let separator = run_end(text, field_end, |byte| b"\\\" ".contains(&byte));
    let is_value = is_any(&text[field..field_end], &["value", "ParameterValue", "string"]);
    (is_value && matches!(text.get(separator), Some(b':' | b'=' | b'>')))
        .then(|| skip_blanks(text, separator + 1))
}

/// Where a value without quotes ends depends on what it stands in.
fn bare_span(text: &[u8], name_start: usize, word: Range<usize>) -> Range<usize> {
    let until = |stops: &[u8]| {
        word.start..run_end(&text[..word.end], word.start, |byte| !stops.contains(&byte))
    };
    let span = match text[..name_start] {
        [.., b'?' | b'&'] => until(b"&#<>"),
        [.., b';'] => {
            let line = &text[..value::line_end(text, word.start, 80)];
            let end =
                run_end(line, word.start, |byte| byte.is_ascii() && !b";\"'\\\r".contains(&byte));
            if line.get(end) == Some(&b';') { word.start..end } else { until(b";") }
        }
        _ => {
            // The next field of a form or a connection string, or a closing tag.
            let next_field = |&at: &usize| {
                let name_end =
                    run_end(text, at + 1, |byte| byte.is_ascii_alphabetic() || byte == b'_');
                text[at..].starts_with(b"</")
                    || b"&;,".contains(&text[at])
                        && name_end > at + 3
                        && text.get(name_end) == Some(&b'=')
            };
            word.start..word.clone().find(next_field).unwrap_or(word.end)
        }
    };
    value::trim_punctuation(text, span)
}

/// The fallback in `${NAME:-fallback}`.
fn shell_default(text: &[u8], span: &Range<usize>) -> Option<Range<usize>> {
    let inner = text[span.clone()].strip_prefix(b"${")?.strip_suffix(b"}")?;
    let colon = inner
        .iter()
        .position(|&byte| byte == b':')
        .filter(|&at| inner.get(at + 1) != Some(&b'?'))?;
    Some(
        span.start + 3 + colon + usize::from(matches!(inner.get(colon + 1), Some(b'-' | b'=')))
            ..span.end - 1,
    )
}

fn is_secret(text: &[u8], name: Name, tie: Tie, found: &Value) -> bool {
    let value = &text[found.span.clone()];
    let floor = match name {
        Name::Password => 4,
        Name::Credential | Name::Secret => 6,
        Name::Doubtful => 16,
    };
    if value.len() < floor
        || is_keyword(value)
        || !value::is_literal(value)
        || value.starts_with(b"http") && value.contains(&b'/')
        || name != Name::Password && value::is_file_name(value)
    {
        return false;
    }
    let is_random = value::looks_random(value);
    if found.quoted && is_sentence(value) || !found.quoted && is_code(text, found, tie, is_random) {
        return false;
    }
    let has_digit = value.iter().any(u8::is_ascii_digit);
    let is_plain = value.iter().all(|byte| byte.is_ascii_alphabetic() || b"_-./: ".contains(byte));
    match (name, tie) {
        (Name::Password, Tie::Adjacent) if found.quoted => !is_plain || is_random,
        (Name::Password, Tie::Adjacent) => value.len() >= 8 && is_random,
        (Name::Password, _) => true,
        (Name::Secret, Tie::Tight) if value.len() >= 8 => true,
        (Name::Secret, Tie::Loose)
            if found.quoted && value.len() >= 12 && !value.contains(&b'/') =>
        {
            true
        }
        (Name::Credential | Name::Secret, Tie::Adjacent) => value.len() >= 16 && is_random,
        (Name::Credential | Name::Secret, _) => {
            is_random && value.len() >= 8
                || value.len() >= 12 && has_digit && !is_name_with_number(value)
                || is_long_word(value)
        }
        (Name::Doubtful, Tie::Adjacent) => false,
        (Name::Doubtful, _) => {
            is_random
                && !value.contains(&b' ')
                && !holds_uuid(value)
                && !is_named_hash(value)
                && !is_name_with_number(value)
        }
    }
}

pub fn is_keyword(value: &[u8]) -> bool {
    const WORDS: &[&str] = &[
        "true",
        "false",
        "null",
        "none",
        "undefined",
        "empty",
        "required",
        "optional",
        "string",
        "text",
        "bool",
        "boolean",
        "number",
        "bytes",
        "varchar",
        "value",
        "input",
        "prompt",
        "await",
        "async",
        "function",
        "lambda",
        "self",
        "this",
        "enabled",
        "disabled",
        "default",
        "unset",
        "invalid",
        "incorrect",
        "missing",
        "encrypted",
        "hashed",
        "hash",
        "plain",
        "plaintext",
        "bcrypt",
        "argon2",
        "argon2id",
        "scrypt",
        "sha256",
        "scram-sha-256",
        "usize",
        "error",
        "failed",
        "include",
        "same-origin",
        "always",
        "never",
        "auto",
    ];
    is_any(
        value.strip_suffix(b"!").filter(|name| value::is_any(name, &["string"])).unwrap_or(value),
        WORDS,
    )
}

/// A label or message, as opposed to a passphrase of a few lower-case words.
fn is_sentence(value: &[u8]) -> bool {
    let Ok(value) = str::from_utf8(value) else { return false };
    let has_spaces = value.contains(' ');
    let is_talk = value::contains_any(
        value.as_bytes(),
        &["password", "token", "secret", " key", " the ", " is ", " must ", " + "],
    );
    !value.is_ascii() && !value.bytes().any(|byte| byte.is_ascii_digit())
        || has_spaces
            && (is_talk || value.starts_with([' ', ',']) || value.ends_with([' ', '.', ':']))
        || has_spaces
            && value.starts_with(char::is_uppercase)
            && value.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b' ')
}

/// Whether a bare value is an expression, a type, or the first word of a sentence.
fn is_code(text: &[u8], found: &Value, tie: Tie, is_random: bool) -> bool {
    let value = &text[found.span.clone()];
    let value_start = run_end(value, 0, |byte| b"&*!(".contains(&byte));
    let path_end = run_end(value, value_start, |byte| {
        byte.is_ascii_alphanumeric() || b"_.:?$".contains(&byte)
    });
    let path = &value[value_start..path_end];
    let is_path = path.first().is_some_and(|first| !first.is_ascii_digit())
        && (!value::looks_random(path)
            || path.len() < 4 && !is_random
            || value::is_code_name(path));
    match value.get(path_end) {
        Some(b'(' | b'[' | b'<' | b'{') => is_path || path.is_empty() && !is_random,
        Some(b'-') if value[path_end..].starts_with(b"->") => is_path,
        Some(b'!')
            if value[path_end..].starts_with(b"!(") || value[path_end..].starts_with(b"![") =>
        {
            is_path
        }
        Some(_) => false,
        None if !is_path => false,
        None if tie != Tie::Tight && value::is_code_name(path) => true,
        None if path.iter().any(|byte| b".:".contains(byte))
            && !path.iter().any(u8::is_ascii_digit) =>
        {
            true
        }
        None if path.iter().any(u8::is_ascii_digit) => false,
        None => {
            let rest = text[found.span.end..value::line_end(text, found.span.end, 80)].trim_ascii();
            let ends_line = rest.is_empty()
                || rest.starts_with(b"#")
                || rest.starts_with(b"\\n")
                || !rest[0].is_ascii();
            match tie {
                Tie::Tight => matches!(rest.first(), Some(b',' | b')')),
                _ => {
                    !ends_line
                        || value_start > 0
                        || path.contains(&b'_')
                        || value::has_both_cases(path)
                            && value::words(path).count() < 3
                            && path.len() < 12
                }
            }
        }
    }
}

/// `tls-prod-2` or `user:42:profile`: words with a number among them.
fn is_name_with_number(value: &[u8]) -> bool {
    let mut parts = value.split(|byte| b"-_./:".contains(byte));
    let is_word = |part: &[u8]| {
        part.len() <= 14
            && value::words(part).count() <= 2
            && part.iter().all(u8::is_ascii_alphanumeric)
    };
    !value.iter().all(u8::is_ascii_alphanumeric) && parts.all(is_word)
}

/// A cache key such as `linux-pnpm-<hash>`.
fn is_named_hash(value: &[u8]) -> bool {
    let mut parts = value.rsplit(|byte| b"-_:/".contains(byte));
    parts.next().is_some_and(|hash| hash.iter().all(u8::is_ascii_hexdigit))
        && parts.filter(|it| it.len() > 2 && it.iter().all(u8::is_ascii_alphabetic)).count() >= 2
}

fn is_long_word(value: &[u8]) -> bool {
    value.len() >= 16
        && value.iter().all(u8::is_ascii_alphabetic)
        && value::words(value).count() == 1
}

fn holds_uuid(value: &[u8]) -> bool {
    let fits = |(at, byte): (usize, &u8)| {
        if [8, 13, 18, 23].contains(&at) { *byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    value.windows(36).any(|window| window.iter().enumerate().all(fits))
}
