use dsh_memory::text::Slice;

use crate::support::plugin::Plugin;
use crate::support::{TestHome, fake_token, field};

/// A store in which a memory's words have reached every place that they can.
fn spread() -> (TestHome, String) {
    let home = TestHome::new();
    home.ok(&["config", "set", "capture.turns", "true"]);
    home.remember("Another client's fact", &["--project", "/srv/other"]);
    let mut log = home.log("a");
    log.ask("Remember that Zanzibar merges with Initech")
        .reply("Noted: zanzibar merges with INITECH!")
        .end()
        .save(&home.dsh_home);
    home.sync();
    let id = field(&home.json(&["list"]), "id").remove(0);
    home.ok(&["edit", &id, "--text", "Zanzibar merges\nwith \"Initech\" in May"]);
    home.import([serde_json::json!({"text": "Legal is busy", "evidence": "since Zanzibar merges with Initech"})]).ok();
    home.ok(&["clear", "--yes"]);
    home.ok(&["undo"]);
    home.git(&["gc", "-q"]);
    home.git(&["tag", "-am", "Zanzibar merges with Initech", "mine"]);
    home.write("handbook/note.md~", "Zanzibar merges with Initech");
    Plugin::start(&home).brief(false);
    home.ok(&["sync", "--preview", "p", "--all"]);
    (home, id)
}

#[test]
#[cfg(unix)]
fn every_selector_leaves_no_byte_of_the_words_and_they_are_not_learned_again() {
    for selector in ["id", "--text", "--project", "--all"] {
        let (home, id) = spread();
        let dates = home.git(&["log", "--format=%ad"]);
        let arguments = match selector {
            "id" => vec!["purge", &id],
            "--all" => vec!["purge", selector],
            _ => vec!["purge", selector, if selector == "--text" { "-" } else { "." }],
        };
        home.pipe(&arguments, "Initech\n").fails(1, "needs confirmation");
        assert!(
            home.pipe(&[&arguments[..], &["--yes"]].concat(), "Initech\n")
                .ok()
                .stdout
                .contains("agents' own logs")
        );
        if selector == "--project" {
            home.assert_no_trace_of("shop-api");
        }
        for _ in 0..2 {
            home.assert_no_trace_of("initech");
            home.assert_sound();
            assert!(home.json(&["sync", "--all"])["commit"].is_null(), "{selector}");
        }
        assert!(home.git(&["log", "--format=%ad"]).ends_with(&dates));
        assert_eq!(home.git(&["log"]).contains("Another client's fact"), selector != "--all");
        assert_eq!(
            home.everything().iter().any(|line| line.contains("Legal is busy")),
            matches!(selector, "id" | "--text")
        );
    }
}

#[test]
#[cfg(unix)]
fn a_memory_that_was_cleared_can_be_purged_and_undo_does_not_bring_it_back() {
    let (home, id) = spread();
    home.ok(&["clear", "--yes"]);
    home.ok(&["purge", id.slice(..8), "--yes"]);
    home.ok(&["undo"]);
    assert_eq!(home.everything(), ["active Another client's fact", "active Legal is busy"]);
}

#[test]
#[cfg(unix)]
fn secrets_are_purged_from_history_messages_and_uncommitted_files() {
    let (home, token) = (TestHome::new(), fake_token());
    home.write("handbook/old.md", format!("Push with {token} on Fridays"));
    home.git(&["add", "."]);
    home.git(&["commit", "-qm", &format!("Add {token}")]);
    home.write("handbook/new.md", format!("Or with {token}"));
    TestHome::share(&[&home]);
    home.run(&["push", "--yes"]).fails(1, "the history holds a secret");
    assert!(
        home.run(&["backup", "../a.bundle"]).ok().stderr.contains("the history holds 2 secrets")
    );
    assert_eq!(home.json(&["purge", "--secrets", "--yes"])["purged"], 2);
    assert!(!home.every_byte().contains(token.slice(4..)));
    assert_eq!(home.texts(&[]), ["Or with [REDACTED]", "Push with [REDACTED] on Fridays"]);
    home.assert_sound();
    home.ok(&["push", "--yes"]);
}

#[test]
fn purging_a_project_spares_another_that_says_the_same() {
    let (home, text) = (TestHome::new(), "Run the tests with cargo nextest");
    for project in ["/srv/one", "/srv/two"] {
        home.remember(text, &["--project", project]);
    }
    home.ok(&["purge", "--project", "/srv/one", "--yes"]);
    assert_eq!(
        [home.texts(&["--all-projects"]), home.texts(&["--project", "/srv/two"])],
        [[text]; 2]
    );
}

