//! Hooks, and installing them.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::agent_logs::{ClaudeLog, CodexLog, History};
use crate::support::{TestHome, files_under, given, log, write};

/// What the hook printed, or null.
#[track_caller]
pub fn hook(home: &TestHome, agent: &str, mut input: Value) -> Value {
    input["hook_event_name"] =
        if input["prompt"].is_string() { "UserPromptSubmit" } else { "SessionStart" }.into();
    (input["session_id"], input["cwd"]) = (format!("{agent}-1").into(), json!(home.project));
    let output = home.pipe(&["hook", agent], &input.to_string()).ok();
    if output.stdout.is_empty() { Value::Null } else { output.json() }
}

#[track_caller]
pub fn context(home: &TestHome, agent: &str, input: Value) -> String {
    hook(home, agent, input)["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

#[track_caller]
pub fn wait_for_sync(home: &TestHome) {
    let started = Instant::now();
    while home.json(&["status"])["last_sync"].is_null() {
        assert!(started.elapsed() < Duration::from_mins(1));
    }
}

#[test]
fn no_memory_is_repeated_until_a_compaction() {
    for agent in ["claude", "codex"] {
        let home = TestHome::new();
        home.remember("Use pnpm", &["--type", "preference"]);
        home.remember("Zanzibar holds the access lists", &["--type", "observation"]);
        home.remember("Zanzibar is another client's", &["--project", "/srv/other"]);
        let ask = || context(&home, agent, json!({"prompt": "What is in Zanzibar?"}));
        for source in ["startup", "compact"] {
            assert!(context(&home, agent, json!({"source": source})).contains("Use pnpm"));
            let recalled = ask();
            assert!(
                recalled.contains("access lists") && !recalled.contains("client"),
                "{recalled}"
            );
            assert_eq!([ask(), context(&home, agent, json!({"source": "resume"}))], ["", ""]);
        }
        home.remember("Be brief", &["--type", "preference"]);
        let resumed = context(&home, agent, json!({"source": "resume"}));
        assert!(resumed.contains("Be brief") && !resumed.contains("pnpm"), "{resumed}");
        wait_for_sync(&home);
    }
}

#[test]
fn a_session_start_sets_off_a_sync_whose_news_comes_with_the_first_prompt() {
    let home = TestHome::new();
    home.ok(&["install", "claude"]);
    let path = ClaudeLog::new("a", &home.project).say("From now on use pnpm.").save(&home.home);
    log::write(&path, &fs::read(&path).unwrap(), Duration::ZERO);
    assert!(given(&context(&home, "claude", json!({"source": "startup"}))).is_empty());
    wait_for_sync(&home);
    assert!(context(&home, "claude", json!({"prompt": "hello"})).contains("use pnpm"));
    assert_eq!(hook(&home, "claude", json!({"prompt": "hello"})), Value::Null);
}

#[test]
fn a_request_is_saved_at_once_but_only_from_a_human_and_only_once() {
    let home = TestHome::new();
    home.ok(&["config", "set", "sync.sources", "claude"]);
    let request = "Remember that staging is wiped on Sundays.";
    hook(&home, "claude", json!({"prompt": request, "agent_id": "sub"}));
    hook(&home, "claude", json!({"prompt": format!("<task-notification>\n{request}")}));
    let mut subagent = CodexLog::new("b", &home.project, History::Paginated);
    subagent.rows[0]["payload"]["thread_source"] = "subagent".into();
    hook(&home, "codex", json!({"prompt": request, "transcript_path": subagent.save(&home.home)}));
    assert_eq!(home.everything(), [""; 0]);
    assert!(
        hook(&home, "claude", json!({"prompt": request}))["systemMessage"]
            .as_str()
            .unwrap()
            .starts_with("Saved to shop-api")
    );

    let mut log = ClaudeLog::new("a", &home.project);
    (log.id, log.clock) = ("claude-1".to_owned(), log::millis(std::time::SystemTime::now()));
    log.say(request).save(&home.home);
    assert_eq!((&home.sync()["commit"], home.texts(&[]).len()), (&json!(null), 1));
}

#[test]
fn what_is_said_while_memory_was_switched_off_by_hand_is_never_learned() {
    let home = TestHome::new();
    let switch = |to: bool| {
        write(
            &home.dsh_home.join("dsh-memory.toml"),
            format!("enabled = {to}\nsync.sources = ['claude']"),
        )
    };
    switch(false);
    let mut log = ClaudeLog::new("a", &home.project);
    // The log's next row is a second after its clock.
    log.clock = log::millis(std::time::SystemTime::now()) - 1000;
    log.say("Remember that it is private.").save(&home.home);
    assert_eq!(
        hook(&home, "claude", json!({"prompt": "Remember that it is private."})),
        Value::Null
    );
    // A file's time may lag the clock by a tick.
    std::thread::sleep(Duration::from_millis(50));
    switch(true);
    assert_eq!((&home.sync()["added"], home.everything()), (&json!(0), vec![]));
}

#[test]
fn the_context_stays_under_each_agents_limit_whatever_the_settings() {
    let home = TestHome::new();
    home.import(
        (0..200)
            .map(|number| json!({"text": format!("规则 {number}：{}", "订单服务😀".repeat(30))})),
    )
    .ok();
    for (key, value) in
        [("brief.max_chars", "50000"), ("recall.max_chars", "50000"), ("recall.max_items", "200")]
    {
        home.ok(&["config", "set", key, value]);
    }
    for input in [json!({"source": "startup"}), json!({"prompt": "订单服务 规则 199"})] {
        let (claude, codex) =
            (context(&home, "claude", input.clone()), context(&home, "codex", input));
        assert!(claude.encode_utf16().count() < 10_000 && codex.len() < 10_000);
        assert!([claude, codex].iter().all(|block| block.ends_with("</system-reminder>")));
    }
    wait_for_sync(&home);
}

#[test]
fn a_hook_exits_0_whatever_happens() {
    let (home, prompt) = (
        TestHome::empty(),
        r#"{"hook_event_name": "UserPromptSubmit", "prompt": "remember that x is y", "cwd": "/srv/a"}"#,
    );
    let quiet = |arguments: &[&str], input: &str| {
        assert_eq!(home.pipe(arguments, input).ok().stdout, "", "{arguments:?} {input}")
    };
    quiet(&["hook", "claude"], prompt);
    home.ok(&["init"]);
    for arguments in [
        &["hook"][..],
        &["hook", "dsh"],
        &["hook", "codex", "--wrong"],
        &["--wrong", "hook", "claude"],
        &["hook", "claude", "--root", "/dev/null"],
    ] {
        quiet(arguments, prompt);
    }
    for input in [
        "",
        "[1]",
        "{",
        r#"{"hook_event_name": "Stop"}"#,
        r#"{"hook_event_name": "UserPromptSubmit", "prompt": 7}"#,
    ] {
        quiet(&["hook", "claude"], input);
    }
    let lock = fs::File::create(home.root.join(".git/dsh-memory/store.flock")).unwrap();
    lock.lock().unwrap();
    quiet(&["hook", "claude"], prompt);
    write(&home.dsh_home.join("dsh-memory.toml"), "enabled = ");
    quiet(&["hook", "claude"], prompt);
    assert_eq!(home.run(&["remember", "hook", "--wrong"]).code, 2);
}

fn agents_files(home: &TestHome) -> Vec<(std::path::PathBuf, String)> {
    let files =
        files_under(&home.home).into_iter().filter(|file| !file.starts_with(&home.dsh_home));
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

#[test]
fn install_merges_into_the_users_files_and_uninstall_gives_them_back() {
    let hooks = "{\n\t\"big\": 12345678901234567890123.10,\n\t\"hooks\": {\n\t\t\"SessionStart\": [\n\t\t\t{\"hooks\": [{\"command\": \"mine\"}]}\n\t\t]\n\t}\n}\n";
    let state = "{\n  \"mcpServers\": {\n    \"mine\": {\"command\": \"x\"}\n  },\n  \"name\": \"\\u00e9\"\n}";
    let config = "# Mine\nmodel = 'x' # too\n\n[mcp_servers.mine]\ncommand = \"x\"\n\n[features]\nmemories = true\n";
    let forms: [fn(&str) -> Option<String>; 3] = [
        |_| None,
        |it| Some(it.to_owned()),
        |it| Some(format!("\u{FEFF}{}", it.replace('\n', "\r\n"))),
    ];
    for form in forms {
        let home = TestHome::new();
        for (path, text) in [
            (".claude/settings.json", hooks),
            (".codex/hooks.json", hooks),
            (".claude.json", state),
            (".codex/config.toml", config),
        ] {
            form(text).into_iter().for_each(|text| write(&home.home.join(path), text));
        }
        let before = agents_files(&home);
        for agent in ["claude", "codex"] {
            home.ok(&["install", agent, "--dry-run"]);
            assert_eq!(
                (agents_files(&home), home.json(&["config", "get", "sync.sources"])),
                (before.clone(), json!(["dsh"]))
            );
            assert_eq!(home.ok(&["install", agent]).contains("trust"), agent == "codex");
            assert_eq!(home.json(&["install", agent])["steps"], json!([]));
            let installed: String = agents_files(&home).into_iter().map(|(_, text)| text).collect();
            assert_eq!(
                (
                    installed.replace('\'', "").matches(&format!(" hook {agent} ")).count(),
                    installed.matches("DSH_HOME").count()
                ),
                (2, 1)
            );
            home.ok(&["uninstall", agent]);
            assert_eq!(
                (agents_files(&home), home.json(&["config", "get", "sync.sources"])),
                (before.clone(), json!(["dsh"]))
            );
        }
    }
}

#[test]
fn a_file_that_cannot_be_merged_is_named_and_nothing_is_changed() {
    for (agent, path, text, cause) in [
        ("claude", ".claude.json", "{\n\"a\": }", "not valid JSON (line 2)"),
        ("claude", ".claude/settings.json", r#"{"hooks": []}"#, "usual shape"),
        (
            "claude",
            ".claude.json",
            r#"{"mcpServers": {"dsh-memory": {"command": "other"}}}"#,
            "another MCP server",
        ),
        ("codex", ".codex/config.toml", "\n[broken", "not valid TOML (line 2)"),
        ("codex", ".codex/config.toml", "mcp_servers = 3", "usual shape"),
    ] {
        let home = TestHome::new();
        write(&home.home.join(path), text);
        home.run(&["install", agent]).fails(1, cause);
        assert_eq!(agents_files(&home), [(home.home.join(path), text.to_owned())]);
    }
}

#[test]
fn claude_hook_follows_cd_and_ignores_a_timer() {
    let home = TestHome::new();
    let other = crate::support::absolute("/srv/other");
    let request = "Remember that tags are signed.";
    hook(&home, "claude", json!({"prompt": request, "source": "schedule_wakeup"}));
    assert!(home.everything().is_empty());
    hook(&home, "claude", json!({"prompt": request, "source": "user", "session_root_dir": other}));
    assert_eq!(home.texts(&["--project", &other]), ["tags are signed."]);
}
