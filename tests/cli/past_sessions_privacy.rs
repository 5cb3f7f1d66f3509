//! What the session index must not hold or give.

use std::fs;

use serde_json::json;

use crate::past_sessions::{found, home_of_all_agents};
use crate::support::agent_logs::ClaudeLog;
use crate::support::plugin::Plugin;
use crate::support::{TestHome, absolute, fake_token, write};

/// How many turns a word finds, which is the same after a rebuild.
#[track_caller]
fn count(home: &TestHome, word: &str) -> usize {
    let count = || {
        found(home, &[word, "--all-projects"]).iter().filter(|it| it.contains("human: ")).count()
    };
    let before = count();
    fs::remove_file(home.root.join(".git/dsh-memory/sessions.sqlite")).ok();
    home.sync();
    assert_eq!(count(), before, "after a rebuild");
    before
}

#[test]
fn secrets_personal_data_and_private_parts_are_in_no_step() {
    let (home, token) = (TestHome::new(), fake_token());
    let mut log = home.log("a");
    log.ask("mail ops@acme.example about the zebra").reply(&format!("Using {token}"));
    log.bash(&format!("deploy {token}"), &format!("error: bad key {token}\n[exit code: 1]"));
    log.bash("login", &format!("{}word:\n  {}\n[exit code: 1]", "pass", "Xk29vLq7wPz4")).end();
    log.ask("rename the zebra to <private>okapi</private>").bash("mv zebra okapi", "");
    log.reply("It is now okapi.").end().save(&home.dsh_home);
    home.run(&["sync", "--idle", "0"]).ok();
    assert_eq!(count(&home, "zebra"), 2);
    for word in [&token.to_lowercase(), "ops@", "xk29vlq7wpz4", "okapi"] {
        home.assert_no_trace_of(word);
    }
}

#[test]
fn a_setting_takes_out_at_once_what_it_no_longer_allows() {
    let home = TestHome::new();
    home.log("a").ask("zebra").reply("okapi").end().save(&home.dsh_home);
    home.sync();
    let project = home.project.to_str().unwrap();
    for (key, value, word, default) in [
        ("capture.assistant", "false", "okapi", "true"),
        ("exclude", project, "zebra", "[]"),
        ("sessions.index", "false", "zebra", "true"),
        ("redact.patterns", "okapi", "okapi", "[]"),
    ] {
        assert_eq!(count(&home, word), 1, "{key}");
        home.ok(&["config", "set", key, value]);
        assert!(!home.root.join(".git/dsh-memory/sessions.sqlite").exists(), "{key}");
        assert_eq!(count(&home, word), 0, "{key}");
        let index = fs::read(home.root.join(".git/dsh-memory/sessions.sqlite")).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&index).contains(word), "{key}");
        home.ok(&["config", "set", key, default]);
    }
}

#[test]
fn what_was_said_while_memory_was_off_is_not_indexed() {
    let home = TestHome::new();
    home.log("a").ask("zebra").bash("echo zebra", "").end().save(&home.dsh_home);
    write(
        &home.dsh_home.join("dsh-memory.pauses.json"),
        r#"[{"from": "2020-01-01T00:00:00Z", "until": "2999-01-01T00:00:00Z"}]"#,
    );
    home.sync();
    home.assert_no_trace_of("zebra");
}

#[test]
fn a_forgotten_session_and_a_clear_hold_until_they_are_undone() {
    let home = home_of_all_agents();
    let mut log = ClaudeLog::new("a", &home.project);
    let path = log.say("zebra").save(&home.home);
    home.sync();
    log.fork("b").say("okapi").save(&home.home);
    home.sync();
    for (removal, okapis) in [(&["forget", "--session", &log.id][..], 1), (&["clear", "--yes"], 0)]
    {
        home.ok(removal);
        assert_eq!((count(&home, "zebra"), count(&home, "okapi")), (0, okapis));
        home.ok(&["undo"]);
        assert_eq!((count(&home, "zebra"), count(&home, "okapi")), (1, 1));
    }
    home.ok(&["forget", "--session", &log.id]);
    fs::remove_file(path).unwrap();
    assert_eq!(count(&home, "zebra"), 0, "the fork repeats it");
}

#[test]
fn each_purge_leaves_no_trace_after_a_rebuild() {
    for by in ["id", "text", "project", "all"] {
        let home = TestHome::new();
        home.learn("a", &["Remember that the zebra pays late", "Fix the build"]);
        home.learn("b", &["Remember that the zebra pays late"]);
        let (id, project) = (home.id_of("zebra"), home.project.to_str().unwrap());
        let selector = match by {
            "id" => vec![id.as_str()],
            "text" => vec!["--text", "-"],
            "project" => vec!["--project", project],
            _ => vec!["--all"],
        };
        home.pipe(&[&["purge", "--yes"], &selector[..]].concat(), "zebra").ok();
        assert_eq!(count(&home, "build"), usize::from(["id", "text"].contains(&by)), "{by}");
        home.assert_no_trace_of("zebra");
    }
}

