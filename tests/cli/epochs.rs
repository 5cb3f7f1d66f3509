//! A purge between machines.

use crate::machines::{pair, settle};
use crate::support::{TestHome, copy_folder, field};

#[test]
fn a_purge_travels_only_by_force_and_others_keep_their_new_work() {
    let (one, other) = pair();
    let id = one.remember("Zanzibar is confidential", &["--global"]);
    one.remember("An old fact", &["--global"]);
    settle(&[&one, &other]);
    one.ok(&["purge", &id, "--yes"]);
    other.remember("Pushed meanwhile", &["--global"]);
    other.exchange();
    one.run(&["push", "--force"]).fails(1, "has changes that this store lacks");
    one.ok(&["pull"]);
    one.run(&["push"]).fails(1, "has been purged here");
    one.ok(&["push", "--force"]);

    other.remember("Not yet pushed", &["--global"]);
    other.ok(&["edit", &id, "--text", "Zanzibar is very confidential"]);
    other.run(&["push", "--force"]).fails(1, "has changes that this store lacks");
    assert_eq!(
        settle(&[&other, &one]),
        ["active An old fact", "active Not yet pushed", "active Pushed meanwhile"]
    );
    one.assert_no_trace_of("zanzibar");
    other.assert_no_trace_of("zanzibar");
}

#[test]
fn a_purge_of_what_was_never_pushed_reaches_a_machine_that_learned_it_too() {
    let (one, other) = pair();
    one.remember("An old fact", &["--global"]);
    settle(&[&one, &other]);
    other.remember("Zanzibar is confidential", &["--global"]);
    one.ok(&["purge", &one.remember("Zanzibar is confidential", &["--global"]), "--yes"]);
    one.ok(&["push", "--force"]);
    assert_eq!(settle(&[&other, &one]), ["active An old fact"]);
    other.assert_no_trace_of("zanzibar");
    one.assert_no_trace_of("zanzibar");
}

#[test]
fn purged_words_leave_the_other_machines_work_and_the_work_stays() {
    for other_pushes_first in [false, true] {
        let (one, other) = pair();
        let [edited, forgotten] = ["The client Falcon pays late", "Falcon has two offices"]
            .map(|text| one.remember(text, &["--global"]));
        settle(&[&one, &other]);
        other.ok(&["edit", &edited, "--text", "Falcon pays by cheque"]);
        other.ok(&["forget", &forgotten]);
        other.remember("Invoices go to Falcon monthly", &["--global"]);
        one.pipe(&["purge", "--text", "-", "--yes"], "Falcon").ok();
        if other_pushes_first {
            other.exchange();
            one.ok(&["pull"]);
        }
        one.ok(&["push", "--force"]);
        if !other_pushes_first {
            // That machine cannot know the word, so its own work waits where no push reaches.
            assert_eq!(other.json(&["pull"])["unshared"], 2);
            other.exchange();
            one.exchange();
            one.assert_no_trace_of("falcon");
            other.run(&["review", "unshared", "approve"]).fails(1, "since it was shown");
            for (id, text) in [
                ("cheque", "[PURGED] pays by cheque"),
                ("monthly", "Invoices go to [PURGED] monthly"),
            ] {
                other.ok(&["edit", &other.id_of(id), "--text", text]);
            }
            assert_eq!(one.texts(&[]), [""; 0], "what has been corrected is out of force");
            other.ok(&["review", "unshared", "approve"]);
        }
        let mut expected = [
            "active Invoices go to [PURGED] monthly",
            "active [PURGED] pays by cheque",
            "archived [PURGED] has two offices",
        ];
        expected.sort();
        assert_eq!(settle(&[&other, &one]), expected, "{other_pushes_first}");
        one.assert_no_trace_of("falcon");
        other.assert_no_trace_of("falcon");
    }
}

#[test]
fn two_purges_of_one_memory_add_up() {
    let (one, other) = pair();
    one.remember("Both Falcon and Osprey use SAP", &["--global"]);
    settle(&[&one, &other]);
    one.pipe(&["purge", "--text", "-", "--yes"], "Falcon").ok();
    other.pipe(&["purge", "--text", "-", "--yes"], "Osprey").ok();
    one.ok(&["push", "--force"]);
    other.ok(&["pull"]);
    other.ok(&["push", "--force"]);
    assert_eq!(settle(&[&one, &other]), ["active Both [PURGED] and [PURGED] use SAP"]);
    for home in [one, other] {
        home.assert_no_trace_of("falcon");
        home.assert_no_trace_of("osprey");
    }
}

