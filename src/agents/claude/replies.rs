//! What a user of Claude Code types into a tool's result: an answer to a question, or why they
//! refuse.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use crate::language::Authored;
use crate::sessions::json::Text;
use crate::sessions::questions;

const REFUSAL: &str = "The user doesn't want to proceed with this tool use.";
const BEFORE_FEEDBACK: &str = "the user said:";

/// Whether a row with a tool's result is worth parsing.
pub fn may_be_in(line: &[u8]) -> bool {
    // Each begins with a common byte, so three searches for a rare one are far faster than one for
    // all.
    static SIGNS: LazyLock<[Finder; 3]> =
        LazyLock::new(|| ["\"answers\"", "\"userFeedback\"", BEFORE_FEEDBACK].map(Finder::new));
    SIGNS.iter().any(|sign| sign.find(line).is_some())
}

/// The user's words in the error of a refused tool. Versions without `userFeedback` have them
/// nowhere else.
pub fn feedback_in(error: &str) -> Option<&str> {
    let (_, feedback) = error.strip_prefix(REFUSAL)?.split_once(BEFORE_FEEDBACK)?;
    feedback.split("\n\nNote: The user's next message").next()
}

/// The result of the `AskUserQuestion` tool. Answers and notes are by question.
#[derive(Deserialize)]
pub struct Answered {
    questions: Vec<Question>,
    answers: BTreeMap<String, Text>,
    #[serde(default)]
    annotations: BTreeMap<String, Annotation>,
}

#[derive(Deserialize)]
struct Question {
    #[serde(default)]
    options: Vec<Offer>,
}

#[derive(Deserialize)]
struct Offer {
    #[serde(default)]
    label: Text,
}

#[derive(Deserialize)]
struct Annotation {
    notes: Option<Text>,
}

impl Answered {
    /// Each question with what the user chose, and with what they typed.
    pub fn replies(&self) -> Vec<(&str, Authored)> {
        let mut replies = Vec::new();
        for (question, answer) in &self.answers {
            let typed = self.without_offers(answer);
            let note =
                self.annotations.get(question).and_then(|annotation| annotation.notes.as_deref());
            let note = note.filter(|note| note.trim() != typed.trim());
            replies.push((
                question.as_str(),
                questions::reply(&[answer], [typed].into_iter().chain(note)),
            ));
        }
        replies
    }

    /// Chosen options come first, with commas between them.
    fn without_offers<'a>(&self, mut answer: &'a str) -> &'a str {
        let labels = || {
            self.questions.iter().flat_map(|question| &question.options).map(|offer| &*offer.label)
        };
        let after = |answer: &'a str, label: &str| {
            let rest = answer.strip_prefix(label).filter(|_| !label.is_empty())?;
            if rest.is_empty() { Some(rest) } else { rest.strip_prefix(", ") }
        };
        while let Some(rest) =
            labels().filter_map(|label| after(answer, label)).min_by_key(|rest| rest.len())
        {
            answer = rest;
        }
        answer
    }
}
