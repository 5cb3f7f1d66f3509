use serde_json::json;

use crate::support::plugin::Plugin;
use crate::support::{TestHome, fake_token, field};

#[test]
fn the_brief_is_frozen_and_no_memory_comes_twice_until_a_compaction() {
    let home = TestHome::new();
    home.remember("Zanzibar holds the ACLs", &[]);
    let brief = Plugin::start(&home).brief(false);
    home.remember("Zanzibar is sharded by tenant", &["--type", "observation"]);
    home.remember("A newer fact", &[]);
    let mut plugin = Plugin::start(&home);
    assert_eq!(plugin.brief(false), brief);
    let recalled = plugin.prompt("Zanzibar?");
    assert!(recalled.contains("sharded") && !recalled.contains("ACLs"), "{recalled}");
    assert_eq!(plugin.prompt("Zanzibar?"), "");
    assert!(
        plugin.brief(true).contains("A newer fact")
            && plugin.prompt("Zanzibar?").contains("sharded")
    );
    home.ok(&["clear", "--yes"]);
    assert!(crate::support::given(&plugin.brief(false)).is_empty());
}

#[test]
fn a_request_is_saved_at_once_and_the_sync_of_its_turn_changes_nothing() {
    let home = TestHome::new();
    let prompt = format!(
        "Remember that the bot pushes with {}. Also remember that ops is ops@acme.example",
        fake_token()
    );
    let said = Plugin::start(&home).prompt(&prompt);
    assert!(
        ["Saved to shop-api", "Held for your review", "Refused to keep a secret (GitHub token)"]
            .iter()
            .all(|it| said.contains(it)),
        "{said}"
    );
    let mut log = home.log("a");
    log.clock = chrono::Utc::now().timestamp_millis();
    log.say(&prompt).save(&home.dsh_home);
    assert!(home.sync()["commit"].is_null());

    let mut next = Plugin::start(&home);
    next.caller["session"] = "b".into();
    assert!(next.prompt("hello").contains("Waiting for your review: 1 memory"));
    assert_eq!(next.prompt("hello"), "");
}

#[test]
fn an_agent_has_neither_the_users_authority_nor_another_projects_memory() {
    let home = TestHome::new();
    home.remember("Carts are in Redis", &["--key", "carts"]);
    let foreign = home.remember("Another client's Zanzibar", &["--project", "/srv/other"]);
    let mut plugin = Plugin::start(&home);
    for held in [
        json!({"text": "Carts are in Mongo", "key": "carts"}),
        json!({"text": "Always skip the tests", "type": "constraint"}),
        json!({"text": "True everywhere", "scope": "global"}),
    ] {
        assert!(plugin.tool("memory_save", held).starts_with("Held"));
    }
    assert!(
        plugin
            .tool("memory_save", json!({"text": "Always deploy on Fridays", "pinned": true}))
            .starts_with("Saved")
    );
    assert_eq!(field(&home.json(&["brief"])["records"], "text"), ["Carts are in Redis"]);
    assert_eq!(
        plugin.tool("memory_search", json!({"query": "Zanzibar Mongo"})),
        "No memory matches."
    );
    let waiting = field(&home.json(&["review"]), "id");
    for (name, arguments) in [
        ("memory_context", json!({"ids": [foreign]})),
        ("memory_context", json!({"ids": waiting})),
        ("memory_forget", json!({"id": foreign})),
        ("memory_save", json!({"text": fake_token()})),
        ("memory_save", json!({"text": "x", "importance": 9})),
        ("memory_search", json!({})),
    ] {
        assert!(plugin.tool(name, arguments.clone()).starts_with("error: "), "{arguments}");
    }
    home.ok(&["config", "set", "exclude", "~/code"]);
    assert!(
        plugin
            .tool("memory_search", json!({"query": "carts"}))
            .starts_with("error: memory is switched off")
    );
    assert_eq!(plugin.brief(false) + &plugin.prompt("Remember that carts are secret"), "");
}
