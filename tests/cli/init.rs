use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use dsh_memory::text::Slice;

use crate::support::home::BINARY;
use crate::support::{Output, TestHome, field, files_under, shared, write};

fn assert_private(root: &Path) {
    for entry in walkdir::WalkDir::new(root) {
        let path = entry.unwrap().path().to_owned();
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o077,
            0,
            "{}",
            path.display()
        );
    }
}

#[test]
fn a_store_is_private_under_any_umask_and_needs_no_git_program() {
    let home = TestHome::empty();
    let script = "umask 000; PATH=/nowhere exec \"$0\" init --json";
    let report = Output::of(home.program("sh").args(["-c", script, BINARY]), b"").ok().json();
    assert_eq!((&report["root"], &report["created"]), (&home.root.to_str().into(), &true.into()));
    assert_private(&home.root);
    assert_eq!(home.read(".last-sync"), "");
    assert!(
        ["handbook", "rollouts", "archive", "skills"]
            .iter()
            .all(|folder| home.root.join(folder).is_dir())
    );
    home.assert_sound();
}

#[test]
#[cfg(target_os = "linux")]
fn init_runs_without_the_callers_credentials() {
    let home = TestHome::new();
    // While the store's lock is held, the second process can be looked at.
    let lock = fs::File::create(home.root.join(".git/dsh-memory/store.flock")).unwrap();
    lock.lock().unwrap();
    let mut init = home
        .command(&["init"])
        .env("SOME_API_KEY", "x")
        .env("LC_TIME", "C")
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let read = |file: &str| fs::read_to_string(format!("/proc/{}/{file}", init.id())).unwrap();
    while !read("cmdline").contains("--rebuilt") || read("environ").is_empty() {
        std::thread::yield_now();
    }
    let environment = read("environ");
    let mut names: Vec<_> =
        environment.split_terminator('\0').map(|pair| pair.split('=').next().unwrap()).collect();
    names.sort();
    drop(lock);
    assert!(init.wait().unwrap().success());
    assert_eq!(names, ["HOME", "LC_TIME", "PATH"]);
}

#[test]
fn global_git_config_and_a_dotfiles_repository_change_nothing() {
    let home = TestHome::empty();
    home.git_in(&home.home, &["init", "-q"]);
    write(&home.home.join("ignore"), "*.md\n");
    let config = format!(
        "[core]\nexcludesFile={}/ignore\nautocrlf=true\n[init]\ndefaultBranch=x\n",
        home.home.display()
    );
    write(&home.home.join(".gitconfig"), config);
    home.ok(&["init"]);
    home.write("handbook/note.md", "By hand\r\n");
    home.ok(&["clear", "--yes"]);
    assert_eq!(home.git(&["cat-file", "-s", "main^:handbook/note.md"]), "9");
    assert_eq!(home.git_in(&home.home, &["ls-files"]), "");
}

#[test]
fn an_existing_store_is_hardened_and_mended_without_loss() {
    let home = TestHome::new();
    home.learn("a", &["Remember that the port is 5433"]);
    let head = home.head();
    Output::of(home.program("chmod").args(["-R", "777"]).arg(&home.root), b"").ok();
    assert_eq!(home.json(&["init"])["created"], false);
    assert_private(&home.root);
    assert_eq!(home.head(), head);
    home.assert_sound();

    fs::remove_file(home.root.join("scripts/recover")).unwrap();
    home.ok(&["init"]);
    assert!(home.read("scripts/recover").starts_with("#!/bin/sh"));
    assert_eq!(home.texts(&[]), ["the port is 5433"]);
}

