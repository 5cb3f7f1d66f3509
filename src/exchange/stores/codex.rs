//! Codex's own memory: prose that a model wrote, about all projects at once.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{Clues, File, Tool, markdown_under};
use crate::agents::Agent;
use crate::agents::codex::Codex;
use crate::exchange::{Home, Incoming, Site, markdown};
use crate::record::{Provenance, Record};
use crate::text::Slice;

pub const TOOL: Tool = Tool {
    name: "codex",
    title: "Codex's own memory",
    place: |environment| Codex.home(environment).join("memories"),
    list: |place, _| {
        [place.to_owned(), place.with_file_name("memories_v2")]
            .iter()
            .flat_map(|it| files(it))
            .collect()
    },
    read_file: |file, clues| Ok(read(file, clues).into()),
};

/// Lines and lists by which Codex finds its way around, and which say nothing by themselves.
#[rustfmt::skip]
const SIGNPOSTS: &[&str] = &
    ["scope:", "applies_to:", "cwd:", "cwd=", "thread_id:", "rollout_", "updated_at:", "desc:",
    "description:", "task:", "task_group:", "task_outcome:", "keywords:"];
/// It is given to every session, wherever that runs.
const SUMMARY: &str = "memory_summary.md";
/// After a path, one of these words is prose and no part of its name.
const JOINTS: [&str; 9] = ["and", "or", "plus", "+", "with", "for", "when", "only", "including"];
const LISTS_OF_SIGNPOSTS: [&str; 3] = ["rollout_summary_files", "keywords", "what's in memory"];

/// The raw memories and summaries are what `MEMORY.md` is made from, so they count only while it is
/// missing.
pub fn files(memories: &Path) -> Vec<PathBuf> {
    let mut files = Vec::from(["MEMORY.md", SUMMARY].map(|name| memories.join(name)));
    if !files[0].is_file() {
        files.push(memories.join("raw_memories.md"));
    }
    files.extend(
        markdown_under(&memories.join("extensions/ad_hoc"))
            .filter(|file| !file.ends_with("instructions.md")),
    );
    files
}

/// A part of the file belongs to the project of the directories that it names.
pub fn read(file: &File, clues: &Clues) -> Vec<Incoming> {
    let is_divider = |line: &str| line.starts_with("# ") || line.starts_with("## Thread ");
    let lines: Vec<&str> = file.text.lines().collect();
    let read_part = |part: &[&str]| {
        let named = part.iter().filter_map(|line| value_of_cwd(line)).flat_map(directories_in);
        let sites: Option<Vec<_>> = named.map(|directory| site(directory?, clues)).collect();
        let home = match sites.filter(|sites| !sites.is_empty()) {
            _ if file.path.ends_with(SUMMARY) => Home::Global,
            Some(sites) => Home::Sites(sites),
            None => Home::Lost("codex".to_owned()),
        };
        let items = markdown::read(&without_signposts(part), file.modified).into_iter();
        let finding = |record: Record| Record {
            text: without_task_references(&record.text),
            provenance: Provenance::of_agent_in("codex"),
            ..record
        };
        let place = format!(
            "under \"{}\"",
            crate::text::headline(part[0].trim_start_matches(['#', ' ']), 60)
        );
        items.map(move |it| Incoming {
            place: place.clone(),
            content: it.content.map(|(record, _)| (finding(record), home.clone())),
        })
    };
    lines.chunk_by(|_, next| !is_divider(next)).flat_map(read_part).collect()
}

fn value_of_cwd(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(['-', ' ']);
    let applies_to = line.strip_prefix("applies_to:").and_then(|rest| rest.split_once("cwd="));
    applies_to.map(|(_, rest)| rest).or(line.strip_prefix("cwd:"))?.split(';').next()
}

/// A model writes them, with prose between and after: "/srv/a, /srv/b and its worktrees". Each
/// starts a word. `None` stands for one whose end cannot be told, or that is a pattern.
fn directories_in(value: &str) -> Vec<Option<PathBuf>> {
    let value = format!(" {}", value.replace("cwd=", " ").replace('`', ""));
    let mut starts: Vec<usize> =
        [" /", " ~/"].iter().flat_map(|it| value.match_indices(it)).map(|(at, _)| at + 1).collect();
    starts.sort();
    let ends = starts.iter().skip(1).copied().chain([value.len()]);
    let directory = |(&start, end): (&usize, usize)| {
        let words = value.slice(start..end).trim_end();
        let cuts = words.rmatch_indices(' ').map(|(at, _)| words.slice(..at));
        let mut readings =
            [words].into_iter().chain(cuts).map(|it| it.trim_end_matches([',', '.', ' ', '*']));
        let (first, prose) = words.split_once(' ').unwrap_or((words, ""));
        let is_ended = first.ends_with(',')
            || prose.is_empty()
            || prose.starts_with('(')
            || JOINTS.contains(&prose.split(' ').next()?);
        let unseen = is_ended.then(|| first.trim_end_matches([',', '.']));
        let found = readings.find(|it| it.contains(' ') && Path::new(it).is_dir()).or(unseen)?;
        let found = found.trim_end_matches(['*', '/']);
        // "/srv/*" names many projects, and "/srv/shop/*" all of one.
        let is_pattern = words.contains(['*', '{']) && !Path::new(found).join(".git").exists();
        (!is_pattern).then(|| PathBuf::from(found))
    };
    starts.iter().zip(ends).map(directory).collect()
}

/// One of Codex's own worktrees says nothing once it has gone, unless a log gives its repository.
fn site(directory: PathBuf, clues: &Clues) -> Option<Site> {
    let repository = directory.ancestors().find_map(|it| clues.repositories.get(it)).cloned();
    let is_worktree = directory.starts_with(Codex.home(clues.environment).join("worktrees"));
    (!is_worktree || repository.is_some() || directory.exists())
        .then_some(Site { directory, repository })
}

/// "[Task 1][Task 2]" points to parts of the file that are not imported.
fn without_task_references(text: &str) -> String {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r" *\[Tasks? [0-9][^\]]*\]").expect("it is valid"));
    REFERENCE.replace_all(text, "").into_owned()
}

fn without_signposts(part: &[&str]) -> String {
    let (mut text, mut passing) = (String::new(), None);
    for line in part {
        let title = line.trim_start_matches('#');
        if let level @ 1.. = line.len() - title.len()
            && passing.is_none_or(|outer| level <= outer)
        {
            passing = LISTS_OF_SIGNPOSTS.contains(&&*title.trim().to_lowercase()).then_some(level);
        }
        let is_signpost =
            SIGNPOSTS.iter().any(|it| line.trim_start_matches(['-', ' ']).starts_with(it))
                || *line == "v1";
        text.extend([if passing.is_some() || is_signpost { "" } else { line }, "\n"]);
    }
    text
}
