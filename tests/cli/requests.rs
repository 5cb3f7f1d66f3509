//! Requests to remember and to forget: who may make them, and what becomes of those that cannot be
//! carried out.

use std::time::SystemTime;

use dsh_memory::local::Local;
use serde_json::{Value, json};

use crate::hook::hook;
use crate::other_agents::reading_home;
use crate::support::agent_logs::{ClaudeLog, CodexLog, History};
use crate::support::plugin::Plugin;
use crate::support::{Output, TestHome, log};

const REQUEST: &str = "Look at the build. Remember that we never run the slow suite.";

/// The log of the session that [`hook`] speaks for.
fn live_log(home: &TestHome) -> ClaudeLog {
    let mut log = ClaudeLog::new("a", &home.project);
    (log.id, log.clock) = ("claude-1".to_owned(), log::millis(SystemTime::now()));
    log
}

fn by_timer() -> Value {
    json!({"isMeta": true, "promptSource": "system", "turnOrigin": "scheduled"})
}

#[test]
fn what_a_hook_saved_from_a_timer_is_withdrawn_and_what_it_retired_returns() {
    let home = reading_home();
    home.remember("We always run the slow suite", &[]);
    let mut log = live_log(&home);
    log.say("watch the build").save(&home.home);
    for _ in 0..2 {
        hook(&home, "claude", json!({"prompt": REQUEST}));
    }
    home.sync();
    assert_eq!(
        home.texts(&[]),
        ["we never run the slow suite."],
        "the log does not have the prompt yet"
    );

    log.user(REQUEST, by_timer()).user(REQUEST, by_timer()).reply("Done.");
    log::write(
        &log.save(&home.home),
        &std::fs::read(log.save(&home.home)).unwrap(),
        std::time::Duration::ZERO,
    );
    assert_eq!(home.sync()["withdrawn"], 1);
    assert_eq!(home.everything(), ["active We always run the slow suite"]);
    assert!(home.ok(&["status"]).contains("withdrawn"));
    home.assert_sound();

    // No tombstone keeps the user's own words out, however old they are.
    ClaudeLog::new("b", &home.project).say(REQUEST).save(&home.home);
    assert_eq!(home.sync()["added"], 1);
    assert_eq!(
        home.everything(),
        ["active We always run the slow suite", "superseded we never run the slow suite."]
    );
}

#[test]
fn what_a_timer_had_forgotten_returns_and_what_a_person_saved_stays() {
    let home = reading_home();
    home.remember("Staging is wiped on Sundays", &[]);
    let forget = "Forget that staging is wiped on Sundays.";
    assert!(
        hook(&home, "claude", json!({"prompt": forget}))["systemMessage"]
            .as_str()
            .unwrap()
            .starts_with("Forgot")
    );
    hook(&home, "claude", json!({"prompt": REQUEST}));
    live_log(&home).say(REQUEST).user(forget, by_timer()).reply("Done.").save(&home.home);
    home.sync();
    assert_eq!(home.texts(&[]), ["Staging is wiped on Sundays", "we never run the slow suite."]);
    assert!(Local::in_git_folder(&home.root.join(".git")).provisional().is_empty());
}

