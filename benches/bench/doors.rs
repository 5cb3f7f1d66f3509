//! The doors that stay open: the plugin's child, the MCP server and the dashboard.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::commands::Column;
use crate::measure::Cost;
use crate::support::TestHome;
use crate::support::plugin::Plugin;

fn start(home: &TestHome, arguments: &[&str]) -> (Child, BufReader<ChildStdout>) {
    let mut child = home
        .command(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    (child, output)
}

fn read_line(output: &mut impl BufRead) -> String {
    output.lines().next().unwrap().unwrap()
}

/// What the plugin's child adds to a turn: its answers to the brief and to the prompt.
pub fn plugin(column: &mut Column) {
    let (mut plugin, mut session) = (Plugin::start(column.home), 0);
    // Its own catching up at the start is not part of a turn.
    std::thread::sleep(std::time::Duration::from_secs(2));
    for (name, step) in [("plugin: a first turn", 1), ("plugin: a later turn", 0)] {
        column.measure(name, |words| {
            session += step;
            plugin.caller["session"] = session.to_string().into();
            Cost::of_request(plugin.child.id(), || {
                drop((plugin.brief(false), plugin.prompt(words)))
            })
        });
    }
}

pub fn mcp(column: &mut Column) {
    let (mut server, mut output) = start(column.home, &["mcp"]);
    let (mut input, process) = (server.stdin.take().unwrap(), server.id());
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "0"}});
    writeln!(
        input,
        "{}",
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client})
    )
    .unwrap();
    read_line(&mut output);
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        .unwrap();
    for (tool, field) in [("memory_search", "query"), ("memory_save", "text")] {
        column.measure(&format!("mcp: {tool}"), |words| {
            let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": {field: words}}});
            Cost::of_request(process, || {
                input.write_all(format!("{call}\n").as_bytes()).unwrap();
                assert_eq!(read_line(&mut output).parse::<Value>().unwrap()["result"]["isError"], false);
            })
        });
    }
    drop(input);
    server.wait().unwrap();
}

/// `memory` is the id of an old memory, and `commit` the one that brought it.
pub fn dashboard(column: &mut Column, memory: &str, commit: &str) {
    let (mut server, mut output) = start(column.home, &["ui", "--no-open"]);
    let (url, client) = (
        read_line(&mut output),
        ureq::Agent::config_builder().max_redirects(0).proxy(None).build().new_agent(),
    );
    let answer = client.get(&url).call().unwrap();
    let cookie = answer.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let (memory, commit) = (format!("memory?id={memory}&"), format!("commit?id={commit}&"));
    for (name, page) in [
        ("memories", "?x="),
        ("search", "?q="),
        ("a memory", &memory),
        ("review", "review?"),
        ("history", "history?"),
        ("a commit", &commit),
        ("try a prompt", "try?prompt="),
        ("health", "health?"),
    ] {
        column.measure(&format!("ui: {name}"), |words| {
            let query = words
                .split(' ')
                .take(if name == "search" { 2 } else { 14 })
                .collect::<Vec<_>>()
                .join("+");
            let request = client
                .get(format!("{}{page}{query}", url.split('?').next().unwrap()))
                .header("cookie", cookie);
            Cost::of_request(server.id(), || {
                drop(request.call().unwrap().body_mut().read_to_string().unwrap())
            })
        });
    }
    server.kill().and_then(|()| server.wait()).unwrap();
}
