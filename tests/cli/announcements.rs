//! The user is told what was learned, and a running session what has changed.

use serde_json::json;

use crate::hook::{context, hook, wait_for_sync};
use crate::support::TestHome;

#[test]
fn a_session_starts_with_one_line_on_what_was_learned_or_retired_since_the_last() {
    for agent in ["claude", "codex"] {
        let home = TestHome::new();
        let start = || hook(&home, agent, json!({"source": "startup"}))["systemMessage"].clone();
        home.remember("The office is in Lyon", &[]);
        home.learn("a", &["From now on use pnpm."]);
        let line = start().as_str().unwrap().lines().next().unwrap().to_owned();
        assert!(line.contains("use pnpm") && line.contains("forget"), "{line}");
        assert!(!line.contains("Lyon") && start().is_null());
        home.ok(&["forget", &home.id_of("pnpm")]);
        assert!(start().as_str().unwrap().contains("- "));
        wait_for_sync(&home);
    }
}

#[test]
fn a_session_is_told_once_when_a_memory_that_it_was_given_changes() {
    let home = TestHome::new();
    let [edited, forgotten, replaced] =
        [("Use pnpm", "a"), ("Be brief", "b"), ("Deploy on Fridays", "c")]
            .map(|(text, key)| home.remember(text, &["--key", key]));
    context(&home, "claude", json!({"source": "startup"}));
    home.ok(&["edit", &edited, "--text", "Use bun"]);
    home.ok(&["forget", &forgotten]);
    let successor = home.remember("Deploy on Mondays", &["--key", "c"]);
    let told = context(&home, "claude", json!({"prompt": "hello"}));
    for line in [
        format!("[{edited}] now reads: Use bun"),
        format!("[{forgotten}] no longer holds"),
        format!("[{replaced}] is replaced by [{successor}]: Deploy on Mondays"),
    ] {
        assert!(told.contains(&line), "{told}");
    }
    assert_eq!(context(&home, "claude", json!({"prompt": "hello"})), "");
    wait_for_sync(&home);
}
