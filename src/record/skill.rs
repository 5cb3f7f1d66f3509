//! A procedure that agents load by name, and its `SKILL.md`.

use serde_json::json;

use super::{Extra, Fields, MemoryId, ProjectId, Provenance, SKILLS, Scope, Status};
use crate::error::Malformed;
use crate::time::{self, Time};
use crate::{text, yaml};

pub const FILE: &str = "SKILL.md";
const MAX_NAME_CHARS: usize = 64;
/// DSH's catalogue cuts a longer one.
pub const MAX_DESCRIPTION_CHARS: usize = 500;

/// What agents accept as a name. One that could be a project's folder is ours to refuse.
pub fn is_name(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    name.len() <= MAX_NAME_CHARS && name.split('-').all(is_word) && ProjectId::parse(name).is_none()
}

pub fn path(scope: &Scope, name: &str) -> String {
    scope.project().map_or(format!("{SKILLS}/{name}/{FILE}"), |project| {
        format!("{SKILLS}/{project}/{name}/{FILE}")
    })
}

pub fn is_file(path: &str) -> bool {
    path.starts_with(SKILLS) && name_in(path).is_some()
}

fn name_in(file: &str) -> Option<&str> {
    file.rsplit('/')
        .nth(1)
        .filter(|name| is_name(name) && path(&Scope::of_path(file), name) == file)
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Skill {
    pub id: MemoryId,
    pub name: String,
    /// The description, a blank line and the body. So whatever checks, redacts or purges a text
    /// covers both.
    pub text: String,
    /// `Active` if it has been approved on this machine.
    pub status: Status,
    pub scope: Scope,
    pub path: String,
    pub updated_at: Time,
    pub provenance: Provenance,
    pub extra: Extra,
}

impl Skill {
    pub fn new(name: &str, description: &str, body: &str, scope: Scope, now: Time) -> Self {
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        let text = format!("{description}\n\n{}", body.trim_start_matches('\n').trim_end());
        Self { id: MemoryId::random(), text, updated_at: now, ..Self::default() }
            .placed(name, scope)
    }

    pub fn placed(self, name: &str, scope: Scope) -> Self {
        Self { name: name.to_owned(), path: path(&scope, name), scope, ..self }
    }

    pub fn description(&self) -> &str {
        self.text.split("\n\n").next().unwrap_or_default()
    }

    pub fn body(&self) -> &str {
        self.text.split_once("\n\n").map_or("", |(_, body)| body)
    }

    /// The ids of the memories that it was made from.
    pub fn sources(&self) -> Vec<MemoryId> {
        let cited = self.extra.get("metadata").and_then(|metadata| metadata.get("sources"));
        cited.and_then(|ids| serde_json::from_value(ids.clone()).ok()).unwrap_or_default()
    }

    pub fn cite(&mut self, sources: Vec<&MemoryId>) {
        self.extra.insert("metadata".to_owned(), json!({"sources": sources}));
    }

    /// The name is that of its folder, whatever the front matter says.
    pub fn read(
        path: &str,
        mut extra: Extra,
        body: &str,
        undated: Time,
    ) -> Result<Self, Malformed> {
        extra.shift_remove("name");
        let description = extra.shift_remove("description").unwrap_or_default();
        let Some(description) =
            description.as_str().filter(|description| !description.trim().is_empty())
        else {
            return Err(Malformed {
                line: 1,
                reason: "its front matter has no description".to_owned(),
            });
        };
        let mut metadata = take_metadata(&mut extra);
        metadata.shift_remove("generatedBy");
        let mut take =
            |key| metadata.shift_remove(key).and_then(|value| Some(value.as_str()?.to_owned()));
        let id = take("id").unwrap_or_else(|| text::digest(path, 12)).into();
        let provenance = take("createdBy").map(Provenance::written_by).unwrap_or_default();
        let updated_at =
            take("updatedAt").and_then(|date| time::parse(&date).ok()).unwrap_or(undated);
        if !metadata.is_empty() {
            extra.insert("metadata".to_owned(), metadata.into());
        }
        let skill = Self::new(
            name_in(path).unwrap_or_default(),
            description,
            body,
            Scope::of_path(path),
            updated_at,
        );
        Ok(Self { id, provenance, extra, ..skill })
    }

    pub fn render(&self) -> String {
        let mut extra = self.extra.clone();
        let theirs = take_metadata(&mut extra);
        let ours = [
            ("generatedBy", json!("dsh-memory")),
            ("id", json!(self.id)),
            ("createdBy", json!(self.provenance.created_by)),
            ("updatedAt", json!(time::format(self.updated_at))),
        ];
        let ours = ours
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key.to_owned(), value));
        extra.insert("metadata".to_owned(), ours.chain(theirs).collect::<Extra>().into());
        document(&self.name, self.description(), extra, self.body())
    }
}

impl Fields for Skill {
    fn texts_mut(&mut self) -> Vec<(&'static str, &mut String)> {
        let own = [("text", &mut self.text), ("id", &mut self.id.0), ("key", &mut self.name)];
        own.into_iter().chain(self.provenance.texts_mut()).collect()
    }

    fn extra_mut(&mut self) -> &mut Extra {
        &mut self.extra
    }
}

fn take_metadata(extra: &mut Extra) -> Extra {
    extra.shift_remove("metadata").and_then(|it| it.as_object().cloned()).unwrap_or_default()
}

/// A `SKILL.md` with any further front matter.
pub fn document(name: &str, description: &str, extra: Extra, body: &str) -> String {
    let fields = [("name", name), ("description", description)]
        .map(|(key, value)| (key.to_owned(), json!(value)));
    format!("---\n{}---\n{body}\n", yaml::write(&fields.into_iter().chain(extra).collect()))
}
