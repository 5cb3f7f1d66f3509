//! Parses the rows of a Claude Code log. A turn runs from one prompt to the next.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::replies::{self, Answered};
use super::rewinds::RowTree;
use super::{actions, known};
use crate::language::Authored;
use crate::sessions::actions::Arguments;
use crate::sessions::census::is_listed;
use crate::sessions::events::Events;
use crate::sessions::json::{self, Block, Content, Text, has_word, text};
use crate::sessions::{Depth, Parser, Role};

/// No reply follows these.
const ENDINGS: [&str; 3] = ["[Request interrupted by user", "<local-command-std", "<bash-std"];

/// Whether Claude Code was started as `claude -p`, through the SDK, or by a workflow.
pub fn is_scripted_entrypoint(entrypoint: &str) -> bool {
    entrypoint.starts_with("sdk") || entrypoint.ends_with("github-action")
}

/// What is large stays unparsed until the row is known to be wanted.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Row<'a> {
    #[serde(rename = "type")]
    pub kind: Option<Text>,
    subtype: Option<Text>,
    uuid: Option<Text>,
    parent_uuid: Option<Text>,
    /// In a `last-prompt` row: the first row that a rewind has abandoned.
    cut_uuid: Option<Text>,
    pub session_id: Option<Text>,
    pub timestamp: Option<Text>,
    pub cwd: Option<Text>,
    version: Option<&'a RawValue>,
    tool_denial_kind: Option<&'a RawValue>,
    /// In a `host-row`: a call that a Code Mode script made, or its result.
    block: Option<&'a RawValue>,
    git_branch: Option<Text>,
    relocated_cwd: Option<Text>,
    worktree_session: Option<Worktree>,
    pub is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    is_api_error_message: Option<bool>,
    origin: Option<Origin>,
    prompt_source: Option<Text>,
    turn_origin: Option<Text>,
    row_source: Option<Text>,
    entrypoint: Option<Text>,
    user_feedback: Option<Text>,
    feedback_typed: Option<bool>,
    #[serde(borrow)]
    pub message: Option<Said<'a>>,
    attachment: Option<&'a RawValue>,
    tool_use_result: Option<&'a RawValue>,
    plan_content: Option<&'a RawValue>,
}

impl Row<'_> {
    /// Editors and the desktop app are built on the SDK too, and have entry points of their own.
    fn is_scripted(&self) -> bool {
        match text(&self.entrypoint) {
            "" | "cli" => text(&self.prompt_source) == "sdk",
            entrypoint => is_scripted_entrypoint(entrypoint),
        }
    }

    /// Whether its fields say that Claude Code itself wrote it.
    fn is_machines(&self) -> bool {
        self.is_meta == Some(true)
            || self.is_compact_summary == Some(true)
            || text(&self.prompt_source) == "system"
            || text(&self.turn_origin) == "scheduled"
            || !is_human(&self.origin)
    }

    fn content(&self) -> Result<Content, String> {
        if let Some(block) = self.block {
            return Ok(Content(vec![json::parse(block.get().as_bytes())?]));
        }
        Content::of(self.message.as_ref().and_then(|message| message.content))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Worktree {
    original_cwd: Option<Text>,
    worktree_path: Option<Text>,
}

#[derive(Deserialize)]
struct Origin {
    kind: Option<Text>,
}

#[derive(Deserialize)]
pub struct Said<'a> {
    model: Option<Text>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attachment<'a> {
    #[serde(rename = "type")]
    kind: Option<Text>,
    command_mode: Option<Text>,
    origin: Option<Origin>,
    is_meta: Option<bool>,
    #[serde(borrow)]
    prompt: Option<&'a RawValue>,
}

fn is_human(origin: &Option<Origin>) -> bool {
    origin.as_ref().and_then(|origin| origin.kind.as_deref()).is_none_or(|kind| kind == "human")
}

/// A string's own quotes are escaped, so a quoted word is found only as a key or a whole value.
pub fn is_result(line: &[u8]) -> bool {
    has_word(line, "\"tool_result\"") && has_word(line, "\"tool_use_id\"")
}

