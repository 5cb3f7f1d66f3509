//! The commands, edits and plans that the session index keeps of each agent's logs.

use serde_json::{Value, json};

use crate::other_agents::reading_home;
use crate::support::agent_logs::{ClaudeLog, CodexLog, History};
use crate::support::{TestHome, field};

/// The commands, errors and edits of the turn that `query` finds, after a sync.
fn list_actions(home: &TestHome, query: &str) -> Vec<String> {
    home.sync();
    let hits = field(&home.json(&["search", query]), "text");
    let is_action =
        |line: &&str| ["command", "edited", "  =>"].iter().any(|it| line.starts_with(it));
    hits[0].lines().filter(is_action).map(str::to_owned).collect()
}

fn build_patch(path: &str) -> String {
    format!("*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch")
}

#[test]
fn dsh_script_calls_are_read_like_direct_calls() {
    let home = TestHome::new();
    let mut log = home.log("a");
    log.ask("Build the walrus");
    let questions = json!({"questions": [{"id": "q", "question": "Which runner?"}]});
    let answers =
        json!({"answers": [{"id": "q", "selected": [], "custom": "Always use nextest."}]});
    log.run_script(&[
        ("bash", json!({"command": "make all"}), "error: no rule\n[exit code: 2]"),
        ("apply_patch", json!({"input": build_patch("src/a.rs")}), "Success."),
        ("ask_user_question", questions, &answers.to_string()),
    ]);
    log.end().save(&home.dsh_home);
    let expected = ["command (failed): make all", "  => error: no rule", "edited: src/a.rs"];
    assert_eq!(list_actions(&home, "walrus"), expected);
    assert_eq!(home.texts(&[]), ["Always use nextest."]);
}

#[test]
fn dsh_background_job_gets_its_outcome_in_a_later_sync() {
    let home = TestHome::new();
    let mut log = home.log("a");
    log.ask("Build the walrus");
    log.bash("make soak", "[still running after 9ms; moved to background job bash-1]");
    log.bash("make lint", "[Command finished with exit code 3]").end().save(&home.dsh_home);
    assert_eq!(list_actions(&home, "walrus")[0], "command (outcome unknown): make soak");

    log.row("job/settled", json!({"jobId": "bash-1", "detail": "exit code: 2"}));
    log.say("Go on").save(&home.dsh_home);
    let expected = ["command (failed): make soak", "command (failed): make lint"];
    assert_eq!(list_actions(&home, "walrus")[..2], expected);
}

#[test]
fn claude_background_command_denial_and_plan_are_indexed() {
    let home = reading_home();
    let mut log = ClaudeLog::new("a", &home.project);
    log.user("Build the walrus", json!({}));
    log.bash("make soak", "Command was manually backgrounded by user with ID: b1. Output is in x");
    let call =
        json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "git push"}});
    log.row("assistant", json!({"message": {"content": [call]}}));
    let result =
        json!({"type": "tool_result", "tool_use_id": "t", "content": "No.", "is_error": true});
    log.user(json!([result]), json!({"toolDenialKind": "user-rejected"}));
    log.call("ExitPlanMode", json!({"plan": "Shard the ledger by tenant"}), "Approved");
    log.reply("Done.").say("Go on").save(&home.home);
    let expected = ["command (outcome unknown): make soak", "command (refused): git push"];
    assert_eq!(list_actions(&home, "shard the ledger"), expected);

    let notification = "<task-notification><task-id>b1</task-id><status>failed</status>\
        <summary>Background command \"soak\" failed with exit code 1</summary></task-notification>";
    log.user(notification, json!({"promptSource": "system"})).reply("It failed.").save(&home.home);
    assert_eq!(list_actions(&home, "walrus")[0], "command (failed): make soak");
}

