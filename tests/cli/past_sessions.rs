//! Finding past work through the session index.

use std::fs;

use serde_json::{Value, json};

use crate::hook::context;
use crate::support::agent_logs::{ClaudeLog, CodexLog, History};
use crate::support::plugin::Plugin;
use crate::support::{TestHome, field};

const ERROR: &str = "TypeError: cannot read properties of undefined (reading 'sku')";

pub fn home_of_all_agents() -> TestHome {
    let home = TestHome::new();
    home.ok(&["config", "set", "sync.sources", "dsh,claude,codex"]);
    home
}

pub fn found(home: &TestHome, arguments: &[&str]) -> Vec<String> {
    field(&home.json(&[&["search"], arguments].concat()), "text")
}

fn agents(hits: &Value) -> Vec<&str> {
    hits.as_array().unwrap().iter().map(|hit| hit["source"]["agent"].as_str().unwrap()).collect()
}

/// A session of DSH's whose second turn meets an error and mends it.
fn save_a_fix(home: &TestHome) {
    let mut log = home.log("a");
    log.say("How do carts expire?").ask("Checkout is broken for guests, please look into it");
    log.bash("npm test", &format!("ran 12\n[stderr]\n{ERROR}\n    at x.js:3\n[exit code: 1]"));
    log.edit("src/cart.ts").bash("npm test", "tooloutput").reply("Guests had no basket.").end();
    log.say("thanks").save(&home.dsh_home);
    home.sync();
}

#[test]
fn words_a_path_and_an_error_find_a_turn_which_is_never_committed() {
    let home = TestHome::new();
    save_a_fix(&home);
    home.learn("b", &["What does src/cart.ts do? Is cart.ts large?"]);
    let hit = &home.json(&["search", "basket"])[0];
    insta::assert_snapshot!(hit["text"].as_str().unwrap(), @r"
    human: Checkout is broken for guests, please look into it

    command (failed): npm test
      => TypeError: cannot read properties of undefined (reading 'sku')

    edited: src/cart.ts

    command (worked): npm test

    assistant: Guests had no basket.
    ");
    assert_eq!(hit["snippet"], "assistant: Guests had no basket.");
    let absolute = home.project.join("src/cart.ts");
    for path in ["src/cart.ts", "./src/cart.ts:12", "cart.ts", absolute.to_str().unwrap()] {
        assert_eq!(home.json(&["search", path])[0]["id"], hit["id"], "{path}");
    }
    assert_eq!(
        home.json(&["search", ERROR])[0]["snippet"],
        format!("{ERROR} → edited cart.ts → `npm test` worked → assistant: Guests had no basket.")
    );
    assert!(found(&home, &["tooloutput"]).is_empty() && !home.objects().contains("basket"));
    let shown = home.json(&["show", hit["id"].as_str().unwrap()]);
    assert_eq!(field(&shown["neighbours"], "text")[1], "human: thanks\n\nassistant: Done.");
}

#[test]
fn memories_come_first_and_leave_room_for_turns() {
    let home = TestHome::new();
    home.import((0..30).map(|number| json!({"text": format!("Invoice rule {number}")}))).ok();
    home.learn("a", &["Print the invoice"]);
    assert_eq!(
        field(&home.json(&["search", "invoice", "-n", "3"]), "type"),
        ["fact", "fact", "turn"]
    );
}

#[test]
fn each_agents_commands_and_edits_are_read_and_a_search_is_narrowed() {
    let home = home_of_all_agents();
    let mut claude = ClaudeLog::new("c", &home.project);
    claude.clock -= 10 * 86_400_000;
    claude.user("Tune the ledger", json!({"gitBranch": "ledger"}));
    claude.bash("make 2>&1 | tail", "make: *** No rule to make target");
    claude.call("Write", json!({"file_path": home.project.join("Makefile")}), "ok");
    claude.call("Edit", json!({"file_path": "/srv/never.c"}), "Exit code 1");
    claude.reply("Done.").save(&home.home);
    let mut codex = CodexLog::new("x", &home.project, History::Legacy);
    codex.ask("Audit the ledger");
    for (id, name, arguments, output) in [
        (
            "1",
            "shell",
            json!({"command": ["bash", "-lc", "just audit"]}),
            r#"{"output": "no recipe", "metadata": {"exit_code": 1}}"#,
        ),
        (
            "2",
            "exec_command",
            json!({"cmd": "just check"}),
            "Process exited with code 0\nOutput:\nok",
        ),
        (
            "3",
            "apply_patch",
            json!({"input": "*** Begin Patch\n*** Add File: a.md\n*** Update File: b.md"}),
            "Exit code: 0",
        ),
    ] {
        let arguments = arguments.to_string();
        codex.row(
            "response_item",
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}),
        );
        codex.row(
            "response_item",
            json!({"type": "function_call_output", "call_id": id, "output": output}),
        );
    }
    let item =
        json!({"type": "CommandExecution", "id": "4", "command": ["ls", "a b"], "exit_code": 0});
    codex.row("event_msg", json!({"type": "item_completed", "item": item}));
    codex.finish("Audited.").save(&home.home);
    home.sync();

    let texts = |agent| found(&home, &["ledger", "--agent", agent]).concat().replace("\n\n", "\n");
    insta::assert_snapshot!(texts("claude") + "\n" + &texts("codex"), @r"
    human: Tune the ledger
    command (outcome unknown): make 2>&1 | tail
      => make: *** No rule to make target
    edited: Makefile
    assistant: Done.
    human: Audit the ledger
    command (failed): just audit
      => no recipe
    command (worked): just check
    edited: a.md
    edited: b.md
    command (worked): ls 'a b'
    assistant: Audited.
    ");
    assert_eq!(agents(&home.json(&["search", "ledger", "--since", "5d"])), ["codex"]);
    assert_eq!(agents(&home.json(&["search", "ledger", "--until", "5d"])), ["claude"]);
    assert_eq!(home.json(&["search", "Makefile"])[0]["extra"]["branch"], "ledger");
    let mut plugin = Plugin::start(&home);
    let narrowed = plugin.tool("memory_search", json!({"query": "ledger", "agent": "codex"}));
    assert!(narrowed.contains("Audit") && !narrowed.contains("Tune"), "{narrowed}");
    let refusal = plugin.tool("memory_search", json!({"query": "ledger", "since": "soon"}));
    assert!(refusal.contains("since: expected a date"), "{refusal}");
}

