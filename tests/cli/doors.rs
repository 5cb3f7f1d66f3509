//! An action changes what was shown, and its message is what happened.

use serde_json::{Value, json};

use crate::support::log::Log;
use crate::support::plugin::Plugin;
use crate::support::provider::{Provider, completion};
use crate::support::{TestHome, field, write};

fn command(plugin: &mut Plugin, input: &str) -> String {
    plugin.call("command", json!({"input": input})).as_str().unwrap().to_owned()
}

/// Once the sync at its start is over.
fn chat(home: &TestHome) -> Plugin {
    let plugin = Plugin::start(home);
    crate::hook::wait_for_sync(home);
    while home.sync()["skipped"] == "already-running" {}
    plugin
}

#[test]
fn a_sync_waits_for_a_preview_and_a_discarded_one_stays_out() {
    let home = TestHome::new();
    let long = format!("the ledger {}is closed on Fridays", "of the old warehouse ".repeat(9));
    home.log("a").say(&format!("Remember that {long}")).save(&home.dsh_home);
    assert!(home.ok(&["sync", "--preview", "x"]).contains(&long));
    let report = home.learn("b", &["Remember that the port is 5433"]);
    assert_eq!((&report["waits_for_preview"], home.texts(&[]).len()), (&json!(true), 1));
    assert!(home.json(&["status"])["review"] == 1 && home.ok(&["review"]).contains(&long));
    home.ok(&["sync", "--discard-preview", "x"]);
    home.sync();
    home.ok(&["sync", "--all"]);
    assert_eq!(home.texts(&["--status", "all"]), ["the port is 5433"]);
}

#[test]
fn discarding_one_of_two_previews_leaves_the_other_whole() {
    let home = TestHome::new();
    home.log("a").say("Remember that the port is 5433").save(&home.dsh_home);
    for arguments in [
        ["--preview", "x"],
        ["--preview", "y"],
        ["--discard-preview", "x"],
        ["--apply-preview", "y"],
    ] {
        home.ok(&[&["sync"][..], &arguments].concat());
    }
    assert_eq!(home.texts(&[]), ["the port is 5433"]);
}

#[test]
fn a_card_shows_the_rival_of_today_and_a_new_one_fails_the_decision() {
    let home = TestHome::new();
    let first = home.remember("Carts are in Redis", &["--key", "carts"]);
    Plugin::start(&home).tool("memory_save", json!({"text": "Carts are in Mongo", "key": "carts"}));
    home.ok(&["forget", &first]);
    let card = home.json(&["review"])[0].clone();
    assert_eq!(card["rivals"], json!([]));
    home.remember("Carts are in Postgres", &["--key", "carts"]);
    let id = card["id"].as_str().unwrap();
    home.run(&["review", id, "replace"]).fails(1, "has changed");
    assert_eq!(field(&home.json(&["review"])[0]["rivals"], "text"), ["Carts are in Postgres"]);
    assert!(home.ok(&["review", id, "replace"]).contains("Carts are in Postgres"));
}

#[test]
fn a_pin_neither_redates_a_memory_nor_retires_a_newer_one() {
    let home = TestHome::new();
    for (name, day, text) in [("old", 1, "Always squash"), ("new", 2, "Never squash")] {
        let head = format!("id: {name}\nkey: merge\nupdated_at: 2026-01-0{day}");
        home.write(&format!("handbook/{name}.md"), format!("---\n{head}\n---\n{text}"));
    }
    let pinned = home.json(&["edit", "old", "--pin", "--tag", "git"]);
    assert_eq!(pinned["updated_at"], "2026-01-01T00:00:00Z");
    assert_eq!(home.texts(&[]).len(), 2);
}

#[test]
fn a_move_keeps_the_links_to_what_was_replaced() {
    let home = TestHome::new();
    let [old, new] = ["Redis", "Postgres"].map(|it| home.remember(it, &["--key", "carts"]));
    home.ok(&["move", &new, "--global"]);
    assert_eq!(field(&home.json(&["show", &old])["replaced_by"], "text"), ["Postgres"]);
    assert_eq!(field(&home.json(&["show", &new])["replaced"], "text"), ["Redis"]);
}

