use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::log::{self, Log};
use crate::support::{TestHome, field};

fn repository(home: &TestHome, name: &str, remote: Option<&str>) -> PathBuf {
    let folder = home.home.join(name);
    fs::create_dir_all(folder.join("src")).unwrap();
    home.git_in(&folder, &["init", "-q"]);
    home.git_in(&folder, &["commit", "-q", "--allow-empty", "-m", &fastrand::u64(..).to_string()]);
    remote
        .into_iter()
        .for_each(|url| drop(home.git_in(&folder, &["remote", "add", "origin", url])));
    folder
}

fn clone(home: &TestHome, from: &Path, name: &str, remote: Option<&str>) -> PathBuf {
    home.git_in(&home.home, &["clone", "-q", from.to_str().unwrap(), name]);
    remote.into_iter().for_each(|url| {
        drop(home.git_in(&home.home.join(name), &["remote", "set-url", "origin", url]))
    });
    home.home.join(name)
}

fn say(home: &TestHome, folder: &Path, text: &str) {
    home.remember(text, &["--project", folder.to_str().unwrap()]);
}

fn seen(home: &TestHome, folder: &Path) -> Vec<String> {
    home.texts(&["--project", folder.to_str().unwrap()])
}

#[test]
fn a_project_is_the_same_across_subdirectories_worktrees_symlinks_renames_and_clones() {
    for remote in [None, Some("git@git.example:acme/shop.git")] {
        let home = TestHome::new();
        let main = repository(&home, "订单 服务", remote);
        say(&home, &main.join("src"), "shared fact");
        home.git_in(&main, &["worktree", "add", "-q", "../branch"]);
        std::os::unix::fs::symlink(&main, home.home.join("link")).unwrap();
        let copy = clone(&home, &main, "copy", remote.map(|_| "https://git.example/Acme/shop"));
        // A root commit alone may be a template's.
        assert_eq!(seen(&home, &copy).len(), usize::from(remote.is_some()));
        assert_eq!(home.ok(&["status"]).contains("projects merge"), remote.is_none());
        for folder in
            [main.join("deleted/deep"), home.home.join("branch"), home.home.join("link/src")]
        {
            assert_eq!(seen(&home, &folder), ["shared fact"], "{folder:?}");
        }
        fs::rename(&main, home.home.join("renamed")).unwrap();
        assert_eq!(seen(&home, &home.home.join("renamed")), ["shared fact"]);
        assert_eq!(field(&home.json(&["projects"]), "name"), ["订单-服务"]);
    }
}

#[test]
fn clients_never_see_each_others_memory() {
    let home = TestHome::new();
    home.git_in(&home.home, &["init", "-q"]);
    home.git_in(&home.home, &["commit", "-q", "--allow-empty", "-m", "dotfiles"]);
    let template = repository(&home, "template", None);
    let outer = repository(&home, "outer", None);
    let library = repository(&home, "library", None);
    home.git_in(
        &outer,
        &[
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "add",
            "-q",
            library.to_str().unwrap(),
            "lib",
        ],
    );
    let folders = [
        clone(
            &home,
            &template,
            "a/app",
            Some(&format!("https://ci:{}@git.example/a/app", crate::support::fake_token())),
        ),
        clone(&home, &template, "b/app", Some("https://git.example/b/app")),
        home.home.join("plain/one/app"),
        home.home.join("plain/two/app"),
        home.home.join("plain"),
        home.home.clone(),
        outer.join("lib"),
        outer,
    ];
    folders
        .iter()
        .enumerate()
        .for_each(|(number, folder)| say(&home, folder, &format!("fact {number}")));
    folders
        .iter()
        .enumerate()
        .for_each(|(number, folder)| assert_eq!(seen(&home, folder), [format!("fact {number}")]));
    assert!(
        !home.objects().contains("ghp_") && !home.objects().contains(home.home.to_str().unwrap())
    );
}

#[test]
fn a_deleted_worktree_finds_its_project_until_another_repository_takes_the_path() {
    let home = TestHome::new();
    let (main, branch) = (repository(&home, "main", None), home.home.join("branch"));
    home.git_in(&main, &["worktree", "add", "-q", "../branch"]);
    say(&home, &main, "first fact");
    home.git_in(&main, &["worktree", "remove", "../branch"]);
    Log::new("a", branch.join("src"))
        .say("Remember that two is the second fact")
        .save(&home.dsh_home);
    home.sync();
    assert_eq!(seen(&home, &main).len(), 2);
    assert_eq!(seen(&home, &repository(&home, "branch", None)).len(), 0);
    fs::remove_dir_all(&main).unwrap();
    assert_eq!(seen(&home, &main).len(), 2);
    assert_eq!(seen(&home, &repository(&home, "main", None)).len(), 0);
}

