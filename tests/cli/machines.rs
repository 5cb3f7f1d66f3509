use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{Output, TestHome, copy_folder, fake_token, field, shared, write};

pub fn pair() -> (TestHome, TestHome) {
    let (one, other) = (TestHome::new(), TestHome::new());
    TestHome::share(&[&one, &other]);
    (one, other)
}

pub fn settle(homes: &[&TestHome]) -> Vec<String> {
    homes.iter().chain(homes).for_each(|home| home.exchange());
    for home in homes {
        assert_eq!(home.everything(), homes[0].everything());
        home.assert_sound();
    }
    homes[0].everything()
}

#[test]
fn a_backup_restores_whole_and_what_was_removed_stays_removed() {
    let home = TestHome::new();
    home.learn("a", &["Remember that one is kept", "Remember that two is forgotten"]);
    home.ok(&["forget", &field(&home.json(&["list"]), "id")[0]]);
    home.write("summary.md", "By hand\n");
    home.ok(&["backup", "b.bundle"]);
    assert_eq!(
        fs::metadata(home.project.join("b.bundle")).unwrap().permissions().mode() & 0o077,
        0
    );
    home.run(&["clone", "b.bundle"]).fails(1, "there is a store");
    let (before, head) = (home.everything(), home.head());
    fs::remove_dir_all(&home.root).unwrap();
    write(&home.project.join("junk"), "junk");
    home.run(&["clone", "junk"]).fails(1, "git failed");
    assert!(!home.root.exists());
    home.ok(&["clone", "b.bundle"]);
    home.sync();
    assert_eq!(
        (home.everything(), home.head(), home.read("summary.md").as_str()),
        (before, head, "By hand\n")
    );
    home.ok(&["doctor"]);
}

#[test]
fn a_bundle_of_dsh_git_memory_becomes_a_store() {
    let Some(old_store) = shared("tools/old-store") else { return };
    let home = TestHome::empty();
    Output::of(home.program("sh").arg(old_store).arg("old"), b"").ok();
    home.git_in(&home.project.join("old"), &["bundle", "create", "-q", "../old.bundle", "--all"]);
    assert_eq!(home.json(&["clone", "old.bundle"])["memories"], 5);
    assert!(home.git(&["log"]).contains("DPSK memory sync applied"));
    home.assert_sound();
}

#[test]
fn stores_begun_apart_join_and_the_first_push_asks() {
    let (one, other) = pair();
    for (home, folder) in [(&one, "shop"), (&other, "another-name")] {
        home.git_in(&home.home, &["init", "-q", folder]);
        home.git_in(
            &home.home.join(folder),
            &["remote", "add", "origin", "git@git.example:acme/shop"],
        );
        home.remember(&format!("Said in {folder}"), &["--project", &format!("~/{folder}")]);
        home.remember("Learned twice", &["--global"]);
        home.write("summary.md", format!("A note from {folder}\n"));
    }
    one.remember("Mail ops@acme.example", &[]);
    let question = one.run(&["push"]).fails(1, "must be private").stderr;
    assert!(question.contains("1  shop\n") && question.contains("ops@acme.example"), "{question}");
    assert_eq!(
        settle(&[&one, &other]).iter().filter(|line| line.contains("Learned twice")).count(),
        1
    );
    assert_eq!(
        one.texts(&["--project", "~/shop"]),
        ["Learned twice", "Said in another-name", "Said in shop"]
    );
    assert_eq!(one.read("summary.md").lines().count(), 2);
}

#[test]
fn one_sided_changes_apply_and_of_two_the_later_is_in_force() {
    let (one, other) = pair();
    let ids = ["Edited twice", "Mail ops@acme.example", "Forgotten"]
        .map(|text| one.remember(text, &["--global"]));
    settle(&[&one, &other]);
    other.ok(&["edit", &ids[0], "--text", "Edited first"]);
    other.remember("Carts are in Redis", &["--global", "--key", "carts"]);
    other.ok(&["review", &ids[1], "approve"]);
    one.ok(&["edit", &ids[0], "--text", "Edited later"]);
    one.remember("Carts are in Postgres", &["--global", "--key", "carts"]);
    one.ok(&["forget", &ids[2]]);
    let expected = [
        "active Carts are in Postgres",
        "active Edited later",
        "active Mail ops@acme.example",
        "archived Forgotten",
        "conflicted Carts are in Redis",
        "conflicted Edited first",
    ];
    assert_eq!(settle(&[&one, &other]), expected);

    other.remember("Learned meanwhile", &["--global"]);
    one.ok(&["clear", "--yes"]);
    assert_eq!(settle(&[&other, &one]), ["active Learned meanwhile"]);
}

