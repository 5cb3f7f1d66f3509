//! Writes logs as Claude Code and Codex do.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use dsh_memory::text::Slice;
use serde_json::{Value, json};

use super::log::{self, HOUR};

fn iso(millis: i64) -> String {
    dsh_memory::time::format(dsh_memory::time::from_millis(millis))
}

fn uuid(seed: &str) -> String {
    let hex = dsh_memory::text::digest(seed, 32);
    [hex.slice(..8), hex.slice(8..12), hex.slice(12..16), hex.slice(16..20), hex.slice(20..)]
        .join("-")
}

fn lines(rows: &[Value]) -> Vec<u8> {
    rows.iter().flat_map(|row| format!("{row}\n").into_bytes()).collect()
}

#[derive(Clone)]
pub struct ClaudeLog {
    pub id: String,
    pub cwd: PathBuf,
    pub rows: Vec<Value>,
    pub clock: i64,
}

impl ClaudeLog {
    pub fn new(name: &str, cwd: impl AsRef<Path>) -> Self {
        let (id, clock) = (uuid(name), log::millis(SystemTime::now() - 24 * HOUR));
        Self {
            rows: vec![json!({"type": "mode", "sessionId": id})],
            id,
            cwd: cwd.as_ref().to_owned(),
            clock,
        }
    }

    pub fn row(&mut self, kind: &str, fields: Value) -> &mut Self {
        self.clock += 1000;
        let uuid = uuid(&format!("{} {}", self.id, self.rows.len()));
        let mut row = json!({"isSidechain": false, "type": kind, "uuid": uuid, "timestamp": iso(self.clock), "cwd": self.cwd, "sessionId": self.id});
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.rows.push(row);
        self
    }

    pub fn user(&mut self, content: impl Into<Value>, mut fields: Value) -> &mut Self {
        fields["message"] = json!({"role": "user", "content": content.into()});
        self.row("user", fields)
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.row(
            "assistant",
            json!({"message": {"content": [{"type": "thinking", "thinking": "Private."}]}}),
        );
        self.row(
            "assistant",
            json!({"message": {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}}),
        )
    }

    pub fn tool(&mut self, output: &str, result: Value) -> &mut Self {
        self.row(
            "assistant",
            json!({"message": {"content": [{"type": "tool_use", "id": "c", "name": "Read", "input": {}}]}}),
        );
        self.user(
            json!([{"type": "tool_result", "tool_use_id": "c", "content": output}]),
            json!({"toolUseResult": result}),
        )
    }

    /// A call of a tool, which has failed if its output starts with "Exit code".
    pub fn call(&mut self, name: &str, input: Value, output: &str) -> &mut Self {
        let id = format!("toolu_{}", self.rows.len());
        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        self.row("assistant", json!({"message": {"content": [call]}}));
        let is_error = output.starts_with("Exit code");
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error});
        self.user(json!([result]), json!({}))
    }

    pub fn bash(&mut self, command: &str, output: &str) -> &mut Self {
        self.call("Bash", json!({"command": command}), output)
    }

    pub fn say(&mut self, prompt: &str) -> &mut Self {
        self.user(prompt, json!({"promptSource": "typed", "rowSource": "local"})).reply("Done.")
    }

    pub fn fork(&self, name: &str) -> Self {
        let mut fork = Self { id: uuid(name), ..self.clone() };
        fork.rows.iter_mut().for_each(|row| row["sessionId"] = fork.id.clone().into());
        fork
    }

    pub fn save(&self, home: &Path) -> PathBuf {
        let path = home.join(format!(".claude/projects/-slug/{}.jsonl", self.id));
        log::write(&path, &lines(&self.rows), HOUR / 2);
        path
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum History {
    /// Before tasks were marked.
    Early,
    Legacy,
    Paginated,
}

#[derive(Clone)]
pub struct CodexLog {
    pub id: String,
    pub cwd: PathBuf,
    pub rows: Vec<Value>,
    history: History,
    clock: i64,
}

impl CodexLog {
    pub fn new(name: &str, cwd: impl AsRef<Path>, history: History) -> Self {
        let clock = log::millis(SystemTime::now() - 24 * HOUR);
        let mut log =
            Self { id: uuid(name), cwd: cwd.as_ref().to_owned(), rows: vec![], history, clock };
        log.row(
            "session_meta",
            json!({"id": log.id, "timestamp": iso(clock), "cwd": log.cwd, "source": "cli"}),
        );
        log
    }

    pub fn row(&mut self, kind: &str, payload: Value) -> &mut Self {
        self.clock += 1000;
        self.rows.push(json!({"timestamp": iso(self.clock), "type": kind, "payload": payload}));
        self
    }

    pub fn item(&mut self, role: &str, text: &str) -> &mut Self {
        self.row(
            "response_item",
            json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}),
        )
    }

    fn message(&mut self, role: &str, text: &str) -> &mut Self {
        let (event, item) = if role == "user" {
            ("user_message", "UserMessage")
        } else {
            ("agent_message", "AgentMessage")
        };
        let completed = json!({"type": "item_completed", "item": {"type": item, "content": [{"type": "text", "text": text}]}});
        let event = if self.history == History::Paginated {
            completed
        } else {
            json!({"type": event, "message": text})
        };
        self.item(role, text).row("event_msg", event)
    }

    pub fn ask(&mut self, prompt: &str) -> &mut Self {
        let turn = uuid(&format!("{} {}", self.id, self.rows.len()));
        if self.history == History::Early {
            let context = json!({"cwd": self.cwd});
            return self.message("user", prompt).row("turn_context", context);
        }
        self.row("event_msg", json!({"type": "task_started", "turn_id": turn}));
        self.row("turn_context", json!({"turn_id": turn, "cwd": self.cwd})).message("user", prompt)
    }

    /// A tool call with its output. Returns the call's id.
    pub fn call(&mut self, name: &str, arguments: &str, output: &str) -> String {
        let id = format!("call_{}", self.rows.len());
        let call =
            json!({"type": "function_call", "name": name, "call_id": id, "arguments": arguments});
        self.row("response_item", call);
        self.row(
            "response_item",
            json!({"type": "function_call_output", "call_id": id, "output": output}),
        );
        id
    }

    pub fn finish(&mut self, reply: &str) -> &mut Self {
        self.message("assistant", reply);
        if self.history == History::Early {
            self
        } else {
            self.row("event_msg", json!({"type": "task_complete"}))
        }
    }

    pub fn say(&mut self, prompt: &str) -> &mut Self {
        self.ask(prompt).finish("Done.")
    }

    /// A new session that begins with a copy of this one, under new times.
    pub fn fork(&self, name: &str) -> Self {
        let mut fork = Self { clock: self.clock, ..Self::new(name, &self.cwd, self.history) };
        fork.rows[0]["payload"]["forked_from_id"] = self.id.clone().into();
        self.rows
            .iter()
            .for_each(|row| _ = fork.row(row["type"].as_str().unwrap(), row["payload"].clone()));
        fork
    }

    pub fn save(&self, home: &Path) -> PathBuf {
        let path = home.join(format!(
            ".codex/sessions/2027/01/01/rollout-2027-01-01T10-00-00-{}.jsonl",
            self.id
        ));
        log::write(&path, &lines(&self.rows), HOUR / 2);
        path
    }
}
