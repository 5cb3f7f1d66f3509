//! What the rules keep of real sessions, against the labels in `../shared/eval/real`.

use std::path::{Path, PathBuf};

use crate::support::{Output, TestHome, field, shared};

/// The folder in which the sessions have been laid out: an argument, or else
/// `BENCH_REAL`.
pub fn folder() -> Option<String> {
    let argument = std::env::args().skip(1).find(|it| Path::new(it).join(".claude").is_dir());
    argument.or_else(|| std::env::var("BENCH_REAL").ok())
}

/// As [`folder`], and says so if there is none.
pub fn laid_out() -> Option<PathBuf> {
    let folder = folder().and_then(|folder| std::fs::canonicalize(folder).ok());
    if folder.is_none() {
        println!("skipped: give the folder that ../shared/tools/real-sessions has made");
    }
    folder
}

pub fn sessions() {
    let Some(folder) = laid_out() else { return };
    let Some((scorer, labels)) =
        shared("tools/score-learning").zip(shared("eval/real/labels.jsonl"))
    else {
        return;
    };
    let home = TestHome::new();
    home.ok(&["config", "set", "sync.sources", "claude,codex"]);
    let mut sync = home.command(&["sync", "--idle", "0", "--json"]);
    sync.env("CLAUDE_CONFIG_DIR", folder.join(".claude")).env("CODEX_HOME", folder.join(".codex"));
    let report = Output::of(&mut sync, b"").ok().json();
    println!(
        "{} turns in {} sessions; {} requests not carried out; {} warnings of a credential",
        report["turns"],
        report["sessions"],
        report["unmet"],
        report["exposed"].as_array().unwrap().len()
    );
    let memories = home.json(&["list", "--all-projects"]);
    print!(
        "{}",
        Output::of(home.program("python3").args([scorer, labels]), memories.to_string().as_bytes())
            .ok()
            .stdout
    );
    // The score asks only which prompt a memory came from, so they are there to be read.
    for text in field(&memories, "text") {
        println!("    {}", dsh_memory::text::headline(&text, 200));
    }
}
