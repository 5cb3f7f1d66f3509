use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::install::problems;
use crate::support::{Output, TestHome, available, write};

/// Runs with a `PATH` that holds only this one script, so the machine's own scheduler is out of
/// reach.
fn with_only(home: &TestHome, program: &str, script: &str, arguments: &[&str]) -> Output {
    let path = home.home.join("bin").join(program);
    write(&path, format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o700)).unwrap();
    Output::of(home.command(arguments).env("PATH", path.parent().unwrap()), b"")
}

#[test]
fn a_real_cron_runs_the_installed_line_and_the_users_lines_stay() {
    let has_cron = nix::unistd::geteuid().is_root()
        && Command::new("busybox")
            .arg("--list")
            .output()
            .is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains("crond"));
    if !available(has_cron, "BusyBox's crond, run as root,") {
        return;
    }
    let home = TestHome::empty();
    let (spool, root) = (home.home.join("spool"), home.home.join("100% it's mine"));
    let (table, theirs) = (spool.join("root"), "# mine\n0 0 31 2 * true\n");
    write(&table, theirs);
    let crontab =
        "if [ \"$1\" = -l ]; then cat \"$HOME/spool/root\"; else cat >\"$HOME/spool/root\"; fi";
    let run = |arguments: &[&str]| {
        with_only(
            &home,
            "crontab",
            crontab,
            &[arguments, &["--root", root.to_str().unwrap()]].concat(),
        )
    };
    home.log("a").say("Remember that cron works").save(&home.dsh_home);
    run(&["install", "schedule", "--every", "45m"]).fails(1, "cron cannot repeat");
    run(&["install", "schedule", "--every", "1m"]).ok();
    run(&["install", "schedule", "--every", "1m"]).ok();
    assert_eq!(fs::read_to_string(&table).unwrap().lines().count(), 3);
    assert_eq!(run(&["list"]).ok().stdout, "");

    let mut cron = home
        .program("busybox")
        .args(["crond", "-f", "-L", "/dev/null", "-c"])
        .arg(&spool)
        .spawn()
        .unwrap();
    let start = Instant::now();
    while !run(&["list"]).stdout.contains("cron works")
        && start.elapsed() < Duration::from_secs(130)
    {
        std::thread::sleep(Duration::from_millis(500));
    }
    cron.kill().and_then(|()| cron.wait()).unwrap();
    assert!(run(&["list"]).stdout.contains("cron works"));
    run(&["uninstall", "schedule"]).ok();
    assert_eq!(fs::read_to_string(&table).unwrap(), theirs);
}

#[test]
fn a_crontab_that_cannot_be_read_is_not_overwritten() {
    let home = TestHome::new();
    with_only(
        &home,
        "crontab",
        "[ \"$1\" = -l ] || touch \"$HOME/written\"; echo denied >&2; exit 1",
        &["install", "schedule"],
    )
    .fails(1, "denied");
    assert!(!home.home.join("written").exists());
}

#[test]
fn a_systemd_timer_is_enabled_watched_and_removed() {
    let home = TestHome::new();
    let run =
        |arguments| with_only(&home, "systemctl", "echo \"$*\" >>\"$HOME/calls\"", arguments).ok();
    run(&["install", "schedule"]);
    let units = || crate::support::files_under(&home.home.join(".config/systemd/user"));
    assert!(fs::read_to_string(&units()[1]).unwrap().contains("OnUnitActiveSec=1800"));
    assert!(
        fs::read_to_string(home.home.join("calls"))
            .unwrap()
            .contains("--user enable --now dsh-memory-")
    );
    assert_eq!(problems(&home), "");

    let record = home.dsh_home.join("dsh-memory.schedule.json");
    write(&record, fs::read_to_string(&record).unwrap().replace("\"since\":\"2", "\"since\":\"1"));
    fs::remove_dir_all(home.root.join(".git/dsh-memory")).unwrap();
    assert_eq!(problems(&home), "the scheduled sync is overdue");
    run(&["uninstall", "schedule"]);
    assert_eq!((units(), problems(&home)), (vec![], String::new()));
}
