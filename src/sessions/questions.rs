//! The questions that a tool of DSH's or Codex's puts to the user.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::language::Authored;

#[derive(Clone, Default)]
pub struct Question {
    pub text: String,
    /// The labels of the answers that the model has offered.
    pub options: Vec<String>,
}

/// By id, from some JSON with a list of `questions`.
pub fn questions_in(json: &str) -> BTreeMap<String, Question> {
    let json: Value = serde_json::from_str(json).unwrap_or_default();
    let entry = |asked: &Value| {
        let options = items(&asked["options"])
            .filter_map(|offer| offer["label"].as_str())
            .map(str::to_owned)
            .collect();
        Some((
            asked["id"].as_str()?.to_owned(),
            Question { text: asked["question"].as_str()?.to_owned(), options },
        ))
    };
    items(&json["questions"]).filter_map(entry).collect()
}

/// What the user typed. Failing that, what they chose, which the model wrote.
pub fn reply<'a>(chosen: &[&str], typed: impl IntoIterator<Item = &'a str>) -> Authored {
    match Authored::read_all(typed.into_iter()) {
        Authored::Context => Authored::Generated(chosen.join("\n")),
        typed => typed,
    }
}

/// None, if it is no list.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
