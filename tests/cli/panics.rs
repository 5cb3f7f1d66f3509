//! One bad input stops only itself, and a sync that dies says so.

use proptest::prelude::*;
use serde_json::json;

use crate::hook::{hook, wait_for_sync};
use crate::support::{Output, TestHome, field};

fn sync_with_fault(home: &TestHome, fault: &str) -> Output {
    Output::of(home.command(&["sync"]).env("DSH_MEMORY_FAULT", fault), b"")
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_in_one_turn_is_named_with_its_log_and_stops_nothing_else() {
    for stage in ["read", "learn"] {
        let home = TestHome::new();
        let mut log = home.log("a");
        let path = log
            .say("Never force push.")
            .say("Remember that walruses bite")
            .say("Always squash.")
            .save(&home.dsh_home);
        home.log("b").say("From now on use pnpm.").save(&home.dsh_home);
        let named = format!("turn 2 of {}", path.display());
        let output = sync_with_fault(&home, &format!("{stage}:walruses")).fails(1, &named);
        assert!(!output.stderr.contains("walruses"), "{output:?}");
        assert_eq!(
            home.texts(&[]),
            ["Always squash.", "From now on use pnpm.", "Never force push."]
        );

        sync_with_fault(&home, &format!("{stage}:walruses")).ok();
        assert!(field(&home.json(&["status"])["problems"], "message")[0].contains(&named));
        assert_eq!(home.json(&["sync", "--all"])["added"], 1);
        assert_eq!(home.json(&["status"])["problems"], json!([]));
    }
}

#[test]
#[cfg(debug_assertions)]
fn a_killed_sync_shows_in_status_and_once_at_the_next_sessions_start() {
    let home = TestHome::new();
    home.log("a").say("From now on use pnpm.").save(&home.dsh_home);
    assert_eq!(sync_with_fault(&home, "crash:1").code, if cfg!(windows) { 137 } else { -1 });
    // `status` does without this lock, since it would keep the next sync from starting.
    let lock = std::fs::File::create(home.root.join(".git/dsh-memory/sync.flock")).unwrap();
    lock.lock().unwrap();
    assert!(field(&home.json(&["status"])["problems"], "message")[0].contains("killed or crashed"));

    // It also keeps the hook's own sync from mending things before the prompt comes.
    let told = hook(&home, "claude", json!({"source": "startup"}));
    assert!(told["systemMessage"].as_str().unwrap().contains("sync has been failing"), "{told}");
    assert!(hook(&home, "claude", json!({"prompt": "hello"}))["systemMessage"].is_null());
    drop(lock);
    hook(&home, "claude", json!({"source": "startup"}));
    wait_for_sync(&home);
    assert_eq!((home.texts(&[]).len(), &home.json(&["status"])["problems"]), (1, &json!([])));
}

const PIECES: &str = r#"(remember that |记住，|From now on use |forget that |not |不要|don't save this|password is |密码是|<private>|</a>|<a>|\n|- |`|"|“|: |\. |，|订单页面|├──|é|e\u{301}|İ|ß|😀|ｆ|\u{200B}|\u{A0}|x| ){1,400}"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 3, max_shrink_iters: 0, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn multi_byte_text_anywhere_is_learned_captured_and_given_back(prompts in prop::collection::vec(PIECES, 40)) {
        let home = TestHome::new();
        home.ok(&["config", "set", "capture.turns", "on"]);
        let mut log = home.log("a");
        for prompt in &prompts {
            log.ask(prompt).tool("read", &json!({"path": prompt}), prompt).reply(prompt).end();
        }
        log.say("Remember that the last turn is read").save(&home.dsh_home);
        prop_assert_eq!(&home.sync()["failed"], &json!([]));
        prop_assert!(home.texts(&[]).contains(&"the last turn is read".to_owned()));
        for command in [&["brief"][..], &["review", "--stale"], &["transcript", "a"], &["log", "--patch"], &["export", "markdown"]] {
            home.ok(command);
        }
        for prompt in &prompts[..4] {
            home.ok(&["search", "--", prompt]);
            let input = json!({"hook_event_name": "UserPromptSubmit", "cwd": home.project, "prompt": prompt});
            prop_assert_eq!(home.pipe(&["hook", "claude"], &input.to_string()).stderr, "");
        }
    }
}
