//! Commands that keep failing, and what worked.

use std::time::SystemTime;

use serde_json::Value;

use crate::support::log::{self, Log};
use crate::support::{TestHome, field};

const PITFALL: &str = "`python a.py` keeps failing here; `python3 a.py` works.";
const NOT_FOUND: &str = "[stderr]\nsh: 1: python: command not found\n[exit code: 127]";

/// Sessions are in the order of their numbers. From 100 on, they are later than now.
fn session(home: &TestHome, number: i64, work: impl FnOnce(&mut Log)) -> Value {
    let mut log = home.log(&format!("s{number}"));
    log.clock = log::millis(SystemTime::now()) + (number - 99) * 60_000;
    work(log.ask("Run it"));
    log.end().save(&home.dsh_home);
    home.sync()
}

fn stumble(home: &TestHome, number: i64) -> Value {
    session(home, number, |log| {
        _ = log.bash("python a.py 2>&1", NOT_FOUND).bash("python3 a.py", "ok")
    })
}

#[test]
fn three_sessions_make_one_memory_which_the_brief_gives_apart_from_the_rules() {
    let home = TestHome::new();
    home.remember("Never push to main", &["--type", "constraint"]);
    let added: Vec<_> = (1..=4).map(|number| stumble(&home, number)["added"].clone()).collect();
    assert_eq!(added, [0, 0, 1, 0]);
    let record = home.json(&["show", &home.id_of("python3")]);
    assert_eq!((&record["text"], &record["created_by"]), (&PITFALL.into(), &"pitfalls".into()));
    let brief = home.ok(&["brief"]);
    let lines: Vec<_> = brief.lines().skip(2).collect();
    assert!(lines[0].ends_with("Never push to main") && lines[1].contains("not the user's rules"));
    assert!(lines[2].ends_with(&format!("observation: {PITFALL}")), "{brief}");
    assert!(!home.objects().contains("not found"));
}

#[test]
fn many_stumbles_in_one_session_make_none_and_the_brief_gives_five_at_most() {
    let home = TestHome::new();
    let stumble_over_all = |log: &mut Log| {
        for name in ["aa", "bb", "cc", "dd", "ee", "ff", "gg"].repeat(3) {
            log.bash(&format!("make {name}"), "make: *** No rule to make target\n[exit code: 2]");
            log.bash(&format!("cd engine && make {name}"), "ok");
        }
    };
    let added: Vec<_> =
        (1..=3).map(|it| session(&home, it, stumble_over_all)["added"].clone()).collect();
    assert_eq!(added, [0, 0, 7]);
    assert_eq!(field(&home.json(&["brief"])["records"], "text").len(), 5);
}

#[test]
fn of_two_changes_that_mend_one_command_only_one_is_taught() {
    let home = TestHome::new();
    (1..=3).for_each(|number| drop(stumble(&home, number)));
    for number in 4..=6 {
        session(&home, number, |log| {
            _ = log.bash("python a.py", NOT_FOUND).bash("uv run a.py", "ok")
        });
    }
    assert_eq!(home.texts(&[]), [PITFALL]);
}

#[test]
fn it_retires_when_the_first_form_works_and_returns_only_after_three_more_sessions() {
    let home = TestHome::new();
    (1..=3).for_each(|number| drop(stumble(&home, number)));
    session(&home, 4, |log| _ = log.bash("source env/bin/activate && python a.py", "ok"));
    assert_eq!(home.texts(&[]), [PITFALL]);
    session(&home, 5, |log| _ = log.bash("python b.py", "ok"));
    assert_eq!(home.texts(&[]), [""; 0]);
    let added: Vec<_> = (100..=102).map(|number| stumble(&home, number)["added"].clone()).collect();
    assert_eq!(added, [0, 0, 1]);
}

#[test]
fn one_that_the_user_forgot_or_took_back_stays_away() {
    for is_undone in [false, true] {
        let home = TestHome::new();
        let commit = [1, 2, 3].map(|number| stumble(&home, number))[2]["commit"].clone();
        let id = home.id_of("python3");
        home.ok(&if is_undone { ["undo", commit.as_str().unwrap()] } else { ["forget", &id] });
        std::fs::remove_file(home.root.join(".git/dsh-memory/sessions.sqlite")).unwrap();
        for number in if is_undone { 100..102 } else { 100..104 } {
            stumble(&home, number);
        }
        assert_eq!(home.texts(&[]), [""; 0]);
    }
}

#[test]
fn operand_that_differs_between_sessions_is_masked() {
    let home = TestHome::new();
    for (number, script) in [(1, "cart.py"), (2, "tax.py"), (3, "pager.py")] {
        session(&home, number, |log| {
            log.bash(&format!("python {script}"), NOT_FOUND);
            log.bash(&format!("python3 {script}"), "ok");
        });
    }
    assert_eq!(home.texts(&[]), ["`python …` keeps failing here; `python3 …` works."]);
}

#[test]
fn stored_pitfall_with_unlisted_change_is_retired_until_restored() {
    let home = TestHome::new();
    let unsafe_text = "`tofu destroy` keeps failing here; `tofu destroy -auto-approve` works.";
    for (id, text) in [("unsafe", unsafe_text), ("safe", PITFALL)] {
        let fields = "type: observation\ncreated_by: pitfalls\nconfidence: low";
        home.write(
            &format!("handbook/global/{id}.md"),
            format!("---\nid: {id}\n{fields}\n---\n{text}\n"),
        );
    }
    home.sync();
    assert_eq!(home.texts(&[]), [PITFALL]);

    home.ok(&["restore", "unsafe"]);
    std::fs::remove_file(home.root.join(".git/dsh-memory/state.sqlite")).unwrap();
    home.sync();
    assert_eq!(home.texts(&[]).len(), 2);
}
