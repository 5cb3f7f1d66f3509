//! What has been removed is not learned again, and nothing else is kept out with it.

use std::fs;

use serde_json::json;

use crate::support::TestHome;

const TWO: &str = "Remember that staging is wiped on Sundays. Remember that the prefix is /api/v3.";

#[test]
fn a_tombstone_leaves_the_rest_of_its_turn() {
    let home = TestHome::new();
    home.log("a").say(TWO).save(&home.dsh_home);
    let record = json!({
        "text": "Sundays see staging wiped",
        "evidence": "wiped on Sundays",
        "source": {"agent": "dsh", "session": "a", "turn": 1},
    });
    home.import([record]).ok();
    home.ok(&["undo"]);
    home.sync();
    assert_eq!(home.everything(), ["active the prefix is /api/v3."]);
}

#[test]
fn a_forgotten_sentence_is_not_learned_from_an_older_log_but_is_in_another_project() {
    let home = TestHome::new();
    let record = json!({"text": "Use pnpm", "evidence": "From now on use pnpm for installs."});
    home.import([record]).ok();
    home.ok(&["undo"]);
    for (id, folder) in [("a", home.project.clone()), ("b", home.home.join("other"))] {
        let mut log = crate::support::log::Log::new(id, folder);
        log.say("From now on use pnpm for installs.").save(&home.dsh_home);
    }
    home.sync();
    assert_eq!((home.texts(&[]).len(), home.texts(&["--project", "~/other"]).len()), (0, 1));
}

#[test]
fn a_clear_cuts_off_unread_logs_within_its_scope_until_it_is_undone() {
    for (scope, left) in [(&[][..], 0), (&["--project", "."], 1)] {
        let home = TestHome::new();
        home.ok(&["config", "set", "capture.turns", "true"]);
        home.remember("An old fact", &[]);
        for (id, folder) in [("a", home.project.clone()), ("b", home.home.join("other"))] {
            let mut log = crate::support::log::Log::new(id, folder);
            log.say("Remember that Falcon pays late.").save(&home.dsh_home);
        }
        home.ok(&[&["clear", "--yes"], scope].concat());
        let report = home.sync();
        assert_eq!((&report["added"], &report["captured"]), (&json!(left), &json!(left)));
        home.import([json!({"text": "Imported", "created_at": "2020-01-01", "scope": "global"})]);
        assert_eq!(home.texts(&[]), ["Imported"]);
        home.ok(&["undo"]);

        home.ok(&["undo"]);
        home.ok(&["sync", "--all"]);
        assert_eq!(home.texts(&[]), ["An old fact", "Falcon pays late."]);
    }
}

#[test]
fn a_clear_of_nothing_cuts_off_too_and_undo_passes_over_it() {
    let home = TestHome::new();
    home.remember("An old fact", &[]);
    home.ok(&["clear", "--yes"]);
    assert!(home.ok(&["clear", "--yes"]).contains("will not be learned"));
    home.ok(&["undo"]);
    assert_eq!(home.learn("a", &[TWO])["added"], 0);
    assert_eq!(home.texts(&[]), ["An old fact"]);
}

#[test]
fn a_session_can_be_forgotten_before_it_is_read() {
    let home = TestHome::new();
    home.log("unread").say(TWO).save(&home.dsh_home);
    assert!(home.ok(&["forget", "--session", "unr"]).contains("will not be learned"));
    assert_eq!(home.learn("other", &["Remember that carts are in Postgres"])["added"], 1);
    home.ok(&["undo"]);
    assert_eq!(home.json(&["sync", "--all"])["added"], 2);
}

#[test]
#[cfg(unix)]
fn what_is_deleted_or_corrected_with_plain_git_stays_so() {
    let home = TestHome::new();
    home.learn("a", &[TWO, "Remember that carts are in Postgres"]);
    fs::remove_file(home.root.join(home.path_of("Sundays"))).unwrap();
    home.git(&["commit", "-qam", "Tidy"]);
    let path = home.path_of("prefix");
    home.write(&path, home.read(&path).replace("v3", "v4"));
    home.git(&["commit", "-qam", "Correct"]);
    home.git(&["rm", "-q", &home.path_of("carts")]);
    home.git(&["commit", "-qm", "A slip"]);
    home.git(&["revert", "--no-edit", "HEAD"]);

    home.ok(&["sync", "--all"]);
    assert_eq!(home.texts(&[]), ["carts are in Postgres", "the prefix is /api/v4."]);
    assert_eq!(home.git(&["grep", "-c", "-h", "statement", "--", ".sync"]), "2");
    home.assert_sound();
}

#[test]
fn a_correction_of_an_identifier_is_no_duplicate() {
    let home = TestHome::new();
    for text in ["The bucket is acme-logs", "The bucket is acme_logs"] {
        home.remember(text, &["--key", "bucket"]);
    }
    assert_eq!(home.texts(&[]), ["The bucket is acme_logs"]);
}
