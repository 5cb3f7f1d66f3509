//! Turns that the user takes back teach nothing, and what they taught is withdrawn.

use serde_json::json;

use crate::hook::hook;
use crate::other_agents::reading_home;
use crate::support::TestHome;
use crate::support::agent_logs::{ClaudeLog, CodexLog, History};
use crate::support::plugin::Plugin;

const RULE: &str = "Always squash merge.";
const REVERSAL: &str = "Never squash merge.";

/// Adds a turn whose prompt is a child of the row at `parent_index`. Returns its last row's index.
fn say_after(log: &mut ClaudeLog, parent_index: usize, prompt: &str) -> usize {
    let parent = log.rows[parent_index]["uuid"].clone();
    log.user(prompt, json!({"parentUuid": parent})).reply("Done.");
    log.rows.len() - 1
}

#[test]
fn claude_rewind_withdraws_a_rule_and_restores_what_it_replaced() {
    let home = reading_home();
    let mut log = ClaudeLog::new("a", &home.project);
    let kept = say_after(&mut log, 0, RULE);
    let reversal = say_after(&mut log, kept, REVERSAL);
    say_after(&mut log, reversal, "Tidy the walrus");
    log.save(&home.home);
    home.sync();
    assert_eq!(home.texts(&[]), [REVERSAL]);

    say_after(&mut log, kept, "Set up the linter");
    log.save(&home.home);
    assert_eq!(home.sync()["withdrawn"], 1);
    assert_eq!(home.everything(), [format!("active {RULE}")]);
    assert_eq!(home.json(&["search", "walrus"]), json!([]));
    assert_eq!(home.json(&["sync", "--all"])["added"], 0);
    home.assert_sound();
}

#[test]
fn branch_that_continues_in_another_terminal_is_learned_again() {
    let home = reading_home();
    let mut log = ClaudeLog::new("a", &home.project);
    let shared = say_after(&mut log, 0, "Hello");
    let first_terminal = say_after(&mut log, shared, RULE);
    say_after(&mut log, shared, "Never use npm.");
    log.save(&home.home);
    home.sync();
    assert_eq!(home.texts(&[]), ["Never use npm."]);

    say_after(&mut log, first_terminal, "Go on");
    log.save(&home.home);
    home.sync();
    assert_eq!(home.texts(&[]), [RULE, "Never use npm."]);
}

#[test]
fn memory_that_was_pinned_or_said_elsewhere_outlasts_a_rollback() {
    let home = reading_home();
    let mut log = CodexLog::new("a", &home.project, History::Legacy);
    log.say(RULE).say("Never use npm.").say("Never force push.").save(&home.home);
    CodexLog::new("b", &home.project, History::Legacy).say(RULE).save(&home.home);
    home.sync();
    home.ok(&["edit", &home.id_of("npm"), "--pin"]);

    log.row("event_msg", json!({"type": "thread_rolled_back", "num_turns": 3})).save(&home.home);
    home.sync();
    assert_eq!(home.texts(&[]), [RULE, "Never use npm."]);
    let quotes = home.json(&["show", &home.id_of("squash")])["quotes"].clone();
    assert_eq!(quotes.as_array().unwrap().len(), 1);
}

#[test]
fn codex_revert_cuts_the_earlier_file_and_stays_one_session() {
    for syncs_before_revert in [false, true] {
        let home = reading_home();
        let mut log = CodexLog::new("a", &home.project, History::Paginated);
        let kept_row_count = log.say(RULE).rows.len();
        log.say("From now on use yarn.").save(&home.home);
        if syncs_before_revert {
            assert_eq!(home.sync()["added"], 2);
        }
        let mut continuation = CodexLog::new("b", &home.project, History::Paginated);
        continuation.id = format!("{}_{}", log.id, continuation.id);
        continuation.rows[0]["payload"]["id"] = log.id.clone().into();
        continuation.rows[0]["payload"]["history_base"] =
            json!({"thread_id": log.id, "end_ordinal_exclusive": kept_row_count});
        continuation.say("Never use npm.").save(&home.home);
        assert_eq!(home.sync()["sessions"], 1);
        assert_eq!(home.texts(&[]), [RULE, "Never use npm."]);
    }
}

#[test]
fn request_not_to_save_withdraws_the_previous_prompt() {
    let (request, withdrawal) = ("Remember that Acme pays late.", "Wait, don't save that.");
    let home = reading_home();
    let mut codex = CodexLog::new("a", &home.project, History::Legacy);
    codex.say(RULE).say(request).save(&home.home);
    assert_eq!(home.sync()["added"], 2);
    codex.say(withdrawal).save(&home.home);
    home.sync();
    assert_eq!(home.texts(&[]), [RULE]);

    hook(&home, "claude", json!({"prompt": request}));
    assert_eq!(home.texts(&[]).len(), 2);
    let output = hook(&home, "claude", json!({"prompt": withdrawal}));
    assert_eq!(output["systemMessage"], "Removed 1 memory that your previous prompt saved.");
    assert_eq!(home.texts(&[]), [RULE]);
}

#[test]
fn headless_dsh_run_teaches_nothing() {
    let home = TestHome::new();
    let prompt = "Remember that tags are signed. Never force push.";
    let mut plugin = Plugin::start(&home);
    plugin.caller["scripted"] = true.into();
    plugin.prompt(prompt);
    drop(plugin);
    home.log("a").say(prompt).save(&home.dsh_home);
    home.log("typed").say(RULE).save(&home.dsh_home);
    home.sync();
    assert_eq!(home.texts(&[]), [RULE]);
}