/// Such a row repeats what a tool or a subagent is doing, often at length.
pub fn is_progress(line: &[u8]) -> bool {
    has_word(&line[..line.len().min(600)], r#""type":"progress","data":"#)
}

#[derive(Default)]
pub struct Rows {
    is_subagent: bool,
    /// Of the latest row that had one.
    time: i64,
    /// The calls of MCP tools, whose servers could word an error as a refusal of the user's.
    foreign_calls: HashSet<String>,
    has_met_command: bool,
    tree: RowTree,
}

impl Parser for Rows {
    fn read(&mut self, line: &[u8], events: &mut Events) -> Result<(), String> {
        // Tools' results are most of a log, and searching one takes a tenth of the time of parsing
        // it.
        if is_progress(line) {
            return Ok(());
        }
        let is_result = is_result(line);
        if is_result
            && events.depth < Depth::Everything
            && !actions::may_end_in(line, events)
            && !replies::may_be_in(line)
        {
            return Ok(());
        }
        let row: Row = json::parse(line)?;
        events.branch(text(&row.git_branch));
        self.time = json::millis(&row.timestamp).unwrap_or(self.time);
        events.is_scripted = row.is_scripted();
        let is_sidechain = row.is_sidechain == Some(true);
        // A row's directory follows every `cd` of the agent's. The session stays in its first until
        // it is moved.
        if let Some(cwd) = &row.cwd {
            events.first_directory(cwd);
        }
        events.census.set_version(row.version.map_or("", RawValue::get).trim_matches('"'));
        let is_notification = match text(&row.kind) {
            "user" => !is_result,
            kind => {
                kind == "queue-operation"
                    || kind == "attachment" && has_word(line, "\"queued_command\"")
            }
        };
        if is_notification && events.wants_actions && has_word(line, "<task-notification>") {
            actions::end_background_tasks(line, events);
        }
        match text(&row.kind) {
            _ if is_sidechain && !self.is_subagent => {}
            "last-prompt" => {
                if let Some(uuid) = &row.cut_uuid {
                    self.tree.rewind_from(uuid, events);
                }
            }
            "host-row" if !is_result => self.calls(&row.content()?, events),
            "relocated" => {
                if let Some(cwd) = &row.relocated_cwd {
                    events.directory(cwd);
                }
            }
            "worktree-state" => {
                if let Some(Worktree { original_cwd: Some(original), worktree_path: Some(path) }) =
                    &row.worktree_session
                {
                    events.worktree(path, original);
                }
            }
            "user" | "host-row" if is_result => self.result(&row, line, events)?,
            "user" => {
                self.user(&row, line, if is_sidechain { Role::Agent } else { Role::Human }, events)?
            }
            "assistant" => self.assistant(&row, line, events)?,
            "attachment" if !is_sidechain && has_word(line, "\"queued_command\"") => {
                self.queued(&row, events)?
            }
            "system" if matches!(text(&row.subtype), "turn_duration" | "local_command") => {
                events.rest(self.time)
            }
            kind if !is_listed(kind, known::ROWS) => events.census.count_unknown_row(kind, line),
            _ => {}
        }
        if let Some(uuid) = &row.uuid {
            self.tree.add_row(uuid, events);
        }
        Ok(())
    }

    fn has_met_command(&self) -> bool {
        self.has_met_command
    }
}

impl Rows {
    pub fn new(is_subagent: bool, time: i64) -> Self {
        Self { is_subagent, time, ..Self::default() }
    }

    fn user(
        &mut self,
        row: &Row,
        line: &[u8],
        role: Role,
        events: &mut Events,
    ) -> Result<(), String> {
        if row.is_machines() {
            if events.wants_machine_prompts {
                events.say(Role::Agent, text(&row.uuid), &row.content()?.text(), self.time);
            }
            return Ok(());
        }
        let content = row.content()?;
        self.has_met_command |= content.texts().any(|text| text.starts_with("<command-"));
        let mut message = Authored::read_all(content.texts());
        // A plan's text tells what the user added to it. Its field counts where that text is not
        // known.
        let is_unknown_plan = row.plan_content.is_some()
            && !content.text().contains("\nUser feedback on this plan: ");
        // Every typed row is "local". A built-in command's starts with its name, and the user's own
        // with its message.
        let is_built_in = |block: &str| {
            block.starts_with("<command-name>") && !block.starts_with("<command-name>/plan<")
        };
        if is_unknown_plan || text(&row.row_source) == "local" && content.texts().any(is_built_in) {
            message = message.into_generated();
        }
        if message != Authored::Context {
            if has_word(line, "\"parentUuid\"") {
                self.tree.add_prompt(text(&row.uuid), text(&row.parent_uuid), events);
            }
            events.start(None, self.time);
            if let Some(cwd) = &row.cwd {
                events.visit(cwd);
            }
            events.prompt(role, |words| self.id_of(row, words), &message, self.time);
        } else if content.texts().any(|text| ENDINGS.iter().any(|ending| text.starts_with(ending)))
        {
            events.rest(self.time);
        }
        Ok(())
    }

    /// A tool's result, in which the user may have answered a question or said why they refuse.
    fn result(&self, row: &Row, line: &[u8], events: &mut Events) -> Result<(), String> {
        let (content, has_reply) = (row.content()?, !self.is_subagent && replies::may_be_in(line));
        let mut feedback = row
            .user_feedback
            .as_deref()
            .filter(|_| row.feedback_typed == Some(true))
            .map(str::to_owned);
        for block in &content.0 {
            let output = Content::of(block.content.as_deref())?.text();
            if events.depth == Depth::Everything {
                events.result(&block.tool_use_id, &output, self.time);
            }
            actions::end(block, &output, row.tool_denial_kind.is_some(), events);
            let is_refusable =
                block.is_error == Some(true) && !self.foreign_calls.contains(&*block.tool_use_id);
            if is_refusable && row.user_feedback.is_none() {
                feedback = replies::feedback_in(&output).map(str::to_owned).or(feedback);
            }
        }
        if !has_reply {
            return Ok(());
        }
        if let Some(feedback) = feedback {
            events.prompt(
                Role::Human,
                |words| self.id_of(row, words),
                &Authored::read(&feedback),
                self.time,
            );
        }
        let answered = row
            .tool_use_result
            .and_then(|result| json::parse::<Answered>(result.get().as_bytes()).ok());
        for (question, answer) in answered.iter().flat_map(Answered::replies) {
            events.answer(text(&row.uuid), question, &answer, self.time);
        }
        Ok(())
    }

    /// A message typed while the agent was at work.
    fn queued(&self, row: &Row, events: &mut Events) -> Result<(), String> {
        let it: Attachment = json::parse(row.attachment.map_or("{}", RawValue::get).as_bytes())?;
        let is_prompt = (text(&it.kind), text(&it.command_mode)) == ("queued_command", "prompt");
        let is_typed = it.is_meta != Some(true) && is_human(&it.origin) && !row.is_machines();
        if is_prompt && (is_typed || events.wants_machine_prompts) {
            let message = Authored::read_all(Content::of(it.prompt)?.texts());
            let role = if is_typed { Role::Human } else { Role::Agent };
            events.prompt(role, |words| self.id_of(row, words), &message, self.time);
        }
        Ok(())
    }

    fn assistant(&mut self, row: &Row, line: &[u8], events: &mut Events) -> Result<(), String> {
        if has_word(line, "\"mcp__") {
            let calls =
                row.content()?.0.into_iter().filter(|block| block.name.starts_with("mcp__"));
            self.foreign_calls.extend(calls.map(|call| call.id.to_string()));
        }
        let is_models =
            |it: &&Said| text(&it.model) != "<synthetic>" && row.is_api_error_message != Some(true);
        let needs_content = events.depth >= Depth::Conversation || events.wants_actions;
        if let Some(message) = row.message.as_ref().filter(|it| needs_content && is_models(it)) {
            let content = Content::of(message.content)?;
            if events.depth >= Depth::Conversation {
                events.say(Role::Assistant, text(&row.uuid), &content.text(), self.time);
            }
            self.calls(&content, events);
        }
        if has_word(line, "\"tool_use\"") {
            events.work(self.time)
        } else {
            events.rest(self.time)
        }
        Ok(())
    }

    fn calls(&self, content: &Content, events: &mut Events) {
        for call in content.0.iter().filter(|block: &&Block| &*block.kind == "tool_use") {
            let input = call.input.as_deref().map_or("", RawValue::get);
            events.census.count_call(&call.name, known::TOOLS);
            if &*call.name == "ExitPlanMode" && events.depth >= Depth::Conversation {
                events.say(Role::Assistant, "", &Arguments::read(input).plan, self.time);
            }
            if events.depth == Depth::Everything {
                events.call(&call.id, &call.name, input, self.time);
            }
            actions::begin(call, input, self.time, events);
        }
    }

    /// The same in a fork, which copies rows with their ids and times.
    fn id_of(&self, row: &Row, words: &str) -> String {
        format!(
            "{} {words}",
            row.uuid.as_ref().map_or(self.time.to_string(), |uuid| uuid.to_string())
        )
    }
}
