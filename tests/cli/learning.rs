//! Floors under the scores on the labelled sets, and cleaning up after older rules.

use dsh_memory::local::Local;
use serde_json::json;

use crate::other_agents::reading_home;
use crate::support::agent_logs::ClaudeLog;
use crate::support::scores::{self, Outcomes, own_set};
use crate::support::{field, shared};

/// At most so many cases come out otherwise than `wanted`.
#[track_caller]
fn assert_misses(outcomes: &Outcomes, wanted: bool, most: usize) {
    let misses: Vec<_> =
        outcomes.iter().filter(|(outcome, _)| *outcome != wanted).map(|(_, case)| case).collect();
    assert!(
        outcomes.len() >= 30 && misses.len() <= most,
        "{} of {}: {misses:#?}",
        misses.len(),
        outcomes.len()
    );
}

#[test]
fn the_scores_on_our_own_prompts_do_not_fall() {
    let scores = scores::learning(&own_set("prompts"));
    assert_misses(&scores.explicit, true, 3);
    assert_misses(&scores.standing, true, 14);
    assert_misses(&scores.others, false, 0);
    assert_misses(&scores.scopes, true, 0);
}

#[test]
fn the_scores_on_prompts_from_the_middle_of_sessions_do_not_fall() {
    let scores = scores::learning(&own_set("mid-session"));
    // Most misses say "add this to", which is left to the agent.
    assert_misses(&scores.explicit, true, 30);
    assert_misses(&scores.standing, true, 27);
    assert_misses(&scores.others, false, 0);
}

#[test]
fn the_scores_on_the_shared_prompts_do_not_fall() {
    let Some(set) = shared("eval/prompts.jsonl") else { return };
    let scores = scores::learning(&set);
    assert_misses(&scores.explicit, true, 1);
    assert_misses(&scores.standing, true, 12);
    assert_misses(&scores.others, false, 0);
    assert_misses(&scores.scopes, true, 0);
}

#[test]
fn the_scores_on_corrections_do_not_fall() {
    let scores = scores::corrections(&own_set("corrections"));
    assert_misses(&scores.wrongly_retired, false, 0);
    assert_misses(&scores.retired, true, 8);
    assert_misses(&scores.noticed, true, 2);
    assert_misses(&scores.needlessly_asked, false, 9);
}

#[test]
fn stale_lists_what_the_rules_would_no_longer_learn() {
    let home = reading_home();
    let mut log = ClaudeLog::new("a", &home.project);
    log.say("Implement the following plan:\n\nRemember that step two is slow.")
        .say("Never force push.")
        .save(&home.home);
    for (name, text, evidence, more) in [
        (
            "planned",
            "step two is slow.",
            "Remember that step two is slow.",
            format!("source: {{session: {}}}", log.id),
        ),
        (
            "typed",
            "Never force push.",
            "Never force push.",
            format!("source: {{session: {}}}", log.id),
        ),
        ("picked", "i prefer 2", "i prefer 2", String::new()),
        ("pinned", "i prefer 3", "i prefer 3", "pinned: true".to_owned()),
        ("reworded", "Queues beat cron", "i prefer 4", String::new()),
        ("sound", "I like tabs", "Remember in all projects that I like tabs", String::new()),
        (
            "widened",
            "admins see all projects",
            "Remember that admins see all projects",
            String::new(),
        ),
    ] {
        let file = format!(
            "---\nid: {name}\ncreated_by: rules\nevidence: {}\n{more}\n---\n{text}\n",
            json!(evidence)
        );
        home.write(&format!("handbook/global/{name}.md"), file);
    }
    let mut stale = field(&home.json(&["review", "--stale"]), "id");
    stale.sort();
    assert_eq!(stale, ["picked", "planned", "widened"]);
}

#[test]
fn upgrade_reports_stale_count_once() {
    let home = reading_home();
    home.sync();
    let fields = "created_by: rules\nevidence: remember to open a branch";
    home.write("handbook/global/old.md", format!("---\nid: old\n{fields}\n---\nopen a branch\n"));
    // As a release with the previous rules leaves the local state.
    Local::in_git_folder(&home.root.join(".git")).put("upgrade.rules-version", &1).unwrap();

    assert!(home.run(&["sync"]).ok().stderr.contains("`dsh-memory review --stale` lists 1 memory"));
    assert!(!home.run(&["sync"]).ok().stderr.contains("--stale"));
    let reasons = field(&home.json(&["review", "--stale"]), "reason");
    assert_eq!(reasons, ["the rules would no longer learn it: it is a reminder to do something"]);
}