#[test]
fn a_memory_that_has_left_a_project_outlasts_its_purge() {
    let home = TestHome::new();
    for (text, destination) in
        [("Moved to another", &["--project", "/srv/other"][..]), ("Made global", &["--global"])]
    {
        home.ok(&[&["move", &home.remember(text, &[])], destination].concat());
    }
    let question = home.run(&["purge", "--project", "."]).fails(1, "needs confirmation").stderr;
    assert!(!question.contains("will be erased"), "{question}");
    home.ok(&["purge", "--project", ".", "--yes"]);
    assert_eq!(home.everything(), ["active Made global", "active Moved to another"]);
}

#[test]
#[cfg(unix)]
fn a_purge_spares_a_file_with_a_copied_id_and_a_tags_message_and_refuses_a_stash() {
    let home = TestHome::new();
    home.remember("Releases go out on Tuesdays", &[]);
    let (original, copy) = (home.path_of("Tuesdays"), "handbook/global/copy.md");
    home.write(copy, home.read(&original));
    assert!(home.run(&["doctor"]).stdout.contains("is that of several files"));
    home.remember("Commits the copy", &["--global"]);
    home.write(copy, home.read(copy).replace("Releases go out on Tuesdays", "Falcon pays late"));
    home.git(&["stash", "-q"]);
    home.run(&["purge", copy, "--yes"]).fails(1, "cannot keep what is stashed");
    home.git(&["stash", "pop", "-q"]);
    home.git(&["tag", "-am", "My note", "mine"]);

    home.ok(&["purge", copy, "--yes"]);
    assert_eq!(
        home.everything(),
        ["active Commits the copy", "active Releases go out on Tuesdays"]
    );
    assert!(home.git(&["tag", "-n"]).ends_with("My note"));
    home.assert_no_trace_of("falcon");
    home.assert_sound();
}

#[test]
fn what_was_said_before_a_purge_is_not_learned_after_it() {
    for (selector, left) in
        [("--text", &["[PURGED] pays by post."][..]), ("--project", &[]), ("--all", &[])]
    {
        let home = TestHome::new();
        home.log("a").say("Remember that Falcon pays by post.").save(&home.dsh_home);
        let value: &[&str] = match selector {
            "--text" => &["-"],
            "--project" => &["."],
            _ => &[],
        };
        home.pipe(&[&["purge", "--yes", selector], value].concat(), "Falcon").ok();
        home.sync();
        assert_eq!(home.texts(&[]), left);
        home.assert_no_trace_of("falcon");
    }
}

#[test]
#[cfg(unix)]
fn a_project_keeps_its_memories_when_its_name_is_purged() {
    let (one, other) = (TestHome::new(), TestHome::new());
    TestHome::share(&[&one, &other]);
    for home in [&one, &other] {
        home.git_in(&home.project, &["init", "-q"]);
        home.git_in(&home.project, &["remote", "add", "origin", "git@git.example:acme/shop-api"]);
    }
    one.remember("Deploys are on Tuesdays", &[]);
    one.pipe(&["purge", "--text", "-", "--yes"], "shop").ok();
    one.remember("Builds are nightly", &[]);
    one.exchange();
    other.exchange();
    assert_eq!(
        [one.texts(&[]), other.texts(&[])],
        [["Builds are nightly", "Deploys are on Tuesdays"]; 2]
    );
    assert!(!one.objects().contains("shop"));
}

#[test]
fn an_earlier_export_does_not_bring_a_purged_memory_back() {
    for format in ["markdown", "jsonl"] {
        let home = TestHome::new();
        let id = home.remember("Falcon pays late", &[]);
        let export = home.ok(&["export", format]);
        home.ok(&["purge", &id, "--yes"]);
        assert_eq!(home.pipe(&["import", "-", "--json"], &export).json()["removed_before"], 1);
    }
}

#[test]
fn a_removed_memory_is_not_learned_again_with_a_purged_word_masked() {
    let home = TestHome::new();
    home.learn("a", &["Remember that Falcon pays late."]);
    home.ok(&["purge", &home.id_of("Falcon"), "--yes"]);
    home.pipe(&["purge", "--text", "-", "--yes"], "Falcon").ok();
    assert_eq!(home.json(&["sync", "--all"])["added"], 0);
}
