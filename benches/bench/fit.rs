//! Fits the weights of `src/index/relevance.rs` by logistic regression, on the labelled real
//! prompts and the model-written ones.
//!
//! The examples are what `recall --explain` shows, so fit again after putting in new weights, until
//! they settle.

use std::path::{Path, PathBuf};

use dsh_memory::agents;
use dsh_memory::redact::Redactor;
use dsh_memory::sessions::{Depth, Reader, Role};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::scores::{json_lines, own_set, strings};
use crate::support::{Output, TestHome, files_under, shared};
use crate::{real, retrieval};

const FEATURES: [&str; 5] = ["cosine", "others", "coverage", "phrases", "share"];
/// The bias is moved until this share of the real prompts has a wrong memory above the
/// threshold. Fewer get one, since a better match outranks it.
const NOISE: f64 = 0.14;
const STEPS: usize = 20_000;

/// The features, and then 1 for the bias.
type Vector = [f64; FEATURES.len() + 1];

struct Example {
    features: Vector,
    is_wanted: bool,
    weight: f64,
}

/// What an example counts for, by what its memory does for the prompt.
struct Worth {
    helps: f64,
    harmless: f64,
    wrong: f64,
}

pub fn score_real_recall() {
    let Some((folder, tools)) = real::laid_out().zip(shared("tools")) else { return };
    let labels = ["memories", "relevance"].map(|it| tools.join(format!("../eval/real/{it}.jsonl")));
    let mut score = TestHome::new().program("python3");
    score.arg(tools.join("score-recall")).arg(env!("CARGO_BIN_EXE_dsh-memory")).arg(&folder);
    print!("{}", Output::of(score.args(labels).current_dir(folder), b"").ok().stdout);
}

pub fn fit() {
    let Some((folder, eval)) = real::laid_out().zip(shared("eval")) else { return };
    let [with_history, without] = real_prompts(&folder, &eval);
    let model_written = model_written_prompts(&eval);
    let examples: Vec<&Example> =
        [&with_history, &without, &model_written].into_iter().flatten().flatten().collect();
    let mut weights = regress(&examples);

    let worst_of = |prompt: &Vec<Example>| {
        let wrong = prompt.iter().filter(|example| !example.is_wanted);
        wrong.map(|example| dot(&example.features, &weights)).fold(f64::MIN, f64::max)
    };
    let mut worst: Vec<f64> = with_history.iter().map(worst_of).collect();
    worst.sort_by(|one, other| other.total_cmp(one));
    let noisy = (NOISE * worst.len() as f64) as usize;
    weights[FEATURES.len()] -= worst[noisy - 1].midpoint(worst[noisy]);
    println!("from {} examples:", examples.len());
    for (name, weight) in FEATURES.iter().chain(&["bias"]).zip(weights) {
        println!("    {name}: {weight:.2},");
    }
}

/// The examples of each prompt: with the project's other sessions as history, and with none.
fn real_prompts(folder: &Path, eval: &Path) -> [Vec<Vec<Example>>; 2] {
    let (labels, home) = (json_lines(&eval.join("real/relevance.jsonl")), TestHome::new());
    let logs = files_under(&folder.join(".claude/projects"));
    let is_of = |log: &PathBuf, label: &Value| {
        log.file_name().unwrap().to_str().unwrap().starts_with(label["session"].as_str().unwrap())
    };
    let log_of = |label| logs.iter().find(|log| is_of(log, label)).unwrap();
    let (project_logs, history) =
        (log_of(&labels[0]).parent(), home.home.join(".claude/projects/history"));
    std::fs::create_dir_all(&history).unwrap();
    for log in logs
        .iter()
        .filter(|it| it.parent() == project_logs && !labels.iter().any(|label| is_of(it, label)))
    {
        std::fs::copy(log, history.join(log.file_name().unwrap())).unwrap();
    }
    let read = |label| {
        let session = agents::session_at(log_of(label)).unwrap();
        Reader::new(&Redactor::default(), Depth::Human).read_all(&session).turns
    };
    let project = read(&labels[0]).remove(0).directory.unwrap();
    let prompt_of = |label| {
        let (turns, label): (_, &Value) = (read(label), label);
        let said_at = dsh_memory::time::parse(label["said_at"].as_str().unwrap()).unwrap();
        let mut prompts = turns.iter().flat_map(|turn| turn.said_by(Role::Human));
        prompts.find(|it| it.time == said_at).map(|it| it.text.to_string()).unwrap_or_default()
    };
    let prompts: Vec<String> = labels.par_iter().map(prompt_of).collect();

    for (key, value) in
        [("sync.sources", "claude"), ("capture.explicit", "off"), ("capture.implied", "off")]
    {
        home.ok(&["config", "set", key, value]);
    }
    home.sync();
    show_more_misses(&home);
    let memories = json_lines(&eval.join("real/memories.jsonl"));
    home.import(
        memories.iter().map(|it| json!({"id": it["key"], "text": it["text"], "project": project})),
    )
    .ok();
    [("on", 2.0), ("off", 0.5)].map(|(index, share)| {
        home.ok(&["config", "set", "sessions.index", index]);
        let worth = Worth { helps: 3.0 * share, harmless: 0.5 * share, wrong: share };
        let ask = |(prompt, label): (&String, &Value)| {
            examples(&home, &project, prompt, [&label["helps"], &label["harmless"]], &worth)
        };
        prompts.par_iter().zip(&labels).map(ask).collect()
    })
}

