//! This machine's own state: carried over from an earlier release, and safe to lose.

use std::fs;
use std::path::Path;

use dsh_memory::local::Local;
use serde_json::json;

use crate::other_agents::reading_home;
use crate::support::{TestHome, copy_folder, field, files_under};

const PROJECT: &str = "/code/shop/api";
const LOG: &str = "11111111-1111-4111-8111-111111111111.jsonl";

/// `tests/fixtures/home-1` was written by commit 0d2bc90.
#[test]
#[cfg(unix)]
fn a_home_of_format_1_keeps_its_cursors_approvals_aliases_and_spending() {
    let (home, fixture) =
        (reading_home(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/home-1"));
    fs::remove_dir_all(&home.root).unwrap();
    assert!(
        home.program("git")
            .args(["clone", "-q"])
            .arg(fixture.join("store.bundle"))
            .arg(&home.root)
            .output()
            .unwrap()
            .status
            .success()
    );
    let local = Local::in_git_folder(&home.root.join(".git"));
    copy_folder(&fixture.join("local"), local.folder());
    crate::support::log::write(
        &home.home.join(".claude/projects/p").join(LOG),
        &fs::read(fixture.join(LOG)).unwrap(),
        std::time::Duration::from_hours(1),
    );

    assert_eq!(home.sync()["turns"], 0);
    assert_eq!(field(&home.json(&["skill", "list", "--project", PROJECT]), "status"), ["active"]);
    // Only the alias of a split says that this directory is that project.
    let listed = home.json(&["list", "--project", PROJECT]);
    assert_eq!(field(&listed, "text"), ["staging is wiped on Sundays."]);
    assert_eq!(home.json(&["show", listed[0]["id"].as_str().unwrap()])["recalled"], 1);
    assert_eq!(local.spending().unwrap().tokens.into_values().sum::<u64>(), 481);
    assert!(field(&home.json(&["runs"]), "operation").contains(&"save-skill".to_owned()));
    assert!(
        files_under(local.folder())
            .iter()
            .all(|file| file.extension().is_none_or(|it| it != "json"))
    );

    let again = home.json(&["sync", "--all"]);
    assert_eq!((&again["turns"], &again["added"]), (&json!(1), &json!(0)));
}

#[test]
fn damaged_state_is_made_anew_and_lifts_no_cap_on_spending() {
    let home = TestHome::new();
    home.learn("a", &["Remember that one is old"]);
    let local = Local::in_git_folder(&home.root.join(".git"));
    fs::write(local.file("state.sqlite"), "damaged ".repeat(1000)).unwrap();
    fs::remove_file(local.file("state.sqlite-wal")).unwrap();
    home.remember("Two is new", &[]);
    assert_eq!((&home.json(&["sync", "--all"])["added"], home.texts(&[]).len()), (&json!(0), 2));
    assert!(local.spending().unwrap().paused_until > Some(dsh_memory::time::now()));
}
