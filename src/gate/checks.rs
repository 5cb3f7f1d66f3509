//! What is asked of a record on its own: its size, and that it holds no secret.

use crate::error::Refusal;
use crate::record::{Channel, Fields, Record, normalise};
use crate::redact::{self, Redactor};

pub const MAX_TEXT_CHARS: usize = 8000;
const MAX_LABEL_CHARS: usize = 200;
/// For all fields together, however many tags or unknown keys make it up.
const MAX_FRONT_MATTER_CHARS: usize = 32_000;

/// Trims the fields and redacts them. A secret in a deliberate write is refused, so that its author
/// knows.
pub fn check_fields(
    record: &mut impl Fields,
    channel: Channel,
    text_limit: usize,
    redactor: &Redactor,
) -> Result<(), Refusal> {
    let mut front_matter = serde_json::json!(record.extra_mut()).to_string().len();
    for (field, text) in record.texts_mut() {
        let limit = match field {
            "text" => text_limit,
            "evidence" => MAX_TEXT_CHARS,
            _ => MAX_LABEL_CHARS,
        };
        if text.trim().chars().nth(limit).is_some() {
            return Err(Refusal::TooLong { field, limit });
        }
        front_matter += if field == "text" { 0 } else { text.chars().count() + 1 };
        *text = crate::text::with_plain_spacing(text).replace('\0', "").trim().to_owned();
        if field == "text" && normalise(text).is_empty() {
            return Err(Refusal::Empty);
        }
    }
    if front_matter > MAX_FRONT_MATTER_CHARS {
        return Err(Refusal::TooLong { field: "front matter", limit: MAX_FRONT_MATTER_CHARS });
    }
    match redactor.redact_fields(record) {
        Some((field, kind)) if !matches!(channel, Channel::Rules | Channel::Model) => {
            Err(Refusal::Secret { field, kind })
        }
        _ => Ok(()),
    }
}

/// Whether a text has lost all that it had to say: without its masks it only says that there is a
/// secret.
fn is_only_mask(text: &str) -> bool {
    let rest = text.replace(redact::MASK, " ").replace(redact::BLANK, " ");
    rest != text
        && redact::without_labels(&rest).trim_matches(|c: char| !c.is_alphanumeric()).is_empty()
}

/// As [`check_fields`], and drops the labels that are empty.
pub fn check(
    record: &mut Record,
    channel: Channel,
    text_limit: usize,
    redactor: &Redactor,
) -> Result<(), Refusal> {
    check_fields(record, channel, text_limit, redactor)?;
    if is_only_mask(&record.text) {
        return Err(Refusal::Empty);
    }
    record.key.take_if(|key| key.is_empty());
    record.provenance.quote.take_if(|evidence| evidence.is_empty());
    record.provenance.quotes.retain(|quote| !quote.words.is_empty());
    record.tags.retain(|tag| !tag.is_empty());
    record.cues.retain(|cue| !cue.is_empty());
    Ok(())
}

/// The kind of the first personal datum in any field.
pub fn personal_data(record: &Record) -> Option<&'static str> {
    personal_items(record).next().map(|(kind, _)| kind)
}

pub fn has_new_personal_data(old: &Record, new: &Record) -> bool {
    let known: Vec<_> = personal_items(old).collect();
    personal_items(new).any(|item| !known.contains(&item))
}

pub fn personal_items(record: &Record) -> impl Iterator<Item = (&'static str, String)> {
    let labels = record
        .key
        .iter()
        .chain(&record.tags)
        .chain(&record.cues)
        .chain(record.provenance.quoted_words());
    let unknown = record.extra.values().flat_map(|value| redact::personal_data(&value.to_string()));
    [&record.text]
        .into_iter()
        .chain(labels)
        .flat_map(|text| redact::personal_data(text))
        .chain(unknown)
}
