//! Each released format has fixtures, which that release wrote and which are never changed.

use std::fs;
use std::path::{Path, PathBuf};

use crate::machines::settle;
use crate::support::{TestHome, field};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn cloned(bundle: &str, branch: &str) -> TestHome {
    let (home, bundle) = (TestHome::empty(), fixture(bundle));
    let [bundle, root] = [&bundle, &home.root].map(|path| path.to_str().unwrap());
    home.git_in(&home.home, &["clone", "-q", "--single-branch", "-b", branch, bundle, root]);
    home.git(&["remote", "remove", "origin"]);
    home.git(&["branch", "-M", "main"]);
    home.git(&["gc", "-q", "--prune=now"]);
    home
}

#[test]
fn a_store_of_each_format_opens_whole() {
    for format in [1, 2] {
        let home = cloned(&format!("store-{format}.bundle"), "main");
        let head = home.head();
        home.ok(&["init"]);
        let expected = fs::read(fixture(&format!("store-{format}.json"))).unwrap();
        for record in serde_json::from_slice::<Vec<serde_json::Value>>(&expected).unwrap() {
            let shown = home.json(&["show", record["id"].as_str().unwrap()]);
            for (name, value) in record.as_object().unwrap() {
                assert_eq!(&shown[name], value, "{name}");
            }
        }
        assert_eq!(field(&home.json(&["search", "42 tests", "--all-projects"]), "type"), ["turn"]);
        let purged = serde_json::json!({"text": "A purged memory", "scope": "global", "created_at": "2026-01-01"});
        assert_eq!(home.import([purged]).json()["removed_before"], 1);
        assert_eq!(home.read(".sync/format"), "2\n");
        home.git(&["merge-base", "--is-ancestor", &head, "HEAD"]);
        home.ok(&["undo"]);
        home.ok(&["doctor"]);
    }
}

/// In `week-1.bundle`, `main` is what two machines shared. One then went on with the old release:
/// `later` has a memory edited, one deleted and one new, and `purged` a purge of "Falcon" besides.
#[test]
fn two_machines_upgrade_a_week_apart() {
    for (week, also_purges) in
        [("later", false), ("later", true), ("purged", false), ("purged", true)]
    {
        let (early, late) = (cloned("week-1.bundle", "main"), cloned("week-1.bundle", week));
        TestHome::share(&[&early, &late]);
        early.git(&["push", "-q", "origin", "main"]);
        early.remember("Said with the new release", &["--global"]);
        early.ok(&["forget", &early.id_of("Mondays")]);
        if also_purges {
            early.ok(&["purge", &early.id_of("Osprey"), "--yes"]);
        }
        early.ok(&["pull"]);
        early.ok(&["push", "--yes", "--force"]);
        assert_eq!(
            early.git_in(&early.home.join("remote.git"), &["show", "main:.sync/format"]),
            "2"
        );

        late.ok(&["pull"]);
        late.ok(&["review"]);
        late.ok(&["review", "unshared", "approve"]);
        late.ok(&["push", "--yes", "--force"]);
        let client =
            if week == "purged" { "active [PURGED] pays late" } else { "active Falcon pays late" };
        let mut expected = vec![
            client,
            "active Said with the new release",
            "active Said with the old release",
            "active The port is 5433",
            "archived Deploy on Mondays",
        ];
        expected.extend((!also_purges).then_some("active Osprey is the bank"));
        expected.sort();
        let mut all = settle(&[&early, &late]);
        // Format 1 does not say what its purge had seen, so this may count as learned twice.
        all.retain(|line| line != "archived To be deleted");
        assert_eq!(all, expected, "{week}, {also_purges}");
        for (word, is_purged) in [("falcon", week == "purged"), ("osprey", also_purges)] {
            assert!(
                [&early, &late]
                    .iter()
                    .all(|home| home.objects().to_lowercase().contains(word) != is_purged),
                "{word}"
            );
        }
    }
}

#[test]
fn a_store_or_a_remote_of_a_later_format_is_refused() {
    let (home, later) = (TestHome::new(), TestHome::new());
    TestHome::share(&[&home, &later]);
    later.write(".sync/format", "3\n");
    later.git(&["commit", "-qam", "Upgrade"]);
    later.git(&["push", "-q", "origin", "main"]);
    home.run(&["pull"]).fails(1, "format 3");
    later.run(&["remember", "A fact"]).fails(1, "format 3");
}

#[test]
fn a_bundle_of_format_1_is_restored_with_its_history() {
    let home = TestHome::empty();
    home.ok(&["clone", fixture("store-1.bundle").to_str().unwrap()]);
    assert_eq!(field(&home.json(&["log"]), "kind")[..2], ["upgrade", "remember"]);
    assert_eq!(field(&home.json(&["undo"])["changes"], "text"), ["The last change"]);
}