/// The first has purged and pushed. The second has work of its own, and has yet to hear of it.
fn pair_across(purge: &[&str]) -> (TestHome, TestHome) {
    let (one, other) = pair();
    one.remember("An old fact", &["--global"]);
    let id = one.remember("Falcon pays late", &["--project", "/srv/client"]);
    settle(&[&one, &other]);
    other.remember("Not yet pushed", &["--global"]);
    let purge: Vec<&str> = purge.iter().map(|&it| if it == "ID" { &id } else { it }).collect();
    one.pipe(&[&["purge", "--yes"], &purge[..]].concat(), "Falcon").ok();
    one.ok(&["push", "--force"]);
    (one, other)
}

fn approve_all(home: &TestHome) {
    home.ok(&["review"]);
    home.ok(&["review", "unshared", "approve"]);
}

#[test]
fn commits_of_an_earlier_epoch_are_never_adopted() {
    for purge in [&["ID"][..], &["--text", "-"]] {
        for (how, pushes_by_hand) in
            [("--no-rebase", false), ("--no-rebase", true), ("--rebase", false), ("--rebase", true)]
        {
            let (one, other) = pair_across(purge);
            other.git(&["pull", "-q", "--no-edit", how, "origin", "main"]);
            if pushes_by_hand {
                other.git(&["push", "-q", "origin", "main"]);
                one.ok(&["pull"]);
                one.assert_no_trace_of("falcon");
                one.ok(&["push", "--force"]);
            } else {
                assert!(other.run(&["doctor"]).stdout.contains("from before a purge"));
                other.ok(&["push", "--yes"]);
            }
            other.ok(&["pull"]);
            approve_all(&other);
            let all = settle(&[&other, &one]);
            assert_eq!(all[..2], ["active An old fact", "active Not yet pushed"], "{how}");
            assert_eq!(all.len(), 1 + purge.len());
            one.assert_no_trace_of("falcon");
            other.assert_no_trace_of("falcon");
        }
    }
}

#[test]
fn purged_files_that_are_copied_back_are_not_pushed() {
    for purge in [&["--text", "-"][..], &["--project", "/srv/client"]] {
        let (one, other) = pair_across(purge);
        copy_folder(&other.root.join("handbook"), &other.home.join("copy"));
        other.ok(&["pull"]);
        approve_all(&other);
        copy_folder(&other.home.join("copy"), &other.root.join("handbook"));
        other.ok(&["push", "--yes"]);
        assert!(!one.git_in(&one.home.join("remote.git"), &["log", "-p"]).contains("Falcon"));
        other.assert_no_trace_of("falcon");
    }
}

#[test]
fn after_a_purge_of_a_project_its_unshared_work_waits_and_other_work_does_not() {
    let (one, other) = pair();
    one.remember("Falcon pays late", &["--project", "/srv/client"]);
    settle(&[&one, &other]);
    other.remember("Osprey is their bank", &["--project", "/srv/client"]);
    other.remember("Not yet pushed", &["--global"]);
    one.ok(&["purge", "--project", "/srv/client", "--yes"]);
    one.ok(&["push", "--force"]);
    other.exchange();
    assert_eq!(other.everything(), ["active Not yet pushed", "candidate Osprey is their bank"]);
    assert_eq!(other.json(&["status"])["review"], 1);
    let id = other.id_of("Osprey");
    other.run(&["forget", &id]).fails(1, "set it aside");
    other.ok(&["review", &id, "reject"]);
    other.assert_no_trace_of("osprey");
    assert_eq!(settle(&[&other, &one]), ["active Not yet pushed"]);
}

#[test]
fn a_note_a_skill_and_turns_wait_too_and_come_back_whole() {
    let (one, other) = pair();
    other.ok(&["config", "set", "capture.turns", "true"]);
    one.write("summary.md", "# Work\nFalcon is a client\n# Home\n");
    let mut log = other.log("a");
    log.say("how is Falcon billed?").save(&other.dsh_home);
    other.sync();
    settle(&[&one, &other]);
    log.say("and the zeppelin?").save(&other.dsh_home);
    other.sync();
    other.write("summary.md", other.read("summary.md") + "Be brief\n");
    other.pipe(&["skill", "add", "bill", "--description", "Bill them"], "Send it").ok();
    one.pipe(&["purge", "--text", "-", "--yes"], "Falcon").ok();
    one.ok(&["push", "--force"]);

    assert_eq!(other.json(&["pull"])["unshared"], 3);
    other.assert_no_trace_of("falcon");
    approve_all(&other);
    settle(&[&other, &one]);
    assert_eq!(one.read("summary.md"), "# Work\n[PURGED] is a client\n# Home\nBe brief\n");
    assert_eq!(field(&one.json(&["search", "zeppelin", "--all-projects"]), "type"), ["turn"]);
    assert!(one.read(&one.git(&["ls-files", "skills"])).contains("Send it"));
}

