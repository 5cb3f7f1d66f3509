//! A record's file: Markdown with optional YAML front matter.

use serde_json::{Map, Value, json};

use super::{
    ARCHIVE, Capture, Item, Kind, MemoryId, Record, Scope, Skill, Source, Status, capture,
    parse_name, scope, skill,
};
use crate::error::Malformed;
use crate::record::{Provenance, Quote};
use crate::text::Slice;
use crate::time::{self, Time};
use crate::{files, text, yaml};

pub const MAX_FILE_BYTES: u64 = 1 << 20;
const SCHEMA_VERSION: u8 = 1;

/// Reads the file at `path` in the store. `modified` dates a record that gives no date of its own.
pub fn parse(path: &str, bytes: &[u8], modified: Time) -> Result<Item, Malformed> {
    let file = files::decode_strictly(bytes)?;
    let (front_matter, body) = split(&file)?;
    let mut fields = FrontMatter::parse(front_matter)?;
    if skill::is_file(path) {
        return Skill::read(path, fields.values, body, modified).map(Item::Skill);
    }
    if scope::is_astray(path) {
        let reason = "it lies in a copied or renamed project folder; move it back, or into global/"
            .to_owned();
        return Err(Malformed { line: 1, reason });
    }
    let mut common = fields.common(modified)?;
    if common.id == MemoryId::default() {
        common.id = text::digest(path, 12).into();
    }
    // Moving a file into the archive by hand archives it.
    if path.split('/').next() == Some(ARCHIVE) && !common.status.is_retired() {
        common.status = Status::Archived;
    }
    let common = Record {
        text: body.trim().to_owned(),
        scope: Scope::of_path(path),
        path: path.to_owned(),
        ..common
    };
    if let Some(kind) = fields.kind()? {
        return fields.into_record(kind, common).map(Item::Memory);
    }
    let Record { id, text, status, scope, path, created_at, updated_at, provenance, .. } = common;
    Ok(Item::Capture(Capture {
        id,
        text,
        status,
        scope,
        path,
        created_at,
        updated_at,
        provenance,
        extra: fields.values,
    }))
}

/// The front matter of any Markdown file, and its body.
pub fn front_matter(file: &str) -> Result<(Map<String, Value>, &str), Malformed> {
    let (front_matter, body) = split(file)?;
    Ok((FrontMatter::parse(front_matter)?.values, body))
}

/// Reads a record from a JSON object that has the same fields as front matter. A turn becomes an
/// observation.
pub fn from_object(object: Map<String, Value>, said_at: Time) -> Result<Record, String> {
    let mut fields = FrontMatter { values: object, yaml: "" };
    let read = || {
        let (common, kind) = (fields.common(said_at)?, fields.kind()?);
        fields.into_record(kind.unwrap_or(Kind::Observation), common)
    };
    read().map_err(|fault| fault.reason)
}

pub fn render(item: &Item) -> String {
    if let Item::Skill(skill) = item {
        return skill.render();
    }
    let record = item.as_record();
    let date = |time: Option<Time>| time.map(time::format);
    let mut source = json!(record.provenance.source);
    if let Some(parts) = source.as_object_mut() {
        parts.retain(|_, part| !part.is_null());
    }
    let has_only_evidence =
        record.provenance.quotes == record.provenance.evidence_as_quotes(record.created_at);
    let known = [
        ("schema_version", json!(SCHEMA_VERSION)),
        ("id", json!(record.id)),
        ("type", json!(item.type_name())),
        ("status", json!(record.status)),
        ("confidence", json!(record.provenance.speaker)),
        ("key", json!(record.key)),
        ("tags", json!(record.tags)),
        ("cues", json!(record.cues)),
        ("importance", json!(record.importance)),
        ("pinned", json!(record.pinned)),
        ("created_at", json!(time::format(record.created_at))),
        ("updated_at", json!(time::format(record.updated_at))),
        ("expires_at", json!(date(record.expires_at))),
        ("review_after", json!(date(record.review_after))),
        ("approved_at", json!(date(record.provenance.approved_at))),
        ("created_by", json!(record.provenance.created_by)),
        ("supersedes", json!(record.supersedes)),
        ("conflicts_with", json!(record.conflicts_with)),
        ("coexists_with", json!(record.coexists_with)),
        ("may_replace", json!(record.may_replace)),
        ("source", source),
        ("evidence", json!(record.provenance.quote)),
        ("quotes", if has_only_evidence { Value::Null } else { json!(record.provenance.quotes) }),
    ];
    let unset = [Value::Null, json!(false), json!([]), json!({})];
    let known = known.into_iter().filter(|(_, value)| !unset.contains(value));
    let fields: Map<_, _> =
        known.map(|(key, value)| (key.to_owned(), value)).chain(record.extra.clone()).collect();
    format!("---\n{}---\n{}\n", yaml::write(&fields), record.text)
}