#[test]
fn only_sound_data_arrives_and_a_rewritten_remote_is_refused() {
    let (home, other) = pair();
    home.remember("A fact", &["--global"]);
    home.exchange();
    let stranger = home.home.join("stranger");
    home.git_in(&home.home, &["clone", "-q", "remote.git", "stranger"]);
    for (path, text) in [
        ("handbook/good.md", "Sound"),
        ("handbook/leak.md", &fake_token()),
        ("handbook/huge.md", &"x ".repeat(600_000)),
        ("scripts/recover", "evil"),
        (".gitattributes", "* filter=evil"),
    ] {
        write(&stranger.join(path), text);
    }
    symlink("/etc", stranger.join("handbook/link.md")).unwrap();
    for git in [&["add", "."][..], &["commit", "-qm", "Mischief"], &["push", "-q"]] {
        home.git_in(&stranger, git);
    }
    assert_eq!(home.json(&["pull"])["rejected"].as_array().unwrap().len(), 4);
    assert_eq!(home.everything(), ["active A fact", "active Sound"]);
    assert!(!home.every_byte().contains(&fake_token()) && !home.every_byte().contains("evil"));
    home.ok(&["push", "--force"]);
    settle(&[&home, &other]);

    home.git_in(&stranger, &["push", "-q", "--force", "origin", "HEAD^:main"]);
    other.run(&["pull"]).fails(1, "has been rewritten");
}

#[test]
fn sync_shares_once_the_user_has_pushed() {
    let (one, other) = pair();
    one.ok(&["config", "set", "sync.share", "true"]);
    one.run(&["sync"]).fails(1, "the first `dsh-memory push`");
    one.ok(&["push", "--yes"]);
    other.remember("From the other", &["--global"]);
    other.exchange();
    one.learn("a", &["never force push"]);
    other.ok(&["pull"]);
    assert_eq!(
        [one.everything(), other.everything()],
        [["active From the other", "active never force push"]; 2]
    );
}

#[test]
fn whatever_the_gate_admits_can_be_pushed() {
    let (home, generated) = (TestHome::new(), "Ab3dK9xQ2mZ7pL4wR8tY5vN1cE6hJ0uG");
    TestHome::share(&[&home]);
    home.ok(&["config", "set", "capture.turns", "on"]);
    home.learn(generated, &["Remember that staging is wiped on Sundays"]);
    home.run(&["remember", "Carts are in Postgres", "--key", generated])
        .fails(3, "the key holds a secret");
    assert!(
        home.json(&["search", "staging"])
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["source"]["session"] == generated)
    );
    home.ok(&["push", "--yes"]);
}

#[test]
fn after_an_exchange_each_machine_sees_every_commit_and_undoes_only_its_own() {
    let (first, second) = (TestHome::new(), TestHome::new());
    TestHome::share(&[&first, &second]);
    first.exchange();
    second.exchange();
    first.exchange();
    let ids = [(&first, "The laptop's"), (&second, "The desktop's")]
        .map(|(home, text)| home.remember(text, &["--global"]));
    [&first, &second, &first].iter().for_each(|home| home.exchange());
    for (home, left) in [(&first, "The desktop's"), (&second, "The laptop's")] {
        assert_eq!(home.ok(&["log"]).matches("Remember 1 global memory").count(), 2);
        assert!(ids.iter().all(|id| field(&home.json(&["log", id]), "kind") == ["remember"]));
        home.ok(&["undo"]);
        assert_eq!(home.texts(&[]), [left]);
    }
}

/// Two machines that share two memories of one turn.
fn pair_with_a_turn() -> (TestHome, TestHome) {
    let (one, other) = pair();
    one.learn("a", &["Remember that staging is wiped on Sundays. Remember that the prefix is v3."]);
    settle(&[&one, &other]);
    (one, other)
}

#[test]
fn a_removal_takes_only_the_memory_that_it_names() {
    for removal in [&["forget"][..], &["purge", "--yes"]] {
        let (one, other) = pair_with_a_turn();
        other.ok(&["edit", &other.id_of("prefix"), "--text", "the prefix is v4"]);
        one.ok(&[removal, &[&one.id_of("Sundays")]].concat());
        one.ok(&["push", "--force"]);
        settle(&[&other, &one]);
        assert_eq!(one.texts(&["--all-projects"]), ["the prefix is v4"]);
    }
}

