use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
use std::time::SystemTime;

use crate::support::log::{self, Log};
use crate::support::{Output, TestHome, fake_token, field, files_under, write};

fn home_with_memories() -> TestHome {
    let home = TestHome::new();
    home.learn("a", &["Remember that the port is 5433", "Remember that 金额用整数"]);
    home
}

fn learn_now(home: &TestHome, id: &str, prompt: &str) -> serde_json::Value {
    Log { clock: log::millis(SystemTime::now()), ..home.log(id) }.say(prompt).save(&home.dsh_home);
    home.sync()
}

#[test]
fn clear_without_a_terminal_or_yes_changes_nothing() {
    let home = home_with_memories();
    home.pipe(&["clear"], "y\n").fails(1, "needs confirmation");
    assert_eq!(home.texts(&[]).len(), 2);
}

#[test]
#[cfg(unix)]
fn clear_commits_hand_edits_first_and_keeps_the_watermark() {
    let home = home_with_memories();
    home.write("summary.md", "Answer briefly.\n");
    home.write("rollouts/notes/by hand.md", "Untracked\n");
    home.write("skills/x/SKILL.md", "A skill\n");
    let watermark = home.read(".last-sync");
    let report = home.json(&["clear", "--yes"]);
    assert_eq!(
        (&report["cleared"], &report["recovery_commit"]),
        (&3.into(), &home.git(&["rev-parse", "HEAD^"]).into())
    );
    assert_eq!(home.git(&["show", "HEAD^:rollouts/notes/by hand.md"]), "Untracked");
    assert_eq!((home.read("summary.md"), home.read(".last-sync")), (String::new(), watermark));
    assert!(
        ["handbook", "rollouts", "archive"]
            .iter()
            .all(|it| fs::read_dir(home.root.join(it)).unwrap().next().is_none())
    );
    assert_eq!(home.read("skills/x/SKILL.md"), "A skill\n");
    home.assert_sound();
    home.ok(&["undo"]);
    assert_eq!(home.git(&["diff", report["recovery_commit"].as_str().unwrap(), "HEAD"]), "");
    home.assert_sound();
    home.ok(&["clear", "--yes"]);
    assert!(home.json(&["clear", "--yes"])["commit"].is_null());
}

#[test]
fn a_clean_head_is_the_recovery_commit_and_one_project_can_be_cleared_alone() {
    let home = home_with_memories();
    Log::new("b", "/srv/other").say("Remember that one is elsewhere").save(&home.dsh_home);
    let head = home.sync()["commit"].clone();
    assert_eq!(home.json(&["clear", "--project", ".", "--yes"])["recovery_commit"], head);
    assert_eq!(home.texts(&["--all-projects"]), ["one is elsewhere"]);
}

#[test]
#[cfg(unix)]
fn clear_follows_no_symlink_and_deletes_nothing_that_it_could_not_commit() {
    let (home, token) = (home_with_memories(), fake_token());
    write(&home.project.join("outside.md"), "Outside");
    symlink(&home.project, home.root.join("handbook/link")).unwrap();
    symlink(home.project.join("outside.md"), home.root.join("archive/link.md")).unwrap();
    home.write("handbook/secret.md", format!("The token is {token}"));
    assert_eq!(home.json(&["status"])["problems"].as_array().unwrap().len(), 3);

    let mut left = field(&home.json(&["clear", "--yes"])["left"], "path");
    left.sort();
    assert_eq!(left, ["archive/link.md", "handbook/link", "handbook/secret.md"]);
    assert_eq!(files_under(&home.project).len(), 1);
    assert!(home.read("handbook/secret.md").contains(&token));
    assert_eq!(home.texts(&[]), ["The token is [REDACTED]"]);
    assert!(!home.objects().contains(&token) && !home.objects().contains("Outside"));
}

#[test]
fn what_was_cleared_or_undone_is_not_learned_again_until_it_is_said_again() {
    let home = home_with_memories();
    home.ok(&["clear", "--yes"]);
    let later = learn_now(&home, "b", "never force push");
    home.ok(&["undo", later["commit"].as_str().unwrap()]);
    fs::remove_dir_all(home.root.join(".git/dsh-memory")).unwrap();
    assert_eq!(home.json(&["sync", "--all"])["added"], 0);
    assert_eq!(learn_now(&home, "c", "Remember that the port is 5433")["added"], 1);
}

#[test]
fn undo_keeps_what_was_learned_since_and_walks_back() {
    let home = home_with_memories();
    home.ok(&["clear", "--yes"]);
    learn_now(&home, "b", "Remember that the port is 5433");
    learn_now(&home, "c", "never force push");
    home.ok(&["clear", "--yes"]);
    learn_now(&home, "d", "I prefer tabs over spaces");

    home.ok(&["undo"]);
    assert_eq!(
        home.texts(&[]),
        ["I prefer tabs over spaces", "never force push", "the port is 5433"]
    );
    assert_eq!(
        field(&home.json(&["undo"])["skipped"], "reason"),
        ["the same has been learned again since"]
    );
    assert_eq!(
        home.texts(&[]),
        ["I prefer tabs over spaces", "never force push", "the port is 5433", "金额用整数"]
    );
    home.run(&["undo"]).fails(1, "no change to undo");
    home.ok(&["undo", "HEAD"]);
    assert_eq!(home.texts(&[]).len(), 3);
    home.run(&["undo", "nonsense"]).fails(1, "is not a commit");
    home.assert_sound();
}

#[test]
fn undo_skips_and_names_what_has_changed_since() {
    let home = home_with_memories();
    let (sync, path) = (home.head(), field(&home.json(&["list"]), "path").remove(0));
    home.write(&path, home.read(&path) + "More by hand.\n");
    let output = home.run(&["undo", &sync]).ok();
    assert!(output.stderr.contains(&path), "{output:?}");
    assert_eq!(home.texts(&[]), ["金额用整数\nMore by hand."]);
}

#[test]
#[cfg(unix)]
fn the_stores_own_script_recovers_with_plain_git() {
    let home = home_with_memories();
    home.write("summary.md", "Answer briefly.\n");
    home.ok(&["clear", "--yes"]);
    learn_now(&home, "b", "never force push");
    for said in ["Recovered", "back already"] {
        assert!(
            Output::of(&mut home.program(home.root.join("scripts/recover")), b"")
                .ok()
                .stdout
                .contains(said)
        );
    }
    assert_eq!((home.texts(&[]).len(), home.read("summary.md").as_str()), (3, "Answer briefly.\n"));
    home.assert_sound();
}
