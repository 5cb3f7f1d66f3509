//! The difference between a command that failed and the one that then worked.

use crate::language::{self, phrases, shell};
use crate::sessions::json;
use crate::{redact, text};

const MAX_REMOVED: usize = 3;
const MAX_ADDED: usize = 5;
const MAX_SHOWN_WORD_CHARS: usize = 48;
const ERROR_WORDS: usize = 6;
const PLACEHOLDER: &str = "…";

phrases! {
    /// An error that says that a command was called wrongly.
    MISUSE: [
        r"command not found|: not found$|no matches found|bad substitution|is not recognized as",
        r"(?:unknown|unrecogni[sz]ed|illegal|invalid|unexpected|unsupported|missing|no such) (?:\w+ )?(?:option|flag|(?:sub)?command|argument|script|task|target|field|recipe)",
        r"(?:script|command|task|recipe) \S* ?not found|no task \S+ found|no rule to make target|is not a \S+ command",
        r"^usage:|\bis required|\brequires? (?:an? )?(?:argument|value|option|-)|did you mean|no module named|no upstream",
        r"extra characters at the end|undefined label|invalid command code|unknown file extension|build constraints exclude",
        r"not a tty|ambiguous argument|unterminated substitute|was (?:replaced|renamed)|has been (?:removed|renamed)",
        r"unsupported ?(?:protocol|url)|relative import|minimum supported|not supported|adding_to_root|stable release channel",
        r"externally.managed",
    ], finds ["error: unrecognized subcommand 'bun'", "missing script: \"x\"", "script not found \"lint\""],
       leaves ["--- fail: testcart", "cat: a.txt: no such file or directory"];

    PROGRAM_OR_SUBCOMMAND: [r"^(?:\./)?[a-z][a-z:_-]*(?:3|2e)?$"],
        finds ["python3", "test:e2e", "./gradlew"], leaves ["a.py", "fix-123"];
    /// A subcommand that another subcommand follows.
    COMMAND_GROUP: [r"^(?:run|exec|pr|issue|repo|compose|worktree|stash|remote|pip)$"],
        finds ["pr"], leaves ["checkout"];
    OPTION: [r"^--?(?:[A-Za-z][A-Za-z-]*)?$"], finds ["-k", "--stat"], leaves ["--base=x", "-5"];
    PLAIN_OPERAND: [r"^[A-Za-z_.:-]+$"], finds ["manage.py", "."], leaves ["src/a.ts", "812"];
}

#[derive(Debug, Clone)]
pub struct CommandFix {
    pub failing: Vec<String>,
    pub working: Vec<String>,
    /// How many words the two have in common, before the change and after it.
    before: usize,
    after: usize,
    /// In lower case.
    pub error: String,
}

pub fn form(words: &[impl AsRef<str>]) -> i64 {
    json::mark(words.iter().map(AsRef::as_ref).collect::<Vec<_>>().join("\n")) as i64
}

pub fn form_of_head(words: &[impl AsRef<str>]) -> i64 {
    !form(head(words))
}

/// A program, with its subcommand if it has one.
fn head<T: AsRef<str>>(words: &[T]) -> &[T] {
    let is_subcommand = |word: &T| {
        let word = word.as_ref();
        !word.starts_with('-')
            && word.bytes().all(|it| it.is_ascii_lowercase() || b"-:".contains(&it))
    };
    &words[..words.len().min(1 + usize::from(words.get(1).is_some_and(is_subcommand)))]
}

impl CommandFix {
    /// `None` unless they differ in one short run of words.
    pub fn between(failing: &[&str], working: &[&str], error: &str) -> Option<Self> {
        let is_same = |(one, other): &(&&str, &&str)| one == other;
        let before = failing.iter().zip(working).take_while(is_same).count();
        let ends = failing[before..].iter().rev().zip(working[before..].iter().rev());
        let after = ends.take_while(is_same).count();
        let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
        let (failing, working, error) = (owned(failing), owned(working), error.to_lowercase());
        let fix = Self { failing, working, before, after, error };
        let is_small = fix.removed().len() <= MAX_REMOVED && fix.added().len() <= MAX_ADDED;
        (is_small && before + after > 0).then_some(fix)
    }

    pub fn removed(&self) -> &[String] {
        &self.failing[self.before..self.failing.len() - self.after]
    }

    pub fn added(&self) -> &[String] {
        &self.working[self.before..self.working.len() - self.after]
    }

    /// Where the part of the line begins in which the change lies.
    fn start(&self) -> usize {
        self.failing[..self.before]
            .iter()
            .rposition(|word| shell::is_operator(word))
            .map_or(0, |at| at + 1)
    }

    pub fn is_at_program(&self) -> bool {
        self.start() == self.before
    }

    /// Both commands, from the start of that part.
    pub fn changed_commands(&self) -> [&[String]; 2] {
        [&self.failing, &self.working].map(|words| &words[self.start()..])
    }