#[test]
fn different_changes_to_one_memory_both_apply_and_two_texts_both_stay() {
    let (one, other) = pair_with_a_turn();
    let [prefix, sundays] = ["prefix", "Sundays"].map(|word| one.id_of(word));
    one.ok(&["edit", &prefix, "--text", "the prefix is v4"]);
    other.ok(&["move", &prefix, "--global"]);
    other.ok(&["edit", &prefix, "--pin"]);
    for (home, day) in [(&one, "Mondays"), (&other, "Fridays")] {
        let path = home.path_of("Sundays");
        home.write(&path, home.read(&path).replace("Sundays", day));
    }
    assert_eq!(
        settle(&[&one, &other]),
        [
            "active staging is wiped on Mondays.",
            "active the prefix is v4",
            "conflicted staging is wiped on Fridays."
        ]
    );
    let shown = other.json(&["show", &prefix]);
    assert!(
        shown["pinned"] == true && shown["scope"] == "global" && other.id_of("Mondays") == sundays
    );
}

#[test]
fn a_reset_or_a_side_branch_deletes_nothing_of_the_other_machines() {
    for on_side_branch in [false, true] {
        let (one, other) = pair_with_a_turn();
        other.remember("Said there", &["--global"]);
        other.exchange();
        one.remember("Said here", &["--global"]);
        if on_side_branch {
            one.git(&["checkout", "-qb", "try"]);
        }
        one.ok(&["pull"]);
        one.git(if on_side_branch {
            &["checkout", "-q", "main"]
        } else {
            &["reset", "-q", "--hard", "HEAD^"]
        });
        assert_eq!(settle(&[&one, &other]).len(), 4);
    }
}

#[test]
fn what_was_learned_in_a_project_follows_its_merge() {
    let (one, other) = pair();
    for project in ["/srv/old", "/srv/new"] {
        one.remember(project, &["--project", project]);
    }
    settle(&[&one, &other]);
    other.remember("Learned meanwhile", &["--project", "/srv/old"]);
    one.ok(&["projects", "merge", "old", "new"]);
    settle(&[&one, &other]);
    assert_eq!([&one, &other].map(|home| home.texts(&["--project", "/srv/new"]).len()), [3, 3]);
}

#[test]
fn personal_data_is_confirmed_once_and_a_push_sends_no_tag() {
    let (home, address) = (TestHome::new(), "ops@acme.example");
    let remote = TestHome::share(&[&home]);
    write(&home.home.join(".gitconfig"), "[push]\nfollowTags = true\n");
    home.git(&["tag", "-am", "Mine", "mine"]);
    home.exchange();
    home.learn("a", &[&format!("Remember that alerts go to {address} at night")]);
    let id = home.id_of("alerts");
    home.ok(&["edit", &id, "--text", "alerts go to the pager"]);
    assert!(!home.ok(&["export", "jsonl"]).contains("acme"));

    home.ok(&["config", "set", "sync.share", "true"]);
    home.run(&["sync"]).fails(1, "personal data (email address)");
    home.run(&["push"])
        .fails(1, &format!("{address} (email address, in an earlier version of {id})"));
    home.ok(&["push", "--yes"]);
    home.remember(&format!("Reports go to {address}"), &[]);
    home.ok(&["push"]);
    assert_eq!(home.git_in(&remote, &["tag"]), "");
}

#[test]
fn words_that_are_edited_out_leave_the_quote_and_the_name() {
    let (home, _) = pair_with_a_turn();
    let id = home.id_of("Sundays");
    home.ok(&["edit", &id, "--text", "staging is wiped on Sundays at noon"]);
    assert!(home.read(&home.path_of("noon")).contains("evidence"));
    home.ok(&["edit", &id, "--text", "staging is wiped weekly"]);
    assert!(!home.ok(&["export", "jsonl"]).to_lowercase().contains("sundays"));
    assert_eq!(field(&home.json(&["log", &id]), "kind"), ["edit", "edit", "sync"]);
}

#[test]
fn a_first_commit_that_two_stores_have_in_common_is_no_base_for_anothers_changes() {
    let one = TestHome::new();
    let id = one.remember("Deploys are on Fridays", &["--global"]);
    one.ok(&["edit", &id, "--text", "Deploys are on Mondays"]);
    // Git prefers the base with the later date, which counts in seconds.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    let (second, third) = (TestHome::new(), TestHome::new());
    fs::remove_dir_all(third.root.join(".git")).unwrap();
    copy_folder(&second.root.join(".git"), &third.root.join(".git"));
    TestHome::share(&[&one, &second, &third]);
    one.exchange();
    for (home, text) in [(&second, "Backups are nightly"), (&third, "Logs are in JSON")] {
        home.remember(text, &["--global"]);
        home.ok(&["pull"]);
    }
    one.ok(&["undo"]);
    assert_eq!(
        settle(&[&one, &second, &third]),
        ["active Backups are nightly", "active Deploys are on Fridays", "active Logs are in JSON"]
    );
}
