//! Going through memories on a terminal, and finding them by date, words or project.

use serde_json::json;

use crate::support::terminal::Terminal;
use crate::support::{Output, TestHome, field};

#[test]
fn what_was_lately_learned_is_gone_through_with_a_key_each() {
    let home = TestHome::new();
    home.remember("The office is in Lyon", &[]);
    let facts = ["eel is last", "dog is skipped", "cat is global", "bee is dropped", "ant is kept"];
    let prompts = facts.map(|fact| format!("Remember that the {fact}"));
    home.learn("a", &prompts.each_ref().map(String::as_str));
    let mut command = home.command(&["review", "--recent"]);
    command.env("EDITOR", "sed -i s/last/edited/");
    let mut terminal = Terminal::start(command);
    for (word, key) in [("ant", "k"), ("bee", "d"), ("cat", "g"), ("dog", "s"), ("eel", "e")] {
        assert!(terminal.shows("[q]uit").contains(word));
        terminal.press(key);
    }
    assert!(terminal.succeeds());
    assert_eq!(home.texts(&["--global"]), ["the cat is global"]);
    assert!(home.texts(&[]).len() == 5 && home.texts(&[]).contains(&"the eel is edited".into()));
    assert_eq!(field(&home.json(&["review", "--recent"]), "text"), ["the dog is skipped"]);
}

#[test]
fn what_waits_is_shown_with_its_rival_and_decided_by_a_key() {
    let home = TestHome::new();
    home.remember("Releases go out on Tuesdays", &["--key", "day"]);
    home.import([json!({"text": "Releases go out on Fridays", "key": "day"})]).ok();
    let mut terminal = Terminal::start(home.command(&["review"]));
    assert!(terminal.shows("[q]uit").contains("Tuesdays"));
    terminal.press("k");
    terminal.shows("Superseded: Releases go out on Tuesdays");
    assert!(terminal.succeeds());

    let mut terminal = Terminal::start(home.command(&["restore", &home.id_of("Tuesdays")]));
    terminal.shows("Fridays");
    terminal.answer("[y/N]", "n");
    assert!(!terminal.succeeds());
    assert_eq!(home.texts(&[]), ["Releases go out on Fridays"]);
}

#[test]
fn setup_ends_with_what_it_has_learned() {
    let home = TestHome::empty();
    home.log("a").say("Remember that the bee is dropped").save(&home.dsh_home);
    let mut command = home.command(&["setup"]);
    command.env("PATH", "/nowhere");
    let mut terminal = Terminal::start(command);
    terminal.answer("Connect", "y");
    terminal.answer("every 30 minutes", "n");
    assert!(!terminal.shows("[q]uit").contains("index.js"));
    terminal.press("d");
    assert!(terminal.succeeds() && home.texts(&[]).is_empty());
}

#[test]
fn forget_by_words_shows_the_matches_and_never_guesses() {
    let home = TestHome::new();
    home.remember("Staging is wiped on Sundays", &[]);
    home.remember("Staging runs Postgres", &[]);
    home.remember("Staging is another client's", &["--project", "/srv/other"]);
    home.run(&["forget", "staging"]).fails(1, "runs Postgres");
    home.run(&["forget", "staging", "--yes"]).fails(1, "not just one");
    home.run(&["forget", "staging", "zebra", "--yes"]).fails(1, "not just one");
    assert_eq!(home.texts(&[]).len(), 2);
    home.ok(&["forget", "staging", "wiped", "--yes"]);
    let mut terminal = Terminal::start(home.command(&["forget", "staging"]));
    terminal.answer("Postgres\"? [y/N]", "y");
    assert!(terminal.succeeds());
    assert_eq!(home.texts(&["--all-projects"]), ["Staging is another client's"]);
}

#[test]
fn a_list_has_dates_whose_word_it_is_and_how_often_it_was_said() {
    let home = TestHome::new();
    home.import([json!({"text": "An old note", "created_at": "2025-03-01T23:30:00Z"})]).ok();
    for session in ["a", "b"] {
        home.learn(session, &["Never force push."]);
    }
    let in_shanghai = |arguments| Output::of(home.command(arguments).env("TZ", "CST-8"), b"").ok();
    let list = in_shanghai(&["list"]).stdout;
    assert!(
        list.contains("your word, said 2 times") && list.contains("2025-03-02, imported"),
        "{list}"
    );
    assert!(in_shanghai(&["list", "--since", "2025-03-02"]).stdout.contains("old note"));
    assert_eq!(home.texts(&["--since", "2025-03-02"]), ["Never force push."]);
    let late = home.run(&["remember", "Too late", "--expires", "2020-01-01"]);
    assert!(late.code == 2 && late.stderr.contains("in the past"));
}

#[test]
fn a_project_is_named_by_what_projects_lists_and_no_word_invents_one() {
    let home = TestHome::new();
    home.remember("Amounts are in cents", &["--project", "/srv/billing"]);
    home.remember("Invoices have no gaps", &["--project", "billing"]);
    assert_eq!(home.texts(&["--project", "/srv/billing"]).len(), 2);
    for command in [&["remember", "x"][..], &["list"], &["clear", "--yes"], &["purge", "--yes"]] {
        home.run(&[command, &["--project", "biling"]].concat()).fails(1, "biling is not");
    }
    home.remember("Another client's", &["--project", "/opt/billing"]);
    home.run(&["list", "--project", "billing"]).fails(1, "could be any of");
    assert!(home.ok(&["list", "--all-projects"]).contains("billing · /opt/billing"));
}

#[test]
fn status_shows_the_remote_and_what_is_unpushed() {
    let home = TestHome::new();
    TestHome::share(&[&home]);
    home.ok(&["push", "--yes"]);
    assert!(home.ok(&["status"]).contains("remote.git; 0 commits unpushed"));
    home.remember("Use pnpm", &[]);
    assert_eq!(home.json(&["status"])["unpushed"], 1);
}
