use std::fs;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

use crate::support::{TestHome, fake_token, field};

const JOURNAL: &str = ".git/dsh-memory/journal.jsonl";

#[test]
fn runs_are_recorded_without_their_text() {
    let home = TestHome::new();
    home.learn("a", &["Remember that Zanzibar is confidential"]);
    home.run(&["remember", &fake_token()]);
    home.ok(&["search", "zanzibar"]);
    let runs = home.json(&["runs"]);
    assert_eq!(
        (field(&runs, "operation"), field(&runs, "outcome").join(" ")),
        (vec!["search".into(), "remember".into(), "sync".into()], "success refused success".into())
    );
    assert_eq!(runs[2]["decisions"][&field(&home.json(&["list"]), "id")[0]], "added");
    assert!(
        !home.read(JOURNAL).to_lowercase().contains("zanzibar")
            && runs[0]["fingerprint"].as_str().unwrap().len() == 12
    );

    home.ok(&["config", "set", "journal.enabled", "false"]);
    home.remember("Unrecorded", &[]);
    assert_eq!(home.json(&["runs"]), runs);
}

#[test]
fn a_torn_line_is_mended_a_broken_chain_set_aside_and_memory_works_without_a_journal() {
    let home = TestHome::new();
    home.remember("one", &[]);
    home.write(JOURNAL, home.read(JOURNAL) + "{\"hash\":\"torn");
    home.remember("two", &[]);
    assert_eq!(field(&home.json(&["runs"]), "outcome"), ["success"; 2]);
    home.write(JOURNAL, home.read(JOURNAL).replacen("success", "refused", 1));
    assert_eq!(field(&home.json(&["runs"]), "outcome"), [""; 0]);
    home.remember("three", &[]);
    assert_eq!(field(&home.json(&["runs"]), "outcome"), ["success"]);
    assert!(home.ok(&["doctor"]).contains("set aside"));

    fs::remove_file(home.root.join(JOURNAL))
        .and_then(|()| fs::create_dir(home.root.join(JOURNAL)))
        .unwrap();
    home.remember("four", &[]);
    assert!(
        home.json(&["status"])["journal"] == "degraded"
            && home.ok(&["status"]).contains("degraded")
    );
}

#[test]
#[cfg(unix)]
fn doctor_names_each_fault_and_fixes_what_loses_nothing() {
    let home = TestHome::new();
    home.remember("A fact", &[]);
    assert_eq!(home.ok(&["doctor"]), "No problem found.\n");
    fs::set_permissions(home.root.join("summary.md"), fs::Permissions::from_mode(0o644)).unwrap();
    fs::remove_file(home.root.join("scripts/recover")).unwrap();
    fs::write(home.root.join(".git/dsh-memory/index.sqlite"), "damaged").unwrap();
    assert_eq!(home.json(&["doctor", "--fix"])["fixed"].as_array().unwrap().len(), 3);

    home.write("handbook/leak.md", fake_token());
    home.git(&["add", "."]);
    home.git(&["commit", "-qm", "Leak"]);
    home.write("handbook/leak.md", "---\ntype: [\n---\nx");
    home.ok(&["config", "set", "sync.extractor", "openai"]);
    let output = home.run(&["doctor", "--fix"]);
    assert_eq!(output.code, 1);
    for finding in
        ["GitHub token in handbook/leak.md of commit", "leak.md is not read", "model.base_url"]
    {
        assert!(
            output.stdout.contains(finding) && !output.stdout.contains(&fake_token()),
            "{output:?}"
        );
    }
}
