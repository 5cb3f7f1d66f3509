//! A scripted OpenAI-compatible provider on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::TestHome;

type Script = Box<dyn FnMut(&str) -> String + Send>;

pub struct Provider {
    pub url: String,
    /// The headers and the text of each request.
    pub requests: Arc<Mutex<Vec<(String, String)>>>,
    script: Arc<Mutex<Script>>,
}

pub fn http(status: u16, headers: &str, body: &Value) -> String {
    format!(
        "HTTP/1.1 {status} X\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.to_string().len()
    )
}

pub fn completion(content: &str, finish: &str) -> String {
    http(
        200,
        "",
        &json!({"choices": [{"message": {"content": content}, "finish_reason": finish}], "usage": {"total_tokens": 1000}}),
    )
}

pub fn memories(list: Value) -> String {
    completion(&format!("Here:\n```json\n{}\n```", json!({"memories": list})), "stop")
}

impl Provider {
    /// Starts one that finds nothing, and has the home use it.
    pub fn start(home: &TestHome) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let script: Arc<Mutex<Script>> = Arc::new(Mutex::new(Box::new(|_| memories(json!([])))));
        let provider = Self {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            requests: Arc::default(),
            script: script.clone(),
        };
        let requests = provider.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read_request(&stream);
                requests.lock().unwrap().push(request.clone());
                stream.write_all(script.lock().unwrap()(&request.1).as_bytes()).ok();
            }
        });
        for (key, value) in [
            ("sync.extractor", "openai"),
            ("model.base_url", &provider.url),
            ("model.name", "mock"),
        ] {
            home.ok(&["config", "set", key, value]);
        }
        provider
    }

    pub fn answer(&self, script: impl FnMut(&str) -> String + Send + 'static) {
        *self.script.lock().unwrap() = Box::new(script);
    }

    /// The texts of the requests since this was last called.
    pub fn take(&self) -> Vec<String> {
        self.requests.lock().unwrap().drain(..).map(|(_, text)| text).collect()
    }
}

fn read_request(stream: &TcpStream) -> (String, String) {
    let (mut reader, mut headers) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut headers).unwrap() > 2 {}
    let length = headers
        .to_lowercase()
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
        .unwrap_or(0);
    let body: Value = serde_json::from_reader(reader.take(length)).unwrap_or_default();
    (headers, body["messages"][0]["content"].as_str().unwrap_or_default().to_owned())
}