#[test]
fn what_is_not_a_whole_store_is_refused_untouched() {
    let refuses = |home: &TestHome, cause: &str| {
        let state = || {
            files_under(&home.home)
                .into_iter()
                .map(|it| (fs::metadata(&it).unwrap().permissions(), fs::read(&it).unwrap(), it))
        };
        let before: Vec<_> = state().collect();
        home.run(&["init"]).fails(1, cause);
        assert!(state().eq(before));
    };
    let home = TestHome::empty();
    home.write("notes.txt", "mine");
    refuses(&home, "is not a memory store");
    home.git(&["init", "-q"]);
    refuses(&home, "is not a memory store");

    let home = TestHome::new();
    fs::set_permissions(home.root.join("README.md"), Permissions::from_mode(0o644)).unwrap();
    let blob = home.git(&["rev-parse", "HEAD:README.md"]);
    fs::remove_file(home.root.join(format!(
        ".git/objects/{}/{}",
        blob.slice(..2),
        blob.slice(2..)
    )))
    .unwrap();
    refuses(&home, "is incomplete");
    fs::remove_file(home.root.join(".git/HEAD")).unwrap();
    refuses(&home, ".git/HEAD is missing");

    let home = TestHome::empty();
    fs::create_dir_all(home.root.parent().unwrap()).unwrap();
    symlink(&home.project, &home.root).unwrap();
    refuses(&home, "is a symlink");
    home.run(&["init", "--root", &format!("{}/", home.root.display())]).fails(1, "is a symlink");

    // Only root can give a folder away; anyone else finds one of root's.
    let foreign = if std::os::unix::fs::chown(&home.project, Some(65534), None).is_ok() {
        &home.project
    } else {
        Path::new("/usr")
    };
    home.run(&["init", "--root", foreign.to_str().unwrap()]).fails(1, "belongs to another user");
}

#[test]
fn a_symlinked_parent_is_fine() {
    let home = TestHome::empty();
    symlink(&home.project, &home.dsh_home).unwrap();
    home.ok(&["init"]);
    assert_eq!(home.learn("a", &["Remember that the port is 5433"])["added"], 1);
}

#[test]
fn a_dsh_git_memory_store_is_adopted_whole() {
    let Some(old_store) = shared("tools/old-store") else { return };
    let home = TestHome::empty();
    Output::of(home.program("sh").arg(old_store).arg(&home.root), b"").ok();
    let old_head = home.head();
    home.run(&["list"]).fails(1, "is a dsh-git-memory store");
    home.write(".sync/operation.lock", format!("{{\"pid\": {}}}", std::process::id()));
    home.run(&["init"]).fails(1, "is syncing this store");
    fs::remove_file(home.root.join(".sync/operation.lock")).unwrap();

    let said = home.ok(&["init"]);
    assert!(said.contains("stay global") && said.contains("sync --all"), "{said}");
    home.assert_sound();
    assert_eq!(
        home.git(&[
            "diff",
            &old_head,
            "HEAD",
            "--",
            "handbook",
            "rollouts",
            "archive",
            "summary.md"
        ]),
        ""
    );
    assert_eq!(field(&home.json(&["list", "--status", "all"]), "scope"), ["global"; 5]);
    assert_eq!(home.texts(&[]).len(), 2);
    assert_eq!(home.json(&["show", "project/codegen"])["type"], "procedure");

    let watermark: i64 = home.read(".last-sync").trim().parse().unwrap();
    let mut log = home.log("straddling");
    log.clock = (watermark - 60) * 1000;
    log.say("Remember that the old tool skipped one turn").clock += 120_000;
    log.say("Remember that one came later").save(&home.dsh_home);
    assert_eq!(field(&home.sync()["changes"], "text"), ["one came later"]);
    assert_eq!(
        field(&home.json(&["sync", "--all"])["changes"], "text"),
        ["the old tool skipped one turn"]
    );
    home.run(&["undo"]).fails(1, "no change to undo");
}

#[test]
fn a_copied_store_is_clean_and_its_files_are_not_read_for_every_change() {
    let (home, copy) = (TestHome::new(), TestHome::empty());
    home.import(
        (0..60)
            .map(|number| serde_json::json!({"text": format!("Fact {number}"), "scope": "global"})),
    )
    .ok();
    crate::support::copy_folder(&home.root, &copy.root);
    copy.remember("One more", &["--global"]);
    // Unlike `status`, this trusts the index and refreshes nothing.
    assert_eq!(
        (copy.git(&["diff-files", "--name-only", "--", "handbook"]), copy.texts(&[]).len()),
        (String::new(), 61)
    );
}
