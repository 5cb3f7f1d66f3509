//! Crashes, faults and crowds. The tests that are ignored are the long runs: `cargo test --release
//! -- --ignored`.

use std::fs;
use std::time::Duration;

use crate::support::{Output, TestHome, copy_folder, field, files_under};

/// Breaks a command at each of its points in turn, from the same start. The store must then be as
/// before or as after, and running the command again must reach the state that an unbroken run
/// does.
#[cfg(debug_assertions)]
fn break_at_every_point(prepare: impl Fn(&TestHome) -> Vec<String>, check: impl Fn(&TestHome)) {
    let home = TestHome::new();
    home.remember("An acknowledged write", &["--project", "/srv/other"]);
    let arguments = prepare(&home);
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let (before, saved) = (home.everything(), home.home.join("saved"));
    fs::rename(&home.root, &saved).unwrap();
    let reset = || {
        home.remove_store();
        match cfg!(windows) {
            true => copy_folder(&saved, &home.root),
            false => drop(
                Output::of(home.program("cp").arg("-pR").arg(&saved).arg(&home.root), b"").ok(),
            ),
        }
    };
    reset();
    home.ok(&arguments);
    let after = home.everything();
    assert_ne!(before, after);
    for fault in ["crash", "fail"] {
        for point in 1.. {
            reset();
            let output = Output::of(
                home.command(&arguments).env("DSH_MEMORY_FAULT", format!("{fault}:{point}")),
                b"",
            );
            if output.code == 0 {
                assert!(point > 5, "{arguments:?} has no points; are debug assertions on?");
                break;
            } else if fault == "fail" {
                output.fails(1, "No space left");
            }
            home.write("summary.md", "Written by hand meanwhile\n");
            let recovered = home.everything();
            assert!(recovered == before || recovered == after, "{fault}:{point} {recovered:?}");
            assert_eq!(home.read("summary.md"), "Written by hand meanwhile\n");
            if recovered == before || arguments[0] == "sync" {
                home.ok(&arguments);
            }
            assert_eq!(home.everything(), after, "{fault}:{point}");
            check(&home);
            home.ok(&["init"]);
            home.assert_sound();
            assert!(
                fault == "fail"
                    || field(&home.json(&["runs"]), "outcome").contains(&"unknown".to_owned())
            );
        }
    }
}

#[cfg(debug_assertions)]
fn words(arguments: &[&str]) -> Vec<String> {
    arguments.iter().map(|&word| word.to_owned()).collect()
}

#[test]
#[cfg(debug_assertions)]
fn sync_and_remember_survive_a_crash_at_every_point() {
    let sync = |home: &TestHome| {
        home.log("a")
            .say("Remember that one is first")
            .say("never force push")
            .save(&home.dsh_home);
        words(&["sync"])
    };
    break_at_every_point(sync, |home| assert_eq!(home.sync()["turns"], 0));
    let remember = |home: &TestHome| {
        home.remember("Carts are in Redis", &["--key", "carts"]);
        home.write("handbook/by-hand.md", "A hand edit");
        words(&["remember", "Carts are in Postgres", "--key", "carts"])
    };
    break_at_every_point(remember, |_| {});
}

#[test]
#[cfg(debug_assertions)]
fn clear_and_undo_survive_a_crash_at_every_point() {
    let clear = |home: &TestHome| {
        home.learn("a", &["Remember that one is first", "never force push"]);
        words(&["clear", "--project", ".", "--yes"])
    };
    break_at_every_point(clear, |home| assert_eq!(home.json(&["sync", "--all"])["added"], 0));
    let undo = |home: &TestHome| {
        home.learn("a", &["Remember that one is first", "never force push"]);
        words(&[
            "undo",
            home.json(&["clear", "--project", ".", "--yes"])["commit"].as_str().unwrap(),
        ])
    };
    break_at_every_point(undo, |_| {});
}

#[test]
#[cfg(debug_assertions)]
#[cfg(unix)]
fn pull_and_purge_survive_a_crash_at_every_point() {
    let pull = |home: &TestHome| {
        let other = TestHome::new();
        TestHome::share(&[home, &other]);
        other.remember("From another machine", &["--global"]);
        other.exchange();
        words(&["pull"])
    };
    break_at_every_point(pull, |_| {});
    let purge = |home: &TestHome| {
        words(&["purge", &home.remember("Zanzibar is confidential", &[]), "--yes"])
    };
    break_at_every_point(purge, |home| {
        assert!(!home.every_byte().to_lowercase().contains("zanzibar"))
    });
}

fn kill_writers(kills: usize, writers: usize) {
    let home = TestHome::new();
    let write = |writer: usize| {
        let (mut rng, mut acknowledged, mut killed) =
            (fastrand::Rng::with_seed(writer as u64), Vec::new(), 0);
        for number in 0.. {
            let text = format!("writer {writer} says {number}");
            let mut child = crate::support::home::spawn(&mut home.command(&["remember", &text]));
            let is_shot_at = rng.bool();
            if is_shot_at {
                std::thread::sleep(Duration::from_micros(rng.u64(..20_000 * writers as u64)));
                child.kill().unwrap();
            }
            match child.wait().unwrap().code() {
                None => killed += 1,
                Some(1) if cfg!(windows) && is_shot_at => killed += 1,
                code => acknowledged.push((assert_eq!(code, Some(0)), text).1),
            }
            if killed == kills.div_ceil(writers) {
                break;
            }
        }
        acknowledged
    };
    let acknowledged: Vec<Vec<String>> = std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..writers).map(|writer| scope.spawn(move || write(writer))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let texts = home.texts(&[]);
    assert!(
        acknowledged.concat().iter().all(|text| texts.contains(text))
            && texts.windows(2).all(|pair| pair[0] != pair[1])
    );
    assert!(!home.subjects().contains("hand edits"));
    home.assert_sound();
}

