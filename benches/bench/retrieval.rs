//! What search and recall find, on the labelled sets in `../shared/eval`, whose README gives the
//! method.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use chrono::NaiveDateTime;
use fastrand::Rng;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::corpus::Corpus;
use crate::quality::{print_name, tally};
use crate::support::scores::{json_lines, strings};
use crate::support::{TestHome, field, shared};

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The key is a label that hints at the topic, so it goes where nothing is indexed.
pub fn as_import(record: &Value) -> Value {
    json!({"text": record["text"], "type": record["type"], "id": record["key"]})
}

/// The memory that a query wants, if any, among others.
pub fn store_of_three(records: &[Value], query: &Value) -> TestHome {
    let home = TestHome::new();
    let (wanted, mut others): (Vec<_>, Vec<_>) =
        records.iter().partition(|it| query["relevant"][0] == it["key"]);
    Rng::with_seed(query.to_string().len() as u64).shuffle(&mut others);
    home.import(wanted.into_iter().chain(others).take(3).map(as_import)).ok();
    home
}

/// `BENCH_QUERIES` may name other queries against the same records.
pub fn recall() {
    let Some((records, queries)) = shared("eval/records.jsonl").zip(shared("eval/queries.jsonl"))
    else {
        return;
    };
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/data/queries.jsonl");
    let sets = std::env::var_os("BENCH_QUERIES")
        .map_or(vec![queries, own], |set| vec![PathBuf::from(set)]);
    let records = json_lines(&records);
    let (small, large) = (TestHome::new(), TestHome::new());
    let (corpus, rng) = (Corpus::load(), &mut Rng::with_seed(1));
    small.import(records.iter().map(as_import)).ok();
    let filler = (records.len()..10_000)
        .map(|number| json!({"text": corpus.words(rng, 16), "project": format!("/code/p{}", number % 20)}));
    large.import(records.iter().map(as_import).chain(filler.map(|mut it| {
        it.as_object_mut().unwrap().retain(|_, value| value != "/code/p0");
        it
    })));

    for set in sets {
        let queries = json_lines(&set);
        print_name(&set);
        for (size, store) in [("3", None), ("120", Some(&small)), ("10,000", Some(&large))] {
            let ask = |query: &Value| {
                let own = store.is_none().then(|| store_of_three(&records, query));
                let answer = store.or(own.as_ref()).unwrap().json(&[
                    "recall",
                    query["query"].as_str().unwrap(),
                    "--explain",
                ]);
                let ids = field(&answer["records"], "id");
                let is_right = if query["kind"] == "none" {
                    ids.is_empty()
                } else {
                    strings(&query["relevant"]).any(|it| ids.iter().any(|id| id == it))
                };
                let seen = ["records", "near_misses"]
                    .iter()
                    .flat_map(|list| answer[list].as_array().unwrap())
                    .take(2);
                (
                    is_right,
                    format!(
                        "{} {} <- {}",
                        query["query"],
                        query["relevant"],
                        seen.map(|it| format!("{} {} {} ", it["id"], it["score"], it["matched"]))
                            .collect::<String>()
                    ),
                )
            };
            for (name, kinds) in [
                ("sharing words, recalled", &["keyword", "identifier"][..]),
                ("unrelated, silent", &["none"]),
            ] {
                let cases: Vec<_> = queries
                    .par_iter()
                    .filter(|query| kinds.iter().any(|kind| query["kind"] == *kind))
                    .map(ask)
                    .collect();
                tally(&format!("  {size} memories, {name}"), true, cases.into_iter());
            }
        }
    }
}

