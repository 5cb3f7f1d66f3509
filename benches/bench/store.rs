//! Reading and writing a large store, against `rg` and `git`.

use std::cell::RefCell;
use std::fs;

use fastrand::Rng;
use serde_json::json;

use crate::corpus::Corpus;
use crate::measure::{Cost, compare, time};
use crate::support::{Output, TestHome, copy_folder};

/// A store whose memories are spread over some projects, the first of which is the home's own: a
/// Git repository.
pub fn filled(corpus: &Corpus, memories: usize, projects: usize) -> TestHome {
    let (home, rng) = (TestHome::new(), &mut Rng::with_seed(2));
    home.git_in(&home.project, &["init", "-q"]);
    home.git_in(&home.project, &["commit", "-q", "--allow-empty", "-m", "Start"]);
    let record = |number: usize| {
        let directory = if number.is_multiple_of(projects) {
            home.project.clone()
        } else {
            format!("/code/p{}", number % projects).into()
        };
        let kind = ["fact", "decision", "preference", "constraint"][rng.usize(..4)];
        json!({"text": format!("{} ({number})", corpus.words(rng, 18)), "type": kind, "project": directory})
    };
    home.import((0..memories).map(record));
    home.json(&["search", "warm", "--all-projects"]);
    home
}

/// Writes the history of a filled store anew, with a commit for each memory.
pub fn with_a_commit_each(home: TestHome) -> TestHome {
    let (mut stream, branch) = (String::new(), home.git(&["symbolic-ref", "HEAD"]));
    let data = |text: &str| format!("data {}\n{text}\n", text.len());
    let mut from = format!("from {}\n", home.git(&["rev-parse", "HEAD^"]));
    let mut paths: Vec<String> =
        home.git(&["diff", "--name-only", "HEAD^"]).lines().map(str::to_owned).collect();
    Rng::with_seed(7).shuffle(&mut paths);
    for path in paths {
        let id = path.trim_end_matches(".md").rsplit('-').next().unwrap();
        let mark = dsh_memory::text::digest(id, 6);
        let message = data(&format!(
            "Remember 1 memory\n\nadded      {id} its words\n\nChange: remember\nTouches: {mark}\n"
        ));
        let (parent, file) = (std::mem::take(&mut from), data(&home.read(&path)));
        stream += &format!(
            "commit {branch}\ncommitter a <a@localhost> 0 +0000\n{message}{parent}M 644 inline {path}\n{file}"
        );
    }
    Output::of(
        home.program("git").current_dir(&home.root).args(["fast-import", "--force", "--quiet"]),
        stream.as_bytes(),
    )
    .ok();
    home.git(&["repack", "-adfq"]);
    home
}

pub fn hook_input(home: &TestHome, session: &str, prompt: Option<&str>) -> String {
    let event = if prompt.is_some() { "UserPromptSubmit" } else { "SessionStart" };
    json!({"hook_event_name": event, "session_id": session, "cwd": home.project, "prompt": prompt})
        .to_string()
}

pub fn large_store() {
    let corpus = Corpus::load();
    let home = filled(&corpus, 10_000, 20);
    let rng = RefCell::new(Rng::with_seed(3));
    let words = |count| corpus.words(&mut rng.borrow_mut(), count);
    println!("10,000 memories in 20 projects");

    let rg = || time(home.program("rg").args(["-i", "buffer"]).arg(&home.root));
    compare("recall", "rg", 31, || Cost::of(&home.command(&["recall", &words(14)]), ""), rg);
    let hook = |prompt: Option<&str>| {
        Cost::of(&home.command(&["hook", "claude"]), &hook_input(&home, "a", prompt))
    };
    compare("hook, at the start of a session", "rg", 31, || hook(None), rg);
    compare("hook, for a prompt", "rg", 31, || hook(Some(&words(14))), rg);

    let copy = home.home.join("plain");
    copy_folder(&home.root, &copy);
    home.git_in(&copy, &["status"]);
    let git = || {
        let file = format!("handbook/{}.md", rng.borrow_mut().u32(..));
        fs::write(copy.join(&file), words(18)).unwrap();
        let run = |arguments: &[&str]| {
            let settings = [
                "-c",
                "core.fsync=all",
                "-c",
                "user.name=a",
                "-c",
                "user.email=a@localhost",
                "-c",
                "gc.auto=0",
            ];
            time(home.program("git").current_dir(&copy).args(settings).args(arguments))
        };
        run(&["add", &file]) + run(&["commit", "-m", "Remember"])
    };
    compare(
        "remember",
        "git add + git commit",
        31,
        || Cost::of(&home.command(&["remember", &words(18)]), ""),
        git,
    );
}
