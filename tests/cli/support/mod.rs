pub mod agent_logs;
pub mod home;
pub mod log;
pub mod plugin;
pub mod provider;
pub mod scores;
#[cfg(unix)]
pub mod terminal;

use std::path::{Path, PathBuf};

pub use home::{Output, TestHome, field, files_under, write};

/// Reference material that lies beside the checkout. Without it a test is skipped, except in CI.
pub fn shared(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path);
    available(path.exists(), &path.display().to_string()).then_some(path)
}

pub fn available(is_there: bool, what: &str) -> bool {
    if !is_there {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{what} is missing");
        // Straight to the stream, since the test harness hides what `eprintln!` writes.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped: {what} is missing\n").as_bytes(),
        )
        .unwrap();
    }
    is_there
}

/// A Unix path as one that is absolute on this system.
pub fn absolute(path: &str) -> String {
    if cfg!(windows) { format!("c:{path}") } else { path.to_owned() }
}

/// A token in GitHub's format, made at run time so that no file holds one.
pub fn fake_token() -> String {
    format!("{}_{}", "ghp", "a1B2c3".repeat(6))
}

/// The lines of a brief or a recall that give a memory, a skill or a session.
pub fn given(block: &str) -> Vec<&str> {
    let is_frame = |line: &&str| {
        ["<", "The user's long-term memory", "Call memory_save"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    block.lines().filter(|line| !is_frame(line)).collect()
}

pub fn copy_folder(from: &Path, to: &Path) {
    for file in files_under(from) {
        write(&to.join(file.strip_prefix(from).unwrap()), std::fs::read(&file).unwrap());
    }
}
