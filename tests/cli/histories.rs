//! Random histories on three stores, against a model of what must survive.
//!
//! Each statement has a token of its own, by which it is known wherever it stands, and names a
//! client, which is what a purge of text takes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::Value;

use crate::support::log::Log;
use crate::support::{Output, TestHome, field};

const STEPS: usize = 45;
const PROJECTS: [&str; 3] = ["/srv/shop", "/srv/blog", "/srv/legacy"];

#[test]
fn three_stores_converge_with_nothing_lost_and_nothing_purged_back() {
    (0..6).into_par_iter().for_each(play);
}

/// `SEEDS=FROM..TO` chooses others.
#[test]
#[ignore = "takes half an hour"]
fn a_thousand_histories() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..1000".to_owned());
    let (from, to) = seeds.split_once("..").unwrap();
    let seeds = (from.parse::<u64>().unwrap()..to.parse().unwrap()).into_par_iter();
    let failed: Vec<u64> =
        seeds.filter(|&it| std::panic::catch_unwind(|| play(it)).is_err()).collect();
    assert_eq!(failed, [0; 0]);
}

#[derive(Clone)]
struct Listed {
    id: String,
    token: String,
    text: String,
    status: String,
    path: String,
    project: String,
}

#[derive(Default)]
struct Model {
    /// Acknowledged, and not removed by anyone.
    alive: BTreeSet<String>,
    /// Removed or archived by someone.
    removed: BTreeSet<String>,
    /// Brought back by someone, perhaps after another's removal and perhaps before.
    revived: HashSet<String>,
    /// With a key, or one of two edits, so it may have given way to a rival.
    contested: HashSet<String>,
    purged_words: BTreeSet<String>,
    purged_ids: HashSet<String>,
    tokens_of: HashMap<String, HashSet<String>>,
    /// The ids that each machine has seen in each project.
    seen_in: HashMap<(usize, String), HashSet<String>>,
}

struct World {
    homes: [TestHome; 3],
    remote: PathBuf,
    rng: fastrand::Rng,
    model: Model,
    statements: usize,
    /// What has been done, for a failure's message.
    diary: Vec<String>,
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.diary.join("\n"));
        }
    }
}

fn play(seed: u64) {
    let homes = [(); 3].map(|()| TestHome::new());
    let remote = TestHome::share(&homes.each_ref());
    let (rng, diary) = (fastrand::Rng::with_seed(seed), vec![format!("seed {seed}")]);
    let mut world = World { homes, remote, rng, model: Model::default(), statements: 0, diary };
    for _ in 0..STEPS {
        let at = world.rng.usize(..3);
        world.step(at);
    }
    world.settle();
    // No log brings anything back.
    for at in 0..3 {
        world.run(at, &["sync", "--all"]).ok();
    }
    world.settle();
    world.check();
}

impl World {
    fn run(&mut self, at: usize, arguments: &[&str]) -> Output {
        let output = self.homes[at].run(arguments);
        self.diary.push(format!(
            "{at}: {} -> {} {}",
            arguments.join(" "),
            output.stdout.trim(),
            output.stderr.trim()
        ));
        output
    }

    fn list(&mut self, at: usize) -> Vec<Listed> {
        let all = self.homes[at].json(&["list", "--all-projects", "--status", "all"]);
        let read = |it: &Value| {
            let [id, text, status, path, project] = ["id", "text", "status", "path", "project"]
                .map(|name| it[name].as_str().unwrap_or_default().to_owned());
            Listed { id, token: token_in(&text), text, status, path, project }
        };
        let mut all: Vec<Listed> = all.as_array().unwrap().iter().map(read).collect();
        // Ids are random, so they must not decide what a seed does.
        all.sort_by_key(|it| (it.text.clone(), it.status.clone()));
        for it in &all {
            self.model.tokens_of.entry(it.id.clone()).or_default().insert(it.token.clone());
            self.model.seen_in.entry((at, it.project.clone())).or_default().insert(it.id.clone());
        }
        all
    }

    /// Returns its token and its text.
    fn statement(&mut self) -> (String, String) {
        self.statements += 1;
        let token = format!("tok{}x", self.statements);
        self.model.alive.insert(token.clone());
        (token.clone(), format!("{token} is due for {}", self.client()))
    }