    /// The program of that part, as it failed and as it worked.
    pub fn programs(&self) -> [&str; 2] {
        [&self.failing, &self.working]
            .map(|words| words.get(self.start()).map_or("", String::as_str))
    }

    pub fn is_misuse(&self) -> bool {
        MISUSE.is_in(&self.error)
    }

    pub fn only_quotes(&self) -> bool {
        let bare = |words: &[String]| words.join(" ").replace(['"', '\'', '\\'], "");
        bare(self.removed()) == bare(self.added())
    }

    /// The same for fixes that make the same change after the same error, whatever the arguments.
    pub fn key(&self) -> String {
        let is_new_program =
            self.is_at_program() && !self.removed().is_empty() && !self.added().is_empty();
        let head = if is_new_program { &[] } else { head(&self.failing[self.start()..]) };
        let change = match self.only_quotes() {
            true => "quotes".to_owned(),
            false => format!("{:?} {:?}", essence(self.removed()), essence(self.added())),
        };
        let own: Vec<String> = language::steady_words(&self.failing.join(" ")).collect();
        let general = self
            .error
            .split_whitespace()
            .filter(|it| !it.trim_end_matches('.').contains(['/', '.']));
        let error = general.flat_map(language::steady_words).filter(|word| !own.contains(word));
        let error: Vec<String> = error.take(ERROR_WORDS).collect();
        format!("p{}", text::digest(format!("{head:?} {change} {error:?}"), 10))
    }

    /// If any of these works, the pitfall has gone.
    pub fn failing_forms(&self) -> Vec<i64> {
        let part = &self.failing[self.start()..];
        // What `npm run` does depends on the word after it.
        let names_one_thing =
            !head(part).iter().any(|word| ["run", "exec", "make"].contains(&&**word));
        let is_programs_fault = self.is_at_program() && self.is_misuse() && names_one_thing;
        let head = is_programs_fault.then(|| form_of_head(part));
        [form(&self.failing)].into_iter().chain(head).collect()
    }

    /// Both forms, without the operands that may belong to one task: paths, numbers and branches.
    pub fn text(&self) -> String {
        self.format_text(true)
    }

    /// Both forms, without any operand.
    pub fn general_text(&self) -> String {
        self.format_text(false)
    }

    fn format_text(&self, shows_operands: bool) -> String {
        let [failing, working] =
            [&self.failing, &self.working].map(|words| self.format_command(words, shows_operands));
        format!("`{failing}` keeps failing here; `{working}` works.")
    }

    fn format_command(&self, words: &[String], shows_operands: bool) -> String {
        let changed = self.before..words.len() - self.after;
        // The operands of these programs are branches and pull requests.
        let names_branches = words.iter().any(|word| word == "git" || word == "gh");
        let mut shown: Vec<String> = Vec::new();
        let mut expects_name = true;
        for (index, word) in words.iter().enumerate() {
            let is_listed_change = changed.contains(&index) && self.is_at_program();
            let is_name = expects_name && PROGRAM_OR_SUBCOMMAND.is_in(word);
            let is_general_operand = shows_operands && !names_branches && PLAIN_OPERAND.is_in(word);
            let is_general = is_name || is_general_operand || OPTION.is_in(word);
            let is_shown = shell::is_operator(word) || is_listed_change || is_general;
            shown.push(if is_shown && is_printable(word) { word.clone() } else { mask_word(word) });
            let is_program = index == 0 || shell::is_operator(&words[index - 1]);
            let follows_change = index == changed.end && self.is_at_program();
            expects_name = shell::is_operator(word)
                || is_listed_change
                || (is_program || follows_change) && word != "cd"
                || is_name && COMMAND_GROUP.is_in(word);
        }
        shown.dedup_by(|one, other| one == other && one == PLACEHOLDER);
        shown.join(" ")
    }
}

fn is_printable(word: &str) -> bool {
    word.chars().count() <= MAX_SHOWN_WORD_CHARS
        && !word.contains(['`', '\n'])
        && !word.contains(redact::MASK)
        && !shell::ADDRESS.is_in(&word.to_lowercase())
}

/// Keeps the name of an option, and the quotation marks around an operand.
fn mask_word(word: &str) -> String {
    match (word.split_once('='), word.chars().next()) {
        (Some((option, _)), _) if OPTION.is_in(option) => format!("{option}={PLACEHOLDER}"),
        (_, Some(quote @ ('"' | '\''))) => format!("{quote}{PLACEHOLDER}{quote}"),
        _ => PLACEHOLDER.to_owned(),
    }
}

/// Of words with options among them, the options: their values vary.
fn essence(words: &[String]) -> Vec<&String> {
    let has_options = words.first().is_some_and(|word| word.starts_with('-'));
    words.iter().filter(|word| !has_options || word.starts_with('-')).collect()
}
