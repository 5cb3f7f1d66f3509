//! Reading logs, against decompressing them.

use std::fs::{self, File};
use std::io::Write;

use fastrand::Rng;
use serde_json::json;

use crate::corpus::Corpus;
use crate::measure::{Cost, compare, keep, time};
use crate::support::TestHome;
use crate::support::agent_logs::{ClaudeLog, CodexLog, History};
use crate::support::log::Log;

fn cost(home: &TestHome, arguments: &[&str]) -> Cost {
    Cost::of(&home.command(arguments), "")
}

pub fn first_sync(home: &TestHome) -> Cost {
    fs::remove_dir_all(&home.root).unwrap();
    home.ok(&["init"]);
    cost(home, &["sync", "--idle", "0"])
}

pub fn sessions() {
    let corpus = Corpus::load();
    for (count, runs) in [(30, 9), (300, 5), (3000, 3)] {
        let home = TestHome::new();
        let (logs, bytes) = corpus.write_sessions(&home.home, count);
        println!("{count} sessions, {} MB of JSON", bytes / 1_000_000);
        let zstd = || time(home.program("zstd").arg("-dcq").args(&logs));
        home.ok(&["config", "set", "sessions.index", "off"]);
        compare("  first sync without the index", "zstd -dc", runs, || first_sync(&home), zstd);
        home.ok(&["config", "set", "sessions.index", "on"]);
        compare("  first sync", "zstd -dc", runs, || first_sync(&home), zstd);

        let (sessions, watermark) = (home.dsh_home.join("sessions"), home.root.join(".last-sync"));
        let find = || time(home.program("find").arg(&sessions).arg("-newer").arg(&watermark));
        compare("  nothing new", "find -newer", 21, || cost(&home, &["sync"]), find);
        if count == 300 {
            let sent = home.json(&["sync", "--all", "--scan-only", "--verbose"]);
            let sent: usize =
                crate::support::scores::strings(&sent["requests"]).map(str::len).sum();
            println!(
                "  a model would be sent {:.1}% of the JSON",
                100.0 * sent as f64 / bytes as f64
            );
        }

        home.ok(&["config", "set", "capture.turns", "on"]);
        let until_searchable =
            || first_sync(&home).then(cost(&home, &["search", "buffer", "--all-projects"]));
        compare(
            "  first sync with capture, then a search",
            "zstd -dc",
            runs,
            until_searchable,
            zstd,
        );
        keep(&home, &format!("sessions-{count}"));
    }
}

/// Their logs are not compressed, so the baseline compresses them first, and is timed on unpacking
/// that.
pub fn other_agents() {
    let (corpus, rng) = (Corpus::load(), &mut Rng::with_seed(5));
    for agent in ["claude", "codex"] {
        let home = TestHome::new();
        home.ok(&["config", "set", "sync.sources", agent]);
        let write = |number: usize| {
            let (name, directory) =
                (number.to_string(), home.home.join(format!("code/project-{}", number % 20)));
            let (mut claude, mut codex) = (
                ClaudeLog::new(&name, &directory),
                CodexLog::new(&name, &directory, History::Paginated),
            );
            for _ in 0..12 {
                let (prompt, reply) = (corpus.prompt(rng), corpus.words(rng, 70));
                claude.user(&*prompt, json!({}));
                codex.ask(&prompt);
                for output in (0..rng.usize(0..=12)).map(|_| corpus.excerpt(rng)) {
                    claude.tool(output, json!({"file": {"content": output}}));
                    codex.row(
                        "response_item",
                        json!({"type": "function_call", "name": "read", "call_id": "c", "arguments": "{}"}),
                    );
                    codex.row(
                        "response_item",
                        json!({"type": "function_call_output", "call_id": "c", "output": output}),
                    );
                }
                claude.reply(&reply);
                codex.finish(&reply);
            }
            let plain = fs::read(if agent == "claude" {
                claude.save(&home.home)
            } else {
                codex.save(&home.home)
            })
            .unwrap();
            let packed = home.home.join(format!("{number}.zst"));
            fs::write(&packed, zstd::encode_all(&plain[..], 3).unwrap()).unwrap();
            (packed, plain.len())
        };
        let (packed, sizes): (Vec<_>, Vec<_>) = (0..300).map(write).unzip();
        let work = format!(
            "first sync of 300 {agent} sessions, {} MB",
            sizes.iter().sum::<usize>() / 1_000_000
        );
        compare(
            &work,
            "zstd -dc",
            5,
            || first_sync(&home),
            || time(home.program("zstd").arg("-dcq").args(&packed)),
        );
        keep(&home, agent);
    }
}

/// A log that is written a few turns at a time, and never held whole.
struct Growing {
    home: TestHome,
    log: Log,
    file: File,
}

impl Growing {
    fn new() -> Self {
        let home = TestHome::new();
        let log = home.log("long");
        let file = File::options().append(true).open(log.save(&home.dsh_home)).unwrap();
        Self { home, log, file }
    }

    /// Returns about how many bytes of JSON it has added.
    fn add(&mut self, turns: impl FnOnce(&mut Log)) -> usize {
        (self.log.rows, self.log.appends) = Default::default();
        turns(&mut self.log);
        self.file.write_all(&self.log.frames()[1..].concat()).unwrap();
        Log { compressed: false, ..self.log.clone() }.frames()[1..].iter().map(Vec::len).sum()
    }

    fn read_one_more(&mut self) -> Cost {
        self.add(|log| _ = log.say("Fix the build."));
        cost(&self.home, &["sync", "--idle", "0"])
    }
}

pub fn long_log() {
    let (corpus, rng) = (Corpus::load(), &mut Rng::with_seed(6));
    let (mut long, mut short, mut bytes) = (Growing::new(), Growing::new(), 0);
    while bytes < 1_000_000_000 {
        bytes += long.add(|log| (0..50).for_each(|_| corpus.add_turn(log, rng)));
    }
    println!("one log of {} MB, with {} turns", bytes / 1_000_000, long.log.turn);
    let zstd =
        || time(long.home.program("zstd").arg("-dcq").arg(long.log.path(&long.home.dsh_home)));
    compare("  first sync", "zstd -dc", 3, || first_sync(&long.home), zstd);
    short.read_one_more();
    compare(
        "  one new turn",
        "the same on a short log",
        21,
        || long.read_one_more(),
        || short.read_one_more().milliseconds,
    );
}
