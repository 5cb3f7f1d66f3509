//! Where a memory applies.

use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::text;
use crate::text::Slice;

const HASH_DIGITS: usize = 8;
const UNPLACED: &str = "unknown-project";

/// A project's `<name>-<hash>`, which names its folders in the store.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ProjectId(String);

impl ProjectId {
    /// The id for a folder name and whatever tells that project from others of the name.
    pub fn derive(name: &str, identity: &str) -> Self {
        let name = text::slug(name, 60);
        let mut hash = text::digest(identity, HASH_DIGITS);
        if hash.bytes().all(|digit| digit.is_ascii_digit()) {
            hash = format!("a{}", hash.slice(1..));
        }
        Self(format!("{}-{hash}", if name.is_empty() { "project" } else { &name }))
    }

    /// Where imported records wait whose project is not known. No directory is ever matched to it.
    pub fn unplaced(clue: &str) -> Self {
        Self::derive(UNPLACED, &format!("\n{clue}"))
    }

    pub fn is_unplaced(&self) -> bool {
        self.name() == UNPLACED
    }

    /// The hash always holds a letter, so a user's folder such as `notes-20270131` is not taken for
    /// a project.
    pub fn parse(folder: &str) -> Option<Self> {
        let (name, hash) = folder.rsplit_once('-')?;
        let is_hash = hash.len() == HASH_DIGITS
            && hash.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
            && !hash.bytes().all(|digit| digit.is_ascii_digit());
        (is_hash && !name.is_empty() && !name.contains('/')).then(|| Self(folder.to_owned()))
    }

    pub fn name(&self) -> &str {
        self.0.slice(..self.0.len() - HASH_DIGITS - 1)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The one of some ids that is this one with a word purged from its name.
    pub fn renamed_among<'a>(&self, mut ids: impl Iterator<Item = &'a Self>) -> Option<&'a Self> {
        ids.find(|id| id.hash() == self.hash() && id.name().contains("purged"))
    }

    /// It stays when a purge takes a word out of the name.
    pub fn hash(&self) -> &str {
        self.0.slice(self.0.len() - HASH_DIGITS..)
    }
}

impl TryFrom<String> for ProjectId {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        Self::parse(&id).ok_or("not a project id")
    }
}

impl fmt::Display for ProjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(tag = "scope", content = "project", rename_all = "lowercase")]
pub enum Scope {
    #[default]
    Global,
    Project(ProjectId),
}

impl Scope {
    /// The scope of a path in the store: global unless it lies in a project's folder.
    pub fn of_path(path: &str) -> Self {
        match path.splitn(3, '/').collect::<Vec<_>>()[..] {
            [_, folder, _] => Self::of_folder(folder),
            _ => Self::Global,
        }
    }

    pub fn of_folder(folder: &str) -> Self {
        ProjectId::parse(folder).map_or(Self::Global, Self::Project)
    }

    pub fn project(&self) -> Option<&ProjectId> {
        match self {
            Self::Global => None,
            Self::Project(id) => Some(id),
        }
    }

    /// Stands for it where no name may be kept.
    pub fn mark(&self) -> &str {
        self.project().map_or("global", ProjectId::hash)
    }

    /// What a person calls it.
    pub fn name(&self) -> &str {
        self.project().map_or("global", ProjectId::name)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.project().map_or("global", ProjectId::as_str))
    }
}

impl Serialize for Scope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Scope", 3)?;
        fields
            .serialize_field("scope", if *self == Self::Global { "global" } else { "project" })?;
        fields.serialize_field("project", &self.project())?;
        fields.serialize_field("project_name", &self.project().map(ProjectId::name))?;
        fields.end()
    }
}

/// The scopes that an operation looks at. No other project's folders are opened.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Selection {
    All,
    Only(Vec<Scope>),
}

impl Selection {
    /// What is read in a scope: itself and the global scope.
    pub fn seen_from(scope: Scope) -> Self {
        [scope, Scope::Global].into_iter().collect()
    }

    pub fn contains(&self, scope: &Scope) -> bool {
        match self {
            Self::All => true,
            Self::Only(scopes) => scopes.contains(scope),
        }
    }
}

impl FromIterator<Scope> for Selection {
    fn from_iter<I: IntoIterator<Item = Scope>>(scopes: I) -> Self {
        Self::Only(
            scopes.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect(),
        )
    }
}

/// Whether a record lies in what was a project's folder until it was copied, renamed or moved. Its
/// path would make it global.
pub fn is_astray(path: &str) -> bool {
    let parts: Vec<&str> = path.split('/').collect();
    let [_, scope, inner @ .., name] = &parts[..] else { return false };
    if *scope == "global" || ProjectId::parse(scope).is_some() {
        return false;
    }
    let has_hash = |folder: &str| {
        folder.match_indices('-').any(|(at, _)| {
            let (id, rest) = folder.divide(at + 1 + HASH_DIGITS);
            ProjectId::parse(id).is_some() && !rest.starts_with(|c: char| c.is_ascii_hexdigit())
        })
    };
    // Under any other name, it is known by its months and by the ids that end our files' names.
    let is_month = |folder: &str| {
        chrono::NaiveDate::parse_from_str(&format!("{folder}-01"), "%Y-%m-%d").is_ok()
    };
    let id = name.trim_end_matches(".md").rsplit('-').next().unwrap_or_default();
    let has_id = matches!(id.len(), HASH_DIGITS | 12)
        && id.bytes().all(|digit| digit.is_ascii_hexdigit())
        && id.contains(char::is_alphabetic);
    has_hash(scope)
        || inner.iter().any(|folder| has_hash(folder))
        || has_id
            && inner.first().is_some_and(|folder| is_month(folder))
            && !scope.starts_with("global")
}
