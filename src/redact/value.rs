//! What a run of bytes looks like: random, a placeholder, a reference to a variable, or a word of
//! code.

use std::ops::Range;

/// Where a run of bytes that pass `test` ends.
pub fn run_end(text: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    text[from..].iter().position(|&byte| !test(byte)).map_or(text.len(), |length| from + length)
}

/// The end of the line at `at`, looking no further than `limit` bytes.
pub fn line_end(text: &[u8], at: usize, limit: usize) -> usize {
    let end = text.len().min(at + limit);
    memchr::memchr(b'\n', &text[at..end]).map_or(end, |length| at + length)
}

/// Skips spaces and terminal colour codes.
pub fn skip_blanks(text: &[u8], at: usize) -> usize {
    let (text, mut at) = (&text[..text.len().min(at + 80)], at.min(text.len()));
    loop {
        at = run_end(text, at, |byte| matches!(byte, b' ' | b'\t'));
        match COLOUR_STARTS.iter().find(|start| text[at..].starts_with(start)) {
            Some(start) => {
                at = text.len().min(run_end(text, at + start.len(), is_colour_parameter) + 1)
            }
            None => return at,
        }
    }
}

const COLOUR_STARTS: [&[u8]; 5] = [b"\x1b[", b"\\x1b[", b"\\u001b[", b"\\033[", b"\\e["];

fn is_colour_parameter(byte: u8) -> bool {
    byte.is_ascii_digit() || byte == b';'
}

/// Whether a word can start at `at`. Besides punctuation and any non-ASCII text, a colour code, a
/// written-out escape such as `\n`, and a URL's `%3D` end the word before, although they end in a
/// letter or digit.
pub fn starts_word(text: &[u8], at: usize) -> bool {
    match &text[at.saturating_sub(24)..at] {
        [] | [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'%', b'0'..=b'7', low] if low.is_ascii_hexdigit() => true,
        [.., last] if !last.is_ascii_alphanumeric() => true,
        [code @ .., b'm' | b'K'] => {
            code.iter().rfind(|&&byte| !is_colour_parameter(byte)) == Some(&b'[')
        }
        _ => false,
    }
}

pub fn contains_any(value: &[u8], words: &[&str]) -> bool {
    let value = String::from_utf8_lossy(value).to_ascii_lowercase();
    words.iter().any(|word| value.contains(word))
}

pub fn is_any(value: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
}

/// Splits `dbPassword_2` into `db`, `Password` and `2`.
pub fn words(name: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    let continues = |left: &u8, right: &u8| {
        left.is_ascii_digit() == right.is_ascii_digit()
            && !(left.is_ascii_lowercase() && right.is_ascii_uppercase())
    };
    name.split(|byte| !byte.is_ascii_alphanumeric()).flat_map(move |part| part.chunk_by(continues))
}

/// Whether a generator made it rather than a person: its kinds of character change more often than
/// in any name.
pub fn looks_random(value: &[u8]) -> bool {
    let letters = value.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    let pieces = words(value).count();
    let has_digit = value.iter().any(u8::is_ascii_digit);
    let seams = pieces.saturating_sub(value.split(|byte| !byte.is_ascii_alphanumeric()).count());
    letters > 0
        && if has_digit {
            seams * 9 >= value.len().min(54)
        } else {
            seams >= 3 && letters < pieces * 9 / 2
        }
}