#[test]
fn no_turn_brings_back_a_statement_that_was_forgotten_superseded_or_undone() {
    let home = TestHome::new();
    home.learn(
        "a",
        &["Remember that lunch is in the zebra room", "By the way carts live in Redis, so fix it"],
    );
    home.learn("b", &["Remember that lunch is in the zebra room"]);
    home.remember("Carts live in Redis", &["--key", "carts"]);
    let commit = home.learn("c", &["Remember that the okapi is fed at noon"])["commit"].clone();
    assert_eq!(["zebra", "Redis", "okapi"].map(|word| count(&home, word)), [2, 1, 1]);
    let lunch = home.id_of("zebra");
    home.ok(&["forget", &lunch]);
    home.remember("Carts are in Postgres", &["--key", "carts"]);
    home.ok(&["undo", commit.as_str().unwrap()]);
    assert_eq!(["zebra", "Redis", "okapi"].map(|word| count(&home, word)), [0, 0, 0]);
    assert!(!home.ok(&["brief"]).contains("Latest"));
    home.ok(&["restore", &lunch]);
    assert_eq!(count(&home, "zebra"), 2);
}

#[test]
fn no_agent_is_given_the_turns_of_a_project_that_is_kept_from_models() {
    let home = TestHome::new();
    home.ok(&["config", "set", "capture.turns", "true"]);
    let error = "error: the zebra gateway refused this batch";
    home.log("b")
        .ask("Ship the zebra")
        .bash("ship", &format!("{error}\n[exit code: 1]"))
        .end()
        .save(&home.dsh_home);
    home.sync();
    let id = crate::support::field(&home.json(&["search", "zebra"]), "id").remove(0);
    assert!(home.ok(&["recall", error]).contains("past session"));
    home.ok(&["config", "set", "model.exclude", home.project.to_str().unwrap()]);
    assert_eq!(count(&home, "zebra"), 1);
    assert!(crate::support::given(&home.ok(&["brief"])).is_empty());
    assert_eq!(home.ok(&["recall", error]) + &home.ok(&["recall", "ship zebra"]), "");
    let mut plugin = Plugin::start(&home);
    assert_eq!(plugin.tool("memory_search", json!({"query": "zebra"})), "No memory matches.");
    for id in [&id, id.split('.').next().unwrap()] {
        assert!(plugin.tool("memory_context", json!({"ids": [id]})).starts_with("error: "));
    }
}

#[test]
fn a_log_that_is_scrubbed_in_place_is_read_again() {
    let home = home_of_all_agents();
    let mut log = ClaudeLog::new("a", &home.project);
    let path = log.say("zebra").say("two").say("three").save(&home.home);
    home.sync();
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("zebra", "XXXXX")).unwrap();
    home.sync();
    assert_eq!(found(&home, &["zebra"]).len(), 0);
}

#[test]
fn work_in_an_excluded_folder_from_another_project_is_left_out() {
    let home = TestHome::new();
    let client = absolute("/srv/client");
    home.ok(&["config", "set", "exclude", &client]);
    let mut log = home.log("a");
    log.ask("Compare them").bash(&format!("cd {client} && make zebra"), "");
    log.edit(&format!("{client}/zebra.md")).edit(&format!("{client}s.md")).end();
    log.save(&home.dsh_home);
    home.sync();
    assert_eq!(
        found(&home, &["compare"]),
        [format!("human: Compare them\n\nedited: {client}s.md")]
    );
}

#[test]
fn an_excluded_folder_is_known_however_a_command_writes_it() {
    let home = TestHome::new();
    #[cfg(unix)]
    let (client, names) = {
        let [real, link] = ["real", "link"].map(|name| home.home.join(name));
        fs::create_dir(&real).unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        ("~/link", [real, link].map(|path| path.display().to_string()))
    };
    #[cfg(windows)]
    let (client, names) =
        (r"c:\srv\client", [r"C:\Srv\Client", "/c/SRV/client", r"C:\\srv\\client"]);
    home.ok(&["config", "set", "exclude", client]);
    let mut log = home.log("a");
    log.ask("Compare them");
    for name in names {
        log.bash(&format!("make -C {name} zebra"), "");
    }
    log.end().save(&home.dsh_home);
    home.sync();
    assert_eq!(found(&home, &["compare"]), ["human: Compare them"]);
}

#[test]
fn an_edit_in_an_excluded_folder_of_the_project_itself_is_left_out() {
    let home = TestHome::new();
    let private = home.project.join("private");
    home.ok(&["config", "set", "exclude", private.to_str().unwrap()]);
    let mut log = home.log("a");
    log.ask("Compare them").edit(private.join("zebra.md").to_str().unwrap());
    log.edit(home.project.join("okapi.md").to_str().unwrap()).end().save(&home.dsh_home);
    home.sync();
    assert_eq!(found(&home, &["compare"]), ["human: Compare them\n\nedited: okapi.md"]);
}
