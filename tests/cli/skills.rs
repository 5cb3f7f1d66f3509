use std::fs;
use std::path::PathBuf;

use dsh_memory::text::Slice;
use serde_json::{Value, json};

use crate::support::plugin::Plugin;
use crate::support::{TestHome, fake_token, field, write};

#[track_caller]
fn add(home: &TestHome, name: &str, body: &str, options: &[&str]) -> Value {
    home.pipe(
        &[&["skill", "add", name, "--description", "Cut a release: safely", "--json"], options]
            .concat(),
        body,
    )
    .ok()
    .json()
}

fn copy_of(home: &TestHome, name: &str) -> PathBuf {
    home.dsh_home.join(format!("skills/{name}/SKILL.md"))
}

fn published(home: &TestHome, name: &str) -> Option<String> {
    fs::read_to_string(copy_of(home, name)).ok()
}

#[test]
fn a_global_skill_cites_its_sources_and_its_copy_follows_every_change() {
    let home = TestHome::new();
    let id = home.remember("Tag first,\nthen push", &[]);
    add(&home, "release", "", &["--global", "--from", id.slice(..6)]);
    let file = published(&home, "release").unwrap();
    let (front, body) = file.strip_prefix("---\n").unwrap().split_once("\n---\n").unwrap();
    let front = dsh_memory::yaml::parse(front).unwrap();
    assert_eq!(
        (&front["name"], &front["description"]),
        (&json!("release"), &json!("Cut a release: safely"))
    );
    assert_eq!(
        (&front["metadata"]["sources"], body),
        (&json!([id]), "- Tag first,\n  then push\n")
    );
    assert_eq!(home.read("skills/release/SKILL.md"), file);

    let leaves: [&[&str]; 2] = [&["skill", "remove", "release"], &["undo", "HEAD"]];
    for command in leaves {
        home.ok(command);
        assert!(!home.dsh_home.join("skills/release").exists(), "{command:?}");
        home.ok(&["undo", "HEAD"]);
        assert_eq!(published(&home, "release").as_ref(), Some(&file), "{command:?}");
    }
    home.ok(&["config", "set", "enabled", "off"]);
    assert_eq!(published(&home, "release"), None);
    home.ok(&["config", "set", "skills.root", "~/agent-skills"]);
    home.ok(&["config", "set", "enabled", "on"]);
    assert_eq!(fs::read_to_string(home.home.join("agent-skills/release/SKILL.md")).unwrap(), file);
    home.assert_sound();
}

#[test]
fn a_projects_skill_is_offered_there_alone() {
    let home = TestHome::new();
    add(&home, "release", "Push the zebra tag", &[]);
    add(&home, "release", "Ask the walrus", &["--project", "/srv/other"]);
    assert_eq!(published(&home, "release"), None);
    let mut plugin = Plugin::start(&home);
    assert!(plugin.brief(false).contains("skill release"));
    for arguments in [json!({"ids": ["release"]}), json!({"query": "how to release"})] {
        let given = plugin.tool("memory_context", arguments);
        assert!(given.contains("zebra") && !given.contains("walrus"), "{given}");
    }
    (plugin.caller["directory"], plugin.caller["session"]) = ("/srv/third".into(), "b".into());
    assert!(crate::support::given(&plugin.brief(false)).is_empty());
    assert!(plugin.tool("memory_context", json!({"ids": ["release"]})).starts_with("error"));

    home.ok(&["projects", "merge", "/srv/other", "shop-api"]);
    let skills = home.json(&["skill", "list"]);
    assert_eq!(
        (field(&skills, "name").len(), field(&skills, "status")),
        (2, vec!["active".to_owned(); 2])
    );
    home.ok(&["purge", "--project", ".", "--yes"]);
    ["zebra", "walrus"].iter().for_each(|word| home.assert_no_trace_of(word));
}

#[test]
fn an_agents_skill_waits_for_review_and_replaces_none() {
    let home = TestHome::new();
    let mut plugin = Plugin::start(&home);
    let mut distill = |body| {
        plugin.tool(
            "memory_distill_skill",
            json!({"name": "seed", "description": "Seed it", "body": body}),
        )
    };
    assert!(distill("make seed").starts_with("Held"));
    assert!(crate::support::given(&home.ok(&["brief"])).is_empty());
    assert_eq!(home.json(&["status"])["review"], 1);
    assert!(home.ok(&["review"]).contains("make seed"));
    distill("make wipe");
    home.run(&["review", "seed", "approve"]).fails(1, "has changed since");
    home.ok(&["review"]);
    home.ok(&["review", "seed", "approve"]);
    assert!(home.ok(&["brief"]).contains("skill seed"));
    assert!(distill("make other").contains("has that name"));
}