#[test]
fn no_turn_appears_twice_as_a_log_grows_forks_and_is_captured() {
    let home = home_of_all_agents();
    home.ok(&["config", "set", "capture.turns", "true"]);
    let mut log = ClaudeLog::new("a", &home.project);
    log.say("zebra one").user("zebra two", json!({})).bash("ls", "").save(&home.home);
    home.sync();
    log.reply("zebra finished").say("zebra three").save(&home.home);
    home.sync();
    let mut fork = log.fork("b");
    fork.say("zebra four").save(&home.home);
    home.sync();
    assert_eq!(found(&home, &["zebra"]).len(), 4);
    assert_eq!(found(&home, &["finished"]).len(), 1);
}

#[test]
fn a_deleted_log_leaves_no_word_and_its_fork_keeps_the_turns_that_they_share() {
    let home = home_of_all_agents();
    let mut log = ClaudeLog::new("a", &home.project);
    let mut fork = log.say("shared zebra").fork("b");
    let path = log.say("only okapi").save(&home.home);
    home.sync();
    fork.say("later").save(&home.home);
    home.sync();
    fs::remove_file(path).unwrap();
    assert!(found(&home, &["okapi"]).is_empty());
    home.sync();
    home.assert_no_trace_of("okapi");
    assert_eq!(found(&home, &["zebra"]).len(), 1);
}

#[test]
fn a_turn_that_codex_rolls_back_later_leaves() {
    let home = home_of_all_agents();
    let mut log = CodexLog::new("x", &home.project, History::Legacy);
    log.say("zebra one").say("zebra two").say("zebra three").save(&home.home);
    home.sync();
    log.row("event_msg", json!({"type": "thread_rolled_back", "num_turns": 2})).save(&home.home);
    home.sync();
    assert_eq!(found(&home, &["zebra"]).len(), 1);
}

#[test]
fn a_damaged_index_is_built_again_and_a_bad_reply_stops_no_learning() {
    let home = TestHome::new();
    save_a_fix(&home);
    let path = home.root.join(".git/dsh-memory/sessions.sqlite");
    let mut bytes = fs::read(&path).unwrap();
    bytes[12_288..].fill(7);
    for damaged in [&bytes[..], &bytes[..5000], b"nonsense"] {
        fs::write(&path, damaged).unwrap();
        home.ok(&["brief"]);
        home.ok(&["recall", ERROR]);
        assert_eq!(found(&home, &["basket"]).len(), 1);
    }
    let mut log = home.log("b");
    log.ask("hello").row("assistant/message", json!({"message": {"content": 7}})).end();
    log.say("Remember that carts expire on Sundays").save(&home.dsh_home);
    assert_eq!(home.sync()["added"], 1);
}

