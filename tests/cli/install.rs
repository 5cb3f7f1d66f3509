use std::fs;

use crate::support::home::BINARY;
use crate::support::{TestHome, field, write};

pub fn problems(home: &TestHome) -> String {
    field(&home.json(&["status"])["problems"], "message").join("\n")
}

#[test]
fn install_dsh_is_idempotent_and_uninstall_restores_the_file() {
    let home = TestHome::empty();
    let (patch, theirs) = (
        home.dsh_home.join("cordis.patch.yml"),
        "# mine\n- insert:\n  - id: memory\n    name: dsh-git-memory",
    );
    write(&patch, theirs);
    write(&home.dsh_home.join("settings.yaml.imported"), "memory:\n  enabled: false\n");
    assert!(
        home.ok(&["install", "dsh", "--dry-run"]).contains("Would edit") && !home.root.exists()
    );

    let said = home.ok(&["install", "dsh"]);
    assert!(
        [
            "+ - { insert",
            "Created the store",
            "dsh-git-memory is still installed",
            "model provider"
        ]
        .iter()
        .all(|it| said.contains(it)),
        "{said}"
    );
    assert!(fs::read_to_string(&patch).unwrap().starts_with(theirs));
    assert_eq!(home.json(&["config", "get", "enabled"]), false);
    home.ok(&["config", "set", "enabled", "true"]);
    assert!(home.ok(&["install", "dsh"]).starts_with("Nothing needed to change."));
    assert_eq!(
        (home.json(&["config", "get", "enabled"]), problems(&home)),
        (true.into(), String::new())
    );

    let binary = serde_json::json!(std::path::absolute(BINARY).unwrap()).to_string();
    write(&home.dsh_home.join("dsh-memory-plugin/index.js"), "// older");
    assert!(problems(&home).contains("older than this binary"));
    write(&patch, fs::read_to_string(&patch).unwrap().replace(&binary, "\"/gone/dsh-memory\""));
    assert!(problems(&home).contains("/gone/dsh-memory, which has moved"));

    home.ok(&["uninstall", "dsh"]);
    assert_eq!(fs::read_to_string(&patch).unwrap(), theirs);
    assert!(home.root.exists() && !home.dsh_home.join("dsh-memory-plugin").exists());
}
