//! Turns a model's answer into proposals. What the checker doubts waits for review.

use serde_json::Value;

use crate::extract::check::{self, Claim, Doubt, Grounds, Verdict};
use crate::gate::Transition;
use crate::record::{Channel, Proposal, Record, parse_name};
use crate::text::{self, Slice};

const MAX_PROPOSALS: usize = 40;
const MAX_TEXT_CHARS: usize = 1000;
const MAX_CUES: usize = 12;

pub struct Answered {
    pub proposals: Vec<Proposal>,
    pub dropped: usize,
}

/// An error means that the answer as a whole cannot be used.
pub fn read(answer: &str, grounds: &Grounds) -> Result<Answered, String> {
    let entries =
        entries_in(answer).ok_or("the answer is not the JSON that was asked for, or is cut off")?;
    if entries.iter().any(|entry| entry["text"] == "...") {
        return Err("the answer repeats the example in the instructions".to_owned());
    }
    let records = entries.iter().take(MAX_PROPOSALS).filter_map(|entry| record_of(entry, grounds));
    let proposals: Vec<_> =
        records.map(|record| Proposal { record, channel: Channel::Model }).collect();
    Ok(Answered { dropped: entries.len() - proposals.len(), proposals })
}

/// The list in the last `{"memories": […]}` of a text, which may have prose, reasoning or a code
/// fence around it.
fn entries_in(answer: &str) -> Option<Vec<Value>> {
    let names = answer.rmatch_indices("\"memories\"").take(8);
    let starts = names.flat_map(|(name, _)| answer.slice(..name).rmatch_indices('{').take(4));
    let mut objects = starts.filter_map(|(start, _)| {
        serde_json::Deserializer::from_str(answer.slice(start..)).into_iter::<Value>().next()?.ok()
    });
    objects.find_map(|mut object| serde_json::from_value(object.get_mut("memories")?.take()).ok())
}

fn record_of(entry: &Value, grounds: &Grounds) -> Option<Record> {
    let named = strings(&entry["confirms"]);
    let confirmed =
        grounds.known.iter().find(|known| named.iter().any(|id| id == known.id.as_str()));
    let text = confirmed.map(|known| known.text.as_str()).or(entry["text"].as_str())?;
    let quotes = [strings(&entry["quotes"]), strings(&entry["evidence"])].concat();
    let claim = Claim {
        text: Some(text)
            .filter(|it| confirmed.is_some() || it.chars().count() <= MAX_TEXT_CHARS)?
            .to_owned(),
        kind: entry["type"].as_str().and_then(|kind| parse_name(kind).ok()).unwrap_or_default(),
        key: entry["key"].as_str().map(|key| text::headline(key, 100)),
        cues: strings(&entry["cues"])
            .iter()
            .take(MAX_CUES)
            .map(|cue| text::headline(cue, 60))
            .collect(),
        is_global: entry["scope"] == "global",
        quotes: quotes.iter().map(|it| it.trim().trim_start_matches("human:").to_owned()).collect(),
        replaces: [strings(&entry["replaces"]), strings(&entry["supersedes"])].concat(),
        ..Claim::default()
    };
    match (check::check(&claim, grounds), confirmed) {
        (Verdict::UsersWord(record), Some(known)) => {
            Some(Record { scope: known.scope.clone(), ..record })
        }
        (Verdict::UsersWord(record), None) => Some(record),
        (Verdict::Doubtful(mut record, doubt), None) if doubt != Doubt::SaidBefore => {
            Transition::Hold.apply(&mut record);
            Some(record)
        }
        _ => None,
    }
}

/// From a string, or a list of strings or of quotes as a record has them.
fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(|it| it.as_str().or(it["words"].as_str())).map(str::to_owned).collect()
}