/// In a store of 120 and in one of 3. These sets do not say what is harmless, so another memory on
/// a prompt that has a right one counts little.
fn model_written_prompts(eval: &Path) -> Vec<Vec<Example>> {
    let records = json_lines(&eval.join("records.jsonl"));
    let large = TestHome::new();
    large.import(records.iter().map(retrieval::as_import)).ok();
    show_more_misses(&large);
    let mut queries =
        [eval.join("queries.jsonl"), own_set("queries")].map(|it| json_lines(&it)).concat();
    queries.retain(|query| {
        ["keyword", "identifier", "none"].iter().any(|kind| query["kind"] == *kind)
    });
    let ask = |query: &Value| {
        let wrong = if query["kind"] == "none" { 3.0 } else { 0.3 };
        [(&large, 0.6), (&retrieval::store_of_three(&records, query), 0.3)].map(|(home, share)| {
            let worth = Worth { helps: 3.0 * share, harmless: 0.0, wrong: wrong * share };
            examples(
                home,
                &home.project,
                query["query"].as_str().unwrap(),
                [&query["relevant"], &json!([])],
                &worth,
            )
        })
    };
    queries.par_iter().flat_map_iter(ask).collect()
}

fn show_more_misses(home: &TestHome) {
    home.ok(&["config", "set", "recall.max_items", "30"]);
}

fn examples(
    home: &TestHome,
    project: &Path,
    prompt: &str,
    [helps, harmless]: [&Value; 2],
    worth: &Worth,
) -> Vec<Example> {
    let arguments = ["recall", "-", "--explain", "--json", "--project", project.to_str().unwrap()];
    let answer = home.pipe(&arguments, prompt).ok().json();
    let example = |memory: &Value| {
        let is_in = |list| strings(list).any(|id| memory["id"] == id);
        let mut features = [1.0; FEATURES.len() + 1];
        for (feature, name) in features.iter_mut().zip(FEATURES) {
            *feature = memory["features"][name].as_f64()?;
        }
        let (is_wanted, weight) = match (is_in(helps), is_in(harmless)) {
            (true, _) => (true, worth.helps),
            (_, true) => (true, worth.harmless),
            _ => (false, worth.wrong),
        };
        Some(Example { features, is_wanted, weight })
    };
    let shown = ["records", "near_misses"].iter().flat_map(|list| answer[list].as_array().unwrap());
    shown.filter_map(example).collect()
}

/// Gradient descent with momentum.
fn regress(examples: &[&Example]) -> Vector {
    let total: f64 = examples.iter().map(|example| example.weight).sum();
    let (mut weights, mut velocity) = (Vector::default(), Vector::default());
    for _ in 0..STEPS {
        velocity = velocity.map(|speed| 0.9 * speed);
        for Example { features, is_wanted, weight } in examples {
            let error = f64::from(*is_wanted) - 1.0 / (1.0 + (-dot(features, &weights)).exp());
            for (speed, feature) in velocity.iter_mut().zip(features) {
                *speed += 0.2 * error * feature * weight / total;
            }
        }
        weights = std::array::from_fn(|at| weights[at] + velocity[at]);
    }
    weights
}

fn dot(one: &Vector, other: &Vector) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}
