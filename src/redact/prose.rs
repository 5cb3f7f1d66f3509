//! Passwords and keys stated in a sentence, in English or Chinese.
//!
//! After the noun come a few words, a link such as "is" or "是", and the value. Talk about
//! passwords has the same shape, so the value must look like one.

use std::ops::Range;

use super::Reading;
use super::value::{self, Value, is_any, run_end, skip_blanks};
use crate::text::Slice;

/// How many words may stand between the noun and the value: "password for the staging db is".
const MAX_WORDS: usize = 13;

#[derive(Clone, Copy, PartialEq)]
enum Noun {
    Password,
    Pin,
    /// "creds are admin / hunter2"
    Login,
    Key,
}

pub fn read_english(text: &[u8], trigger: Range<usize>) -> Reading {
    let start = run_end(text, trigger.start, |byte| byte == b' ');
    let end =
        run_end(&text[..text.len().min(start + 16)], start, |byte| byte.is_ascii_alphabetic());
    if !value::starts_word(text, start) || text[..start].ends_with(b"_") {
        return Reading::default();
    }
    let noun = match &text[start..end].to_ascii_lowercase()[..] {
        b"password" | b"passphrase" | b"passwd" | b"pwd" | b"pw" | b"pass" => Noun::Password,
        b"pin" | b"passcode" => Noun::Pin,
        b"creds" | b"credentials" | b"login" | b"log" | b"sign" => Noun::Login,
        b"token" | b"secret" => Noun::Key,
        b"key"
            if !is_any(
                word_before(text, start),
                &["cache", "primary", "public", "foreign", "idempotency", "host", "gpg"],
            ) =>
        {
            Noun::Key
        }
        _ => return Reading::default(),
    };
    stated_after(text, end, noun).or_else(|| stated_before(text, start, noun)).into()
}

fn word_before(text: &[u8], at: usize) -> &[u8] {
    text[at.saturating_sub(24)..at]
        .trim_ascii_end()
        .rsplit(|&byte| byte == b' ')
        .next()
        .unwrap_or_default()
}

fn stated_after(text: &[u8], mut at: usize, noun: Noun) -> Option<Range<usize>> {
    const LINKS: &[&str] = &[
        "is", "was", "are", "to", "be", "it", "its", "=", "-", "->", "/", "use", "try", "with", "s",
    ];
    const FILLERS: &[&str] =
        &["now", "still", "just", "actually", "currently", "simply", "literally", "set"];
    const ELSEWHERE: &[&str] = &[
        "hash", "hashed", "commit", "id", "named", "called", "file", "field", "column", "version",
    ];
    let (mut linked, mut after_noun) = (false, true);
    for _ in 0..MAX_WORDS {
        let comma = at + usize::from(matches!(text.get(at), Some(b',' | b'\'')));
        let start = skip_blanks(text, comma);
        if start == at {
            return None;
        }
        let found = bounded_word(text, start);
        let word = &text[found.span.clone()];
        if (linked || after_noun) && is_stated_value(text, &found, noun, linked) {
            return Some(found.span);
        }
        at = found.span.end;
        if word.is_empty() || found.quoted || is_any(word, ELSEWHERE) {
            return None;
        }
        let has_colon = text.get(at) == Some(&b':');
        at += usize::from(has_colon);
        linked = has_colon
            || is_any(word, LINKS) && (noun == Noun::Login || !is_any(word, &["with"]))
            || linked && is_any(word, FILLERS);
        after_noun = false;
    }
    None
}

/// "use hunter2 as the password"
fn stated_before(text: &[u8], noun_start: usize, noun: Noun) -> Option<Range<usize>> {
    let near = noun_start.saturating_sub(96);
    let link = [" as the ", " is the ", " for the ", " as my ", " is my ", " as "]
        .iter()
        .filter(|_| noun == Noun::Password)
        .find_map(|link| {
            memchr::memmem::rfind(&text[near..noun_start], link.as_bytes())
                .map(|at| (near + at, link.len()))
        })
        .filter(|(at, length)| {
            text[at + length..noun_start].iter().filter(|&&byte| byte == b' ').count() <= 2
        })?
        .0;
    let start =
        link - text[near..link].iter().rev().take_while(|byte| byte.is_ascii_graphic()).count();
    let found = bounded_word(text, start);
    is_stated_value(text, &found, noun, false).then_some(found.span)
}