/// The front matter, from the top of the file so that its line numbers are the file's, and the
/// body.
fn split(file: &str) -> Result<(&str, &str), Malformed> {
    let mut end = 0;
    let mut lines = file.split_inclusive('\n').map(|line| {
        end += line.len();
        (line.trim_end(), end - line.len(), end)
    });
    if lines.find(|(line, ..)| !line.is_empty()).is_none_or(|(line, ..)| line.trim_start() != "---")
    {
        return Ok(("", file));
    }
    match lines.find(|(line, ..)| matches!(*line, "---" | "...")) {
        Some((_, start, end)) => Ok((file.slice(..start), file.slice(end..))),
        None => {
            Err(Malformed { line: 1, reason: "the front matter has no closing ---".to_owned() })
        }
    }
}

struct FrontMatter<'a> {
    values: Map<String, Value>,
    yaml: &'a str,
}

impl<'a> FrontMatter<'a> {
    fn parse(yaml: &'a str) -> Result<Self, Malformed> {
        if yaml.is_empty() {
            return Ok(Self { values: Map::new(), yaml });
        }
        match yaml::parse(yaml)? {
            Value::Object(values) => Ok(Self { values, yaml }),
            Value::Null => Ok(Self { values: Map::new(), yaml }),
            _ => Err(Malformed {
                line: 2,
                reason: "expected front matter as `key: value` lines".to_owned(),
            }),
        }
    }

    /// The fields that memories and captures share.
    fn common(&mut self, undated: Time) -> Result<Record, Malformed> {
        self.scalar("schema_version", |version| match version.parse() {
            Ok(1.0) => Ok(()),
            _ => Err(format!("this version of dsh-memory reads {SCHEMA_VERSION}")),
        })?;
        let created_at = self.scalar("created_at", time::parse)?;
        let updated_at = self.scalar("updated_at", time::parse)?;
        let mut record = Record {
            id: self.text("id")?.unwrap_or_default().into(),
            status: self.scalar("status", parse_name)?.unwrap_or_default(),
            created_at: created_at.or(updated_at).unwrap_or(undated),
            updated_at: updated_at.or(created_at).unwrap_or(undated),
            provenance: Provenance {
                speaker: self.scalar("confidence", parse_name)?,
                approved_at: self.scalar("approved_at", time::parse)?,
                created_by: self.text("created_by")?,
                quote: self.text("evidence")?,
                quotes: self.quotes(),
                source: self.source(),
            },
            ..Record::default()
        };
        if record.provenance.quotes.is_empty() {
            record.provenance.quotes = record.provenance.evidence_as_quotes(record.created_at);
        }
        Ok(record)
    }

    /// `None` for a capture.
    fn kind(&mut self) -> Result<Option<Kind>, Malformed> {
        let parse = |name: &str| {
            (!name.trim().eq_ignore_ascii_case(capture::TYPE)).then(|| parse_name(name)).transpose()
        };
        Ok(self.scalar("type", parse)?.unwrap_or(Some(Kind::default())))
    }

    fn into_record(mut self, kind: Kind, common: Record) -> Result<Record, Malformed> {
        Ok(Record {
            kind,
            key: self.text("key")?,
            tags: self.list("tags")?,
            cues: self.list("cues")?,
            importance: self.scalar("importance", parse_importance)?,
            pinned: self.scalar("pinned", text::parse_flag)?.unwrap_or_default(),
            expires_at: self.scalar("expires_at", time::parse)?,
            review_after: self.scalar("review_after", time::parse)?,
            supersedes: self.list("supersedes")?,
            conflicts_with: self.list("conflicts_with")?,
            coexists_with: self.list("coexists_with")?,
            may_replace: self.list("may_replace")?,
            extra: self.values,
            ..common
        })
    }

    fn take(&mut self, key: &str) -> Value {
        let spelt = self.values.keys().find(|spelt| is_spelling_of(key, spelt)).cloned();
        spelt.and_then(|spelt| self.values.shift_remove(&spelt)).unwrap_or_default()
    }