/// Whether it stands in for a secret: `<token>`, `your-api-key`, `xxxx`, `sk-...`.
pub fn is_placeholder(value: &[u8]) -> bool {
    const WORDS: &[&str] = &[
        "your",
        "here",
        "changeme",
        "change",
        "replace",
        "replaceme",
        "insert",
        "example",
        "placeholder",
        "redacted",
        "masked",
        "hidden",
        "filtered",
        "removed",
        "omitted",
        "todo",
        "tbd",
        "fixme",
        "dummy",
        "sample",
        "goes",
    ];
    let is_filler =
        |word: &[u8]| word.len() >= 3 && word.iter().all(|byte| matches!(byte, b'x' | b'X'));
    let is_written = || !looks_random(value) && !value.iter().any(|byte| b"!@#%^&".contains(byte));
    let repeats = value.chunk_by(|left, right| left == right).map(<[u8]>::len).max().unwrap_or(0);
    repeats * 5 >= value.len() * 3 && !value.iter().all(u8::is_ascii_digit)
        || repeats >= 8 && value.iter().all(u8::is_ascii_digit)
        || contains_any(
            value,
            &["***", "...", "…", "•", "xxxxxx", "[redacted", "你的", "您的", "请", "替换", "填"],
        )
        || matches!(
            value,
            [b'<', .., b'>']
                | [b'[', .., b']']
                | [b'{', .., b'}']
                | [b'(', .., b')']
                | [b'_', b'_', ..]
        )
        || words(value).any(|word| is_filler(word) || is_any(word, WORDS))
            && is_written()
            && !has_number(value)
}

fn has_number(value: &[u8]) -> bool {
    words(value).any(|word| word.len() >= 2 && word[0].is_ascii_digit())
}

/// Whether it says where a secret is: `$TOKEN`, `{{ secret }}`, `%s`, `process.env.KEY`,
/// `/run/secrets/db`.
pub fn is_reference(value: &[u8]) -> bool {
    const STARTS: &[&str] = &[
        "env.",
        "env:",
        "os.env",
        "process.env",
        "var.",
        "local.",
        "data.",
        "secrets.",
        "vault:",
        "op://",
        "arn:",
        "file:",
        "ENC(",
        "ENC[",
        "./",
        "../",
        "~/",
        "@Microsoft.KeyVault",
        "!vault",
        "!Ref",
        "!Sub",
        "!secret",
        "ssm:",
    ];
    let is_variable = |name: &[u8]| {
        let is_identifier =
            name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.:->[]'".contains(byte));
        is_identifier
            && !name.is_empty()
            && (!name.iter().any(u8::is_ascii_digit) || !has_both_cases(name))
    };
    match value {
        _ if contains_any(value, &["${", "$(", "{{", "#{", "<%", "%(", "{}"]) => true,
        [b'$' | b'%' | b':' | b'@' | b'&' | b'*', name @ ..]
            if is_variable(name.strip_suffix(b"%").unwrap_or(name)) =>
        {
            name.len() < 3 || !name.iter().any(u8::is_ascii_digit) || value[0] == b'$'
        }
        [b'{' | b'<', name @ ..] if is_variable(name) => true,
        [b'/', rest @ ..] => rest.contains(&b'/') && !looks_random(value),
        _ => STARTS.iter().any(|start| value.starts_with(start.as_bytes())),
    }
}

pub fn has_both_cases(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_lowercase) && value.iter().any(u8::is_ascii_uppercase)
}

/// Whether it is only a name for a secret: `password`, `db_password`, `X-Api-Key`, `DB_PASS`.
pub fn names_a_secret(value: &[u8]) -> bool {
    const WORDS: &[&str] = &[
        "password",
        "passwd",
        "pass",
        "pwd",
        "pw",
        "passphrase",
        "secret",
        "secrets",
        "token",
        "tokens",
        "key",
        "keys",
        "apikey",
        "credential",
        "credentials",
        "creds",
        "auth",
        "authorization",
        "jwt",
        "mypassword",
        "bearer",
    ];
    let is_name = value.iter().all(|byte| byte.is_ascii_alphabetic() || b"_-.:/ ".contains(byte));
    is_name && words(value).any(|word| is_any(word, WORDS)) && !looks_random(value)
}

