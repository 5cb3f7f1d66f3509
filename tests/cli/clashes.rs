//! What a later statement does to an earlier one.

use serde_json::json;

use crate::support::{TestHome, field};

const OLD: &str = "From now on use npm.";
const NEW: &str = "From now on use pnpm instead.";

fn with_clash() -> (TestHome, [String; 2]) {
    let home = TestHome::new();
    let ids = [OLD, NEW].map(|text| home.remember(text, &[]));
    (home, ids)
}

#[test]
fn a_plain_rejection_retires_its_memory_in_whatever_order_they_are_read() {
    for is_reversed in [false, true] {
        let home = TestHome::new();
        let mut logs = [home.log("a"), home.log("b")];
        logs[0]
            .say("Remember that carts are in Redis")
            .say("Remember that sessions are cached in Redis");
        logs[0].say("Always squash.");
        logs[1].clock += 60_000;
        logs[1].say("Correction: no Redis after all, carts stay in Postgres").say("Never squash.");
        logs.rotate_left(usize::from(is_reversed));
        for log in logs {
            log.save(&home.dsh_home);
            home.sync();
        }
        assert_eq!(
            home.texts(&[]),
            [
                "Correction: no Redis after all, carts stay in Postgres",
                "Never squash.",
                "sessions are cached in Redis"
            ]
        );
        assert_eq!(home.json(&["review"]), json!([]));
    }
}

#[test]
fn a_weaker_clash_leaves_both_in_force_and_gives_them_together_newest_first() {
    let (home, [old, new]) = with_clash();
    for given in
        [home.json(&["brief"]), home.json(&["recall", "npm"]), home.json(&["recall", "pnpm"])]
    {
        assert_eq!(field(&given["records"], "text"), [NEW, OLD]);
        let marked = format!("perhaps replaced by {new}: {OLD}");
        assert!(given["block"].as_str().unwrap().contains(&marked), "{given}");
    }
    let asked = &home.json(&["review"])[0];
    assert_eq!((&asked["id"], field(&asked["rivals"], "id")), (&json!(new), vec![old]));
    assert_eq!(home.json(&["status"])["review"], 1);

    home.remember(OLD, &[]);
    assert_eq!(field(&home.json(&["brief"])["records"], "text"), [OLD, NEW]);
    assert_eq!(field(&home.json(&["review"]), "text"), [OLD]);
}

#[test]
fn each_decision_ends_a_clash() {
    for (decision, left) in [("replace", &[NEW][..]), ("reject", &[OLD]), ("coexist", &[OLD, NEW])]
    {
        let (home, [_, new]) = with_clash();
        home.run(&["review", &new, "approve"]).fails(1, "cannot be approved");
        home.ok(&["review", &new, decision]);
        assert_eq!(home.texts(&[]), left);
        assert_eq!(home.json(&["review"]), json!([]));
        assert!(!home.ok(&["brief"]).contains("replace"));
    }
}

#[test]
fn a_clash_is_not_decided_if_the_older_memory_has_changed_since_it_was_shown() {
    let (home, [old, new]) = with_clash();
    home.ok(&["review"]);
    home.ok(&["edit", &old, "--tag", "ci"]);
    home.run(&["review", &new, "replace"]).fails(1, "has changed since");
}

#[test]
fn a_correction_in_passing_lasts_only_if_it_rejects_a_memory() {
    let home = TestHome::new();
    let prompts = [
        "Always push after each commit.",
        "don't push after each commit anymore",
        "the spinner no longer shows",
    ];
    home.learn("a", &prompts);
    assert_eq!(home.texts(&[]), [prompts[1]]);
}
