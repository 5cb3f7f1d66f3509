//! Made-up sessions, with the real source code of our dependencies as tool output.

use std::path::{Path, PathBuf};

use dsh_memory::text::Slice;
use fastrand::Rng;
use rayon::prelude::*;
use serde_json::json;

use crate::support::files_under;
use crate::support::log::Log;

pub struct Corpus {
    pub files: Vec<String>,
    words: Vec<String>,
}

impl Corpus {
    pub fn load() -> Self {
        let cargo_home = std::env::var_os("CARGO_HOME")
            .map_or_else(|| std::env::home_dir().unwrap().join(".cargo"), PathBuf::from);
        let mut paths = files_under(&cargo_home.join("registry/src"));
        paths.retain(|path| {
            path.extension().is_some_and(|it| it == "rs" || it == "c" || it == "md")
        });
        // Another seed gives other text throughout.
        Rng::with_seed(std::env::var("BENCH_SEED").map_or(1, |seed| seed.parse().unwrap()))
            .shuffle(&mut paths);
        let texts = paths.iter().filter_map(|path| std::fs::read_to_string(path).ok());
        let files: Vec<String> =
            texts.filter(|text| (4_000..100_000).contains(&text.len())).take(3000).collect();
        let comments = files
            .iter()
            .flat_map(|file| file.lines())
            .filter(|line| line.trim_start().starts_with("//"));
        let is_word =
            |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
        let words =
            comments.flat_map(str::split_whitespace).filter(is_word).map(str::to_owned).collect();
        Self { files, words }
    }

    /// Running text from the comments, so words are as frequent as in real prose about code.
    pub fn words(&self, rng: &mut Rng, count: usize) -> String {
        self.words[rng.usize(..self.words.len() - count)..][..count].join(" ")
    }

    pub fn excerpt(&self, rng: &mut Rng) -> &str {
        let file = &self.files[rng.usize(..self.files.len())];
        file.slice(..rng.usize(300..9_500))
    }

    /// One prompt in ten holds something to remember.
    pub fn prompt(&self, rng: &mut Rng) -> String {
        let length = rng.usize(4..30);
        let task = format!(
            "{} {}.",
            rng.choice(["Fix", "Look at", "Explain", "Refactor"]).unwrap(),
            self.words(rng, length)
        );
        match rng.u8(..20) {
            0 => format!("{task} Also remember that {}.", self.words(rng, 12)),
            1 => format!("From now on {}. {task}", self.words(rng, 10)),
            2 => format!("{task}\n```\n{}\n```", self.excerpt(rng)),
            _ => task,
        }
    }

    pub fn add_turn(&self, log: &mut Log, rng: &mut Rng) {
        log.ask(&self.prompt(rng));
        for _ in 0..rng.usize(0..=12) {
            log.reply(&format!("{}. {}.", self.words(rng, 6), self.words(rng, 6)));
            log.tool(
                "read",
                &json!({"file_path": format!("src/{}.rs", self.words(rng, 1))}),
                self.excerpt(rng),
            );
        }
        log.reply(&(0..5).map(|_| self.words(rng, 14) + ". ").collect::<String>()).end();
    }

    /// Sessions of 12 turns in formats 0 and 4, over 20 projects. Returns their files and the bytes
    /// of JSON in all.
    pub fn write_sessions(&self, home: &Path, count: u64) -> (Vec<PathBuf>, usize) {
        let write = |number: u64| {
            let rng = &mut Rng::with_seed(number);
            let mut log = Log::new(
                &format!("session-{number}"),
                home.join(format!("code/project-{}", number % 20)),
            );
            log.format = if number.is_multiple_of(2) { 0 } else { 4 };
            log.row(
                "request/header",
                json!({"tools": self.files[..4].iter().map(|it| it.slice(..5000)).collect::<Vec<_>>()}),
            );
            (0..12).for_each(|_| self.add_turn(&mut log, rng));
            let path = log.save(&home.join(".dsh"));
            log.compressed = false;
            (path, log.frames().iter().map(Vec::len).sum::<usize>())
        };
        let (paths, sizes): (Vec<_>, Vec<_>) = (0..count).into_par_iter().map(write).unzip();
        (paths, sizes.into_iter().sum())
    }
}
