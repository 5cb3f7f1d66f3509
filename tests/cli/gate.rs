#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

use dsh_memory::text::Slice;
use serde_json::json;

use crate::support::{Output, TestHome, fake_token, field, write};

fn status(home: &TestHome, id: &str) -> String {
    home.json(&["show", id])["status"].as_str().unwrap().to_owned()
}

#[test]
fn a_secret_in_any_field_is_refused_at_every_door_and_not_repeated() {
    let (home, token) = (TestHome::new(), fake_token());
    let id = home.remember("The port is 5433", &[]);
    let head = home.head();
    let mut outputs = vec![
        home.run(&["remember", &format!("Use {token}")]),
        home.run(&["edit", &id, "--text", &token]),
    ];
    outputs
        .extend(["--key", "--tag"].map(|option| home.run(&["remember", "Fine", option, &token])));
    outputs.extend(
        ["evidence", "cues", "owner", "id"]
            .map(|name| home.import([json!({"text": "Fine", name: token})])),
    );
    for output in outputs {
        let output = output.fails(3, "GitHub token");
        assert!(!(output.stdout + &output.stderr).contains(&token));
    }
    assert_eq!(home.head(), head);
}

#[test]
fn limits_are_stated_and_kept() {
    let home = TestHome::new();
    home.pipe(&["remember", "-"], &"字".repeat(8000)).ok();
    home.pipe(&["remember", "-"], &"字".repeat(8001)).fails(3, "8000 characters");
    home.pipe(&["remember", "-"], &"word ".repeat(5_000_000)).fails(3, "8000 characters");
    home.run(&["remember", " ... "]).fails(3, "no text");
    home.write("handbook/huge.md", "word ".repeat(300_000));
    assert!(
        home.run(&["list"])
            .ok()
            .stderr
            .contains("huge.md is not read: it is larger than the limit of 1 MiB")
    );
}

#[test]
#[cfg(unix)]
fn personal_data_waits_and_approval_is_of_the_text_shown() {
    let home = TestHome::new();
    let record = home.json(&["remember", "Invoices go to billing@acme.example"]);
    let (id, path) = (record["id"].as_str().unwrap(), record["path"].as_str().unwrap());
    assert_eq!(
        (status(&home, id), home.recalled("where do invoices go for billing")),
        ("candidate".to_owned(), vec![])
    );
    assert!(!(home.git(&["log", "--name-only"])).contains("billing"));
    assert_eq!(
        field(&home.json(&["review"]), "reason"),
        ["it holds personal data (email address)"]
    );

    home.write(path, home.read(path).replace("Invoices", "All invoices"));
    home.run(&["review", id, "approve"]).fails(1, "has changed since it was shown");
    home.ok(&["review"]);
    home.ok(&["review", id, "Approve"]);
    home.ok(&["edit", id, "--pin"]);
    home.ok(&["forget", id]);
    home.ok(&["restore", id]);
    assert_eq!(status(&home, id), "active");
    home.ok(&["edit", id, "--text", "Invoices go to other@acme.example"]);
    home.ok(&["review", id, "reject"]);
    home.ok(&["restore", id]);
    assert_eq!(status(&home, id), "candidate");
    home.assert_sound();
}

#[test]
fn the_same_again_adds_no_record_but_a_negation_or_another_number_does() {
    let home = TestHome::new();
    let id = home.remember("Use Node 20 for builds.", &[]);
    assert_eq!(home.remember("use  ＮＯＤＥ ２０ for builds", &["--tag", "ci"]), id);
    assert_eq!(home.json(&["show", &id])["tags"], json!(["ci"]));
    home.remember("Do not use Node 20 for builds.", &[]);
    home.remember("Use Node 22 for builds.", &[]);
    assert_eq!(home.everything().len(), 3);
}

#[test]
fn of_two_keyed_statements_the_later_stays_even_when_it_was_said_before() {
    let home = TestHome::new();
    let redis = home.remember("Carts are in Redis", &["--key", "carts.storage"]);
    let postgres = home.remember("Carts are in Postgres", &["--key", "Carts.Storage"]);
    assert_eq!(field(&home.json(&["show", &postgres])["replaced"], "id"), [redis.as_str()]);
    assert_eq!(home.remember("carts are in redis", &[]), redis);
    assert_eq!(home.texts(&[]), ["Carts are in Redis"]);
    home.ok(&["undo"]);
    assert_eq!(home.texts(&[]), ["Carts are in Postgres"]);
    home.ok(&["restore", &redis]);
    assert_eq!(
        (status(&home, &redis), status(&home, &postgres)),
        ("active".to_owned(), "superseded".to_owned())
    );
    assert_eq!(home.json(&["log", &redis]).as_array().unwrap().len(), 5);
    home.assert_sound();
}

