//! The lines in which programs report an error.

use super::phrases;
use crate::text::Slice;

/// Errors are reported near the start or the end of a long output.
const MAX_SEARCHED_BYTES: usize = 32 << 10;
const MAX_LINE_BYTES: usize = 1000;
const MIN_WORDS: usize = 3;
const MAX_WORDS: usize = 16;
/// They say only that an error follows, or which shell met it, and people leave them out.
const LEAD_INS: [&str; 12] =
    ["error", "err", "e", "fatal", "panic", "uncaught", "npm", "bash", "zsh", "sh", "eval", "line"];

phrases! {
    /// Unlike other phrases it sees text in its own letter case.
    REPORT: [
        r"^\W*(?:\[[\w:. -]+\]\W*)?(?:(?i:error|fatal|panic)(?:\[\w+\]| TS\d+)?:|ERROR\b|ERR_\w+)",
        r"^\W*(?:npm (?:ERR!|error) |FAIL(?:ED)?\b:? +\S|E {2,}\w|\(fail\) )",
        r"^\W*(?:Uncaught |Caused by: )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?: ",
        r"^[\w./~-]+: (?:[\w./-]+: )?(?:(?i:error|fatal)\b|\*\*\* |cannot |can't )",
        r"^[\w./~-]+(?:\(\d+,\d+\):|:\d+:\d+ -|:\d+:) (?:fatal )?error\b",
        r"^[\w./~-]+\.\w+:\d+:\d+: [a-zA-Z\x22]",
        r": (?:command not found|not found$|no matches found|(?i:no such file|permission denied))",
        r"^(?:[\w./-]+: )?(?i:unknown|unrecognized|illegal|invalid) (?:option|flag|command|argument)",
        r": No module named |' panicked at |' is not recognized as ",
    ], finds [
        "error[E0308]: mismatched types", "[build] Error: no such script", "TypeError: x is null",
        "--- FAIL: TestCart (0.00s)", "src/a.ts(3,1): error TS2304: no name", "a.go:3:9: undefined: x",
        "zsh: command not found: python", "make: *** No rule to make target", "cat: illegal option -- A",
    ], leaves [
        "12: return fmt.Errorf(\"error: %w\", err)", "0 errors, 0 failed", "Error handling is explicit",
        "FAIL", "src/a.rs:12:    // error: none",
    ];

    /// What a failed command says without a word of what went wrong.
    EMPTY_TALK: [r"^\W*(?:npm (?:ERR!|error) (?:code \w+)?)?$|^\[(?:stderr|exit code: \d+)\]$"],
        finds ["npm ERR! code ENOENT", "[stderr]", "---"], leaves ["npm ERR! Missing script"];
}

/// The lines of some output, or of a paste, that plainly report an error.
pub fn error_lines(output: &str) -> impl Iterator<Item = &str> {
    let (start, rest) = output.divide(MAX_SEARCHED_BYTES);
    let end = rest.slice(rest.len().saturating_sub(MAX_SEARCHED_BYTES)..);
    let lines = start.lines().chain(end.lines()).map(str::trim);
    lines
        .filter(|line| line.len() < MAX_LINE_BYTES && REPORT.is_in(line) && !EMPTY_TALK.is_in(line))
}

/// The line that best says why a command has failed.
pub fn reason_for_failure(output: &str) -> Option<&str> {
    let last = || output.lines().map(str::trim).rfind(|line| !EMPTY_TALK.is_in(line));
    error_lines(output).next().or_else(last)
}

/// The words of a text in lower case, without what differs from one run to the next: numbers,
/// hashes and the folders of a path.
pub fn steady_words(text: &str) -> impl Iterator<Item = String> {
    let names = text.split_whitespace().filter_map(|it| it.rsplit(['/', '\\']).next());
    let words = names.flat_map(|name| name.split(|c: char| !c.is_alphanumeric()));
    let is_number = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            || word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    words.filter(move |word| !word.is_empty() && !is_number(word)).map(str::to_lowercase)
}

/// What is the same each time an error is met. `None` if that is too little to know it by.
pub fn error_signature(line: &str) -> Option<String> {
    let words = steady_words(line).skip_while(|word| LEAD_INS.contains(&word.as_str()));
    let words: Vec<String> = words.take(MAX_WORDS).collect();
    (words.len() >= MIN_WORDS).then(|| words.join(" ") + " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_explained_by_its_first_report_or_else_its_last_words() {
        let output = "> build\nnpm ERR! code 1\nnpm ERR! Missing script: x\nerror: task failed";
        assert_eq!(reason_for_failure(output), Some("npm ERR! Missing script: x"));
        assert_eq!(
            reason_for_failure("a\nAPP_ENV is unset\n[exit code: 1]"),
            Some("APP_ENV is unset")
        );
        assert_eq!(reason_for_failure("\n"), None);
    }

    #[test]
    fn an_error_keeps_its_signature_from_run_to_run() {
        assert_eq!(
            error_signature("Error: /srv/a/cart.ts:12 lost lock 9f3ab21c after 30s"),
            error_signature("~/b/cart.ts:98 lost lock abcdef12 after 2s")
        );
        assert_eq!(error_signature("error: exit 1"), None);
    }
}
