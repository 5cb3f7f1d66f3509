//! Personal data: mail addresses, phone numbers, identity numbers and card numbers.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::text::Slice;

struct Kind {
    name: &'static str,
    /// Cheap to check, and true of every text that could match, so that most text compiles no
    /// pattern.
    might_hold: fn(&str) -> bool,
    pattern: LazyLock<Regex>,
    confirms: fn(&str) -> bool,
}

macro_rules! kind {
    ($name:literal, $might_hold:expr, $pattern:literal, $confirms:expr) => {
        Kind {
            name: $name,
            might_hold: $might_hold,
            pattern: LazyLock::new(|| {
                Regex::new($pattern).expect("the tests compile every pattern")
            }),
            confirms: $confirms,
        }
    };
}

#[rustfmt::skip]
static KINDS: [Kind; 6] = [
    kind!("email address", |text| text.contains('@'), r"(?-u)[\w.%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}\b", is_mailbox),
    kind!("identity number", has_long_number, r"(?-u)[1-9]\d{5} ?(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d ?\d{3}[\dXx]", is_chinese_identity),
    kind!("identity number", has_long_number, r"(?-u)\d{3}-\d\d-\d{4}", is_social_security),
    kind!("card number", has_long_number, r"(?-u)[2-6]\d{3}(?:[ -]\d{4}){3}(?:[ -]\d{3}\b)?|3\d{3}[ -]\d{6}[ -]\d{4,5}|[2-6]\d{13,18}", is_card),
    kind!("phone number", has_long_number, r"(?-u)\+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d{1,14}(?:[ .-]\d{2,8}){0,4}", |number| (9..=15).contains(&digits(number).count())),
    kind!("phone number", has_long_number, r"(?-u)(?:86[ -]?)?1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})|0[1-9]\d{1,2}-[2-9]\d{6,7}|\([2-9]\d\d\) ?[2-9]\d\d[ -]\d{4}|[2-9]\d\d-[2-9]\d\d-\d{4}", |_| true),
];

/// Each personal datum in a text with its kind, also when it is typed in full-width characters.
pub fn personal_data(text: &str) -> Vec<(&'static str, String)> {
    let narrow: String = if text.is_ascii() { text.to_owned() } else { text.nfkc().collect() };
    find(&narrow).map(|(span, kind)| (kind, narrow.slice(span).to_owned())).collect()
}

pub fn mask(text: &str) -> String {
    let is_wide = |c: char| matches!(c, '０'..='９' | '＠');
    let text: String = if text.contains(is_wide) && !personal_data(text).is_empty() {
        text.nfkc().collect()
    } else {
        text.to_owned()
    };
    let mut found: Vec<_> = find(&text).collect();
    found.sort_by_key(|(span, _)| span.start);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for (span, kind) in found {
        if span.start >= copied {
            masked.extend([text.slice(copied..span.start), "[", kind, "]"]);
        }
        copied = copied.max(span.end);
    }
    masked + text.slice(copied..)
}

fn find(text: &str) -> impl Iterator<Item = (Range<usize>, &'static str)> {
    KINDS.iter().filter(|kind| (kind.might_hold)(text)).flat_map(move |kind| {
        let matches = kind.pattern.find_iter(text);
        let matches = matches.filter(move |found| {
            stands_alone(text, found.range()) && (kind.confirms)(found.as_str())
        });
        matches.map(|found| (found.range(), kind.name))
    })
}

fn has_long_number(text: &str) -> bool {
    let mut digits = 0;
    text.bytes().any(|byte| {
        digits = match byte {
            b'0'..=b'9' => digits + 1,
            b' ' | b'-' | b'.' | b'(' | b')' => digits,
            _ => 0,
        };
        digits >= 9
    })
}