#[test]
fn a_folder_keeps_its_memory_when_it_gains_a_repository_or_changes_its_remote() {
    let home = TestHome::new();
    say(&home, &home.project, "first fact");
    repository(&home, "code/shop-api", Some("git@git.example:old/shop"));
    say(&home, &home.project, "second fact");
    home.git_in(&home.project, &["remote", "set-url", "origin", "git@git.example:new/shop"]);
    assert_eq!(seen(&home, &home.project).len(), 2);
}

#[test]
fn merge_and_split_mend_a_wrong_match() {
    let home = TestHome::new();
    let (old, new) = (repository(&home, "old", None), repository(&home, "new", None));
    for (folder, text) in [(&old, "first fact"), (&old, "both know"), (&new, "both know")] {
        say(&home, folder, text);
    }
    home.ok(&["projects", "merge", "old", new.to_str().unwrap()]);
    assert_eq!([seen(&home, &old), seen(&home, &new)], [["both know", "first fact"]; 2]);
    assert_eq!(field(&home.json(&["projects"]), "name"), ["new"]);
    home.ok(&["undo"]);
    assert_eq!((seen(&home, &old).len(), seen(&home, &new).len()), (2, 1));

    for folder in [clone(&home, &old, "other", None), old.join("src")] {
        home.ok(&["projects", "split", folder.to_str().unwrap()]);
        say(&home, &folder, "its own");
        assert_eq!(seen(&home, &folder), ["its own"]);
    }
    assert_eq!(seen(&home, &old).len(), 2);
    home.assert_sound();
}

#[test]
fn exclude_holds_for_the_directory_and_for_its_project_elsewhere() {
    let home = TestHome::new();
    let client = repository(&home, "clients/acme", None);
    let copy = clone(&home, &client, "copy", None);
    say(&home, &client, "Zanzibar holds the ACLs");
    home.remember("Zanzibar is spelt with a Z", &["--global"]);
    home.ok(&["config", "set", "exclude", "~/clients"]);
    for folder in [&client, &copy] {
        Log::new("a", folder).say("Remember that this is secret work").save(&home.dsh_home);
        assert_eq!(home.json(&["sync", "--all"])["added"], 0);
        assert_eq!(home.ok(&["recall", "Zanzibar", "--project", folder.to_str().unwrap()]), "");
        assert_eq!(home.ok(&["brief", "--project", folder.to_str().unwrap()]), "");
    }
    assert_eq!(
        field(&home.json(&["brief", "--all-projects"])["records"], "text"),
        ["Zanzibar is spelt with a Z"]
    );
}

#[test]
fn only_the_current_origin_and_the_root_together_join_two_checkouts() {
    let (home, url) = (TestHome::new(), "git@git.example:agency/template.git");
    let template = repository(&home, "template", None);
    let alpha = clone(&home, &template, "alpha", Some(url));
    say(&home, &alpha, "Alpha's secret");
    // Nothing of ours has run in it since it left that address.
    home.git_in(&alpha, &["remote", "rename", "origin", "upstream"]);
    home.git_in(&alpha, &["remote", "add", "origin", "ssh://git@git.example:2201/app.git"]);
    let others = [
        clone(&home, &template, "beta", Some(url)),
        clone(&home, &template, "other-port", Some("ssh://git@git.example:2202/app.git")),
        repository(&home, "same-address", Some("ssh://git@git.example:2201/app.git")),
    ];
    for folder in others {
        assert_eq!(seen(&home, &folder), [""; 0], "{folder:?}");
    }
    let by_https = clone(&home, &template, "second", Some("https://git.example/app"));
    assert_eq!([seen(&home, &alpha), seen(&home, &by_https)], [["Alpha's secret"]; 2]);
}

#[test]
fn a_new_address_that_a_read_has_seen_reaches_other_machines() {
    let (one, other) = (TestHome::new(), TestHome::new());
    TestHome::share(&[&one, &other]);
    let shop = repository(&one, "shop", Some("git@git.example:old/shop"));
    say(&one, &shop, "A fact");
    one.git_in(&shop, &["remote", "set-url", "origin", "git@git.example:new/store"]);
    fs::rename(&shop, one.home.join("store")).unwrap();
    assert_eq!(seen(&one, &one.home.join("store")), ["A fact"]);
    one.exchange();
    other.exchange();
    let copy =
        clone(&other, &one.home.join("store"), "copy", Some("https://git.example/new/store"));
    assert_eq!(seen(&other, &copy), ["A fact"]);
}

