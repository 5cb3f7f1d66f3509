//! Which parts of a user's message a person typed. Logs, hooks and the plugin all ask here.
//!
//! Only the text is judged. What a log's own fields say, such as that a timer sent it, is for its
//! reader to add.

use super::elements::{Element, inside, without_elements};
use super::phrases;
use crate::text::Slice;

/// What a front end wraps around the words that it adds.
#[rustfmt::skip]
const ADDED_ELEMENTS: [&str; 7] = [
    "system-reminder", "system_instruction", "system-instruction", "ide_opened_file",
    "ide_selection", "ide_diagnostics", "user-prompt-submit-hook",
];

/// How an agent's own notices and context begin.
#[rustfmt::skip]
const CONTEXT_OPENINGS: [&str; 21] = [
    "<local-command-", "<task-notification>", "<bash-input>", "<bash-std", "<teammate-message",
    "[Request interrupted by user", "Stop hook feedback:", "This session is being continued",
    "Caveat: The messages below", "# AGENTS.md instructions", "<environment_context>", "<skill>",
    "<turn_aborted>", "<user_shell_command>", "<subagent_notification>", "<hook_prompt",
    "<recommended_plugins>", "<goal_context>", "<user_instructions>", "<user_action>",
    "Another language model started to solve",
];

/// How the prompts of models, schedules and hooks begin.
#[rustfmt::skip]
const GENERATED_OPENINGS: [&str; 12] = [
    PLAN_OPENING, "PLEASE IMPLEMENT THIS PLAN:", "Another Claude session sent a message", "<cross-session-message",
    "<scheduled-task", "<heartbeat>", "Operation stopped by hook:", "The user wants to clarify these questions.",
    "Base directory for this skill:", "<agent-message", "<codex_delegation>",
    "The app was quit while you were working",
];
const PLAN_OPENING: &str = "Implement the following plan:";

/// Codex's IDE and desktop clients put these first, and the request under a heading of its own.
const EDITOR_OPENINGS: [&str; 4] = [
    "# Context from my IDE setup",
    "# Files mentioned by the user",
    "# Response annotations",
    "# Diff comments",
];
const REQUEST_HEADINGS: [&str; 2] = ["## My request:", "## My request for Codex:"];

/// Their arguments are for the command alone. Those of `/plan` and of the user's own commands are
/// prompts.
#[rustfmt::skip]
const BUILT_IN_COMMANDS: [&str; 16] = [
    "goal", "compact", "loop", "schedule", "clear", "rename", "resume", "export", "model", "config",
    "feedback", "bug", "statusline", "add-dir", "btw", "memory",
];

phrases! {
    /// The user's wish that something is not kept.
    OFF_THE_RECORD: [
        concat!(
            r"\b(?:{dont}|no need to) (?:save|store|record|{remember}|note) (?:any of )?(?:this",
            r"|that|the following|what follows)(?: anywhere| please| though",
            r"| for later)* ?(?:[:,.!;\n]|- |—|$|but )",
        ),
        concat!(
            r"\b(?:{dont}|never|no need to) (?:save|store|record|keep|add|put|write",
            r"|commit) (?:any of )?(?:{it}|anything) (?:(?:to|in|into|as) (?:a |the |your ",
            r"|any )?(?:long[- ]term )?(?:memory|notes)\b|down\b)",
        ),
        r"\b{dont} {remember} (?:that \w|it\b)|\boff the record\b",
        r"\bnot for (?:your |the )?memory\b",
        concat!(
            r"(?:不要|别|不用|不必|无需|请勿)(?:把{c}{0,6})?(?:(?:记住|记下来?|记)(?:这{c}{0,3})?",
            r"|(?:记录|保存|存)这(?:条|个|段|句)话?|(?:保存|存|记|写)(?:到|进|入)记忆里?)(?:：|:",
            r"|，|,|。|\n|$)",
        ),
    ], finds ["don't save this: x", "do not remember this. x",
              "x, but don't put that in your memory", "不要记住这条：x"],
       leaves ["don't save this file", "never store it in the database",
               "i don't remember writing it", "don't add that, use x", "不要保存草稿"];

    /// A whole prompt that asks this of the previous prompt.
    WITHDRAWAL: [
        concat!(
            r"^(?:(?:wait|no|oh|oops|sorry|actually|please|hold on|on second thought)[ ,.!]+)*",
            r"{dont} (?:save|store|record|{remember}) that",
            r"(?: (?:to|in|into) (?:your )?memory\b[^\n:]{0,60}|,? (?:please|after all|though))?{end}",
        ),
        r"^(?:等等|算了|不对|，| )*(?:刚才那(?:条|个|句))?(?:不要|别|不用)(?:记住?|记录|保存)(?:刚才那(?:条|个|句)|那(?:条|个|句))?了?{end}",
    ], finds ["wait, don't save that.", "no dont save that to memory, it was a one-off"],
       leaves ["don't save that file", "don't save that: x", "x. don't save that"];

    /// "I don't remember that" and "we don't store it" ask for nothing.
    SUBJECT: [
        r"\b(?:i|we|you|they|it)(?: \w+ly| just| still)? $|我$",
    ], finds ["i really "], leaves ["please "];
}