/// Not part of a longer number, an identifier, a version, a URL's `user@host` or a remote's
/// `user@host:path`.
fn stands_alone(text: &str, span: Range<usize>) -> bool {
    let (before, after) = (&text.as_bytes()[..span.start], &text.as_bytes()[span.end..]);
    let joins = |near: Option<&u8>, far: Option<&u8>| match near {
        Some(b'.' | b'-') => {
            far.is_some_and(u8::is_ascii_hexdigit) && !text.slice(span.clone()).contains('@')
        }
        near => near.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_'),
    };
    let word_before = before.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
    let is_login = text.slice(span.clone()).contains('@')
        && (memchr::memmem::find(word_before, b"://").is_some() && !word_before.contains(&b'=')
            || matches!(after, [b':', next, ..] if next.is_ascii_graphic())
            || before.ends_with(b"ssh "));
    !is_login
        && !joins(before.last(), before.iter().nth_back(1))
        && !joins(after.first(), after.get(1))
}

fn is_mailbox(address: &str) -> bool {
    let (name, domain) = address.rsplit_once('@').unwrap_or_default();
    let is_file = [".png", ".jpg", ".svg", ".webp", ".service", ".timer", ".js", ".ts"]
        .iter()
        .any(|it| domain.ends_with(it));
    !is_file && !["git", "noreply", "no-reply"].contains(&name)
}

fn digits(number: &str) -> impl DoubleEndedIterator<Item = u32> {
    number.chars().filter_map(|c| c.to_digit(10))
}

/// The check character of GB 11643, which is ISO 7064 MOD 11-2.
fn is_chinese_identity(number: &str) -> bool {
    let values = number.chars().filter(|&c| c != ' ').map(|c| c.to_digit(10).unwrap_or(10));
    values.fold(0, |sum, value| (sum * 2 + value) % 11) == 1
}

fn is_social_security(number: &str) -> bool {
    !["000", "666", "9"].iter().any(|area| number.starts_with(area))
        && !number.contains("-00-")
        && !number.ends_with("0000")
}

/// An issuer's range and Luhn's check. The range keeps out timestamps such as 20270131093000.
fn is_card(number: &str) -> bool {
    let issuer = digits(number).take(2).fold(0, |issuer, digit| issuer * 10 + digit);
    let doubled = |(at, digit): (usize, u32)| {
        if at % 2 == 1 { digit * 2 / 10 + digit * 2 % 10 } else { digit }
    };
    let is_issued = match digits(number).count() {
        14 => matches!(issuer, 30 | 36 | 38),
        15 => matches!(issuer, 34 | 37),
        16 => matches!(issuer, 22..=27 | 35 | 40..=55 | 60..=65),
        _ => issuer == 62,
    };
    is_issued && digits(number).rev().enumerate().map(doubled).sum::<u32>() % 10 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn personal_data_is_named_and_masked() {
        for (text, masked) in [
            ("write to ops.lead+x@example.org.", "write to [email address]."),
            ("电话13800138000找他", "电话[phone number]找他"),
            ("手机１３８００１３８０００", "手机[phone number]"),
            ("call +44 20 7946 0958, or (415) 555-2671", "call [phone number], or [phone number]"),
            ("身份证 11010519491231002X", "身份证 [identity number]"),
            ("SSN 078-05-1120", "SSN [identity number]"),
            ("card 4111 1111 1111 1111", "card [card number]"),
        ] {
            assert!(!personal_data(text).is_empty(), "{text}");
            assert_eq!(mask(text), masked);
        }
    }

    #[test]
    fn addresses_of_machines_and_other_numbers_are_not_personal() {
        for text in [
            "clone git@github.com:acme/shop.git as git@github.com",
            "ssh deploy@build.example.com, then rsync to deploy@web.example.com:/srv",
            "postgres://app@db.example.com/shop",
            "react@18.2.0, icon@2x.png, version 1.20.3+20270131, port 5432",
            "at 1798875254476, 1798875254 or 2027-01-02T07:34:15+08:00 or 20270131093004",
            "4111 1111 1111 1112 and 110105194912310021 fail their checks",
            "id 13800138000abc and 550e8400-e29b-41d4-a716-446655440000",
        ] {
            assert_eq!(personal_data(text), [], "{text}");
        }
    }
}
