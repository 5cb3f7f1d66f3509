//! Scores the binary on labelled sets, for the tests that hold a floor and the benchmark that
//! prints the figures.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::log::Log;
use super::{TestHome, field};

/// Whether each case came out true, and the case in words.
pub type Outcomes = Vec<(bool, String)>;

pub fn own_set(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/data/{name}.jsonl"))
}

pub fn json_lines(path: &Path) -> Vec<Value> {
    std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Of each label, whether its prompts were learned; and of each memory, whether its scope is as
/// labelled.
#[derive(Default)]
pub struct Learning {
    pub explicit: Outcomes,
    pub standing: Outcomes,
    pub others: Outcomes,
    pub scopes: Outcomes,
}

/// Each prompt is a session in a project of its own.
pub fn learning(set: &Path) -> Learning {
    let (home, cases) = (TestHome::new(), json_lines(set));
    for (number, case) in cases.iter().enumerate() {
        Log::new(&number.to_string(), format!("/code/p{number}"))
            .say(case["text"].as_str().unwrap())
            .save(&home.dsh_home);
    }
    home.sync();
    let all = home.json(&["list", "--all-projects", "--status", "all"]);
    let mut scores = Learning::default();
    for (number, case) in cases.iter().enumerate() {
        let learned = all
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["source"]["session"] == number.to_string().as_str());
        let text = learned
            .clone()
            .map(|record| record["text"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" | ");
        let is_right = strings(&case["keep"]).all(|it| text.contains(it))
            && !strings(&case["drop"]).any(|it| text.contains(it));
        let outcomes = match case["label"].as_str() {
            Some("explicit") => &mut scores.explicit,
            Some("standing") => &mut scores.standing,
            _ => &mut scores.others,
        };
        outcomes.push((!text.is_empty() && is_right, format!("{} -> {text}", case["text"])));
        let scope = case["scope"].as_str().unwrap_or("project");
        scores
            .scopes
            .extend(learned.map(|record| (record["scope"] == scope, case["text"].to_string())));
    }
    scores
}

/// The first two are of the pairs whose later statement supersedes the earlier, and the last two of
/// the others.
#[derive(Default)]
pub struct Corrections {
    pub retired: Outcomes,
    /// Retired, or put to the user.
    pub noticed: Outcomes,
    pub wrongly_retired: Outcomes,
    pub needlessly_asked: Outcomes,
}

pub fn corrections(set: &Path) -> Corrections {
    let (home, mut scores) = (TestHome::new(), Corrections::default());
    for (number, case) in json_lines(set).iter().enumerate() {
        let project = format!("/code/p{number}");
        let [earlier, later] = ["earlier", "later"].map(|when| case[when].as_str().unwrap());
        home.remember(earlier, &["--project", &project]);
        let saved = home.json(&["remember", later, "--project", &project]);
        let is_retired = !field(&home.json(&["list", "--project", &project]), "text")
            .contains(&earlier.to_owned());
        let (is_asked, pair) = (saved["may_replace"].is_array(), format!("{earlier} / {later}"));
        if case["supersedes"] == true {
            scores.retired.push((is_retired, pair.clone()));
            scores.noticed.push((is_retired || is_asked, pair));
        } else {
            scores.wrongly_retired.push((is_retired, pair.clone()));
            scores.needlessly_asked.push((is_asked, pair));
        }
    }
    scores
}