/// One block of a message that stands in the user's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Authored {
    /// A person's prompt, without what programs added and what the person asked not to have kept.
    /// It may be empty.
    Typed(String),
    /// The same, if they did ask that of some part. What answers it may repeat that part.
    Confided(String),
    /// "Don't save that", of the previous prompt.
    Withdrawal,
    /// A prompt that a model or a program wrote, or that is meant for a built-in command.
    Generated(String),
    /// Context or a notice, which is no prompt.
    Context,
}

impl Authored {
    pub fn read(block: &str) -> Self {
        let is_added = |element: &Element| element.is_one_of(&ADDED_ELEMENTS);
        let text = without_elements(block, is_added);
        let mut words = text.trim();
        let opens_with = |words: &str, openings: &[&str]| {
            openings.iter().any(|opening| words.starts_with(opening))
        };
        if opens_with(words, &CONTEXT_OPENINGS) {
            return Self::Context;
        }
        match request_in(words) {
            Some(request) if !opens_with(words, &GENERATED_OPENINGS) => words = request,
            None if opens_with(words, &EDITOR_OPENINGS) => return Self::Context,
            _ => {}
        }

        let mut command = words.strip_prefix('/').and_then(|line| line.split_whitespace().next());
        if words.starts_with("<command-") {
            command = inside(words, "command-name").map(|name| name.trim_start_matches('/'));
            words = inside(words, "command-args").unwrap_or_default().trim();
        }
        let is_automation = words.starts_with("Automation:") && words.contains("Automation ID:");
        let is_for_command = command.is_some_and(|name| BUILT_IN_COMMANDS.contains(&name));
        if words.is_empty() {
            Self::Context
        } else if let Some(replies) = parse_question_replies(words) {
            Self::read_all(replies.iter().map(|reply| reply.answer.as_str()))
        } else if let Some(feedback) = feedback_on_plan(words) {
            Self::of_person(feedback)
        } else if is_automation || is_for_command || opens_with(words, &GENERATED_OPENINGS) {
            Self::Generated(keepable(words))
        } else {
            Self::of_person(words)
        }
    }

    fn of_person(words: &str) -> Self {
        match keepable(words) {
            kept if kept.len() == words.trim().len() => Self::Typed(kept),
            _ if WITHDRAWAL.is_in(&words.trim().to_ascii_lowercase()) => Self::Withdrawal,
            kept => Self::Confided(kept),
        }
    }

    /// A message of several blocks. If a person typed any, those are the message.
    pub fn read_all<'a>(blocks: impl Iterator<Item = &'a str>) -> Self {
        blocks.map(Self::read).fold(Self::Context, |message, block| match (message, block) {
            (Self::Typed(first), Self::Typed(next)) => Self::Typed(format!("{first}\n{next}")),
            (
                Self::Typed(first) | Self::Confided(first),
                Self::Typed(next) | Self::Confided(next),
            ) => Self::Confided(format!("{first}\n{next}")),
            (Self::Generated(first), Self::Generated(next)) => {
                Self::Generated(format!("{first}\n{next}"))
            }
            (message, Self::Context) | (message @ (Self::Typed(_) | Self::Confided(_)), _) => {
                message
            }
            (_, block) => block,
        })
    }

    /// For a prompt that a log shows to be no person's.
    pub fn into_generated(self) -> Self {
        match self {
            Self::Typed(words) | Self::Confided(words) => Self::Generated(words),
            Self::Withdrawal => Self::Context,
            Self::Generated(_) | Self::Context => self,
        }
    }

    pub fn typed(self) -> Option<String> {
        if let Self::Typed(words) | Self::Confided(words) = self {
            Some(words).filter(|words| !words.is_empty())
        } else {
            None
        }
    }
}

/// The user's answer to one of Codex's asynchronous questions.
#[derive(serde::Deserialize)]
pub struct QuestionReply {
    pub answer: String,
}