fn bounded_word(text: &[u8], start: usize) -> Value {
    let mut found = value::read(&text[..text.len().min(start + 512)], start);
    if !found.quoted {
        found.span = value::trim_punctuation(text, found.span);
    }
    found
}

pub fn read_chinese(text: &[u8], trigger: Range<usize>) -> Reading {
    const LINKS: &[&str] = &["是", "为", "為", "成", "：", ":", "=", "用", "填", "叫"];
    const ELSEWHERE: &[&str] = &[
        "在", "哈希", "加密", "字段", "文件", "长度", "规则", "算法", "路径", "名", "。", "？",
        "；",
    ];
    let noun = if ["密码", "密碼", "口令", "password"]
        .iter()
        .any(|it| text[trigger.clone()].eq_ignore_ascii_case(it.as_bytes()))
    {
        Noun::Password
    } else {
        Noun::Key
    };
    // The noun may be a quoted key: `"密码": "…"`.
    let closing_quote =
        !text[trigger.start].is_ascii() && matches!(text[trigger.end..], [b'"' | b'\'', b':', ..]);
    let gap_start = skip_blanks(text, trigger.end + usize::from(closing_quote));
    if text[trigger.start].is_ascii() && text.get(gap_start).is_none_or(u8::is_ascii) {
        return Reading::default();
    }
    let reach = &text[gap_start..text.len().min(gap_start + 60)];
    let reach = reach.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let gap = reach.slice(
        ..reach
            .find(|c: char| c.is_ascii() && !" :=".contains(c) || "“‘「".contains(c))
            .unwrap_or(reach.len()),
    );
    let linked = LINKS.iter().any(|link| gap.trim_end_matches([' ', '了']).ends_with(link));
    if !linked && !gap.is_empty()
        || ELSEWHERE.iter().any(|word| gap.replace("现在", "").replace("在这", "").contains(word))
    {
        return Reading::default();
    }
    let found = bounded_word(text, gap_start + gap.len());
    let after = &text[skip_blanks(text, found.span.end)..];
    let describes = ["位", "加密", "哈希", "环境变量", "格式", "字段", "生成"]
        .iter()
        .any(|it| after.starts_with(it.as_bytes()));
    let is_digits = found.span.len() >= 6
        && text[found.span.clone()].iter().all(u8::is_ascii_digit)
        && noun == Noun::Password;
    (!describes && (is_digits || is_stated_value(text, &found, noun, linked)))
        .then_some(found.span)
        .into()
}

fn is_stated_value(text: &[u8], found: &Value, noun: Noun, linked: bool) -> bool {
    let value = &text[found.span.clone()];
    if value.len() < 4
        || value.iter().all(u8::is_ascii_lowercase) && (!linked || noun != Noun::Password)
    {
        return false;
    }
    if !value.is_ascii() || !value::is_literal(value) || is_technical(value) {
        return false;
    }
    let has_digit = value.iter().any(u8::is_ascii_digit);
    let all_digits = value.iter().all(u8::is_ascii_digit);
    // A last mark may be the sentence's, and two stars Markdown's.
    let before_end = value.strip_suffix(b"**").unwrap_or(&value[..value.len() - 1]);
    let has_symbol = before_end.iter().any(|byte| b"!@#$%^&*+".contains(byte));
    let is_strong =
        value.len() >= 6 && !all_digits && (has_digit || has_symbol || value::looks_random(value));
    match noun {
        Noun::Key => {
            value.len() >= 16
                && value::looks_random(value)
                && !value.contains(&b' ')
                && (linked || value::has_both_cases(value))
        }
        Noun::Login => is_strong && linked && !value.contains(&b' ') && !is_address(value),
        Noun::Pin => all_digits || is_strong && linked,
        Noun::Password if found.quoted => {
            is_strong
                || linked && !value::contains_any(value, &["password"]) && !is_description(value)
        }
        Noun::Password => {
            is_strong && !is_address(value)
                || linked && ends_clause(text, found.span.end) && is_chosen_word(text, found)
        }
    }
}

