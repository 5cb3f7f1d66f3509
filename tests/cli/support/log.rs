//! Writes DSH session logs as DSH does: a header frame, then a frame for each append.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

pub const HOUR: Duration = Duration::from_hours(1);

#[derive(Clone)]
pub struct Log {
    pub id: String,
    pub format: u32,
    pub compressed: bool,
    /// The time of the next row, in epoch milliseconds.
    pub clock: i64,
    pub header: Value,
    /// Type, time and data of every row, whatever the format.
    pub rows: Vec<(&'static str, i64, Value)>,
    /// The row counts at which an append ends.
    pub appends: Vec<usize>,
    pub turn: u32,
}

pub fn millis(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap().as_millis() as i64
}

impl Log {
    /// A session in format 4 that began a day ago.
    pub fn new(id: &str, directory: impl AsRef<Path>) -> Self {
        let clock = millis(SystemTime::now() - 24 * HOUR);
        let header = json!({"type": "session", "version": 4, "id": id, "createdAt": clock, "cwd": directory.as_ref()});
        Self {
            id: id.to_owned(),
            format: 4,
            compressed: true,
            clock,
            header,
            rows: vec![],
            appends: vec![],
            turn: 0,
        }
    }

    pub fn row(&mut self, kind: &'static str, data: Value) -> &mut Self {
        self.clock += 1;
        self.rows.push((kind, self.clock, data));
        self
    }

    pub fn flush(&mut self) -> &mut Self {
        self.appends.push(self.rows.len());
        self
    }

    /// Opens a turn with a human's prompt.
    pub fn ask(&mut self, prompt: &str) -> &mut Self {
        self.turn += 1;
        self.row(
            "agent/inbox/spliced",
            json!({"inserted": [{"content": [{"type": "text", "text": prompt}]}]}),
        );
        self.row("turn/start", json!({"turn": self.turn})).steer(prompt)
    }

    /// Adds a human's prompt to the open turn.
    pub fn steer(&mut self, prompt: &str) -> &mut Self {
        self.inject("user", prompt).flush()
    }

    pub fn inject(&mut self, kind: &str, text: &str) -> &mut Self {
        let content = json!([{"type": "text", "text": text}]);
        self.row(
            "user/message",
            json!({"content": content, "source": {"kind": kind}, "role": "user", "id": self.new_id()}),
        )
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        let content = json!([{"type": "reasoning", "text": "Some private reasoning."}, {"type": "text", "text": text}]);
        for words in text.split_inclusive(". ") {
            self.row(
                "assistant/chunk",
                json!({"turn": self.turn, "chunk": {"type": "text-delta", "text": words}}),
            )
            .flush();
        }
        self.row(
            "assistant/message",
            json!({"turn": self.turn, "message": {"content": content, "id": self.new_id()}}),
        )
        .flush()
    }

    pub fn tool(&mut self, name: &str, arguments: &Value, output: &str) -> &mut Self {
        let call = self.new_id();
        self.row(
            "tool/call",
            json!({"turn": self.turn, "callId": call, "name": name, "arguments": arguments.to_string()}),
        )
        .flush();
        let message = json!({"source": {"callId": call}, "content": [{"type": "text", "text": output}], "id": self.new_id()});
        self.row("tool/result", json!({"turn": self.turn, "message": message})).flush()
    }

    /// A `run_code` call. Each of `calls` is a tool's name, its arguments and its output.
    pub fn run_script(&mut self, calls: &[(&str, Value, &str)]) -> &mut Self {
        let root = self.new_id();
        self.row("tool/call", json!({"callId": root, "name": "run_code", "arguments": "{}"}));
        for (index, (name, arguments, output)) in calls.iter().enumerate() {
            let id = format!("{root}:ptc:{index}");
            let mut data = json!({"subCallId": id, "name": name, "arguments": arguments});
            self.row("tool/ptc-dispatch-start", data.clone());
            data["content"] = json!([{"type": "text", "text": output}]);
            self.row("tool/ptc-dispatch", data);
        }
        self.row("tool/result", json!({"message": {"source": {"callId": root}, "content": []}}))
    }

