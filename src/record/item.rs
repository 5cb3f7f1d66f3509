//! Anything that the store holds, for the code that treats all alike: history, purging, lists and
//! blocks.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::{
    Capture, Extra, Fields, Fingerprint, MemoryId, Provenance, Record, Scope, Skill, Status, Turn,
};
use crate::time::Time;

#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    Memory(Record),
    Skill(Skill),
    Capture(Capture),
    Turn(Turn),
}

/// An expression in the fields that every kind of item has.
macro_rules! any {
    ($item:expr, $it:ident => $value:expr) => {
        match $item {
            Item::Memory($it) => $value,
            Item::Skill($it) => $value,
            Item::Capture($it) => $value,
            Item::Turn($it) => $value,
        }
    };
}

impl Item {
    pub fn id(&self) -> &MemoryId {
        any!(self, it => &it.id)
    }

    pub fn text(&self) -> &str {
        any!(self, it => &it.text)
    }

    pub fn scope(&self) -> &Scope {
        any!(self, it => &it.scope)
    }

    pub fn scope_mut(&mut self) -> &mut Scope {
        any!(self, it => &mut it.scope)
    }

    pub fn path(&self) -> &str {
        any!(self, it => &it.path)
    }

    pub fn path_mut(&mut self) -> &mut String {
        any!(self, it => &mut it.path)
    }

    pub fn provenance(&self) -> &Provenance {
        any!(self, it => &it.provenance)
    }

    pub fn updated_at(&self) -> Time {
        any!(self, it => it.updated_at)
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Memory(Record { status, .. })
            | Self::Skill(Skill { status, .. })
            | Self::Capture(Capture { status, .. }) => *status,
            Self::Turn(_) => Status::Active,
        }
    }

    pub fn memory(&self) -> Option<&Record> {
        if let Self::Memory(record) = self { Some(record) } else { None }
    }

    pub fn into_memory(self) -> Option<Record> {
        if let Self::Memory(record) = self { Some(record) } else { None }
    }

    pub fn is_skill(&self) -> bool {
        matches!(self, Self::Skill(_))
    }

    /// Whether it is kept conversation, which is searched but is no memory.
    pub fn is_conversation(&self) -> bool {
        matches!(self, Self::Capture(_) | Self::Turn(_))
    }

    /// Its `type` in a file and in JSON.
    pub fn type_name(&self) -> String {
        match self {
            Self::Memory(record) => record.kind.to_string(),
            Self::Skill(_) => "skill".to_owned(),
            Self::Capture(_) | Self::Turn(_) => super::capture::TYPE.to_owned(),
        }
    }

    pub fn is_in_force(&self, now: Time) -> bool {
        self.status().is_in_force(self.memory().and_then(|record| record.expires_at), now)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(self.scope(), self.statement())
    }

    /// What makes it the same as another in its scope.
    pub fn statement(&self) -> &str {
        // A capture grows with its session, and is the same for as long as that is.
        let session =
            self.provenance().source.session.as_deref().filter(|_| self.is_conversation());
        session.unwrap_or(self.text())
    }

    pub fn revision(&self) -> String {
        self.as_record().revision()
    }

    /// In the shape of a memory, which is how files and JSON give every item. Its `kind` then means
    /// nothing.
    pub fn as_record(&self) -> Cow<'_, Record> {
        let (key, created_at) = match self {
            Self::Memory(record) => return Cow::Borrowed(record),
            Self::Skill(skill) => (Some(skill.name.clone()), skill.updated_at),
            Self::Capture(capture) => (None, capture.created_at),
            Self::Turn(turn) => (None, turn.updated_at),
        };
        Cow::Owned(Record {
            id: self.id().clone(),
            text: self.text().to_owned(),
            status: self.status(),
            scope: self.scope().clone(),
            key,
            path: self.path().to_owned(),
            created_at,
            updated_at: self.updated_at(),
            provenance: self.provenance().clone(),
            extra: any!(self, it => it.extra.clone()),
            ..Record::default()
        })
    }
}

impl Fields for Item {
    fn texts_mut(&mut self) -> Vec<(&'static str, &mut String)> {
        match self {
            Self::Memory(record) => record.texts_mut(),
            Self::Skill(skill) => skill.texts_mut(),
            Self::Capture(Capture { text, id, provenance, .. })
            | Self::Turn(Turn { text, id, provenance, .. }) => [("text", text), ("id", &mut id.0)]
                .into_iter()
                .chain(provenance.texts_mut())
                .collect(),
        }
    }

    fn extra_mut(&mut self) -> &mut Extra {
        any!(self, it => &mut it.extra)
    }
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Self::Memory(record) = self {
            return record.serialize(serializer);
        }
        let mut fields = json!(self.as_record());
        fields["type"] = self.type_name().into();
        fields.serialize(serializer)
    }
}