/// Returns `None` unless `message` holds such answers.
pub fn parse_question_replies(message: &str) -> Option<Vec<QuestionReply>> {
    let request = request_in(message).unwrap_or(message).trim();
    let json = request
        .strip_prefix("<send_user_message_question_reply>")?
        .strip_suffix("</send_user_message_question_reply>")?;
    // One answer may stand without a list. Nothing of a malformed reply counts as typed.
    let single = || serde_json::from_str(json).map(|reply| vec![reply]);
    Some(serde_json::from_str(json).or_else(|_| single()).unwrap_or_default())
}

/// What follows the last heading of a request. An earlier one may stand in the selected text.
fn request_in(text: &str) -> Option<&str> {
    let end_of = |heading: &&str| {
        let start =
            text.rfind(heading).filter(|&at| at == 0 || text.slice(..at).ends_with('\n'))?;
        Some(start + heading.len())
    };
    REQUEST_HEADINGS.iter().filter_map(end_of).max().map(|end| text.slice(end..).trim())
}

/// Claude Code adds what the user typed on approving a plan, after its own last words.
fn feedback_on_plan(text: &str) -> Option<&str> {
    let (_, after_plan) =
        text.strip_prefix(PLAN_OPENING)?.rsplit_once("read the full transcript at: ")?;
    Some(after_plan.split_once("\nUser feedback on this plan: ")?.1)
}

/// Without `<private>` elements, and whatever follows "don't save this".
fn keepable(words: &str) -> String {
    let words = without_elements(words, |element| element.name.eq_ignore_ascii_case("private"));
    let lower = words.to_ascii_lowercase();
    // Most prompts have none of these, and then no pattern is compiled.
    let may_object =
        ["n't ", "n’t ", "dont ", "not ", "never ", "no need", "the record", "记", "存"];
    if !may_object.iter().any(|word| lower.contains(word)) {
        return words.trim().to_owned();
    }
    let mut searched = 0;
    while let Some(found) = OFF_THE_RECORD.find(lower.slice(searched..)) {
        let wish = searched + found.start..searched + found.end;
        searched = wish.end;
        if SUBJECT.is_in(lower.slice(wish.start.saturating_sub(24)..wish.start)) {
            continue;
        }
        // Without a colon after it, "this" may as well be any of what came before.
        let points_ahead = lower.slice(wish.clone()).ends_with([':', '：'])
            || lower.slice(wish.end..).starts_with([':', '：']);
        return words.slice(..if points_ahead { wish.start } else { 0 }).trim().to_owned();
    }
    words.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_programs_add_is_taken_out() {
        for message in [
            "<system_instruction>\nNever push.\n</system_instruction>\n\nfix it",
            "# Files mentioned by the user:\n\n## a.png\n\n## My request:\nfix it",
            "# Context from my IDE setup:\n## My request: no\n## My request for Codex:\nfix it",
            "<command-name>/plan</command-name><command-args>fix it</command-args>",
            "Implement the following plan:\n\nx\n\nread the full transcript at: a\n\nUser feedback on this plan: fix it",
        ] {
            assert_eq!(Authored::read(message), Authored::Typed("fix it".to_owned()), "{message}");
        }
    }

    #[test]
    fn plans_schedules_peers_and_built_in_commands_are_no_persons_prompts() {
        for message in [
            "Implement the following plan:\n\nUser feedback on this plan: never push",
            "# Context from my IDE setup:\n## My request:\nPLEASE IMPLEMENT THIS PLAN:\nx",
            "Automation: Triage\nAutomation ID: triage\n\nNever ask.",
            "Another Claude session sent a message:\nx",
            "/goal never stop",
            "<command-name>/compact</command-name><command-args>drop the logs</command-args>",
        ] {
            assert!(matches!(Authored::read(message), Authored::Generated(_)), "{message}");
        }
    }

    #[test]
    fn what_the_user_wants_unsaved_is_left_out() {
        for (message, kept) in [
            ("a <private>b</private>c <PRIVATE>d", "a c"),
            ("we strip `<private>` tags", "we strip `<private>` tags"),
            ("Use tabs. Don't save this: we sell in May.\n\nFix it.", "Use tabs."),
            ("We sell in May.\n\nThe buyer is Hooli. Don't remember that.", ""),
            ("We sell in May.\n\nDo not save that to memory", ""),
            ("I don't remember that. Fix it.", "I don't remember that. Fix it."),
        ] {
            let typed = if kept == message { Authored::Typed } else { Authored::Confided };
            assert_eq!(Authored::read(message), typed(kept.to_owned()));
        }
    }
}
