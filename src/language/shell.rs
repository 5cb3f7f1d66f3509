//! A command line as words, enough to compare two of them. Nothing here is ever run.

use super::phrases;
use crate::text::Slice;

const MAX_WORDS: usize = 60;
const OPERATORS: [&str; 4] = ["&&", "||", ";", "|"];
/// They only show or sift what is there.
#[rustfmt::skip]
const READERS: [&str; 24] = [
    "ls", "cat", "head", "tail", "grep", "egrep", "rg", "find", "wc", "sed", "awk", "sort", "uniq",
    "cut", "tee", "jq", "echo", "pwd", "which", "tree", "file", "stat", "diff", "test",
];

phrases! {
    /// A URL, a host or a mailbox.
    pub ADDRESS: [
        r"://|\w@[\w-]+[.:]|\[email address\]|\b\d{1,3}(?:\.\d{1,3}){3}\b|localhost:\d",
        r"\w\.(?:com|org|net|io|dev|co|ai|app|cloud|xyz|cn|ru|example|internal|local|invalid)(?:[/:\x22'`.,;)]|$)",
    ], finds ["--registry=https://r.example", "git@host:x", "mirror.example.com/x"],
       leaves ["cart.test.ts", "pnpm@9", "./..."];

    DISCARDED_OUTPUT: [r">&\d|> ?/dev/null"], finds ["2>&1"], leaves ["> a.txt"];
    /// What makes one of the [`READERS`] write a file, or run another program.
    WRITING_ARGUMENT: [r">|\$\(|`|\btee\b|\bsed\b.* (?:-\w*i|--in-place)| -(?:delete|exec)"],
        finds ["sed -i s/a/b/ x", "echo a > b"], leaves ["grep -i a b"];
}

/// The words of a command with their quotes, and its operators, but no redirection and no pipe that
/// only sifts its output. `None` for a script of several lines or many words.
pub fn words(line: &str) -> Option<Vec<&str>> {
    let (mut words, mut rest, mut is_dropping) = (Vec::new(), line.trim(), false);
    while !rest.is_empty() {
        let (word, after) = rest.divide(word_length(rest)?);
        rest = after.trim_start_matches([' ', '\t']).trim_start_matches("\\\n");
        rest = rest.trim_start_matches([' ', '\t']);
        let redirection = word.trim_start_matches(['1', '2', '&']);
        if is_operator(word) {
            is_dropping = word == "|" && rest.split(' ').next().is_some_and(is_reader);
        }
        if redirection.starts_with(['>', '<']) {
            if redirection.ends_with(['>', '<']) {
                rest = rest.slice(word_length(rest)?..).trim_start();
            }
        } else if !is_dropping {
            words.push(word);
        }
    }
    (1..=MAX_WORDS).contains(&words.len()).then_some(words)
}

/// Of the word or operator at the start. `None` at a line's end, or in a quote that never ends.
fn word_length(text: &str) -> Option<usize> {
    if let Some(operator) = OPERATORS.iter().find(|operator| text.starts_with(**operator)) {
        return Some(operator.len());
    }
    let (mut quote, mut is_escaped) = (None, false);
    for (at, c) in text.char_indices() {
        match (quote, c) {
            _ if std::mem::take(&mut is_escaped) => {}
            (None | Some('"'), '\\') => is_escaped = true,
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '\n') => return None,
            (None, ' ' | '\t' | ';' | '|') => return Some(at),
            (None, '&') if text.slice(at..).starts_with("&&") => return Some(at),
            _ => {}
        }
    }
    quote.is_none().then_some(text.len())
}

pub fn is_operator(word: &str) -> bool {
    OPERATORS.contains(&word)
}

pub fn is_reader(program: &str) -> bool {
    READERS.contains(&program)
}

/// Resolves `path` against `directory` as text, since both come from a log of any system.
pub fn join_path(directory: &str, path: &str) -> String {
    let is_absolute = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
    if is_absolute || directory.is_empty() {
        return path.to_owned();
    }
    let mut directory = directory.trim_end_matches(['/', '\\']);
    let mut path = path.trim_start_matches("./");
    while let Some(rest) = path.strip_prefix("../") {
        match directory.rsplit_once(['/', '\\']) {
            Some((parent, name)) if name != ".." => (directory, path) = (parent, rest),
            None if !["", ".", "..", "~"].contains(&directory) => return rest.to_owned(),
            _ => break,
        }
    }
    format!("{directory}/{path}")
}

/// Returns `true` if `line` certainly changes no file.
pub fn is_read_only(line: &str) -> bool {
    let is_read_only_command = |command: &[&str]| match command {
        ["git", "status" | "diff" | "log" | "show", ..] | [_, "--help" | "--version"] => true,
        [program, ..] => is_reader(program),
        [] => true,
    };
    !WRITING_ARGUMENT.is_in(&DISCARDED_OUTPUT.remove_from(line))
        && words(line)
            .is_some_and(|words| words.split(|word| is_operator(word)).all(is_read_only_command))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_read_without_what_only_shapes_its_output() {
        for (line, form) in [
            ("make test 2>&1 | tail -5 | grep x", Some("make·test")),
            ("cd a&&make > log; ls 2> /dev/null", Some("cd·a·&&·make·;·ls")),
            ("git commit \\\n  -m \"a \\\" |\nb\"", Some("git·commit·-m·\"a \\\" |\nb\"")),
            ("echo a | xargs rm", Some("echo·a·|·xargs·rm")),
            ("cat <<END\na\nEND", None),
            ("echo 'open", None),
        ] {
            assert_eq!(words(line).map(|words| words.join("·")).as_deref(), form, "{line}");
        }
    }
}
