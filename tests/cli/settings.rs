use serde_json::json;

use crate::support::{Output, TestHome, fake_token, write};

#[test]
fn setting_a_value_keeps_the_rest_of_the_file() {
    let home = TestHome::empty();
    let file = home.dsh_home.join("dsh-memory.toml");
    write(&file, "\u{FEFF}# mine\r\nexclude = '~/a'\r\n[sync]\r\nidle = 0 # why\r\n");
    assert_eq!(home.json(&["config", "get", "exclude"]), json!(["~/a"]));
    home.ok(&["config", "set", "sync.idle", "2H"]);
    home.ok(&["config", "set", "capture.implied", "No"]);
    let expected =
        "# mine\nexclude = '~/a'\n[sync]\nidle = \"2h\" # why\n\n[capture]\nimplied = false\n";
    assert_eq!(std::fs::read_to_string(file).unwrap(), expected);
    assert!(home.ok(&["config"]).contains("sync.idle = \"2h\"\n    How long"));
}

#[test]
fn bad_settings_are_named_with_their_line() {
    let home = TestHome::new();
    home.run(&["config", "set", "sync.idle", "soon"]).fails(1, "expected a span");
    home.run(&["config", "set", "redact.patterns", "a("]).fails(1, "unclosed group");
    home.run(&["config", "get", "colour"]).fails(1, "no setting named colour");
    write(&home.dsh_home.join("dsh-memory.toml"), "enabled = true\nexlude = ['/a']\n");
    home.run(&["sync"]).fails(1, "line 2: there is no setting named exlude");
    assert!(home.ok(&["status"]).contains("exlude"));
}

#[test]
fn capture_settings_choose_what_is_learned() {
    for (setting, learned) in
        [("capture.implied", "the port is 5433"), ("capture.explicit", "never force push")]
    {
        let home = TestHome::new();
        home.ok(&["config", "set", setting, "false"]);
        home.learn("a", &["Remember that the port is 5433", "never force push"]);
        assert_eq!(home.texts(&[]), [learned]);
    }
}

#[test]
fn redact_filters_any_bytes_with_the_users_patterns_and_no_store() {
    let home = TestHome::empty();
    home.ok(&["config", "set", "redact.patterns", r"ACME-\d{4,6}"]);
    let input =
        [format!("{} ACME-12345 {}/a\r\n", fake_token(), home.home.display()).as_bytes(), b"\xff"]
            .concat();
    assert_eq!(
        Output::of(&mut home.command(&["redact"]), &input).ok().stdout,
        "[REDACTED] [REDACTED] ~/a\r\n\u{FFFD}"
    );
    assert!(!home.root.exists());
}
