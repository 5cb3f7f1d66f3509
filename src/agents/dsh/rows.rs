//! Parses the rows of a DSH log.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{actions, known};
use crate::language::Authored;
use crate::sessions::actions::Arguments;
use crate::sessions::census::is_listed;
use crate::sessions::events::Events;
use crate::sessions::json::{self, Text, has_word};
use crate::sessions::questions::{self, Question, questions_in};
use crate::sessions::{Depth, Parser, Role};

/// The tools in whose results the user speaks.
const QUESTION_TOOL: &str = "ask_user_question";
const PLAN_TOOL: &str = "exit_plan_mode";
const BEFORE_PLAN_FEEDBACK: &str = "The user chose to keep planning; their feedback: ";

#[derive(Deserialize)]
pub struct Typed {
    #[serde(rename = "type", default)]
    pub kind: Text,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Row {
    seq: u64,
    time: f64,
    /// `"append"`, or an object for what compaction and pruning write.
    surface_op: Option<serde_json::Value>,
    data: Data,
}

/// The fields that we read, of all types of row. A `user/message` is its own message.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    id: Text,
    source: MessageSource,
    content: Vec<Block>,
    message: Option<Box<Data>>,
    turn: Option<u32>,
    call_id: Text,
    name: Text,
    /// A string of JSON, or in a script's call the value itself.
    arguments: Option<Box<RawValue>>,
    sub_call_id: Text,
    job_id: Text,
    detail: Option<Text>,
    cwd: Text,
    inherited: bool,
    is_error: bool,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct MessageSource {
    kind: Text,
    rpc_id: Option<IgnoredAny>,
    /// Set if someone other than the owner sent it.
    principal: Option<IgnoredAny>,
    call_id: Text,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Block {
    #[serde(rename = "type")]
    kind: Text,
    text: Text,
    /// Before format 4, a tool's result is nested in a block.
    content: Vec<Block>,
    #[serde(rename = "isError")]
    is_error: bool,
}

fn text_of(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter_map(|block| match &*block.kind {
        "text" => Some(block.text.to_string()),
        "tool-result" => Some(text_of(&block.content)),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

pub struct Rows {
    is_subagent: bool,
    /// In the early formats, a fork's rows below this `seq` are its parent's.
    seed_length: u64,
    conversation_rows: usize,
    /// The calls that wait for the user, with their questions. A plan's review has none.
    asked: HashMap<String, BTreeMap<String, Question>>,
}

impl Parser for Rows {
    fn read(&mut self, line: &[u8], events: &mut Events) -> Result<(), String> {
        // DSH writes the type first, so most rows are passed over by their first bytes. Nothing
        // promises that order.
        let parsed;
        let kind = match line
            .strip_prefix(b"{\"type\":\"")
            .and_then(|rest| Some(&rest[..memchr::memchr(b'"', rest)?]))
        {
            Some(kind) if line.ends_with(b"}") && !kind.contains(&b'\\') => kind,
            _ => {
                parsed = json::parse::<Typed>(line)?;
                parsed.kind.as_bytes()
            }
        };
        let is_setup = kind == b"session"
            || [&b"permission/"[..], b"sandbox/", b"approval/"]
                .iter()
                .any(|it| kind.starts_with(it));
        self.conversation_rows += usize::from(!is_setup);
        // A call inside a `run_code` script is read like a direct one.
        let kind: &[u8] = match kind {
            b"tool/ptc-dispatch-start" | b"tool/code-dispatch-start" => b"tool/call",
            b"tool/ptc-dispatch" | b"tool/code-dispatch" => b"tool/result",
            kind => kind,
        };
        let is_question = || [QUESTION_TOOL, PLAN_TOOL].iter().any(|name| has_word(line, name));
        let needs = match kind {
            b"user/message"
            | b"turn/start"
            | b"turn/end"
            | b"session/end-seed"
            | b"working-directory/change"
            | b"workspace-root/change" => Depth::Human,
            b"assistant/message" => Depth::Conversation,
            b"tool/call" if events.wants_actions || is_question() => Depth::Human,
            b"tool/result" if !self.asked.is_empty() || !events.calls.pending().is_empty() => {
                Depth::Human
            }
            b"tool/call" | b"tool/result" => Depth::Everything,
            b"job/settled" if events.wants_actions => Depth::Human,
            b"job/settled" => return Ok(()),
            // Streamed chunks are most of the rows of the early formats.
            b"assistant/chunk" => return Ok(()),
            _ => {
                let kind = String::from_utf8_lossy(kind);
                if !kind.starts_with("plugin:") && !is_listed(&kind, known::IGNORED_ROWS) {
                    events.census.count_unknown_row(&kind, line);
                }
                return Ok(());
            }
        };
        if events.depth < needs {
            return Ok(());
        }

        let Row { seq, time, surface_op, data } = json::parse(line)?;
        let time = time as i64;
        let message = data.message.as_deref().unwrap_or(&data);
        match kind {
            b"working-directory/change" | b"workspace-root/change" => events.directory(&data.cwd),
            _ if seq < self.seed_length
                || surface_op.is_some_and(|operation| operation != "append") => {}
            b"session/end-seed" if data.inherited => events.inherited(),
            b"turn/start" => events.start(data.turn, time),
            b"turn/end" => {
                self.asked.clear();
                events.end(time);
            }
            b"user/message" => self.user(message, time, events),
            b"assistant/message" => {
                events.say(Role::Assistant, &message.id, &text_of(&message.content), time)
            }
            b"tool/call" => self.call(&data, time, events)?,
            b"tool/result" => self.result(message, time, events),
            // A command that has not outlived its call settles its job too.
            b"job/settled"
                if events.calls.pending().is_empty()
                    || events.calls.has_seen_process(&data.job_id) =>
            {
                actions::end_job(&data.job_id, json::text(&data.detail), events)
            }
            _ => {}
        }
        Ok(())
    }

    fn has_met_conversation(&self) -> bool {
        self.conversation_rows > 0
    }
}

impl Rows {
    pub fn new(is_subagent: bool, seed_length: u64) -> Self {
        Self { is_subagent, seed_length, conversation_rows: 0, asked: HashMap::new() }
    }

    fn user(&self, message: &Data, time: i64, events: &mut Events) {
        events.anchor(&message.id);
        let MessageSource { kind, rpc_id, principal, .. } = &message.source;
        // In a subagent's log, only the web UI is a person.
        let is_delegated = self.is_subagent && rpc_id.is_none();
        match &**kind {
            "user" | "agent-message" if is_delegated || principal.is_some() => {
                events.say(Role::Agent, &message.id, &text_of(&message.content), time);
            }
            "user" => {
                let prompt = Authored::read(&text_of(&message.content));
                // A person may continue a headless session in the web UI.
                let is_scripted_session = events.is_scripted;
                events.is_scripted &= rpc_id.is_none();
                events.prompt(Role::Human, |_| message.id.to_string(), &prompt, time);
                events.is_scripted = is_scripted_session;
            }
            // An answer that came after the tool had stopped waiting.
            "user-question-reply" => {
                let reply = text_of(&message.content);
                report_answers(&message.id, &questions_in(&reply), &reply, time, events);
            }
            // Every other kind of source is something injected.
            _ => {}
        }
    }

    fn call(&mut self, call: &Data, time: i64, events: &mut Events) -> Result<(), String> {
        let id = if call.sub_call_id.is_empty() { &*call.call_id } else { &*call.sub_call_id };
        let raw_arguments = call.arguments.as_deref().map_or("", RawValue::get);
        let decoded: Option<Text> = raw_arguments
            .starts_with('"')
            .then(|| json::parse(raw_arguments.as_bytes()))
            .transpose()?;
        let arguments = decoded.as_deref().unwrap_or(raw_arguments);
        events.census.count_call(&call.name, known::TOOLS);
        if [QUESTION_TOOL, PLAN_TOOL].contains(&&*call.name) {
            self.asked.insert(id.to_owned(), questions_in(arguments));
        }
        if &*call.name == PLAN_TOOL && events.depth >= Depth::Conversation {
            events.say(Role::Assistant, "", &Arguments::read(arguments).plan, time);
        }
        if events.depth == Depth::Everything {
            events.call(id, &call.name, arguments, time);
        }
        actions::begin(id, &call.name, arguments, time, events);
        Ok(())
    }

    fn result(&mut self, message: &Data, time: i64, events: &mut Events) {
        let is_direct = message.sub_call_id.is_empty();
        let call = if is_direct { &*message.source.call_id } else { &*message.sub_call_id };
        let output = text_of(&message.content);
        let is_error = message.is_error || message.content.iter().any(|block| block.is_error);
        actions::end(call, &output, is_error, events);
        let Some(questions) = self.asked.remove(call) else {
            if events.depth == Depth::Everything {
                events.result(call, &output, time);
            }
            return;
        };
        match output.trim_start_matches("Error: ").strip_prefix(BEFORE_PLAN_FEEDBACK) {
            Some(feedback) => events.answer(call, "", &Authored::read(feedback), time),
            None => report_answers(call, &questions, &output, time, events),
        }
    }
}

/// From JSON such as `{"answers": [{"id": "q", "selected": ["A"], "custom": "what the user
/// typed"}]}`.
fn report_answers(
    id: &str,
    asked: &BTreeMap<String, Question>,
    json: &str,
    time: i64,
    events: &mut Events,
) {
    let json: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
    for answer in questions::items(&json["answers"]) {
        let question = answer["id"]
            .as_str()
            .and_then(|id| asked.get(id))
            .map_or("", |question| &question.text);
        let chosen: Vec<&str> =
            questions::items(&answer["selected"]).filter_map(|label| label.as_str()).collect();
        events.answer(id, question, &questions::reply(&chosen, answer["custom"].as_str()), time);
    }
}