#[test]
fn a_skill_passes_the_gate() {
    let home = TestHome::new();
    let (head, token, long) = (home.head(), fake_token(), "word ".repeat(5000));
    for (name, body, cause) in [
        ("Bad_Name", "x", "name is at most"),
        ("../up", "x", "name is at most"),
        ("ok", &token, "holds a secret"),
        ("ok", " ", "needs a description and a body"),
        ("ok", &long, "over the limit"),
    ] {
        home.pipe(&["skill", "add", name, "-d", "Use it"], body).fails(3, cause);
    }
    assert_eq!(home.head(), head);
    assert_eq!(add(&home, "page", "Call +1 415 555 0132", &["--global"])["status"], "candidate");
    assert_eq!(published(&home, "page"), None);
}

#[test]
fn a_skill_that_we_did_not_write_is_never_touched() {
    let home = TestHome::new();
    write(&copy_of(&home, "theirs"), "their own");
    assert_eq!(add(&home, "theirs", "ours", &["--global"])["published"], json!([]));
    assert!(home.ok(&["status"]).contains("theirs is not published"));
    add(&home, "edited", "ours", &["--global"]);
    write(&copy_of(&home, "edited"), "their edit");
    add(&home, "edited", "ours again", &["--global"]);
    let file = format!("edited{}SKILL.md", std::path::MAIN_SEPARATOR);
    assert!(
        home.run(&["skill", "remove", "edited"]).ok().stderr.contains(&format!("{file} stays"))
    );
    assert!(home.ok(&["purge", "--all", "--yes"]).contains(&file));
    assert_eq!(
        [published(&home, "theirs"), published(&home, "edited")].map(Option::unwrap),
        ["their own", "their edit"]
    );
}

#[test]
#[cfg(unix)]
fn a_pulled_skill_waits_for_review_and_a_purge_takes_it_everywhere() {
    let (first, second) = (TestHome::new(), TestHome::new());
    TestHome::share(&[&first, &second]);
    add(&first, "release", "Push the zebra tag", &["--global"]);
    first.exchange();
    second.exchange();
    assert_eq!(published(&second, "release"), None);
    second.ok(&["review", "release", "approve"]);
    assert_eq!(published(&second, "release"), published(&first, "release"));

    add(&first, "release", "Push the zebra tag twice", &["--global"]);
    first.exchange();
    second.exchange();
    assert_eq!(
        (published(&second, "release"), &second.json(&["status"])["review"]),
        (None, &json!(1))
    );

    add(&second, "release", "Push the zebra tag thrice", &["--global"]);
    first.ok(&["purge", "release", "--yes"]);
    first.ok(&["push", "--force"]);
    second.ok(&["pull"]);
    for home in [&first, &second] {
        assert_eq!(published(home, "release"), None);
        home.assert_no_trace_of("zebra");
        home.assert_sound();
    }
}

#[test]
fn purging_a_memory_takes_its_words_out_of_a_skill() {
    let home = TestHome::new();
    let ids =
        ["Ask the walrus first", "Then tag it"].map(|text| home.remember(text, &["--global"]));
    add(&home, "release", "", &["--global", "--from", &ids[0], &ids[1]]);
    home.ok(&["purge", &ids[0], "--yes"]);
    home.assert_no_trace_of("walrus");
    assert_eq!(published(&home, "release"), None);
    home.ok(&["review", "release", "approve"]);
    assert!(published(&home, "release").unwrap().ends_with("- [PURGED]\n- Then tag it\n"));
}

#[test]
fn rejecting_a_change_brings_the_approved_version_back() {
    let home = TestHome::new();
    add(&home, "release", "---\nname: other\nwhenToUse: on Tuesdays\n---\nTag it", &["--global"]);
    let approved = published(&home, "release").unwrap();
    assert!(
        approved.contains("whenToUse")
            && approved.ends_with("\n---\nTag it\n")
            && !approved.contains("other")
    );
    home.write("skills/release/SKILL.md", format!("{approved}and a typo"));
    assert_eq!((&home.json(&["status"])["review"], published(&home, "release")), (&json!(1), None));
    assert_eq!(home.json(&["review"])[0]["rivals"][0]["text"], approved);
    home.ok(&["review", "release", "reject"]);
    assert_eq!(published(&home, "release"), Some(approved));
}
