//! Speaks to `dsh-memory serve` as the plugin does.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use super::TestHome;

pub struct Plugin {
    pub child: Child,
    answers: BufReader<ChildStdout>,
    pub caller: Value,
}

impl Plugin {
    pub fn start(home: &TestHome) -> Self {
        let mut child = super::home::spawn(&mut home.command(&["serve"]));
        let answers = BufReader::new(child.stdout.take().unwrap());
        Self {
            child,
            answers,
            caller: json!({"agent": "dsh", "session": "a", "turn": 1, "directory": home.project}),
        }
    }

    /// The result, or `error: …`.
    pub fn call(&mut self, method: &str, mut params: Value) -> Value {
        (params["caller"], params["deadline"]) =
            (self.caller.clone(), (chrono::Utc::now().timestamp_millis() + 2000).into());
        let request = json!({"id": 1, "method": method, "params": params});
        let mut answer = self.exchange(&request);
        // It asks DSH for variables, of which there are none.
        while answer["call"].is_number() {
            answer = self.exchange(&json!({"reply": answer["call"], "result": null}));
        }
        answer["error"]
            .as_str()
            .map_or(answer["result"].clone(), |error| format!("error: {error}").into())
    }

    fn exchange(&mut self, message: &Value) -> Value {
        self.child.stdin.as_ref().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn brief(&mut self, compacted: bool) -> String {
        self.call("brief", json!({"compacted": compacted})).as_str().unwrap().to_owned()
    }

    pub fn prompt(&mut self, text: &str) -> String {
        self.call("prompt", json!({"text": text}))["text"].as_str().unwrap().to_owned()
    }

    pub fn tool(&mut self, name: &str, arguments: Value) -> String {
        self.call("tool", json!({"name": name, "arguments": arguments}))
            .as_str()
            .unwrap()
            .to_owned()
    }
}

impl Drop for Plugin {
    /// Closing its input is all that DSH does.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        assert!(self.child.wait().unwrap().success() || std::thread::panicking());
    }
}