#[test]
fn codex_script_commands_are_followed_through_waits_and_polls() {
    let home = reading_home();
    let mut log = CodexLog::new("a", &home.project, History::Legacy);
    log.ask("Build the walrus");
    let script = "for (const cmd of ['make a', 'make b']) text(await tools.exec_command({cmd}));";
    log.call(
        "exec",
        script,
        "Script running with cell ID 7\nOutput:\n{\"exit_code\":0,\"output\":\"\"}",
    );
    let running = json!({"session_id": 41, "output": "error: no linker\n"});
    log.call("wait", r#"{"cell_id":"7"}"#, &format!("Script completed\nOutput:\n{running}"));
    log.call("write_stdin", r#"{"session_id":41}"#, "Process exited with code 2\nOutput:\nstopped");
    let changes = json!({home.project.join("b.rs").to_str().unwrap(): {"type": "add"}});
    let patched = json!({"type": "patch_apply_end", "call_id": "exec-1", "success": true, "changes": changes});
    log.row("event_msg", patched).finish("Done.").save(&home.home);
    let expected = [
        "command (worked): make a",
        "command (failed): make b",
        "  => error: no linker",
        "edited: b.rs",
    ];
    assert_eq!(list_actions(&home, "walrus"), expected);
}

#[test]
fn codex_script_results_are_attributed_in_a_loop_that_polls_and_breaks() {
    let home = reading_home();
    let mut log = CodexLog::new("a", &home.project, History::Legacy);
    log.ask("Build the walrus");
    let script = r"for (const cmd of ['make a', 'make b', 'make c']) {
        let r = await tools.exec_command({cmd});
        text(`exit=${r.exit_code ?? 'running'} session=${r.session_id ?? ''}`);
        while (r.exit_code === undefined) {
            r = await tools.write_stdin({session_id: r.session_id});
            text(`exit=${r.exit_code ?? 'running'}`);
        }
        if (r.exit_code !== 0) break;
    }";
    let printed = "exit=running session=4\nexit=running\nexit=0\nexit=2 session=\n";
    log.call("exec", script, &format!("Script completed\nOutput:\n{printed}"));
    log.finish("Done.").save(&home.home);
    let expected = ["command (worked): make a", "command (failed): make b"];
    assert_eq!(list_actions(&home, "walrus")[..2], expected);
}

#[test]
fn codex_long_command_is_indexed_once_and_patch_paths_are_resolved() {
    let home = reading_home();
    let mut log = CodexLog::new("a", &home.project, History::Paginated);
    log.ask("Build the walrus");
    let id = log.call(
        "exec_command",
        r#"{"cmd":"make"}"#,
        "Process running with session ID 5\nOutput:\n",
    );
    let item = json!({"type": "CommandExecution", "id": id, "command": ["sh", "-c", "make"], "exit_code": 0});
    log.row("event_msg", json!({"type": "item_completed", "item": item}));
    let command = format!("cd api && apply_patch <<'END'\n{}\nEND", build_patch("../web/a.ts"));
    let arguments = json!({"cmd": command, "workdir": "apps"}).to_string();
    log.call("exec_command", &arguments, "Process exited with code 0\nOutput:\n");
    log.call("apply_patch", &build_patch("aborted.ts"), "aborted by user after 1.0s");
    log.call("exec_command", r#"{"cmd":"git push"}"#, "Command blocked by PreToolUse hook: no");
    let plan = json!({"type": "Plan", "text": "Shard the ledger by tenant"});
    log.row("event_msg", json!({"type": "item_completed", "item": plan}));
    log.finish("Done.").save(&home.home);
    let expected =
        ["command (worked): make", "edited: apps/web/a.ts", "command (refused): git push"];
    assert_eq!(list_actions(&home, "shard the ledger"), expected);
}

#[test]
fn codex_chat_opened_by_an_agent_teaches_only_typed_words() {
    let home = reading_home();
    let mut log = CodexLog::new("a", &home.project, History::Legacy);
    log.rows[0]["payload"]["thread_source"] = "agent_created_thread".into();
    log.say("Never skip the linter.");
    log.rows[1]["payload"]["turn_attribution"] = json!({"turn_trigger": "automation"});
    let questions = json!([{"title": "Which?", "options": ["Always use yarn."]}]);
    log.ask("Add a check");
    log.row(
        "event_msg",
        json!({"type": "agent_message", "message": "Which?", "questions": questions}),
    );
    log.finish("Asked.");
    for answer in ["Always use yarn.", "Never use npm."] {
        let replies = json!([{"question": "Remember that tags are signed?", "answer": answer}]);
        log.say(&format!(
            "<send_user_message_question_reply>\n{replies}\n</send_user_message_question_reply>"
        ));
        log.save(&home.home);
        home.sync();
    }
    assert_eq!(home.texts(&[]), ["Never use npm."]);
}

#[test]
fn unknown_rows_and_tools_are_reported() {
    let home = reading_home();
    let mut log = ClaudeLog::new("a", &home.project);
    log.user("Build it", json!({"version": "9.1.0"})).bash("make", "ok");
    log.call("mcp__db__query", json!({}), "ok").reply("Done.").save(&home.home);
    home.sync();
    assert_eq!(home.json(&["doctor"])["notes"], json!([]));
    assert_eq!(home.json(&["status"])["warnings"], json!([]));

    log.user("Again", json!({})).row("telemetry", json!({}));
    for _ in 0..3 {
        log.call("Shell", json!({"line": "make"}), "ok");
    }
    log.reply("Done.").save(&home.home);
    home.sync();
    let report = home.ok(&["doctor"]);
    assert!(report.contains("Claude Code (9.1.0)"), "{report}");
    assert!(report.contains("row types telemetry (1); tools Shell (3)"), "{report}");
    assert!(home.ok(&["status"]).contains("3 of 5 tool calls in recent claude logs are unknown"));
}

#[test]
fn foreign_log_and_unsupported_store_are_named() {
    let home = reading_home();
    let mut foreign = ClaudeLog::new("a", &home.project);
    foreign.rows = vec![json!({"type": "session_meta", "payload": {}})];
    foreign.save(&home.home);
    let warnings: Value = home.sync()["warnings"].clone();
    assert!(warnings[0].as_str().unwrap().contains("is not a claude log"), "{warnings}");

    let home = TestHome::new();
    crate::support::write(&home.dsh_home.join("sessions/.segments/sessions.sqlite"), "");
    let report = home.run(&["doctor"]);
    assert!(report.stdout.contains("DSH keeps sessions in the SQLite store"), "{report:?}");
}