    pub fn bash(&mut self, command: &str, output: &str) -> &mut Self {
        self.tool("bash", &json!({"command": command}), output)
    }

    pub fn edit(&mut self, path: &str) -> &mut Self {
        self.tool("edit", &json!({"file_path": path}), "Edited.")
    }

    pub fn end(&mut self) -> &mut Self {
        self.row("turn/end", json!({"turn": self.turn, "reason": {"kind": "completed"}})).flush()
    }

    /// A whole turn.
    pub fn say(&mut self, prompt: &str) -> &mut Self {
        self.ask(prompt).reply("Done.").end()
    }

    /// A new session that begins with a copy of this one.
    pub fn fork(&self, id: &str) -> Self {
        let mut fork = Self { id: id.to_owned(), appends: vec![], ..self.clone() };
        fork.row("session/end-seed", json!({"inherited": true})).flush();
        fork.header["id"] = id.into();
        fork.header["createdAt"] = fork.clock.into();
        fork.header["parentSession"] = self.id.clone().into();
        fork
    }

    /// Goes on in a newer format, whose file starts with the whole history in one frame.
    pub fn migrate(&mut self, format: u32) -> &mut Self {
        (self.format, self.appends) = (format, vec![self.rows.len()]);
        self
    }

    pub fn path(&self, dsh_home: &Path) -> PathBuf {
        let directory =
            self.header["cwd"].as_str().unwrap_or_default().replace(['/', '\\', ':'], "-");
        let version = if self.format == 0 { String::new() } else { format!(".v{}", self.format) };
        let name = format!("session{version}.jsonl{}", if self.compressed { ".zstd" } else { "" });
        let path = dsh_home.join(format!("sessions/-{directory}--/{}/{name}", self.id));
        path.components().collect()
    }

    /// The file's bytes, one item an append.
    pub fn frames(&self) -> Vec<Vec<u8>> {
        let seed = self.rows.iter().rposition(|(kind, ..)| *kind == "session/end-seed");
        let mut header = self.header.clone();
        header["version"] = self.format.into();
        match seed {
            Some(length) if self.format == 0 => header["seedLength"] = length.into(),
            _ => header["isSeeded"] = seed.is_some().into(),
        }
        let mut texts = vec![format!("{header}\n")];
        let mut start = 0;
        for &end in self.appends.iter().chain([&self.rows.len()]) {
            texts.push((start..end).filter_map(|at| self.line(at)).collect());
            start = end;
        }
        let mut compressor = zstd::bulk::Compressor::new(3).unwrap();
        compressor.include_checksum(true).unwrap();
        compressor.include_contentsize(false).unwrap();
        let encode = |text: String| {
            if self.compressed {
                compressor.compress(text.as_bytes()).unwrap()
            } else {
                text.into()
            }
        };
        texts.into_iter().filter(|text| !text.is_empty()).map(encode).collect()
    }

    /// Writes the log, last touched half an hour ago: quiet, but not abandoned.
    pub fn save(&self, dsh_home: &Path) -> PathBuf {
        let path = self.path(dsh_home);
        write(&path, &self.frames().concat(), HOUR / 2);
        path
    }

    fn new_id(&self) -> String {
        format!("{}-{}-{}", self.id, self.rows.len(), self.clock)
    }

    fn line(&self, seq: usize) -> Option<String> {
        let (kind, time, mut data) = self.rows[seq].clone();
        match (kind, self.format) {
            ("assistant/chunk", 2..) => return None,
            ("session/end-seed", 0) => data = json!({}),
            ("tool/result", ..4) => {
                data["message"]["content"] =
                    json!([{"type": "tool-result", "content": data["message"]["content"]}]);
            }
            _ => {}
        }
        let mut row = json!({"type": kind, "seq": seq, "time": time, "data": data});
        if kind.ends_with("/message") || kind == "tool/result" {
            row["surfaceOp"] = "append".into();
        }
        Some(format!("{row}\n"))
    }
}

pub fn write(path: &Path, bytes: &[u8], age: Duration) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = File::create(path).unwrap();
    file.write_all(bytes).unwrap();
    file.set_modified(SystemTime::now() - age).unwrap();
}