/// Whether a plain word at the end of "the password is …" was chosen as one.
fn is_chosen_word(text: &[u8], found: &Value) -> bool {
    let value = &text[found.span.clone()];
    let link = word_before(text, found.span.start);
    // "to" and "be" are mostly followed by a verb.
    let states = !is_any(link, &["to", "be", "it", "use", "try", "-", "/"])
        || value.contains(&b'-')
        || value[0].is_ascii_digit();
    states
        && value.len() >= 5
        && !is_description(value)
        && !(value[0].is_ascii_digit() && value.len() < 6)
}

pub fn is_description(value: &[u8]) -> bool {
    const WORDS: &[&str] = &[
        "wrong",
        "right",
        "correct",
        "incorrect",
        "invalid",
        "valid",
        "empty",
        "blank",
        "short",
        "strong",
        "weak",
        "secure",
        "insecure",
        "unsafe",
        "unknown",
        "unset",
        "null",
        "undefined",
        "none",
        "plaintext",
        "plain",
        "cleartext",
        "different",
        "present",
        "absent",
        "there",
        "where",
        "somewhere",
        "elsewhere",
        "below",
        "above",
        "sent",
        "shown",
        "known",
        "stale",
        "public",
        "private",
        "random",
        "unique",
        "simple",
        "complex",
        "mandatory",
        "temporary",
        "necessary",
        "reset",
        "forgotten",
        "broken",
        "written",
        "given",
        "taken",
        "stolen",
        "default",
        "case-sensitive",
        "write-only",
        "read-only",
        "numeric",
        "dynamic",
        "static",
        "false",
        "again",
        "enough",
        "what",
        "safer",
        "longer",
        "shorter",
        "stronger",
        "weaker",
        "better",
        "unclear",
        "okay",
        "fine",
        "good",
        "gone",
        "lost",
    ];
    let endings = ["ed", "ing", "ly", "ble", "ive", "al", "ous", "ent", "less", "?"];
    is_any(value, WORDS)
        || endings.iter().any(|ending| value.to_ascii_lowercase().ends_with(ending.as_bytes()))
}

/// Names of algorithms, variables, files and calls, which have digits and marks but are no
/// passwords.
pub fn is_technical(value: &[u8]) -> bool {
    const STARTS: &[&str] = &[
        "argon2",
        "bcrypt",
        "scrypt",
        "pbkdf2",
        "sha1",
        "sha2",
        "sha3",
        "sha5",
        "sha-",
        "md5",
        "aes-",
        "aes1",
        "aes2",
        "rsa-",
        "rsa2",
        "rsa4",
        "base64",
        "utf-8",
        "utf8",
        "oauth",
        "1password",
        "ed25519",
        "hs256",
        "rs256",
        "scram-",
        "http:",
        "https:",
        "varchar",
        "bitwarden",
        "keepass",
        "lastpass",
    ];
    let lower = value.to_ascii_lowercase();
    let is_variable = value.contains(&b'_')
        && value.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'_');
    let is_name =
        value::is_file_name(value) || value.ends_with(b"()") || value::is_code_name(value);
    let is_measure = value[0].is_ascii_digit()
        && value.iter().any(|byte| b"-+".contains(byte))
        && !value::looks_random(value)
        && value.len() < 14;
    let is_code = value.iter().any(|byte| b"(=[<".contains(byte)) && !value::looks_random(value);
    is_variable
        || is_name
        || is_measure
        || is_code
        || STARTS.iter().any(|start| lower.starts_with(start.as_bytes()))
}

/// A mail address or a host, which names the account and not its password.
pub fn is_address(value: &[u8]) -> bool {
    let top_level = value.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    top_level.len() < value.len()
        && is_any(top_level, &["com", "org", "net", "io", "cn", "dev", "local", "internal"])
}

fn ends_clause(text: &[u8], at: usize) -> bool {
    let rest = &text[skip_blanks(text, at)..];
    let continues = ["and ", "but ", "if ", "so ", "for now", "btw"]
        .iter()
        .any(|word| rest.starts_with(word.as_bytes()));
    continues || !rest.first().is_some_and(u8::is_ascii_alphanumeric)
}
