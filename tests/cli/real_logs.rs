//! Logs that real DSH wrote.

use serde_json::Value;

use crate::support::{TestHome, copy_folder, field, shared};

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

fn expectations() -> Option<Vec<Value>> {
    serde_json::from_slice(&std::fs::read(shared("dsh/logs/expected.json")?).unwrap()).unwrap()
}

#[test]
fn every_log_gives_what_is_expected_of_it() {
    let Some(logs) = expectations() else { return };
    let home = TestHome::empty();
    for expected in logs {
        let path = shared("dsh/logs").unwrap().join(expected["path"].as_str().unwrap());
        let transcript = home.json(&["transcript", path.to_str().unwrap()]);
        let said_by = |role: &str| -> Vec<&str> {
            let messages = transcript["messages"].as_array().unwrap().iter();
            messages
                .filter(|message| message["role"] == role)
                .map(|it| it["text"].as_str().unwrap())
                .collect()
        };
        let redacted = strings(&expected["human_messages"]).into_iter().map(|text| {
            let text = strings(&expected["secrets"])
                .iter()
                .fold(text.to_owned(), |text, it| text.replace(it, "[REDACTED]"));
            strings(&expected["home_paths"]).iter().fold(text, |text, path| text.replace(path, "~"))
        });
        assert_eq!(transcript["session"], expected["session_id"]);
        assert_eq!(said_by("human"), redacted.collect::<Vec<_>>(), "{path:?}");
        assert_eq!(
            said_by("agent").join("\n"),
            strings(&expected["not_human"]).join("\n"),
            "{path:?}"
        );
        assert_eq!(
            said_by("assistant").len(),
            expected["counts"]["assistant_with_text"],
            "{path:?}"
        );
        assert_eq!(said_by("tool").len(), expected["counts"]["tool_calls"], "{path:?}");
        let text = home.ok(&["transcript", path.to_str().unwrap()]);
        for list in ["must_not_appear", "secrets", "home_paths", "inherited_human_messages"] {
            strings(&expected[list])
                .iter()
                .for_each(|banned| assert!(!text.contains(banned), "{banned} in {path:?}"));
        }
    }
}

#[test]
fn three_versions_one_over_another_teach_nothing_twice() {
    let Some(logs) = expectations() else { return };
    let home = TestHome::new();
    let mut turns = 0;
    for version in ["0.1.0-rc.8", "0.1.5-rc.1", "0.2.1-rc.2"] {
        copy_folder(&shared("dsh/logs").unwrap().join(version), &home.dsh_home);
        turns += home.json(&["sync", "--idle", "0"])["turns"].as_u64().unwrap();
    }
    let mut finished = std::collections::HashMap::new();
    for log in logs.iter().filter(|log| log["name"] != "uncompressed") {
        finished.insert(
            log["session_id"].as_str().unwrap(),
            log["turn_ends"].as_array().unwrap().len() as u64,
        );
    }
    assert_eq!(turns, finished.values().sum::<u64>());

    let mut all = home.texts(&["--all-projects", "--status", "all"]);
    let count = all.len();
    all.dedup();
    assert_eq!(all.len(), count);
    let shop = field(&home.json(&["list", "--project", "/tmp/demo/shop-api"]), "text").join("\n");
    for learned in [
        "I always want pnpm here",
        "from ~/shop/release.sh",
        "carts stay in Postgres",
        "page size is 25",
        "by cursor",
    ] {
        assert!(shop.contains(learned), "{learned} is not in {shop}");
    }
    for not_learned in
        ["Run the tests", "keep carts in Redis", "defaults to 50", "Terraform", "token"]
    {
        assert!(!shop.contains(not_learned), "{not_learned} is in {shop}");
    }
    let bytes = home.every_byte();
    logs.iter()
        .flat_map(|log| strings(&log["secrets"]))
        .for_each(|secret| assert!(!bytes.contains(secret)));
    assert_eq!(home.json(&["sync", "--idle", "0", "--all"])["commit"], Value::Null);
    home.assert_sound();
}
