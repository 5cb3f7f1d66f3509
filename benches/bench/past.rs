//! The speed of the session index.

use fastrand::Rng;
use serde_json::json;

use crate::corpus::Corpus;
use crate::measure::{Cost, compare, keep, time};
use crate::real;
use crate::support::TestHome;
use crate::sync::first_sync;

const QUERIES: [&str; 3] = [
    "why does the rebase lose the checkpoint",
    "README.md",
    "fatal: not a git repository (or any of the parent directories)",
];

pub fn real_sessions() {
    let Some(folder) = real::laid_out() else { return };
    let (home, logs) = (TestHome::new(), folder.join(".claude"));
    std::os::unix::fs::symlink(&logs, home.home.join(".claude")).unwrap();
    home.ok(&["config", "set", "sync.sources", "claude"]);
    let rg = |word: &str| time(home.program("rg").args(["-uu", "-c", word]).arg(&logs));
    compare("first sync", "rg -c", 9, || first_sync(&home), || rg("rebase"));
    let index = home.root.join(".git/dsh-memory/sessions.sqlite").metadata().unwrap();
    println!("the index has {} MB", index.len() / 1_000_000);
    for query in QUERIES {
        let search = || Cost::of(&home.command(&["search", query, "--all-projects"]), "");
        compare(&format!("search {query:?}"), "rg -c", 21, search, || rg("rebase"));
    }
}

/// Among 100 memories, in one project whose sessions have 50 turns each.
pub fn hook_with_many_turns() {
    let corpus = Corpus::load();
    for captures in ["off", "on"] {
        let [few, many] = [1000, 100_000].map(|turns| {
            let (home, rng) = (TestHome::new(), &mut Rng::with_seed(1));
            home.ok(&["config", "set", "capture.turns", captures]);
            home.ok(&["config", "set", "capture.explicit", "off"]);
            home.ok(&["config", "set", "capture.implied", "off"]);
            home.import(
                (0..100).map(|_| json!({"text": corpus.words(rng, 16)})).collect::<Vec<_>>(),
            )
            .ok();
            for session in 0..turns / 50 {
                let mut log = home.log(&format!("session-{session}"));
                for _ in 0..50 {
                    log.ask(&corpus.words(rng, 20)).reply(&corpus.words(rng, 60)).end();
                }
                log.save(&home.dsh_home);
            }
            home.sync();
            home.ok(&["recall", "warm"]);
            home
        });
        let prompt = |home: &TestHome, rng: &mut Rng| {
            let input = json!({"hook_event_name": "UserPromptSubmit", "session_id": "now", "cwd": home.project, "prompt": corpus.words(rng, 20)});
            Cost::of(&home.command(&["hook", "claude"]), &input.to_string())
        };
        let [one, other] = &mut [Rng::with_seed(2), Rng::with_seed(2)];
        let work = format!("a prompt with 100,000 turns, capture.turns {captures}");
        compare(
            &work,
            "with 1,000",
            31,
            || prompt(&many, one),
            || prompt(&few, other).milliseconds,
        );
        keep(&many, &format!("many-turns-{captures}"));
    }
}