#[test]
fn what_a_crossing_drops_or_the_user_edits_out_is_not_learned_again() {
    let (one, other) = pair_across(&["--text", "-"]);
    other.learn("a", &["Remember that Falcon wants paper invoices"]);
    other.ok(&["pull"]);
    other.ok(&["edit", &other.id_of("paper"), "--text", "They want paper invoices"]);
    approve_all(&other);
    assert_eq!(other.json(&["sync", "--all"])["added"], 0);
    settle(&[&other, &one]);
    other.assert_no_trace_of("falcon");
}

#[test]
fn the_machine_that_purged_masks_what_another_learns_later() {
    let (one, other) = pair_across(&["--text", "-"]);
    other.ok(&["pull"]);
    approve_all(&other);
    other.learn("a", &["Remember that Falcon wants paper invoices"]);
    other.exchange();
    assert_eq!(one.json(&["pull"])["needs_force"], true);
    one.assert_no_trace_of("falcon");
    one.ok(&["push", "--force"]);
    other.ok(&["pull"]);
    other.ok(&["sync", "--all"]);
    assert!(settle(&[&other, &one]).contains(&"active [PURGED] wants paper invoices".to_owned()));
    other.assert_no_trace_of("falcon");
}

#[test]
fn the_earlier_edit_of_a_skill_is_not_erased_with_its_history() {
    let (one, other) = pair();
    let save = |home: &TestHome, body| {
        home.pipe(&["skill", "add", "bill", "--global", "--description", "Bill them"], body).ok()
    };
    save(&one, "First");
    let id = one.remember("Falcon pays late", &["--global"]);
    settle(&[&one, &other]);
    save(&other, "Earlier");
    save(&one, "Later");
    one.ok(&["purge", &id, "--yes"]);
    one.ok(&["push", "--force"]);
    other.ok(&["pull"]);
    assert!(
        other.read("skills/bill/SKILL.md").contains("Later")
            && other.ok(&["review"]).contains("Earlier")
    );
}

#[test]
fn what_was_moved_into_a_project_that_is_purged_meanwhile_waits_for_review() {
    let (one, other) = pair();
    one.remember("Falcon pays late", &["--project", "/srv/client"]);
    let moved = one.remember("Deploys are on Fridays", &["--project", "/srv/shop"]);
    let unrelated = one.remember("Zanzibar is confidential", &["--global"]);
    settle(&[&one, &other]);
    one.ok(&["purge", "--project", "/srv/client", "--yes"]);
    other.ok(&["purge", &unrelated, "--yes"]);
    other.ok(&["move", &moved, "--project", "/srv/client"]);
    other.ok(&["push", "--force"]);
    one.ok(&["pull"]);
    approve_all(&one);
    one.ok(&["push", "--force"]);
    assert_eq!(settle(&[&one, &other]), ["active Deploys are on Fridays"]);
}

#[test]
fn a_move_that_waits_for_review_does_not_archive_the_memory_elsewhere() {
    let (one, other) = pair();
    one.remember("Falcon pays late", &["--project", "/srv/blog"]);
    one.remember("Osprey pays early", &["--project", "/srv/shop"]);
    settle(&[&one, &other]);
    let moved = other.remember("Deploys are on Fridays", &["--project", "/srv/blog"]);
    other.exchange();
    other.ok(&["move", &moved, "--project", "/srv/shop"]);
    for project in ["/srv/blog", "/srv/shop"] {
        one.ok(&["purge", "--project", project, "--yes"]);
    }
    one.ok(&["pull"]);
    one.ok(&["push", "--force"]);
    approve_all(&one);
    other.exchange();
    one.ok(&["pull"]);
    assert_eq!(one.texts(&["--all-projects"]), ["Deploys are on Fridays"]);
    approve_all(&other);
    assert_eq!(settle(&[&one, &other]), ["active Deploys are on Fridays"]);
}
