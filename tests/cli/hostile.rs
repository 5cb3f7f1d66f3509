//! Input made to exhaust us. Each run is under a cap on memory and on processor time.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use nix::sys::stat::Mode;
use nix::unistd::mkfifo;

use crate::support::agent_logs::ClaudeLog;
use crate::support::home::BINARY;
use crate::support::{Output, TestHome, write};

fn capped(home: &TestHome, arguments: &[&str]) -> Output {
    let script = r#"ulimit -t 30 && ulimit -d 400000 && exec "$@""#;
    Output::of(
        home.program("sh")
            .args(["-c", script, "sh", BINARY])
            .args(arguments)
            .env("RAYON_NUM_THREADS", "2"),
        b"",
    )
}

/// Syncs with a log that `spoil` has made beside a sound one. Checks that the cause is named and
/// the rest is learned.
#[track_caller]
fn refuses_log(compressed: bool, cause: &str, spoil: impl FnOnce(&Path)) {
    let home = TestHome::new();
    home.log("sound").say("From now on use pnpm.").save(&home.dsh_home);
    let mut bad = home.log("bad");
    bad.compressed = compressed;
    spoil(&bad.save(&home.dsh_home));
    let output = capped(&home, &["sync", "--idle", "0"]).fails(1, cause);
    assert!(output.stderr.contains("/bad") && home.texts(&[]).len() == 1, "{output:?}");
}

fn append(path: &Path, bytes: &[u8]) {
    File::options().append(true).open(path).unwrap().write_all(bytes).unwrap();
}

#[test]
fn a_decompression_bomb() {
    let line = format!("{{\"type\":\"x\",\"pad\":\"{}\"}}\n", " ".repeat(16 << 20));
    let frame = zstd::encode_all(line.as_bytes(), 3).unwrap();
    refuses_log(true, "expands to over 1000 times", |log| append(log, &frame.repeat(4000)));
}

#[test]
fn a_bomb_of_tiny_rows_that_each_take_memory() {
    let rows = "{\"type\":\"turn/start\"}\n".repeat(1 << 19);
    refuses_log(true, "turns or", |log| {
        append(log, &zstd::encode_all(rows.as_bytes(), 3).unwrap().repeat(4000))
    });
}

#[test]
fn a_line_of_500_megabytes() {
    refuses_log(false, "a line is longer than the limit", |log| {
        File::options().append(true).open(log).unwrap().set_len(500_000_000).unwrap()
    });
}

#[test]
fn deep_nesting_in_a_log() {
    let row = format!(
        "{{\"type\":\"user/message\",\"data\":{{\"content\":{}{}}}}}\n",
        "[{\"content\":".repeat(100_000),
        "}]".repeat(100_000)
    );
    refuses_log(false, "nested too deeply", |log| append(log, row.as_bytes()));
}

#[test]
fn a_fifo_in_place_of_a_log() {
    refuses_log(true, "not a regular file", |log| {
        fs::remove_file(log).map(|()| mkfifo(log, Mode::S_IRWXU).unwrap()).unwrap()
    });
}

#[test]
fn a_symlink_loop_in_place_of_a_log() {
    refuses_log(true, "symbolic links", |log| {
        fs::remove_file(log).and_then(|()| symlink(log, log)).unwrap()
    });
}

#[test]
fn the_same_among_the_other_agents_logs() {
    let home = TestHome::new();
    home.ok(&["config", "set", "sync.sources", "claude,codex"]);
    let sound = ClaudeLog::new("a", &home.project).say("From now on use pnpm.").save(&home.home);
    append(&sound, format!("{}\n", "{\"message\":".repeat(100_000)).as_bytes());
    mkfifo(&sound.with_file_name("fifo.jsonl"), Mode::S_IRWXU).unwrap();
    let sessions = home.home.join(".codex/sessions");
    fs::create_dir_all(&sessions)
        .and_then(|()| symlink("loop", sessions.join("loop")))
        .and_then(|()| symlink(".", sessions.join("self")))
        .unwrap();
    capped(&home, &["sync", "--idle", "0"])
        .fails(1, "not a regular file")
        .fails(1, "symbolic links")
        .fails(1, "1 line that could not be read");
    assert_eq!(home.texts(&[]).len(), 1);
}

#[test]
fn files_in_the_store() {
    let home = TestHome::new();
    let aliases: String = (1..40)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1))
        .collect();
    home.write("handbook/aliases.md", format!("---\na0: &a0 [x]\n{aliases}---\nText"));
    home.write("handbook/deep.md", format!("---\na: {}\n---\nText", "[".repeat(100_000)));
    File::create(home.root.join("handbook/huge.md")).unwrap().set_len(500_000_000).unwrap();
    mkfifo(&home.root.join("handbook/fifo.md"), Mode::S_IRWXU).unwrap();
    symlink(".", home.root.join("handbook/loop")).unwrap();
    capped(&home, &["remember", "Use pnpm", "--global"]).ok();
    let status = capped(&home, &["status"]).ok().stdout;
    for (file, cause) in [
        ("aliases", "YAML"),
        ("deep", "YAML"),
        ("huge", "larger"),
        ("fifo", "regular file"),
        ("loop", "symlink"),
    ] {
        assert!(
            status
                .lines()
                .any(|line| line.contains(&format!("handbook/{file}")) && line.contains(cause)),
            "{file}: {status}"
        );
    }
    capped(&home, &["purge", "--secrets", "--yes"]).fails(1, "huge.md is over the limit");
    assert_eq!(home.texts(&[]), ["Use pnpm"]);
}

#[test]
fn files_to_import_or_verify_and_the_settings() {
    let home = TestHome::new();
    let file = |name: &str| -> PathBuf { home.project.join(name) };
    File::create(file("huge.jsonl")).unwrap().set_len(500_000_000).unwrap();
    symlink("loop", file("loop")).unwrap();
    for command in ["import", "verify"] {
        capped(&home, &[command, "huge.jsonl"]).fails(1, "over the limit");
        capped(&home, &[command, "loop"]).fails(1, "symbolic links");
    }
    write(&file("deep.jsonl"), format!("{}\n{{\"text\": \"Use pnpm\"}}", "[".repeat(100_000)));
    capped(&home, &["import", "deep.jsonl"]).fails(1, "line 1: it is nested too deeply");
    write(&file("deep.md"), ">".repeat(100_000) + " x");
    capped(&home, &["import", "deep.md"]).fails(3, "over the limit");
    assert_eq!(home.texts(&[]), ["Use pnpm"]);

    let settings = home.dsh_home.join("dsh-memory.toml");
    write(&settings, format!("exclude = {}", "[".repeat(100_000)));
    capped(&home, &["list"]).fails(1, "line 1");
    fs::remove_file(&settings).map(|()| mkfifo(&settings, Mode::S_IRWXU).unwrap()).unwrap();
    capped(&home, &["list"]).fails(1, "not a regular file");
}
