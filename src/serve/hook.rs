//! One event from an agent's hook: a JSON object on standard input, and at most one on standard
//! output.

use std::io::{self, Read};
use std::process::Command;
use std::sync::mpsc::{self};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::locked;
use crate::agents::{AnyAgent, HookInput, HookSession};
use crate::environment::{self, Environment};
use crate::error::{At, Error, Result};
use crate::messages::Message;
use crate::models::child::is_scratch;
use crate::ops::session::{self, Event, Reply};
use crate::ops::{Caller, Door, Memory, Target, notice};
use crate::platform;
use crate::text::Slice;

/// After this it answers with what it has. A save that is cut short is made by the next sync.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_INPUT_BYTES: u64 = 32 << 20;
const MAX_PROMPT_BYTES: usize = 1 << 20;

/// What to print, and what went wrong. Not even a panic or a held lock keeps this from returning.
pub fn answer(environment: Environment, agent: AnyAgent) -> (Option<Value>, Option<Error>) {
    let deadline = Instant::now() + PATIENCE;
    let output = Arc::new(Mutex::new(Output::default()));
    let (finished, outcome) = mpsc::channel();
    let shared = output.clone();
    std::thread::spawn(move || finished.send(work(environment, agent, &shared)));
    let fault = outcome.recv_timeout(deadline - Instant::now()).ok().and_then(Result::err);
    let json = locked(&output).to_json();
    (json, fault)
}

#[derive(Default)]
struct Output {
    event: String,
    context: Vec<String>,
    notices: Vec<String>,
}

impl Output {
    fn to_json(&self) -> Option<Value> {
        let mut json = serde_json::Map::new();
        let blocks: Vec<&str> =
            self.context.iter().map(String::as_str).filter(|block| !block.is_empty()).collect();
        if !blocks.is_empty() {
            json.insert(
                "hookSpecificOutput".to_owned(),
                json!({"hookEventName": self.event, "additionalContext": blocks.join("\n")}),
            );
        }
        if !self.notices.is_empty() {
            json.insert(
                "systemMessage".to_owned(),
                crate::text::cut(&self.notices.join("\n"), 1000).into(),
            );
        }
        (!json.is_empty()).then(|| json.into())
    }
}

fn work(environment: Environment, agent: AnyAgent, output: &Mutex<Output>) -> Result<()> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut bytes).at("read", "standard input")?;
    let input: HookInput = serde_json::from_slice(&bytes)
        .map_err(|_| Error::BadRequest("expected a hook's JSON object".to_owned()))?;
    let (Some(hook), Some(event)) = (agent.hook(), event_of(&input)) else { return Ok(()) };
    let HookSession { started_in, is_subagent, is_scripted } = hook.session(&input);
    let cwd = input
        .cwd
        .filter(|cwd| cwd.is_absolute())
        .or_else(|| std::env::current_dir().ok())
        .unwrap_or_default();
    let directory = started_in.unwrap_or(cwd.clone());
    if is_subagent || input.agent_id.is_some() || is_scratch(&directory) {
        return Ok(());
    }
    let memory = Memory::open(environment)?;
    if cwd != directory && memory.settings.enabled && !memory.serves(&Target::Project(cwd))? {
        return Ok(());
    }
    let caller = Caller {
        agent: agent.name().to_owned(),
        session: Some(input.session_id.unwrap_or_else(crate::text::random_key)),
        turn: None,
        directory,
        is_scripted,
        door: Door::Hook { hook, log: input.transcript_path },
    };
    locked(output).event = input.hook_event_name;
    let mut sync_started = Ok(());
    session::respond(&memory, &caller, event, &mut |reply| match reply {
        Reply::Context(block) | Reply::Recalled(block, _) => locked(output).context.push(block),
        Reply::Notices(notices) => {
            let mut output = locked(output);
            output.context.push(notice::advice(&notices));
            output.notices.extend(notices.iter().map(Message::english));
        }
        Reply::StartSync => sync_started = start_sync(&memory),
        Reply::AwaitSync | Reply::Withdraw => {}
    })?;
    sync_started
}

fn event_of(input: &HookInput) -> Option<Event> {
    match input.hook_event_name.as_str() {
        "SessionStart" if input.source.as_deref() == Some("resume") => Some(Event::Resume),
        "SessionStart" => Some(Event::Start),
        // Any other source is a timer or the agent itself.
        "UserPromptSubmit" if !matches!(input.source.as_deref(), None | Some("user" | "sdk")) => {
            None
        }
        "UserPromptSubmit" => Some(Event::Prompt {
            text: input.prompt.as_deref()?.slice(..MAX_PROMPT_BYTES).to_owned(),
            deadline: None,
        }),
        _ => None,
    }
}

/// It keeps our environment, in which a model's key may be.
fn start_sync(memory: &Memory) -> Result<()> {
    let mut sync = Command::new(environment::binary()?);
    sync.args(["sync", "--quiet", "--idle", "0", "--root"])
        .arg(memory.store.root())
        .env("DSH_HOME", &memory.environment.dsh_home);
    platform::detach(sync.current_dir("/")).map(drop).at("start", "a sync")
}