/// Whether it is a name from a program, which its digits and capitals make look generated: a type
/// such as `Uint8Array`, or a variable such as `vault.reWrappedFileKey`.
pub fn is_code_name(value: &[u8]) -> bool {
    #[rustfmt::skip]
    const NUMBERED: &[&str] = &[
        "int8", "int16", "int32", "int64", "int256", "float32", "float64", "bytes32", "base32",
        "base58", "base64", "utf8", "ed25519", "x25519", "secp256k1", "sha256", "sha512", "aes128",
        "aes256", "x509", "pkcs8", "oauth2", "auth0", "web3",
    ];
    const LAST_WORDS: &[&str] =
        &["Key", "Keys", "Token", "Bytes", "Buffer", "Hash", "Hex", "Seed", "String"];
    let lower = String::from_utf8_lossy(value).to_ascii_lowercase();
    let unnumbered = NUMBERED.iter().fold(lower.clone(), |name, word| name.replace(word, ""));
    let is_words =
        unnumbered.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.:".contains(&byte));
    let is_variable = value.first().is_some_and(u8::is_ascii_lowercase)
        && LAST_WORDS.iter().any(|word| value.ends_with(word.as_bytes()));
    is_words && (unnumbered.len() < lower.len() || is_variable)
}

pub fn is_file_name(value: &[u8]) -> bool {
    let extensions = [".env", ".yml", ".yaml", ".json", ".txt", ".md", ".toml", ".conf", ".pem"];
    extensions.iter().any(|extension| value.to_ascii_lowercase().ends_with(extension.as_bytes()))
}

/// Whether it holds an actual value, rather than standing in for one.
pub fn is_literal(value: &[u8]) -> bool {
    !value.is_empty() && !is_placeholder(value) && !is_reference(value) && !names_a_secret(value)
}

/// The span without the punctuation that ends a sentence or closes a bracket opened before it.
pub fn trim_punctuation(text: &[u8], mut span: Range<usize>) -> Range<usize> {
    loop {
        let value = &text[span.clone()];
        let unopened = |open: u8| !value.contains(&open);
        match value.last() {
            Some(b'.') if value.ends_with(b"...") => return span,
            Some(b'.' | b',' | b';' | b':') => span.end -= 1,
            Some(b')') if unopened(b'(') => span.end -= 1,
            Some(b']') if unopened(b'[') => span.end -= 1,
            Some(b'}') if unopened(b'{') => span.end -= 1,
            _ => return span,
        }
    }
}

/// A value as it follows a name or a flag.
pub struct Value {
    pub span: Range<usize>,
    pub quoted: bool,
}

const MAX_QUOTED_BYTES: usize = 4096;

/// Reads the quoted string or bare word at `at`. The quotes may be escaped, as in JSON inside JSON.
pub fn read(text: &[u8], at: usize) -> Value {
    const QUOTES: [(&str, &str); 11] = [
        ("\\\\\\\"", "\\\\\\\""),
        ("\\\"", "\\\""),
        ("\"\"\"", "\"\"\""),
        ("\"", "\""),
        ("'", "'"),
        ("`", "`"),
        ("“", "”"),
        ("‘", "’"),
        ("「", "」"),
        ("&quot;", "&quot;"),
        ("<![CDATA[", "]]>"),
    ];
    let mut start = at;
    if let Some((open, close)) =
        QUOTES.iter().find(|(open, _)| text[at..].starts_with(open.as_bytes()))
    {
        start += open.len();
        let rest = &text[start..text.len().min(start + MAX_QUOTED_BYTES)];
        let ends = |&end: &usize| {
            rest[end] == b'\n'
                || rest[end..].starts_with(close.as_bytes()) && !rest[..end].ends_with(b"\\")
        };
        if let Some(end) = (0..rest.len()).find(ends).filter(|&end| rest[end] != b'\n') {
            return Value { span: start..start + end, quoted: true };
        }
    }
    let end = run_end(text, start, |byte| byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte));
    Value { span: start..end, quoted: false }
}