pub fn locomo() {
    let Some(path) = shared("eval/locomo/locomo5.json") else { return };
    let samples: Vec<Value> = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let (mut cited, mut first, mut among_five) = (Vec::new(), Vec::new(), Vec::new());
    for sample in samples {
        let (facts, talks) = (TestHome::new(), TestHome::new());
        talks.ok(&["config", "set", "capture.turns", "true"]);
        talks.ok(&["config", "set", "capture.explicit", "false"]);
        talks.ok(&["config", "set", "capture.implied", "false"]);
        let (mut records, mut sources) = (Vec::new(), HashMap::<String, Vec<String>>::new());
        for number in (1..)
            .take_while(|number| sample["conversation"][format!("session_{number}")].is_array())
        {
            let date =
                sample["conversation"][format!("session_{number}_date_time")].as_str().unwrap();
            let date =
                NaiveDateTime::parse_from_str(date, "%I:%M %p on %d %B, %Y").unwrap().and_utc();
            let observations =
                sample["observation"][format!("session_{number}_observation")].as_object().unwrap();
            for observation in observations.values().flat_map(|list| list.as_array().unwrap()) {
                sources
                    .entry(observation[0].as_str().unwrap().trim().to_owned())
                    .or_default()
                    .extend(turn_ids(&observation[1]));
                records.push(json!({"text": observation[0], "created_at": date}));
            }
            let mut log = talks.log(&format!("D{number}"));
            log.clock = date.timestamp_millis();
            let words = |it: &Value| {
                format!(
                    "{}: {} {}",
                    it["speaker"].as_str().unwrap(),
                    it["text"].as_str().unwrap(),
                    it["blip_caption"].as_str().unwrap_or("")
                )
            };
            for pair in
                sample["conversation"][format!("session_{number}")].as_array().unwrap().chunks(2)
            {
                log.ask(&words(&pair[0]));
                pair[1..].iter().for_each(|reply| _ = log.reply(&words(reply)));
                log.end();
            }
            log.save(&talks.dsh_home);
        }
        facts.import(records).ok();
        talks.sync();

        let ask = |question: &Value| {
            let (text, evidence) =
                (question["question"].as_str().unwrap(), turn_ids(&question["evidence"]));
            let share = (question["category"] != 5).then(|| {
                let found = field(&facts.json(&["search", text]), "text");
                evidence
                    .iter()
                    .filter(|turn| found.iter().any(|it| sources[it].contains(turn)))
                    .count() as f64
                    / evidence.len() as f64
            });
            let mut sessions = Vec::new();
            for hit in talks.json(&["search", text, "--limit", "100"]).as_array().unwrap() {
                let session = format!("{}:", hit["source"]["session"].as_str().unwrap());
                sessions.extend((!sessions.contains(&session)).then_some(session));
            }
            (
                share,
                sessions
                    .iter()
                    .position(|session| evidence.iter().any(|turn| turn.starts_with(session))),
            )
        };
        let questions = sample["qa"]
            .as_array()
            .unwrap()
            .par_iter()
            .filter(|it| !turn_ids(&it["evidence"]).is_empty());
        for (share, rank) in questions.map(ask).collect::<Vec<_>>() {
            cited.extend(share);
            first.push(f64::from(rank == Some(0)));
            among_five.push(f64::from(rank.is_some_and(|rank| rank < 5)));
        }
    }
    println!("facts, recall@10 over {} questions: {:.3}", cited.len(), mean(&cited));
    println!(
        "conversations, hit@1 and hit@5 over {} questions: {:.3}, {:.3}",
        first.len(),
        mean(&first),
        mean(&among_five)
    );
}

/// The `D<session>:<turn>` ids in a string or a list of them.
fn turn_ids(value: &Value) -> Vec<String> {
    let text = value.to_string();
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != ':');
    words.filter(|word| word.starts_with('D') && word.contains(':')).map(str::to_owned).collect()
}

pub fn chinese() {
    let Some(folder) = shared("eval/capretrieval") else { return };
    let home = TestHome::new();
    home.import(json_lines(&folder.join("candidates.jsonl")));
    let gain = |grades: &[f64]| {
        grades
            .iter()
            .take(10)
            .zip(2..)
            .map(|(grade, rank)| grade / f64::from(rank).log2())
            .sum::<f64>()
    };
    let score = |query: &Value| {
        let positives = query["positives"].as_array().filter(|positives| !positives.is_empty())?;
        let grade = |id: &String| {
            positives
                .iter()
                .find(|it| it["id"] == **id)
                .map_or(0.0, |it| it["score"].as_f64().unwrap())
        };
        let found: Vec<f64> = field(&home.json(&["search", query["query"].as_str()?]), "id")
            .iter()
            .map(grade)
            .collect();
        let mut ideal: Vec<f64> =
            positives.iter().map(|it| it["score"].as_f64().unwrap()).collect();
        ideal.sort_by(|one, other| other.total_cmp(one));
        Some(gain(&found) / gain(&ideal))
    };
    let scores: Vec<f64> =
        json_lines(&folder.join("queries.jsonl")).par_iter().filter_map(score).collect();
    println!("CapRetrieval, nDCG@10 over {} queries: {:.3}", scores.len(), mean(&scores));
}
