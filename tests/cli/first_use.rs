//! What a new user is told.

use serde_json::json;

use crate::support::{Output, TestHome};

#[test]
fn status_names_the_connected_agents() {
    let home = TestHome::new();
    assert!(home.ok(&["status"]).contains("none; `dsh-memory setup`"));
    for agent in ["dsh", "claude", "codex"] {
        home.ok(&["install", agent]);
        assert_eq!(home.json(&["status"])["connected"], json!([agent]));
        home.ok(&["uninstall", agent]);
    }
    assert_eq!(home.json(&["status"])["connected"], json!([]));
}

#[test]
fn install_and_uninstall_claim_only_what_they_did() {
    let home = TestHome::new();
    let dry = home.ok(&["install", "claude", "--dry-run"]);
    assert!(dry.split_once("Nothing was changed").unwrap().1.contains("has memory"), "{dry}");
    assert!(dry.contains("has not been used"), "{dry}");
    assert!(!home.ok(&["uninstall", "claude"]).contains("no longer read"));
    home.ok(&["install", "claude"]);
    let purged = home.ok(&["purge", "--all", "--yes"]);
    assert!(purged.contains(".claude"), "{purged}");
    assert!(home.ok(&["uninstall", "claude"]).contains("no longer read"));
}

#[test]
fn a_memory_saved_from_the_home_directory_is_said_not_to_be_global() {
    let home = TestHome::new();
    let told = |arguments: &[&str]| {
        Output::of(home.command(arguments).current_dir(&home.home), b"").ok().stderr
    };
    assert!(told(&["remember", "Use tabs"]).contains("--global"));
    assert_eq!(told(&["remember", "--global", "Answer briefly"]), "");
}
