//! What reflection sends and when, and what becomes of things that are said again.

use serde_json::json;

use crate::support::log::Log;
use crate::support::provider::{Provider, memories};
use crate::support::{TestHome, field, given};

fn start() -> (TestHome, Provider) {
    let home = TestHome::new();
    let provider = Provider::start(&home);
    (home, provider)
}

/// A session from after the model was chosen.
fn new_log(home: &TestHome, id: &str) -> Log {
    Log { clock: chrono::Utc::now().timestamp_millis() + 2000, ..home.log(id) }
}

#[test]
fn a_request_holds_typed_prompts_across_sessions_and_a_reply_only_where_one_points_at_it() {
    let (home, provider) = start();
    let paste = "at frame.walrus(line)\n".repeat(50);
    let mut first = home.log("a");
    first.ask(&format!("Fix this crash\n```\n{paste}```")).bash("make", "okapi");
    first.reply("It was a zebra.").end().say("Now tidy the imports").save(&home.dsh_home);
    let mut second = home.log("b");
    second.ask("Plan the release").reply("I would tag first, then build.").end();
    second.say("yes, always do it that way").save(&home.dsh_home);
    home.sync();
    let [request] = provider.take().try_into().unwrap();
    for sent in ["Fix this crash", "tidy the imports", "assistant: I would tag first"] {
        assert!(request.contains(sent), "{request}");
    }
    assert!(["walrus", "okapi", "zebra"].iter().all(|it| !request.contains(it)), "{request}");
}

#[test]
fn a_later_run_sends_the_new_prompts_and_earlier_ones_like_them() {
    for has_index in [true, false] {
        let (home, provider) = start();
        home.ok(&["config", "set", "sessions.index", &has_index.to_string()]);
        home.learn("a", &["open the pull request as a draft", "rename the zebra module"]);
        provider.take();
        new_log(&home, "b").say("make that pull request a draft").save(&home.dsh_home);
        home.sync();
        let [request] = provider.take().try_into().unwrap();
        assert!(request.contains("make that pull request") && !request.contains("zebra"));
        assert_eq!(request.contains("open the pull request as a draft"), has_index);
    }
}

#[test]
fn saying_a_thing_again_adds_a_quote_and_lifts_it_in_the_brief() {
    let (home, provider) = start();
    let text = "Open pull requests as drafts.";
    provider.answer(move |_| {
        memories(json!([{"text": text, "quotes": ["open every pull request as a draft"]}]))
    });
    home.learn("a", &["open every pull request as a draft"]);
    let id = home.id_of("drafts");
    provider.answer(move |_| {
        memories(json!([{"confirms": id, "quotes": ["make that pull request a draft"]}]))
    });
    home.learn("b", &["make that pull request a draft"]);
    let listed = home.json(&["list"]);
    assert_eq!(field(&listed, "text"), [text]);
    assert_eq!(field(&listed[0]["quotes"], "session"), ["a", "b"]);

    home.remember("The office is in Lyon", &[]);
    home.remember("Never force push", &[]);
    home.remember("Invoices are rounded per line", &["--pin"]);
    let brief = home.ok(&["brief"]);
    let order = ["Invoices", "force push", "drafts", "Lyon"];
    assert!(given(&brief).iter().zip(order).all(|(line, word)| line.contains(word)), "{brief}");
}

#[test]
fn old_history_is_sent_only_when_the_user_agrees() {
    let home = TestHome::new();
    home.learn("read", &["rename the zebra module"]);
    home.log("unread").say("rename the okapi module").save(&home.dsh_home);
    let provider = Provider::start(&home);
    home.ok(&["sync", "--quiet"]);
    assert!(home.ok(&["sync"]).contains("sync --history") && provider.take().is_empty());
    home.ok(&["sync", "--history"]);
    let sent = provider.take().concat();
    assert!(sent.contains("zebra") && sent.contains("okapi"));
    home.ok(&["sync", "--history"]);
    assert!(provider.take().is_empty());
}

#[test]
fn a_background_run_waits_for_a_batch_and_the_rules_do_not() {
    let (home, provider) = start();
    let mut log = new_log(&home, "a");
    log.say("Remember that the port is 5433").save(&home.dsh_home);
    home.ok(&["sync", "--quiet"]);
    assert_eq!((provider.take().len(), home.texts(&[]).len()), (0, 1));
    for number in 0..19 {
        log.say(&format!("rename module {number}"));
    }
    log.save(&home.dsh_home);
    home.ok(&["sync", "--quiet"]);
    assert_eq!(provider.take().concat().matches("\nhuman: ").count(), 20);
}

#[test]
fn a_rule_said_in_three_projects_is_offered_once_as_a_global_one() {
    let home = TestHome::new();
    for (name, waiting) in [("a", 0), ("b", 0), ("c", 1)] {
        Log::new(name, format!("/srv/{name}")).say("Never force push.").save(&home.dsh_home);
        assert_eq!(home.sync()["held"], waiting);
    }
    assert!(home.texts(&["--global"]).is_empty());
    let offer = field(&home.json(&["review", "--all-projects"]), "id").remove(0);
    home.ok(&["review", &offer, "reject"]);
    Log::new("d", "/srv/d").say("Never force push.").save(&home.dsh_home);
    assert_eq!(home.sync()["held"], 0);
    home.ok(&["restore", &offer]);
    assert_eq!(home.texts(&["--global"]), ["Never force push."]);
}

#[test]
fn setup_spends_nothing_unless_a_model_is_named() {
    let (home, provider) = start();
    home.ok(&["config", "set", "sync.extractor", "rules"]);
    home.log("a").say("rename the zebra module").save(&home.dsh_home);
    home.ok(&["setup", "--yes"]);
    assert!(provider.take().is_empty());
    home.ok(&["setup", "--yes", "--model", "openai"]);
    assert!(provider.take().concat().contains("zebra"));
}