#[test]
fn scripted_runs_teach_nothing_until_the_user_says_that_they_type_there() {
    let home = reading_home();
    let mut claude = ClaudeLog::new("a", &home.project);
    for _ in 0..5 {
        claude
            .user("Never force push.", json!({"entrypoint": "sdk-ts", "promptSource": "sdk"}))
            .reply("Done.");
    }
    claude
        .user("Always squash.", json!({"entrypoint": "claude-vscode", "promptSource": "sdk"}))
        .reply("Done.");
    claude.save(&home.home);
    let mut codex = CodexLog::new("b", &home.project, History::Paginated);
    codex.rows[0]["payload"]["source"] = "exec".into();
    let exec_log = codex.say("From now on use pnpm.").save(&home.home);

    assert_eq!(
        hook(&home, "codex", json!({"prompt": REQUEST, "transcript_path": exec_log})),
        Value::Null
    );
    let input =
        json!({"hook_event_name": "UserPromptSubmit", "cwd": home.project, "prompt": REQUEST})
            .to_string();
    Output::of(
        home.command(&["hook", "claude"]).env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"),
        input.as_bytes(),
    )
    .ok();
    assert_eq!(
        (&home.sync()["scripted"], home.texts(&[])),
        (&json!(6), vec!["Always squash.".to_owned()])
    );
    assert!(home.ok(&["status"]).contains("6 prompts of scripted runs"));

    home.ok(&["config", "set", "capture.scripted", "true"]);
    assert_eq!(home.json(&["sync", "--all"])["added"], 2);
    assert!(!home.ok(&["status"]).contains("scripted"));
}

#[test]
fn a_request_that_does_not_say_what_is_left_to_the_agent_or_counted() {
    let home = TestHome::new();
    let prompt = "that fixed it. remember that";
    let told = hook(&home, "codex", json!({"prompt": prompt}));
    assert!(
        told["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap()
            .contains("Save it with memory_save")
    );
    assert!(told["systemMessage"].as_str().unwrap().starts_with("Not saved"));
    assert!(Plugin::start(&home).prompt(prompt).contains("Save it with memory_save"));

    let report = home.learn("a", &[prompt, "Forget that the moon is cheese."]);
    assert_eq!((&report["unmet"], home.everything()), (&json!(2), vec![]));
    assert!(
        home.ok(&["status"])
            .contains("2 requests to remember or forget something could not be carried out")
    );
}

#[test]
fn forget_that_archives_the_one_memory_that_it_names_and_none_said_later() {
    let home = TestHome::new();
    home.learn(
        "a",
        &[
            "Remember that staging is wiped on Sundays.",
            "Remember that staging runs in Frankfurt.",
            "Forget what I said about staging",
            "Forget that staging is wiped on Sundays, that's over.",
        ],
    );
    assert_eq!(
        home.everything(),
        ["active staging runs in Frankfurt.", "archived staging is wiped on Sundays."]
    );
    home.remember("staging is wiped on Sundays.", &[]);
    home.json(&["sync", "--all"]);
    assert_eq!(home.texts(&[]).len(), 2);
}

#[test]
fn a_request_to_forget_that_was_undone_is_not_carried_out_again() {
    let home = reading_home();
    ClaudeLog::new("b", &home.project)
        .say("Remember that staging is wiped on Sundays.")
        .reply("Noted.")
        .save(&home.home);
    home.sync();
    let forget = "Forget that staging is wiped on Sundays.";
    let mut log = live_log(&home);
    log.clock -= 60_000;
    hook(&home, "claude", json!({"prompt": forget}));
    log.say(forget).reply("Done.").save(&home.home);
    assert!(home.texts(&[]).is_empty());

    home.json(&["undo"]);
    home.sync();
    home.json(&["sync", "--all"]);
    assert_eq!(home.texts(&[]), ["staging is wiped on Sundays."]);

    hook(&home, "claude", json!({"prompt": forget}));
    assert!(home.texts(&[]).is_empty());
}

#[test]
#[cfg(unix)]
fn a_memory_brought_back_with_plain_git_is_not_forgotten_again() {
    let home = reading_home();
    let mut log = ClaudeLog::new("b", &home.project);
    log.say("Remember that staging is wiped on Sundays.").reply("Noted.").save(&home.home);
    home.sync();
    log.say("Forget that staging is wiped on Sundays.").reply("Done.").save(&home.home);
    home.sync();
    assert!(home.texts(&[]).is_empty());

    home.git(&["revert", "--no-edit", "HEAD"]);
    home.remember("Any other change", &["--global"]);
    home.json(&["sync", "--all"]);
    assert!(home.texts(&[]).contains(&"staging is wiped on Sundays.".to_owned()));
}