#[test]
fn concurrent_writers_that_are_killed_lose_nothing_acknowledged() {
    kill_writers(24, 4);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_kills_among_32_writers() {
    kill_writers(1000, 32);
}

/// Returns the size of the objects against what `git gc` leaves, and the time of the last writes
/// against the first.
fn write_singly(writes: usize, projects: usize) -> (f64, f64) {
    let (home, mut times) = (TestHome::new(), Vec::new());
    for number in 0..writes {
        let start = std::time::Instant::now();
        home.ok(&[
            "remember",
            &format!("Service {number} has port {}", fastrand::u16(..)),
            "--project",
            &format!("/srv/p{}", number % projects),
        ]);
        times.push(start.elapsed().as_secs_f64());
    }
    let size = |root: &std::path::Path| {
        files_under(&root.join(".git/objects"))
            .iter()
            .map(|file| file.metadata().unwrap().len())
            .sum::<u64>()
    };
    let copy = home.home.join("copy");
    copy_folder(&home.root, &copy);
    home.git_in(&copy, &["gc", "-q"]);
    home.assert_sound();
    let tenth = writes / 10;
    (
        size(&home.root) as f64 / size(&copy) as f64,
        times[writes - tenth..].iter().sum::<f64>() / times[..tenth].iter().sum::<f64>(),
    )
}

#[test]
#[cfg(unix)]
fn the_store_packs_itself() {
    let home = TestHome::new();
    (0..150).for_each(|number| drop(home.remember(&format!("fact {number}"), &[])));
    let loose: usize = home.git(&["count-objects"]).split(' ').next().unwrap().parse().unwrap();
    assert!(loose < 800 && home.git(&["log", "--oneline"]).lines().count() == 151, "{loose}");
    home.assert_sound();
}

#[test]
#[ignore = "takes minutes"]
#[cfg(unix)]
fn ten_thousand_writes_leave_a_small_store() {
    let (size, time) = write_singly(10_000, 20);
    println!(
        "{size:.2} times the size after git gc; the last writes take {time:.2} times as long as the first"
    );
    assert!(size <= 2.0);
}

#[test]
#[cfg(unix)]
fn the_users_own_unfinished_git_work_stops_a_change() {
    let home = TestHome::new();
    home.remember("A fact", &[]);
    let head = home.head();
    home.write(".git/MERGE_HEAD", &head);
    home.run(&["remember", "Another"]).fails(1, "in the middle of a merge");
    fs::remove_file(home.root.join(".git/MERGE_HEAD")).unwrap();
    home.git(&["checkout", "-q", "--detach"]);
    home.run(&["clear", "--yes"]).fails(1, "a detached HEAD");
    assert_eq!((home.head(), home.texts(&[]).len()), (head, 1));
}

#[test]
#[cfg(unix)]
fn a_live_gits_lock_is_waited_for_and_never_removed() {
    let home = TestHome::new();
    home.write("summary.md", "Mine\n");
    let mut git = home.program("git");
    git.current_dir(&home.root).env("GIT_EDITOR", "sleep 4; echo Mine >").args([
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@localhost",
        "commit",
        "-qa",
    ]);
    let mut git = git.spawn().unwrap();
    while !home.root.join(".git/index.lock").exists() {
        std::thread::yield_now();
    }
    home.remember("After the wait", &[]);
    assert!(git.wait().unwrap().success());
    assert_eq!(home.git(&["log", "-1", "--format=%s", "HEAD^"]), "Mine");

    for lock in ["index.lock", "refs/heads/main.lock"].map(|name| home.root.join(".git").join(name))
    {
        crate::support::log::write(&lock, b"", Duration::from_mins(1));
        home.run(&["remember", "After a crash of git's"]).fails(1, "delete that file");
        std::fs::remove_file(lock).unwrap();
    }
    home.remember("After a crash of git's", &[]);

    std::fs::remove_file(home.root.join(".git/index")).unwrap();
    assert_eq!(home.json(&["status"])["problems"], serde_json::json!([]));
    assert!(!home.root.join(".git/index").exists(), "a read writes no index");
    home.remember("Without an index", &[]);
    home.assert_sound();
}

#[test]
fn a_file_that_a_power_cut_left_empty_is_put_back() {
    let home = TestHome::new();
    let path = home.root.join(home.json(&["remember", "A fact"])["path"].as_str().unwrap());
    crate::support::log::write(&path, b"", Duration::from_secs(5));
    home.remember("Another", &[]);
    assert_eq!(home.texts(&[]), ["A fact", "Another"]);
}
