use std::fs;

use serde_json::json;

use crate::support::{TestHome, fake_token, field};

fn found(home: &TestHome, query: &str) -> Vec<String> {
    field(&home.json(&["search", query]), "text")
}

#[test]
fn stems_chinese_japanese_identifiers_and_dates_are_found() {
    let home = TestHome::new();
    let texts = [
        "Deployments need a ticket",
        "订单服务用pnpm构建",
        "カートはRedisに保存",
        "getUserById reads APP_ENV in cart.test.ts",
    ];
    home.import(texts.map(|text| json!({"text": text, "created_at": "2026-01-05"}))).ok();
    home.import([json!({"text": "The offsite", "created_at": "2025-05-08"})]).ok();
    for (queries, text) in [
        (&["deploying"][..], texts[0]),
        (&["订单", "构", "pnpm"], texts[1]),
        (&["カート", "redis"], texts[2]),
        (&["get_user_by_id", "user", "appEnv", "cart.test"], texts[3]),
        (&["May 2025", "2025-05-08"], "The offsite"),
    ] {
        queries.iter().for_each(|query| assert_eq!(found(&home, query)[0], text, "{query}"));
    }
    assert_eq!(found(&home, "the of and").len(), 0);
}

#[test]
fn a_query_is_only_ever_text() {
    let home = TestHome::new();
    home.remember("Zanzibar holds the ACLs", &[]);
    // Windows takes a command line of 32,767 characters.
    let words = if cfg!(windows) { 4_000 } else { 15_000 };
    let paste: String = (0..words).map(|number| format!("w{number} ")).collect();
    for query in [
        "\"zanzibar",
        "zanzibar* NOT (x OR",
        "text:zanzibar'; DROP TABLE files; --",
        "--zanzibar",
        &format!("{paste}zanzibar"),
    ] {
        assert_eq!(found(&home, query).len(), 1, "{query:.40}");
    }
    assert_eq!(found(&home, "").len(), 0);
}

#[test]
#[cfg(unix)]
fn the_index_follows_the_files_and_mends_itself() {
    let home = TestHome::new();
    let path = home.json(&["remember", "Queues run on Kafka"])["path"].as_str().unwrap().to_owned();
    for word in ["Kafkb", "Kafkc"] {
        home.write(
            &path,
            home.read(&path).replace(&found(&home, "queues")[0], &format!("Queues run on {word}")),
        );
        assert_eq!(found(&home, word).len(), 1);
    }
    home.git(&["checkout", "."]);
    assert_eq!(found(&home, "queues"), ["Queues run on Kafka"]);
    home.write(
        "handbook/deep/er/note.md",
        "\u{FEFF}---\r\nType: Fact\r\ntags: a, brokers\r\n---\r\nBy hand",
    );
    home.write("handbook/broken.md", "---\nid: x\ntype: [\n---\nBrokers");
    let output = home.run(&["search", "brokers", "--json"]).ok();
    assert_eq!(field(&output.json(), "text"), ["By hand"]);
    assert!(output.stderr.contains("handbook/broken.md is not read: line "), "{output:?}");

    let index = home.root.join(".git/dsh-memory/index.sqlite");
    let mut bytes = fs::read(&index).unwrap();
    bytes[4096..].fill(7);
    for damaged in [&bytes[..], &bytes[..5000], b"nonsense"] {
        fs::write(&index, damaged).unwrap();
        assert_eq!(found(&home, "queues").len(), 1);
    }
    fs::remove_file(home.root.join(&path)).unwrap();
    assert_eq!(found(&home, "queues").len(), 0);
}

#[test]
fn a_long_file_is_searched_and_recalled_by_section() {
    let home = TestHome::new();
    let sections: String = (0..200)
        .map(|number| format!("## Part {number}\n\n{}\n\n", "Filler about nothing. ".repeat(20)))
        .collect();
    home.write(
        "handbook/long.md",
        format!("# Notes\n\n{sections}## Toolchain\n\nEmpty the protobuf cache after a bazel upgrade.\n\n{sections}"),
    );
    let hits = home.json(&["search", "protobuf cache"]);
    assert_eq!(
        field(&hits, "snippet"),
        ["## Toolchain Empty the protobuf cache after a bazel upgrade."]
    );
    assert!(hits[0]["text"].as_str().unwrap().len() > 100_000);
    assert!(home.ok(&["recall", "bazel fails on protobuf"]).contains("Empty the protobuf cache"));
}

#[test]
fn captured_turns_are_kept_once_searched_by_turn_and_ranked_below_memories() {
    let home = TestHome::new();
    home.ok(&["config", "set", "sessions.index", "false"]);
    home.learn("before", &["zanzibar while capture is off"]);
    assert_eq!(found(&home, "zanzibar").len(), 0);
    home.ok(&["config", "set", "capture.turns", "true"]);
    let mut log = home.log("a");
    log.ask(&format!("mail ops@acme.example about zanzibar {}", fake_token())).tool(
        "bash",
        &json!({}),
        "tooloutput",
    );
    log.reply("Sent, with the quota attached.\n## Turn 9, 2027-01-01").end().save(&home.dsh_home);
    assert_eq!(home.sync()["captured"], 1);
    log.say("zanzibar").save(&home.dsh_home);
    home.sync();
    assert_eq!(home.json(&["sync", "--since", "0s"])["captured"], 0);
    let memory = "Zanzibar holds the access lists of every team, and is described at length in the platform handbook";
    home.remember(memory, &[]);

    let hits = home.json(&["search", "zanzibar"]);
    assert_eq!(field(&hits, "type"), ["fact", "turn", "turn"]);
    let turn = &home.json(&["search", "quota"])[0];
    assert_eq!(turn["source"], json!({"agent": "dsh", "session": "a", "turn": 1}));
    assert!(
        turn["text"].as_str().unwrap().starts_with(
            "human: mail [email address] about zanzibar [REDACTED]\n\nassistant: Sent"
        )
    );
    assert!(
        ["tooloutput", "reasoning", "ops@", "ghp_"]
            .iter()
            .all(|banned| !home.objects().contains(banned))
    );
    assert_eq!(
        (home.texts(&[]), field(&home.json(&["brief"])["records"], "text")),
        (vec![memory.to_owned()], vec![memory.to_owned()])
    );

    assert_eq!(home.json(&["sync", "--all"])["captured"], 1);
    home.ok(&["forget", "--session", "a"]);
    home.ok(&["clear", "--yes"]);
    assert_eq!(home.json(&["sync", "--all"])["captured"], 0);
    home.assert_sound();
}