#[test]
fn a_chat_undoes_and_forgets_only_within_its_project() {
    let home = TestHome::new();
    home.log("a").say("Remember that the port is 5433").save(&home.dsh_home);
    Log::new("b", "/srv/other").say("Remember that the port is 6000").save(&home.dsh_home);
    let mut plugin = chat(&home);
    let theirs = home.remember("Another client's", &["--project", "/srv/other"]);
    let their_commit = home.head();
    home.remember("Typed in a shell", &["--global"]);
    assert!(command(&mut plugin, &format!("forget {theirs}")).starts_with("Memory: "));
    assert!(
        command(&mut plugin, &format!("undo {their_commit}")).contains("nothing in this project")
    );

    command(&mut plugin, "remember Use pnpm");
    let commit = home.head();
    assert_eq!(command(&mut plugin, "undo"), "Undone.\nRemoved: Use pnpm");
    assert_eq!(command(&mut plugin, &format!("undo {commit}")), "That is undone already.");
    assert_eq!(command(&mut plugin, "undo"), "Undone.\nRemoved: the port is 5433");
    assert!(command(&mut plugin, "undo").contains("no change to undo"));
    let left = ["Another client's", "Typed in a shell", "the port is 6000"];
    assert_eq!(home.texts(&["--all-projects"]), left);
    plugin.caller["directory"] = "/srv/other".into();
    assert_eq!(command(&mut plugin, "undo"), "Undone.\nRemoved: the port is 6000");
}

#[test]
fn a_skill_under_review_hides_nothing_and_its_approval_can_be_undone() {
    let home = TestHome::new();
    let save = |steps: &str| {
        home.write("skills/seed/SKILL.md", format!("---\ndescription: Seed it\n---\n{steps}\n"));
    };
    home.remember("Use pnpm", &[]);
    save("Run `make seed`");
    home.ok(&["review", "seed", "approve"]);
    assert!(home.ok(&["undo"]).contains("waits for review again"));
    assert!(!home.dsh_home.join("skills/seed/SKILL.md").exists() && home.texts(&[]).len() == 1);
    home.ok(&["review", "seed", "approve"]);
    home.ok(&["sync"]);
    home.remember("Use tabs", &["--global"]);
    save("Run `make seed`\u{200B}\u{E0041}");
    let shown = home.ok(&["review"]);
    for part in ["description:", "-Run `make seed`\n", "+Run `make seed`<U+200B><U+E0041>"] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn a_sync_says_why_it_learned_nothing() {
    let home = TestHome::new();
    let mut plugin = chat(&home);
    let provider = Provider::start(&home);
    let mut log = Log { clock: chrono::Utc::now().timestamp_millis() + 2000, ..home.log("a") };
    log.say("rename the zebra module").save(&home.dsh_home);
    provider.answer(|_| completion("no", "stop"));
    assert!(command(&mut plugin, "sync").starts_with("The sync failed"));
    home.ok(&["config", "set", "model.max_tokens_per_day", "1001"]);
    assert!(
        command(&mut plugin, "sync").starts_with("The sync stopped at model.max_tokens_per_day")
    );
    assert!(home.ok(&["status"]).contains("problem: the last sync stopped"));
    command(&mut plugin, "off");
    assert!(command(&mut plugin, "sync").contains("memory is off"));
}

#[test]
fn broken_settings_are_called_broken_and_not_off() {
    let home = TestHome::new();
    home.remember("Use pnpm", &[]);
    let mut plugin = chat(&home);
    write(&home.dsh_home.join("dsh-memory.toml"), "enabled = flase");
    assert!(
        home.ok(&["status"]).contains("broken") && command(&mut plugin, "").contains("is broken")
    );
    assert_eq!(plugin.brief(false), "");
    assert!(plugin.prompt("hello").contains("Memory is broken"));
}

#[test]
fn a_chat_is_shown_only_its_own_notices() {
    let home = TestHome::new();
    let mut plugin = chat(&home);
    plugin.prompt("Remember that the port is 5433");
    let mut lines = |session| plugin.call("notices", json!({"session": session}))["lines"].clone();
    while !lines("a").to_string().contains("5433") {}
    assert_eq!(lines("b"), Value::Array(Vec::new()));
}

#[test]
fn recall_says_when_the_brief_has_a_match_already() {
    let home = TestHome::new();
    home.remember("Invoices are numbered without gaps", &[]);
    let output = home.run(&["recall", "how are invoices numbered?", "--explain"]).ok();
    assert!(
        output.stdout.contains("invoices, numbered") && output.stderr.contains("The brief has")
    );
}
