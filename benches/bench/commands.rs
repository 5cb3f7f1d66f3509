//! Every command and door on stores of each size and shape, as a Markdown table.

use fastrand::Rng;

use crate::corpus::Corpus;
use crate::measure::{Cost, keep};
use crate::store::{filled, hook_input, with_a_commit_each};
use crate::support::{TestHome, field};
use crate::{doors, real};

type Build = fn(&Corpus) -> TestHome;

const REAL: &str = "real";
const STORES: [(&str, Build); 8] = [
    (REAL, with_real_sessions),
    ("100", |corpus| filled(corpus, 100, 20)),
    ("10k", |corpus| filled(corpus, 10_000, 20)),
    ("100k", |corpus| filled(corpus, 100_000, 20)),
    ("10k-in-one", |corpus| filled(corpus, 10_000, 1)),
    ("100k-in-one", |corpus| filled(corpus, 100_000, 1)),
    ("10k-commits", |corpus| with_a_commit_each(filled(corpus, 10_000, 20))),
    ("10k-captured", |corpus| {
        let home = filled(corpus, 10_000, 20);
        std::os::unix::fs::symlink(&home.project, home.home.join("code/project-0")).unwrap();
        corpus.write_sessions(&home.home, 300);
        [&["config", "set", "capture.turns", "on"][..], &["sync"], &["status"]]
            .iter()
            .for_each(|it| drop(home.ok(it)));
        home
    }),
];

/// 100 memories, with the largest project's sessions in the project that is measured.
fn with_real_sessions(corpus: &Corpus) -> TestHome {
    let (home, logs) = (filled(corpus, 100, 20), real::laid_out().unwrap().join(".claude"));
    std::os::unix::fs::symlink(logs, home.home.join(".claude")).unwrap();
    home.ok(&["config", "set", "sync.sources", "claude"]);
    home.sync();
    home.ok(&["projects", "merge", "entire", "."]);
    home.sync();
    home
}

/// The measurements on one store.
pub struct Column<'a> {
    pub home: &'a TestHome,
    corpus: &'a Corpus,
    rng: Rng,
    rows: Vec<(String, Cost)>,
}

impl Column<'_> {
    /// Each run is given fresh words.
    pub fn measure(&mut self, name: &str, mut run: impl FnMut(&str) -> Cost) {
        let cost = Cost::typical(|| run(&self.corpus.words(&mut self.rng, 14)));
        self.rows.push((name.to_owned(), cost));
    }

    /// Measures each command line in turn. In it, `WORDS` stands for fresh words, which are also
    /// its input.
    fn commands(&mut self, lines: &[&str], id: &str) {
        let home = self.home;
        lines.iter().for_each(|line| self.measure(line, |words| run(home, line, id, words)));
    }

    /// For commands that cannot be repeated by themselves: the whole list is run over and over.
    fn cycle(&mut self, lines: &[&str], id: &str, rounds: usize) {
        let mut round = || {
            lines
                .iter()
                .map(|line| run(self.home, line, id, &self.corpus.words(&mut self.rng, 14)))
                .collect()
        };
        let rounds: Vec<Vec<Cost>> = (0..rounds).map(|_| round()).collect();
        let cost = |at: usize| Cost::median(rounds.iter().map(|round| round[at]).collect());
        self.rows.extend(lines.iter().enumerate().map(|(at, line)| ((*line).to_owned(), cost(at))));
    }
}

fn run(home: &TestHome, line: &str, id: &str, words: &str) -> Cost {
    let fill = |word| match word {
        "WORDS" => words,
        "ID" => id,
        word => word,
    };
    Cost::of(&home.command(&line.split(' ').map(fill).collect::<Vec<_>>()), words)
}

fn measure(corpus: &Corpus, home: &TestHome) -> Vec<(String, Cost)> {
    let mut column = Column { home, corpus, rng: Rng::with_seed(8), rows: Vec::new() };
    let mut listed = home.json(&["list"]);
    listed
        .as_array_mut()
        .unwrap()
        .retain(|it| dsh_memory::redact::absolute_path(it["text"].as_str().unwrap()).is_none());
    let id = field(&listed, "id").pop().unwrap();
    let commit = home.json(&["log", &id])[0]["commit"].as_str().unwrap().to_owned();
    home.remember("Carts stay in Postgres", &[]);

    column.commands(
        &[
            "recall WORDS",
            "brief",
            "search WORDS",
            "search WORDS --all-projects",
            "list",
            "show ID",
        ],
        &id,
    );
    column.commands(
        &["log", "log ID", "status", "review", "projects", "runs", "config", "skill list", "sync"],
        &id,
    );
    for (name, is_prompt) in [("hook: a prompt", true), ("hook: a session's start", false)] {
        let input = |words: &str| hook_input(home, "a", is_prompt.then_some(words));
        column.measure(name, |words| Cost::of(&home.command(&["hook", "claude"]), &input(words)));
    }
    doors::plugin(&mut column);
    doors::mcp(&mut column);
    doors::dashboard(&mut column, &id, &commit);

    column.commands(&["remember WORDS", "edit ID --text WORDS", "import -"], &id);
    column.cycle(
        &[
            "forget ID",
            "restore ID",
            "move ID --global",
            "undo",
            "skill add a -d A",
            "skill remove a",
        ],
        &id,
        3,
    );
    column.commands(
        &["export jsonl --all-projects -o all", "export capsule -o report", "export otlp -o spans"],
        &id,
    );
    column.commands(
        &["export recipe ID -o recipe", "verify recipe", "init", "doctor", "backup bundle"],
        &id,
    );
    column.cycle(&["install claude", "uninstall claude", "clone bundle --root clone"], &id, 1);
    TestHome::share(&[home]);
    column.cycle(&["push --yes", "pull", "purge ID --yes"], &id, 1);
    // Files that have not reached the disk yet are far quicker to remove than a user's would be.
    assert!(home.program("sync").status().unwrap().success());
    column.cycle(&["clear --yes", "undo HEAD"], &id, 1);
    column.rows
}

/// `BENCH_STORES` names some of the stores, with commas between them.
pub fn every_command() {
    let (corpus, chosen) = (Corpus::load(), std::env::var("BENCH_STORES").ok());
    let is_chosen = |name: &str| {
        chosen.as_ref().is_none_or(|chosen| chosen.split(',').any(|it| it == name))
            && (name != REAL || real::laid_out().is_some())
    };
    let column = |&(name, build): &(&'static str, Build)| {
        let home = build(&corpus);
        keep(&home, name);
        (name, measure(&corpus, &home))
    };
    let columns: Vec<_> = STORES.iter().filter(|(name, _)| is_chosen(name)).map(column).collect();

    println!(
        "| ms (MB) | {} | Growth |",
        columns.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" | ")
    );
    println!("|---|{}---|", "---|".repeat(columns.len()));
    for (at, (row, _)) in columns[0].1.iter().enumerate() {
        let cells: String = columns
            .iter()
            .map(|(_, rows)| {
                format!(" {:.0} ({:.0}) |", rows[at].1.milliseconds, rows[at].1.megabytes)
            })
            .collect();
        let time = |store: &str| {
            Some(columns.iter().find(|(name, _)| *name == store)?.1[at].1.milliseconds)
        };
        let growth = [("100k", "10k"), ("100k-in-one", "10k-in-one")]
            .iter()
            .filter_map(|(large, small)| Some(time(large)? / time(small)?));
        println!("| {row} |{cells} {:.1} |", growth.fold(f64::NAN, f64::max));
    }
}
