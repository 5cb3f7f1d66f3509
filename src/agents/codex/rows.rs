//! Parses the rows of a Codex log.
//!
//! Each message is logged twice: as an event, which is what the screen showed, and as an item,
//! which is what the model saw, injected context included. Events are believed, and items count
//! only in a turn that has none.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::actions::Actions;
use super::known;
use crate::language::{self, Authored};
use crate::sessions::census::is_listed;
use crate::sessions::events::Events;
use crate::sessions::json::{self, Content, Text, text};
use crate::sessions::questions::{self, Question, questions_in};
use crate::sessions::{Depth, Header, Parser, Role};

/// How the `turn_trigger` of a turn that no person began starts.
const MACHINE_TRIGGERS: [&str; 7] =
    ["automation", "guardian", "app_tool", "mcp_event", "goal", "daemon", "memory_consolidation"];
/// Codex's `/import` copies Claude Code's rows under such ids, plans and summaries too, all with
/// the import's time.
const IMPORTED_TURN: &str = "external-import-turn-";

/// A block that is one element is taken for injected context, of a kind that this version does not
/// know.
fn is_one_element(block: &str) -> bool {
    let name = block.trim().strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    name.is_some_and(|name| block.trim().ends_with(&format!("</{name}>")))
}

#[derive(Deserialize)]
pub struct Row<'a> {
    #[serde(rename = "type")]
    pub kind: Option<Text>,
    pub record_type: Option<Text>,
    pub timestamp: Option<Text>,
    ordinal: Option<u64>,
    #[serde(borrow)]
    pub payload: Option<&'a RawValue>,
}

/// The fields that we read, of all types of payload.
#[derive(Deserialize)]
struct Payload<'a> {
    #[serde(rename = "type")]
    kind: Option<Text>,
    role: Option<Text>,
    turn_id: Option<Text>,
    cwd: Option<Text>,
    name: Option<Text>,
    namespace: Option<Text>,
    call_id: Option<Text>,
    num_turns: Option<usize>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    #[serde(alias = "input")]
    arguments: Option<&'a RawValue>,
    output: Option<&'a RawValue>,
    item: Option<&'a RawValue>,
    /// Of a plan.
    text: Option<&'a RawValue>,
    /// Of a `local_shell_call`.
    action: Option<&'a RawValue>,
    /// Of an asynchronous question.
    questions: Option<&'a RawValue>,
    turn_attribution: Option<&'a RawValue>,
    history_base: Option<&'a RawValue>,
    #[serde(rename = "internal_chat_message_metadata_passthrough")]
    labels: Option<Labels>,
}

/// Any other value, or none, is null.
fn parse_value(json: Option<&RawValue>) -> Value {
    json.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()
}

#[derive(Deserialize)]
struct Labels {
    content_item_kinds: Option<Vec<Text>>,
}