    fn scalar<T>(
        &mut self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Malformed> {
        let value = self.take(key);
        let parsed = scalar_text(value)
            .and_then(|text| (!text.trim().is_empty()).then(|| parse(&text)).transpose());
        parsed.map_err(|reason| self.fault(key, reason))
    }

    fn text(&mut self, key: &str) -> Result<Option<String>, Malformed> {
        self.scalar(key, |text| Ok(text.to_owned()))
    }

    /// A YAML list, or its items with commas between them.
    fn list<T: From<String>>(&mut self, key: &str) -> Result<Vec<T>, Malformed> {
        let items = match self.take(key) {
            Value::Array(items) => items.into_iter().map(scalar_text).collect(),
            one => scalar_text(one)
                .map(|text| text.split([',', '，', '、', ';']).map(str::to_owned).collect()),
        };
        let items: Vec<String> = items.map_err(|reason| self.fault(key, reason))?;
        Ok(items
            .iter()
            .map(|item| item.trim())
            .filter(|item| !item.is_empty())
            .map(|it| it.to_owned().into())
            .collect())
    }

    /// People also use `source` for a note or a link; that stays among the unknown keys.
    fn source(&mut self) -> Source {
        let is_ours = |value: &&Value| {
            value.as_object().is_some_and(|parts| {
                parts.keys().all(|key| ["agent", "session", "turn"].contains(&&**key))
            })
        };
        let source = self
            .values
            .get("source")
            .filter(is_ours)
            .and_then(|it| serde_json::from_value(it.clone()).ok());
        source.inspect(|_| drop(self.take("source"))).unwrap_or_default()
    }

    /// Any other value under this name stays among the unknown keys.
    fn quotes(&mut self) -> Vec<Quote> {
        let quotes =
            self.values.get("quotes").and_then(|it| serde_json::from_value(it.clone()).ok());
        quotes.inspect(|_| drop(self.take("quotes"))).unwrap_or_default()
    }

    fn fault(&self, key: &str, reason: String) -> Malformed {
        let names_key = |line: &str| {
            line.split_once(':').is_some_and(|(spelt, _)| is_spelling_of(key, spelt.trim()))
        };
        Malformed {
            line: self.yaml.lines().position(names_key).map_or(1, |at| at + 1),
            reason: format!("{key}: {reason}"),
        }
    }
}

fn is_spelling_of(key: &str, spelt: &str) -> bool {
    let same = |(ours, theirs): (u8, u8)| {
        ours == theirs.to_ascii_lowercase() || (ours == b'_' && b"- ".contains(&theirs))
    };
    key.len() == spelt.len() && key.bytes().zip(spelt.bytes()).all(same)
}

fn scalar_text(value: Value) -> Result<String, String> {
    match value {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        Value::Array(_) | Value::Object(_) => {
            Err("expected one value; put it in quotes".to_owned())
        }
    }
}

pub fn parse_importance(text: &str) -> Result<u8, String> {
    let number = text.trim().parse::<f32>().ok();
    (1..=5)
        .find(|&level| number == Some(level.into()))
        .ok_or_else(|| "expected a number from 1 to 5".to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::record::Kind;

    const PATH: &str = "handbook/global/a.md";

    fn read(file: impl AsRef<[u8]>) -> Result<Record, Malformed> {
        parse(PATH, file.as_ref(), Time::default()).map(|item| item.into_memory().unwrap())
    }

    #[test]
    fn files_as_editors_save_them_read_like_clean_ones() {
        let clean = "---\ntype: decision\ntags: [a, b]\ncreated_at: 2027-01-31T00:00:00Z\npinned: true\n---\nOne\ntwo\n";
        let utf16: Vec<u8> =
            format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let typed = "\u{FEFF}\r\n--- \r\nType: Decision\r\ntags: a, b\r\nCreated-At: 2027/1/31\r\npinned: yes\r\n---\r\n\r\nOne\r\ntwo";
        assert_eq!(read(clean).unwrap().kind, Kind::Decision);
        assert_eq!(read(typed), read(clean));
        assert_eq!(read(utf16), read(clean));
    }

    #[test]
    fn a_file_without_front_matter_is_an_active_memory() {
        let record = read("# Editor\n\nUses Helix.\n").unwrap();
        assert_eq!(
            (record.status, record.text.as_str()),
            (Status::Active, "# Editor\n\nUses Helix.")
        );
    }

    #[test]
    fn faults_name_their_line() {
        assert_eq!(read("---\nid: a\nstatus: gone\n---\nx").unwrap_err().line, 3);
        assert_eq!(read("\n---\nid: a\nkey: b: c\n---\nx").unwrap_err().line, 4);
        assert_eq!(read("---\nid: a\nx").unwrap_err().line, 1);
        assert_eq!(read(b"one\ncaf\xe9\n").unwrap_err().line, 2);
    }

    #[test]
    fn unknown_keys_survive_a_rewrite() {
        let record =
            read("---\nowner: {team: ops}\nsource: the wiki\ncountry: no\n---\nx").unwrap();
        assert_eq!(
            json!(record.extra),
            json!({"owner": {"team": "ops"}, "source": "the wiki", "country": "no"})
        );
        assert_eq!(read(render(&Item::Memory(record.clone()))), Ok(record));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_text_escapes_its_field(text in r#"(---|\n|: |#|"|'|\\|null|1e3|\u{2028}|\u{85}|\x1b|中| |\PC){0,12}"#) {
            let text = text::with_plain_spacing(&format!("{}x{}", text.trim_start(), text.trim_end()));
            let mut record = Record::new(&text, Scope::Global, Time::default());
            (record.key, record.provenance.quote, record.tags) = (Some(text.clone()), Some(text.clone()), vec![text.clone()]);
            let later = Quote { words: text, said_at: time::now(), session: None };
            record.provenance.quotes = [record.provenance.evidence_as_quotes(record.created_at), vec![later]].concat();
            record.path = PATH.to_owned();
            prop_assert_eq!(read(render(&Item::Memory(record.clone()))), Ok(record));
        }
    }
}