#[test]
fn a_codex_session_in_a_worktree_that_has_gone_belongs_to_the_address_in_its_log() {
    let (home, url) = (crate::other_agents::reading_home(), "git@git.example:acme/shop.git");
    let shop = repository(&home, "shop", Some(url));
    say(&home, &shop, "A fact");
    for (id, url) in [("a", url), ("b", "git@git.example:other/shop.git")] {
        let meta = json!({"id": id, "cwd": home.home.join("worktrees/shop"), "git": {"repository_url": url}});
        let events = [
            json!({"type": "task_started", "turn_id": id}),
            json!({"type": "user_message", "message": format!("Remember that the tenant is called {id}1")}),
            json!({"type": "task_complete"}),
        ];
        let rows = [("session_meta", meta)].into_iter().chain(events.map(|it| ("event_msg", it)));
        let line = |(kind, it)| {
            format!(
                "{}\n",
                json!({"timestamp": "2026-12-01T10:00:00Z", "type": kind, "payload": it})
            )
        };
        let path = home
            .home
            .join(format!(".codex/sessions/2026/12/01/rollout-2026-12-01T10-00-00-{id}.jsonl"));
        log::write(&path, rows.map(line).collect::<String>().as_bytes(), log::HOUR);
    }
    assert_eq!(home.sync()["added"], 2);
    assert_eq!(seen(&home, &shop), ["A fact", "the tenant is called a1"]);
}

#[test]
fn exclude_holds_for_clones_and_worktrees_of_a_project_that_was_never_seen() {
    let (home, url) = (TestHome::new(), "git@git.example:secret/app");
    let client = repository(&home, "clients/2027/acme", Some(url));
    home.git_in(&client, &["worktree", "add", "-q", home.home.join("branch").to_str().unwrap()]);
    home.ok(&["config", "set", "exclude", "~/clients"]);
    home.git_in(&client, &["worktree", "remove", home.home.join("branch").to_str().unwrap()]);
    let later = repository(&home, "clients/later", None);
    let folders = [
        home.home.join("branch"),
        clone(&home, &client, "review", Some(url)),
        clone(&home, &later, "copy", None),
        home.project.clone(),
    ];
    for (id, folder) in folders.iter().enumerate() {
        Log::new(&id.to_string(), folder)
            .say("Remember that the plan is secret")
            .save(&home.dsh_home);
    }
    assert_eq!((&home.sync()["added"], home.texts(&[]).len()), (&json!(1), 1));
}

#[test]
fn a_copied_or_renamed_project_folder_is_named_and_never_global() {
    let home = TestHome::new();
    home.remember("A plan of the shop's", &[]);
    home.write("handbook/notes/2027-01/tools.md", "A note of my own");
    let path = home.path_of("plan");
    let (project, file) = (path.split('/').nth(1).unwrap(), home.read(&path));
    for name in [
        format!("{project}.bak"),
        format!("{project} copy"),
        format!("old/{project}"),
        "shop".to_owned(),
    ] {
        home.write(&path.replace(project, &name), &file);
    }
    assert_eq!(home.texts(&["--project", "/srv/other"]), ["A note of my own"]);
    assert_eq!(home.run(&["status"]).stdout.matches("copied or renamed").count(), 4);
}

#[test]
fn sessions_stay_with_the_repository_that_had_their_path() {
    let home = TestHome::new();
    let app = repository(&home, "app", Some("git@git.example:one/app"));
    assert_eq!(seen(&home, &app), [""; 0]);
    Log::new("a", &app).say("Remember that the first client pays late").save(&home.dsh_home);
    fs::rename(&app, home.home.join("first")).unwrap();
    repository(&home, "app", Some("git@git.example:two/app"));
    let mut later = Log { clock: chrono::Utc::now().timestamp_millis(), ..Log::new("b", &app) };
    later.say("Remember that the second client pays early").save(&home.dsh_home);
    home.sync();
    assert_eq!(
        [seen(&home, &home.home.join("first")), seen(&home, &app)],
        [["the first client pays late"], ["the second client pays early"]]
    );
}

#[test]
fn status_suggests_a_split_when_two_checkouts_go_their_own_ways() {
    let (home, url) = (TestHome::new(), "git@git.example:agency/template");
    let first = repository(&home, "first", Some(url));
    say(&home, &first, "A fact");
    let second = clone(&home, &first, "second", Some(url));
    assert_eq!((seen(&home, &second).len(), home.ok(&["status"]).contains("split")), (1, false));
    home.git_in(&second, &["remote", "set-url", "origin", "git@git.example:client/app"]);
    assert_eq!((seen(&home, &second).len(), home.ok(&["status"]).contains("split")), (1, true));
}