/// Whether a row is one of the large ones that hold no message. Codex writes the types first; a row
/// in another order is parsed.
fn is_bulk(line: &[u8]) -> bool {
    static KINDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let payloads = [
            "function_call_output",
            "custom_tool_call_output",
            "reasoning",
            "exec_command_end",
            "token_count",
        ];
        let starts = payloads.map(|kind| format!(r#""payload":{{"type":"{kind}""#));
        AhoCorasick::new(
            starts.into_iter().chain([r#""item":{"type":"CommandExecution""#.to_owned()]),
        )
        .expect("they are few and short")
    });
    KINDS.is_match(&line[..line.len().min(300)])
}

pub struct Rows {
    prompter: Role,
    /// The id of the session that this one descends from, or else its own.
    family: String,
    /// Rows before this are a copy of the parent's.
    first_ordinal: u64,
    time: i64,
    /// Whether a task is under way, if the log marks tasks at all.
    task: Option<bool>,
    turn_id: String,
    /// Whether the model has spoken or acted since the last prompt.
    is_answered: bool,
    /// What `request_user_input` has asked, by call and then by question.
    questions: HashMap<String, BTreeMap<String, Question>>,
    /// The answers that asynchronous questions have offered. `None` before the first question.
    offered_options: Option<HashSet<String>>,
    is_machine_turn: bool,
    /// The ordinal of the next row, if it has none of its own.
    next_ordinal: u64,
    /// The first ordinal and the number of each task that no revert has dropped.
    tasks: Vec<(u64, u32)>,
    /// Whether the next header is that of a revert.
    expects_revert: bool,
    actions: Actions,
}

impl Parser for Rows {
    fn read(&mut self, line: &[u8], events: &mut Events) -> Result<(), String> {
        self.next_ordinal += 1;
        let is_awaited = !self.questions.is_empty() || self.actions.has_pending_call(events);
        let is_action = || events.wants_actions && json::has_word(line, "\"CommandExecution\"");
        if events.depth < Depth::Everything && !is_awaited && is_bulk(line) && !is_action() {
            return Ok(());
        }
        let row: Row = json::parse(line)?;
        self.time = json::millis(&row.timestamp).unwrap_or(self.time);
        self.next_ordinal = row.ordinal.map_or(self.next_ordinal, |it| it.saturating_add(1));
        let json = row.payload.map_or(line, |payload| payload.get().as_bytes());
        let payload = || json::parse::<Payload>(json);
        match text(&row.kind) {
            "session_meta" if self.expects_revert => payload().map(|it| self.revert(&it, events)),
            _ if row.ordinal.is_some_and(|ordinal| ordinal < self.first_ordinal) => Ok(()),
            "turn_context" => payload().map(|context| self.context(&context, events)),
            "event_msg" => self.event(&payload()?, json, events),
            "response_item" => self.item(&payload()?, json, events),
            "message" | "function_call" | "function_call_output" if row.payload.is_none() => {
                self.item(&payload()?, json, events)
            }
            // Before September 2025, the header and the state rows had no type.
            "" if row.record_type.is_some() || json::has_word(line, "\"instructions\"") => Ok(()),
            kind => {
                if !is_listed(kind, known::ROWS) {
                    events.census.count_unknown_row(kind, line);
                }
                Ok(())
            }
        }
    }

    fn begin_continuation(&mut self) {
        self.expects_revert = true;
    }
}

impl Rows {
    pub fn new(header: &Header, family: &str, first_ordinal: u64, actions: Actions) -> Self {
        Self {
            prompter: if header.is_subagent { Role::Agent } else { Role::Human },
            family: family.to_owned(),
            first_ordinal,
            time: header.created,
            task: None,
            turn_id: String::new(),
            is_answered: true,
            questions: HashMap::new(),
            offered_options: None,
            is_machine_turn: false,
            next_ordinal: 0,
            tasks: Vec::new(),
            expects_revert: false,
            actions,
        }
    }

    /// `history_base` names the first ordinal that is dropped. Without it, all are.
    fn revert(&mut self, header: &Payload, events: &mut Events) {
        let first_dropped =
            parse_value(header.history_base)["end_ordinal_exclusive"].as_u64().unwrap_or(0);
        let kept_count = self.tasks.partition_point(|(ordinal, _)| *ordinal < first_dropped);
        if let Some((_, turn)) = self.tasks.drain(kept_count..).next() {
            events.rewind(turn);
        }
        self.next_ordinal = first_dropped.saturating_add(1);
        self.expects_revert = false;
    }

    fn context(&mut self, context: &Payload, events: &mut Events) {
        if let Some(cwd) = &context.cwd {
            events.directory(cwd);
        }
        if self.task != Some(true) && !self.is_answered {
            // Without tasks, the context follows its prompt.
            if let Some(cwd) = &context.cwd {
                events.turn_directory(cwd);
            }
        }
    }

    fn event(&mut self, event: &Payload, json: &[u8], events: &mut Events) -> Result<(), String> {
        match text(&event.kind) {
            "task_started" | "turn_started" => {
                // In some versions the prompt comes first.
                if self.task == Some(true) || self.is_answered {
                    events.start(None, self.time);
                }
                (self.task, self.turn_id) = (Some(true), text(&event.turn_id).to_owned());
                self.tasks.push((self.next_ordinal - 1, events.turn_number()));
                let attribution = parse_value(event.turn_attribution);
                let trigger = attribution["turn_trigger"].as_str().unwrap_or_default();
                self.is_machine_turn = MACHINE_TRIGGERS.iter().any(|it| trigger.starts_with(it));
            }
            "task_complete" | "turn_complete" | "turn_aborted" => {
                (self.task, self.is_answered) = (Some(false), true);
                events.rest(self.time);
            }
            "thread_rolled_back" => events.roll_back(event.num_turns.unwrap_or(0)),
            "user_message" => self.prompt(Content::of(event.message)?.texts(), true, events),
            "agent_message" => {
                self.record_options(&parse_value(event.questions));
                self.reply(event.message, true, events)?
            }
            "patch_apply_end" if events.wants_actions => {
                self.actions.complete(&json::parse(json)?, false, self.time, events)
            }
            "item_completed" => self.completed_item(event, events)?,
            kind if !is_listed(kind, known::IGNORED_EVENTS) => {
                events.census.count_unknown_row(&format!("event_msg/{kind}"), json)
            }
            _ => {}
        }
        Ok(())
    }

    fn completed_item(&mut self, event: &Payload, events: &mut Events) -> Result<(), String> {
        let json = event.item.map_or("{}", RawValue::get).as_bytes();
        let item: Payload = json::parse(json)?;
        match text(&item.kind) {
            "CommandExecution" | "FileChange" if events.wants_actions => {
                let is_late = event.turn_id.as_deref().is_some_and(|id| id != self.turn_id);
                self.actions.complete(&json::parse(json)?, is_late, self.time, events)
            }
            "UserMessage" => self.prompt(Content::of(item.content)?.texts(), true, events),
            "AgentMessage" => {
                self.record_options(&parse_value(item.questions));
                self.reply(item.content, true, events)?
            }
            "Plan" => self.reply(item.text, true, events)?,
            // The task with which an agent has opened this chat.
            "FunctionCallOutput" if json::has_word(json, "<codex_delegation>") => {
                events.say(Role::Agent, &self.turn_id, &Content::of(item.output)?.text(), self.time)
            }
            kind if !is_listed(kind, known::IGNORED_ITEMS) => {
                events.census.count_unknown_row(&format!("item_completed/{kind}"), json)
            }
            _ => {}
        }
        Ok(())
    }

    fn record_options(&mut self, asked: &Value) {
        for question in questions::items(asked) {
            let labels = questions::items(&question["options"]).filter_map(Value::as_str);
            let options = self.offered_options.get_or_insert_default();
            options.extend(labels.map(|label| label.trim().to_owned()));
        }
    }

    /// An option that the user only picked stays the model's words.
    fn read_question_reply(&self, block: &str, events: &mut Events) -> Option<Authored> {
        let replies = language::parse_question_replies(block)?;
        if self.offered_options.is_none() {
            events.require_earlier_rows();
        }
        let is_offered = |answer: &&str| {
            self.offered_options.as_ref().is_some_and(|options| options.contains(answer.trim()))
        };
        let (chosen, typed): (Vec<&str>, Vec<&str>) =
            replies.iter().map(|reply| reply.answer.as_str()).partition(is_offered);
        Some(questions::reply(&chosen, typed))
    }

    fn item(&mut self, item: &Payload, json: &[u8], events: &mut Events) -> Result<(), String> {
        let (call, wants_tools) = (text(&item.call_id), events.depth == Depth::Everything);
        match (text(&item.kind), text(&item.role)) {
            ("message", "user") => {
                let content = Content::of(item.content)?;
                let contexts = content.texts().filter(|it| it.starts_with("<environment_context>"));
                for cwd in contexts.filter_map(|it| language::inside(it, "cwd")) {
                    events.first_directory(cwd);
                }
                let labels =
                    item.labels.as_ref().and_then(|labels| labels.content_item_kinds.as_ref());
                let is_typed = |(at, block): &(usize, &json::Block)| match labels
                    .and_then(|labels| labels.get(*at))
                {
                    Some(label) => label.starts_with("user."),
                    None => !is_one_element(&block.text),
                };
                self.prompt(
                    content.0.iter().enumerate().filter(is_typed).map(|(_, block)| &*block.text),
                    false,
                    events,
                );
            }
            ("message", "assistant") => self.reply(item.content, false, events)?,
            ("function_call" | "custom_tool_call", _) => {
                let is_question =
                    text(&item.name) == "request_user_input" && self.prompter == Role::Human;
                let arguments = if wants_tools || is_question || events.wants_actions {
                    Content::of(item.arguments)?.text()
                } else {
                    String::new()
                };
                self.questions
                    .extend(is_question.then(|| (call.to_owned(), questions_in(&arguments))));
                if wants_tools {
                    events.call(call, text(&item.name), &arguments, self.time);
                }
                match item.namespace {
                    Some(_) => events.census.call_count += 1,
                    None => events.census.count_call(text(&item.name), known::TOOLS),
                }
                self.actions.begin(call, text(&item.name), &arguments, self.time, events);
                self.is_machine_turn = false;
                self.is_answered = true;
                events.work(self.time);
            }
            ("local_shell_call", _) => {
                let action = item.action.map_or("", RawValue::get);
                self.actions.begin(call, "local_shell", action, self.time, events)
            }
            ("function_call_output" | "custom_tool_call_output", _) => {
                if self.actions.expects_output(call, events) {
                    self.actions.end(call, &Content::of(item.output)?.text(), events);
                }
                match self.questions.remove(call) {
                    Some(questions) => {
                        self.answers(call, &questions, &Content::of(item.output)?.text(), events)
                    }
                    None if wants_tools => {
                        events.result(call, &Content::of(item.output)?.text(), self.time)
                    }
                    None => {}
                }
            }
            (kind, _) if !is_listed(kind, known::IGNORED_RESPONSE_ITEMS) => {
                events.census.count_unknown_row(&format!("response_item/{kind}"), json)
            }
            _ => {}
        }
        Ok(())
    }

    fn prompt<'a>(
        &mut self,
        blocks: impl Iterator<Item = &'a str>,
        is_event: bool,
        events: &mut Events,
    ) {
        let blocks: Vec<&str> = blocks.collect();
        let answer = blocks.iter().find_map(|block| self.read_question_reply(block, events));
        let mut message = answer.unwrap_or_else(|| Authored::read_all(blocks.into_iter()));
        if message == Authored::Context {
            return;
        } else if self.task != Some(true) && self.is_answered {
            self.turn_id.clear();
            events.start(None, self.time);
        }
        self.is_answered = false;
        // A fork gives its copy new times. What it keeps is the turn's id, or in older logs only
        // the order of turns.
        let turn = match &self.turn_id {
            unique if unique.len() >= 32 => unique.clone(),
            _ => format!("{} {}", self.family, events.turn_number()),
        };
        if self.turn_id.starts_with(IMPORTED_TURN) || self.is_machine_turn {
            message = message.into_generated();
        }
        if events.prompt(self.prompter, |words| format!("{turn} {words}"), &message, self.time) {
            events.doubt_last(!is_event);
        }
    }

    fn reply(
        &mut self,
        content: Option<&RawValue>,
        is_event: bool,
        events: &mut Events,
    ) -> Result<(), String> {
        if events.depth >= Depth::Conversation {
            let reply = language::without_elements(&Content::of(content)?.text(), |it| {
                it.is_one_of(&["oai-mem-citation"])
            });
            events.say(Role::Assistant, "", reply.trim(), self.time);
            events.doubt_last(!is_event);
        }
        // A person may steer a turn that a machine has begun.
        self.is_machine_turn = false;
        self.is_answered = true;
        if self.task != Some(true) {
            events.rest(self.time);
        }
        Ok(())
    }

    fn answers(
        &self,
        call: &str,
        questions: &BTreeMap<String, Question>,
        output: &str,
        events: &mut Events,
    ) {
        let output: Value = serde_json::from_str(output).unwrap_or_default();
        for (id, given) in output["answers"].as_object().into_iter().flatten() {
            let Question { text, options } = questions.get(id).cloned().unwrap_or_default();
            let answers = questions::items(&given["answers"]).filter_map(Value::as_str);
            let (chosen, typed): (Vec<&str>, Vec<&str>) =
                answers.partition(|it| options.iter().any(|label| label == it));
            let answer = questions::reply(
                &chosen,
                typed.iter().map(|it| it.trim_start_matches("user_note: ")),
            );
            events.answer(call, &text, &answer, self.time);
        }
    }
}