#[test]
fn an_agent_reads_a_turn_with_its_neighbours_in_its_own_project_only() {
    let home = TestHome::new();
    save_a_fix(&home);
    let id = home.json(&["search", "basket"])[0]["id"].clone();
    let mut plugin = Plugin::start(&home);
    let turns = plugin.tool("memory_context", json!({"ids": [id]}));
    assert!(["carts expire", "no basket", "thanks"].iter().all(|it| turns.contains(it)), "{turns}");
    plugin.caller["directory"] = "/srv/other".into();
    assert!(plugin.tool("memory_context", json!({"ids": [id]})).starts_with("error: "));
    assert_eq!(plugin.tool("memory_search", json!({"query": "basket"})), "No memory matches.");
}

#[test]
fn recall_only_points_at_a_turn_that_met_the_prompts_error_and_does_so_once() {
    let home = TestHome::new();
    save_a_fix(&home);
    assert_eq!(home.ok(&["recall", "why had guests no basket at checkout?"]), "");
    let prompt = json!({"prompt": format!("I get `Uncaught {ERROR}` again")});
    let block = context(&home, "claude", prompt.clone());
    let id = field(&home.json(&["search", "basket"]), "id").remove(0);
    assert!(block.contains(&id) && !block.contains("basket") && !block.contains("sku"), "{block}");
    assert_eq!(context(&home, "claude", prompt), "");
}

#[test]
#[cfg(unix)]
fn the_brief_names_the_latest_other_session_on_this_branch_in_the_users_own_words() {
    let home = home_of_all_agents();
    home.git_in(&home.project, &["init", "-q", "-b", "carts"]);
    let mut log = home.log("earlier");
    log.clock -= 3 * 86_400_000;
    log.ask("Move the carts over to the new storage\n```\npasted\n```").edit("src/cart.ts");
    log.reply("A reply.").end().say("go on").save(&home.dsh_home);
    let mut elsewhere = ClaudeLog::new("c", &home.project);
    elsewhere.user("Paint the logo", json!({"gitBranch": "logo"})).reply("Done.").save(&home.home);
    home.sync();
    insta::with_settings!({filters => vec![(r"[\d-]{10} [\d:]{5}", "time"), (r"\w{12}\.2", "ID")]}, {
        insta::assert_snapshot!(home.ok(&["brief"]).lines().nth(2).unwrap(), @r#"Latest other session here: dsh, time. The user said "Move the carts over to the new storage", then "go on". Edited: src/cart.ts. memory_context with the id ID shows it; memory_search finds past sessions."#);
    });
    let mut plugin = Plugin::start(&home);
    plugin.caller["session"] = "earlier".into();
    assert!(!plugin.brief(false).contains("carts"));
    home.git_in(&home.project, &["checkout", "-q", "-b", "logo"]);
    assert!(home.ok(&["brief"]).contains("\"Paint the logo\""));
}

#[test]
fn after_an_upgrade_the_index_fills_itself_and_the_user_is_told_once() {
    let (fresh, upgraded) = (TestHome::new(), TestHome::new());
    fresh.log("a").say("zebra").save(&fresh.dsh_home);
    assert_eq!(fresh.run(&["sync"]).ok().stderr, "");

    upgraded.ok(&["config", "set", "sessions.index", "false"]);
    upgraded.learn("a", &["zebra"]);
    upgraded.ok(&["config", "set", "sessions.index", "true"]);
    assert!(upgraded.run(&["sync"]).ok().stderr.contains("config set sessions.index false"));
    assert_eq!(upgraded.run(&["sync"]).ok().stderr, "");
    assert_eq!(found(&upgraded, &["zebra"]).len(), 1);
}

#[test]
fn turns_follow_their_project_into_another() {
    let home = TestHome::new();
    home.learn("a", &["zebra"]);
    home.remember("A fact", &["--project", "/srv/shop"]);
    home.ok(&["projects", "merge", home.project.to_str().unwrap(), "/srv/shop"]);
    assert_eq!(found(&home, &["zebra", "--project", "/srv/shop"]).len(), 1);
}