#[test]
fn what_undo_brings_back_meets_later_memories() {
    let home = TestHome::new();
    let old = home.remember("Carts are in Redis", &["--key", "carts"]);
    let clear = home.json(&["clear", "--yes"]);
    home.remember("Carts are in Postgres", &["--key", "carts"]);
    home.ok(&["undo", clear["commit"].as_str().unwrap()]);
    assert_eq!(
        (home.texts(&[]), status(&home, &old)),
        (vec!["Carts are in Postgres".to_owned()], "superseded".to_owned())
    );
    home.assert_sound();
}

#[test]
fn an_import_cannot_overrule_until_the_user_replaces_or_coexists() {
    let home = TestHome::new();
    home.remember("Indent with tabs", &["--key", "indent"]);
    let rival = |id, text| {
        assert_eq!(
            home.import([json!({"id": id, "text": text, "key": "indent"})]).ok().json()["held"],
            1
        )
    };
    rival("a1", "Makefiles aside, two spaces");
    assert_eq!(home.texts(&[]), ["Indent with tabs"]);
    home.run(&["review", "a1", "approve"]).fails(1, "is conflicted");
    home.ok(&["review", "a1", "coexist"]);
    assert_eq!(home.recalled("should makefiles have two spaces").len(), 2);
    home.ok(&["config", "set", "recall.max_items", "1"]);
    assert_eq!(home.recalled("should makefiles have two spaces").len(), 0);
    rival("b2", "Four spaces everywhere");
    home.ok(&["review", "b2", "replace"]);
    assert_eq!(home.texts(&[]), ["Four spaces everywhere"]);
}

#[test]
fn what_was_forgotten_edited_or_moved_is_not_learned_again() {
    let home = TestHome::new();
    home.learn(
        "session-a1",
        &[
            "Remember that one is forgotten",
            "Remember that two is edited",
            "Remember that three is moved",
        ],
    );
    let ids = field(&home.json(&["list"]), "id");
    home.ok(&["move", &ids[0], "--global"]);
    home.ok(&["edit", &ids[1], "--text", "two was edited"]);
    home.ok(&["forget", ids[2].slice(..8)]);
    assert!(home.json(&["sync", "--all"])["commit"].is_null());
    assert_eq!((home.texts(&["--global"]).len(), home.texts(&[]).len()), (1, 2));
    assert_eq!(home.json(&["forget", "--session", "a1"]).as_array().unwrap().len(), 2);
    assert_eq!(home.run(&["move", &ids[0]]).code, 2);
    home.assert_sound();
}

#[test]
#[cfg(unix)]
fn the_editor_changes_the_text_and_a_refused_edit_is_kept() {
    let home = TestHome::new();
    home.write("handbook/note.md", "---\nowner: ops\n---\nThe port is 5433\n");
    let editor = home.home.join("my editor");
    write(&editor, "#!/bin/sh\nprintf '%s' \"$1$SOME_API_KEY\" >>\"$2\"\n");
    std::fs::set_permissions(&editor, std::fs::Permissions::from_mode(0o700)).unwrap();
    let edit = |words: &str| {
        let mut command = home.command(&["edit", "handbook/note.md"]);
        command
            .env("EDITOR", format!("'{}' '{words}'", editor.display()))
            .env("TMPDIR", &home.project)
            .env("SOME_API_KEY", "x");
        Output::of(&mut command, b"")
    };
    edit("since May").ok();
    assert!(
        home.read("handbook/note.md").ends_with("owner: ops\n---\nThe port is 5433\nsince May\n")
    );
    let refusal = edit(&fake_token()).fails(3, "what you wrote is in").stderr;
    assert!(
        std::fs::read_to_string(refusal.trim().rsplit(' ').next().unwrap())
            .unwrap()
            .contains(&fake_token())
    );
}

#[test]
fn a_conflict_is_not_decided_if_the_memory_in_force_has_changed_since_it_was_shown() {
    let home = TestHome::new();
    let old = home.remember("Use pnpm", &["--key", "tool"]);
    home.import([serde_json::json!({"text": "Use yarn", "key": "tool"})]).ok();
    let waiting = || home.json(&["review"])[0]["id"].as_str().unwrap().to_owned();
    let new = waiting();
    home.ok(&["edit", &old, "--text", "Use pnpm 10"]);
    home.run(&["review", &new, "replace"]).fails(1, "has changed since");
    home.ok(&["review", &waiting(), "replace"]);
    assert_eq!(home.texts(&[]), ["Use yarn"]);
}

#[test]
fn a_memory_that_is_only_a_redacted_secret_is_not_kept() {
    let (home, token) = (TestHome::new(), crate::support::fake_token());
    let prompts = [
        format!("Remember this: {token}"),
        format!("Remember that my API key is {token}"),
        format!("记住，密码是 {token}"),
        format!("Remember this: пароль: {token}"),
        format!("Remember that deploys run with {token} on Fridays"),
    ];
    home.learn("a", &prompts.each_ref().map(String::as_str));
    assert_eq!(home.everything(), ["active deploys run with [REDACTED] on Fridays"]);
}