    fn client(&mut self) -> &'static str {
        ["falcon", "osprey", "kestrel", "merlin"][self.rng.usize(..4)]
    }

    fn remove(&mut self, token: &str) {
        self.model.alive.remove(token);
        self.model.removed.insert(token.to_owned());
    }

    fn step(&mut self, at: usize) {
        let mut all = self.list(at);
        all.retain(|it| !it.path.starts_with("refs/"));
        let project = PROJECTS[self.rng.usize(..3)];
        match (self.rng.u8(..40), self.rng.choice(all.clone())) {
            (0..4, _) => drop(self.run(at, &["pull"]).ok()),
            (4..12, _) => self.exchange(at),
            (12..16, _) => self.learn(at, project),
            (16..19, Some(old)) => {
                let text = self.reword(&old);
                self.run(at, &["edit", &old.id, "--text", &text]).ok();
            }
            (19..21, Some(it)) => drop(self.run(at, &["move", &it.id, "--project", project]).ok()),
            (21..23, Some(it)) => {
                self.run(at, &["forget", &it.id]).ok();
                self.model.removed.insert(it.token);
            }
            (23, Some(it)) => {
                self.run(at, &["restore", &it.id]).ok();
                self.model.revived.insert(it.token);
            }
            (24, _) => {
                let scope: &[&str] = if self.rng.bool() { &["--project", project] } else { &[] };
                self.take_back(at, &all, &[&["clear", "--yes"], scope].concat());
            }
            (25..27, _) => self.take_back(at, &all, &["undo"]),
            (27..29, Some(it)) => self.purge(at, &it, project),
            (29, _) => drop(self.run(at, &["projects", "merge", PROJECTS[2], project]).ok()),
            (30..33, Some(it)) => self.by_hand(at, &it),
            (33, _) => self.pull_by_hand(at),
            (34, _) => self.review(at),
            (choice, _) => {
                let ((token, text), key) = (self.statement(), format!("k{}", self.rng.u8(..3)));
                let mut arguments = vec!["remember", &text, "--project", project];
                if choice % 2 == 0 {
                    arguments.extend(["--key", &key]);
                    self.model.contested.insert(token);
                }
                self.run(at, &arguments).ok();
            }
        }
        self.list(at);
    }

    fn exchange(&mut self, at: usize) {
        self.run(at, &["pull"]).ok();
        self.run(at, &["push", "--yes", "--force"]).ok();
    }

    /// Two memories of one turn.
    fn learn(&mut self, at: usize, project: &str) {
        let [(id, first), (_, second)] = [self.statement(), self.statement()];
        let mut log = Log {
            clock: chrono::Utc::now().timestamp_millis(),
            ..Log::new(&id.replace("tok", "s"), project)
        };
        log.say(&format!("Remember that {first}. Remember that {second}."))
            .save(&self.homes[at].dsh_home);
        assert_eq!(self.run(at, &["sync", "--json"]).ok().json()["added"], 2);
    }

    fn reword(&mut self, old: &Listed) -> String {
        let (token, text) = self.statement();
        self.remove(&old.token);
        self.model.contested.insert(token.clone());
        self.model.tokens_of.entry(old.id.clone()).or_default().insert(token);
        text
    }

    fn take_back(&mut self, at: usize, before: &[Listed], arguments: &[&str]) {
        let output = self.run(at, arguments);
        assert!(output.code == 0 || output.stderr.contains("no change to undo"));
        let after = self.list(at);
        for it in before.iter().filter(|it| after.iter().all(|now| now.token != it.token)) {
            self.remove(&it.token);
        }
        for it in after.iter().filter(|it| !it.path.starts_with("refs/")) {
            if !before
                .iter()
                .any(|old| (&old.path, &old.text, &old.status) == (&it.path, &it.text, &it.status))
            {
                self.model.revived.insert(it.token.clone());
            }
        }
    }

    fn purge(&mut self, at: usize, it: &Listed, project: &str) {
        match self.rng.u8(..5) {
            0 | 1 => {
                let client = self.client();
                self.diary.push(format!("{at}: purge {client}"));
                self.homes[at].pipe(&["purge", "--text", "-", "--yes"], client).ok();
                self.model.purged_words.insert(client.to_owned());
            }
            2 | 3 => {
                self.run(at, &["purge", &it.id, "--yes"]).ok();
                self.model.purged_ids.insert(it.id.clone());
                self.model.purged_words.insert(it.token.clone());
            }
            _ => {
                let listed =
                    self.homes[at].json(&["list", "--project", project, "--status", "all"]);
                let before = self.list(at);
                self.run(at, &["purge", "--project", project, "--yes"]).ok();
                let ids = field(&listed, "id");
                for it in before.iter().filter(|it| ids.contains(&it.id)) {
                    self.model.alive.remove(&it.token);
                }
                // It also takes what was once in it, and has been cleared.
                let after: Vec<String> = self.list(at).into_iter().map(|it| it.id).collect();
                let seen = self.model.seen_in.iter().filter(|((machine, _), _)| *machine == at);
                self.model.purged_ids.extend(
                    seen.flat_map(|(_, ids)| ids).filter(|id| !after.contains(id)).cloned(),
                );
            }
        }
    }

    fn by_hand(&mut self, at: usize, it: &Listed) {
        let path = self.homes[at].root.join(&it.path);
        if self.rng.bool() {
            fs::remove_file(&path).unwrap();
            self.remove(&it.token);
        } else {
            let (file, text) = (fs::read_to_string(&path).unwrap(), self.reword(it));
            fs::write(&path, format!("{}---\n{text}\n", file.rsplit_once("---\n").unwrap().0))
                .unwrap();
        }
        let commits = self.rng.bool();
        if commits {
            self.homes[at].git(&["commit", "-qam", "By hand"]);
        }
        self.diary.push(format!(
            "{at}: {} by hand; kept: {}, committed: {commits}",
            it.path,
            path.exists()
        ));
        self.run(at, &["backup", "../b.bundle"]).ok();
    }

    /// Only across a purge is it ours to make good what Git's own merge does.
    fn pull_by_hand(&mut self, at: usize) {
        let home = &self.homes[at];
        let git = |arguments: &[&str]| {
            let mut git = home.program("git");
            git.current_dir(&home.root).args([
                "-c",
                "user.name=test",
                "-c",
                "user.email=test@localhost",
            ]);
            Output::of(git.args(arguments), b"")
        };
        let purges = |commit| {
            git(&["ls-tree", "-r", "--name-only", commit]).stdout.matches("/epoch-").count()
        };
        if git(&["fetch", "-q", "origin", "main"]).code == 0
            && purges("HEAD") != purges("FETCH_HEAD")
        {
            let merged =
                git(&["merge", "--no-edit", "--allow-unrelated-histories", "FETCH_HEAD"]).code == 0;
            self.diary.push(format!("{at}: git pull; merged: {merged}"));
            git(&["merge", "--abort"]);
            self.run(at, &["backup", "../b.bundle"]).ok();
        }
        // What the user has fetched is theirs to throw away.
        for name in ["ORIG_HEAD", "AUTO_MERGE"] {
            self.homes[at].git(&["update-ref", "-d", name]);
        }
        self.homes[at].git(&["gc", "-q", "--prune=now"]);
    }

    /// As a user would who knows what has been purged.
    fn review(&mut self, at: usize) {
        for it in self.list(at).into_iter().filter(|it| it.path.starts_with("refs/")) {
            let file = self.homes[at].git(&["show", &it.path]);
            let is_clean = !self.model.purged_words.iter().any(|word| file.contains(word));
            self.run(at, &["review", &it.id, if is_clean { "approve" } else { "reject" }]).ok();
            if !is_clean {
                self.model.alive.remove(&it.token);
            }
            // It is the next version of some memory, whose text now gives way.
            self.model.revived.insert(it.token.clone());
        }
    }

    fn settle(&mut self) {
        for _ in 0..8 {
            let before = self.homes.each_ref().map(TestHome::head);
            for at in 0..3 {
                self.exchange(at);
                self.review(at);
            }
            let is_quiet = (0..3).all(|at| self.homes[at].head() == before[at]);
            if is_quiet && before.iter().all(|head| *head == before[0]) {
                return;
            }
        }
        panic!("the stores do not converge");
    }

    fn check(&mut self) {
        let all = self.list(0);
        let model = &self.model;
        self.diary.extend(self.homes[0].everything());
        let doomed: HashSet<_> =
            model.purged_ids.iter().flat_map(|id| &model.tokens_of[id]).collect();
        let is_in_force =
            |token: &String| all.iter().any(|it| it.token == *token && it.status == "active");
        for token in model.alive.iter().filter(|token| !doomed.contains(token)) {
            assert!(all.iter().any(|it| it.token == *token), "{token} is lost");
            let is_untouched = !model.removed.contains(token) && !model.contested.contains(token);
            assert!(!is_untouched || is_in_force(token), "{token} is out of force");
        }
        for token in model.removed.iter().filter(|token| !model.revived.contains(*token)) {
            assert!(!is_in_force(token), "{token} has come back");
        }
        let remote = self.homes[0].git_in(&self.remote, &["log", "--all", "--patch"]);
        for word in &model.purged_words {
            assert!(!remote.contains(word), "{word} is on the remote");
            self.homes.iter().for_each(|home| home.assert_no_trace_of(word));
        }
        for home in &self.homes {
            assert_eq!(home.everything(), self.homes[0].everything());
            home.assert_sound();
        }
        let ids: HashSet<_> = all.iter().map(|it| &it.id).collect();
        assert_eq!(ids.len(), all.len(), "an id stands twice");
    }
}

fn token_in(text: &str) -> String {
    text.split(' ').find(|word| word.starts_with("tok")).unwrap_or_default().to_owned()
}
