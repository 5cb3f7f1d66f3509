//! What a removal leaves behind, so that reading a log later, or again, does not bring it back.
//!
//! A [`Tombstone`] names one statement and the sentences that it quoted. A [`CutOff`] covers all
//! that was said until some time. A [`Reprieve`] takes back the requests to forget a memory. All
//! hold only hashes.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use crate::language::sentences;
use crate::record::{Fingerprint, Item, MemoryId, Record, Scope, Source, Turn, normalise};
use crate::redact::BLANK;
use crate::text::{self, Slice};
use crate::time::Time;

/// A shorter sentence, such as "Thanks.", is nothing that a memory rests on.
const MIN_SENTENCE_BYTES: usize = 8;

/// A line in a file of tombstones.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Removal {
    CutOff(CutOff),
    Reprieve(Reprieve),
    Tombstone(Tombstone),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tombstone {
    #[serde(flatten)]
    statement: Statement,
    /// The turn that it came from, or its session if a hook saved it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    turn: Option<String>,
    at: Time,
    /// For a purge, a hash of the memory's id: every version of it must go.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purged: Option<String>,
    /// The same hash, if its file was deleted. Another machine may have moved or blanked it since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleted: Option<String>,
    /// The same hash, if it has only gone to another scope.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Statement {
    Quoting {
        statement: Fingerprint,
        scope: String,
        quoted: Vec<Quoted>,
    },
    /// It does not say what it quoted, so it covers its whole turn.
    Format1 {
        text: Fingerprint,
    },
}

/// The length and hash of a normalised sentence, or of the part of one that was quoted.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Quoted(usize, String);

impl Quoted {
    fn of(normal: &[u8]) -> Self {
        Self(normal.len(), text::digest(normal, 16))
    }

    fn sentences_of(text: &str) -> Vec<Self> {
        let normal = sentences(text).map(|span| normalise(text.slice(span)));
        let telling = normal.filter(|sentence| sentence.len() >= MIN_SENTENCE_BYTES);
        telling.map(|sentence| Self::of(sentence.as_bytes())).collect()
    }

    fn stands_in(&self, normal: &str) -> bool {
        normal.as_bytes().windows(self.0.max(1)).any(|window| Self::of(window) == *self)
    }
}

impl Tombstone {
    pub fn new(item: &Item, now: Time) -> Self {
        let provenance = item.provenance();
        Self {
            statement: Statement::Quoting {
                statement: item.fingerprint(),
                scope: item.scope().mark().to_owned(),
                quoted: provenance.quoted_words().flat_map(|it| Quoted::sentences_of(it)).collect(),
            },
            turn: turn_of(&provenance.source).filter(|_| !item.is_conversation()),
            // A log written by a clock that ran ahead must not outlive its own removal.
            at: now.max(item.updated_at()),
            purged: None,
            deleted: None,
            moved: None,
        }
    }

    pub fn mark_of(id: &MemoryId) -> String {
        text::digest(id.as_str(), 16)
    }

    pub fn fingerprint(&self) -> &Fingerprint {
        let (Statement::Quoting { statement, .. } | Statement::Format1 { text: statement }) =
            &self.statement;
        statement
    }
}

fn turn_of(source: &Source) -> Option<String> {
    let turn = source.turn.map(|turn| turn.to_string()).unwrap_or_default();
    Some(text::digest(format!("{}\n{turn}", source.session.as_ref()?), 16))
}

/// Nothing that was said until then is learned, within its reach.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CutOff {
    /// `all`, the mark of a scope, or a hash of a session's id.
    pub cut_off: String,
    pub at: Time,
}

impl CutOff {
    pub const ALL: &str = "all";

    pub fn reach_of_session(id: &str) -> String {
        text::digest(id, 16)
    }
}

/// The user has brought a memory back, so no earlier request to forget it is carried out again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reprieve {
    /// A hash of the memory's id.
    kept: String,
    at: Time,
}

impl Reprieve {
    pub fn new(id: &MemoryId, at: Time) -> Self {
        Self { kept: Tombstone::mark_of(id), at }
    }
}

/// The latest time of each removal, by what it names.
#[derive(Debug, Default)]
pub struct Tombstones {
    statements: HashMap<Fingerprint, Time>,
    has_format_1: bool,
    /// The statements of the memories that went whole in a purge.
    purged: HashMap<Fingerprint, Time>,
    /// By the hash of an id: the scope and statement that it had, and when it went.
    deleted: HashMap<String, (String, Fingerprint, Time)>,
    /// By the hash of an id and the statement in the scope that it left.
    moved: HashMap<(String, Fingerprint), Time>,
    whole_turns: HashMap<String, Time>,
    quoted_in_turn: HashMap<String, Vec<(Quoted, Time)>>,
    quoted_in_scope: HashMap<(String, Quoted), Time>,
    cut_offs: HashMap<String, Time>,
    reprieves: HashMap<String, Time>,
}

impl Tombstones {
    /// Whether this very statement was removed after it was said.
    pub fn name(&self, scope: &Scope, statement: &str, said_at: Time) -> bool {
        let covers = |fingerprint| self.statements.get(&fingerprint) >= Some(&said_at);
        !self.statements.is_empty()
            && (covers(Fingerprint::of(scope, statement))
                || self.has_format_1 && covers(Fingerprint::of_format_1(scope, statement)))
    }

    /// Whether the file of a memory was deleted after it was last said.
    pub fn deleted(&self, id: &MemoryId, said_at: Time) -> bool {
        self.deleted.get(&Tombstone::mark_of(id)).is_some_and(|(.., at)| *at >= said_at)
    }

    /// As [`Self::name`], also for a memory that was deleted in another scope.
    pub fn name_item(&self, id: &MemoryId, scope: &Scope, statement: &str, said_at: Time) -> bool {
        let is_same = |(scope, deleted, at): &(String, Fingerprint, Time)| {
            *at >= said_at && *deleted == Fingerprint::of_mark(scope, statement)
        };
        self.name(scope, statement, said_at)
            || self.deleted.get(&Tombstone::mark_of(id)).is_some_and(is_same)
    }

    /// Whether the latest removal of a statement is no more than this very memory's move.
    pub fn only_moved(&self, record: &Record) -> bool {
        let (mark, fingerprint) = (Tombstone::mark_of(&record.id), record.fingerprint());
        let removed_at = self.statements.get(&fingerprint);
        !self.deleted.contains_key(&mark)
            && self.moved.get(&(mark, fingerprint)).is_some_and(|at| Some(at) >= removed_at)
    }

    pub fn cut_off(&self, scope: &Scope, session: Option<&str>, said_at: Time) -> bool {
        let covers = |reach: &str| self.cut_offs.get(reach) >= Some(&said_at);
        !self.cut_offs.is_empty()
            && (covers(CutOff::ALL)
                || covers(scope.mark())
                || session.is_some_and(|id| covers(&CutOff::reach_of_session(id))))
    }

    pub fn cut_off_session(&self, id: &str) -> bool {
        !self.cut_offs.is_empty() && self.cut_offs.contains_key(&CutOff::reach_of_session(id))
    }

    /// Whether any statement has been removed.
    pub fn name_any(&self) -> bool {
        !self.statements.is_empty()
    }

    /// Whether a memory was brought back after the user asked to forget it.
    pub fn reprieve(&self, id: &MemoryId, asked_at: Time) -> bool {
        self.reprieves.get(&Tombstone::mark_of(id)) >= Some(&asked_at)
    }

    /// Whether anything that came from a turn has been removed. Its kept text would say it again.
    pub fn touch_turn(&self, source: &Source, said_at: Time) -> bool {
        let Some(turn) = turn_of(source) else { return false };
        let quoted = self.quoted_in_turn.get(&turn);
        self.whole_turns.get(&turn) >= Some(&said_at) || quoted.is_some()
    }

    /// Whether a turn, or its session, has been removed, or it says a sentence that was.
    pub fn withdraw(&self, turn: &Turn) -> bool {
        let (source, said_at) = (&turn.provenance.source, turn.updated_at);
        let scopes = [&turn.scope, &Scope::Global];
        let is_removed = |sentence: &str| {
            let quoted = Quoted::of(normalise(sentence).as_bytes());
            scopes.into_iter().any(|scope| {
                let key = (scope.mark().to_owned(), quoted.clone());
                self.name(scope, sentence, said_at)
                    || self.quoted_in_scope.get(&key) >= Some(&said_at)
            })
        };
        self.name_any()
            && (source.session.as_ref().is_some_and(|id| self.name(&turn.scope, id, said_at))
                || self.touch_turn(source, said_at)
                || turn
                    .prompts()
                    .any(|prompt| sentences(prompt).any(|span| is_removed(prompt.slice(span)))))
    }

    /// Whether a proposal was removed, or rests on a sentence that a removed memory quoted.
    /// `passage` gives the whole sentences in which its own quote stands.
    pub fn block(&self, record: &Record, passage: impl FnOnce() -> String) -> bool {
        let (source, said_at) = (&record.provenance.source, record.updated_at);
        // An export may be edited and read back after a clear, but not after a purge.
        let was_purged = !self.purged.is_empty()
            && self.purged.get(&record.fingerprint()) >= Some(&record.created_at);
        if was_purged
            || self.name(&record.scope, &record.text, said_at)
            || self.repeat_quote_of(record)
        {
            return true;
        }
        let Some(turn) = turn_of(source) else { return false };
        if self.whole_turns.get(&turn) >= Some(&said_at) {
            return true;
        }
        let session = turn_of(&Source { turn: None, ..source.clone() }).unwrap_or_default();
        let removed = [turn, session].map(|it| self.quoted_in_turn.get(&it)).into_iter();
        let mut removed = removed.flatten().flatten().filter(|(_, at)| *at >= said_at).peekable();
        let passage = removed.peek().map(|_| normalise(&passage())).unwrap_or_default();
        // A sentence that has been masked since is no longer the one that was quoted.
        let is_masked = record.provenance.quote.as_ref().unwrap_or(&record.text).contains(BLANK);
        removed.any(|(quoted, _)| is_masked || quoted.stands_in(&passage))
    }

    /// In another session only the very same sentences count: "use npm" also stands in its denial.
    fn repeat_quote_of(&self, record: &Record) -> bool {
        let is_removed = |sentence| {
            let key = (record.scope.mark().to_owned(), sentence);
            self.quoted_in_scope.get(&key) >= Some(&record.updated_at)
        };
        !self.quoted_in_scope.is_empty()
            && record.provenance.quoted_words().any(|quote| {
                let sentences = Quoted::sentences_of(quote);
                !sentences.is_empty() && sentences.into_iter().all(is_removed)
            })
    }

    fn add(&mut self, Tombstone { statement, turn, at, purged, deleted, moved }: Tombstone) {
        match statement {
            Statement::Format1 { text } => {
                self.has_format_1 = true;
                keep_latest(&mut self.statements, text, at);
                if let Some(turn) = turn {
                    keep_latest(&mut self.whole_turns, turn, at);
                }
            }
            Statement::Quoting { statement, scope, quoted } => {
                if purged.is_some() {
                    keep_latest(&mut self.purged, statement.clone(), at);
                }
                if let Some(mark) = moved {
                    keep_latest(&mut self.moved, (mark, statement.clone()), at);
                }
                self.deleted
                    .extend(deleted.map(|mark| (mark, (scope.clone(), statement.clone(), at))));
                keep_latest(&mut self.statements, statement, at);
                if let Some(turn) = turn {
                    let in_turn = self.quoted_in_turn.entry(turn).or_default();
                    in_turn.extend(quoted.iter().map(|sentence| (sentence.clone(), at)));
                }
                for sentence in quoted {
                    keep_latest(&mut self.quoted_in_scope, (scope.clone(), sentence), at);
                }
            }
        }
    }
}

fn keep_latest<K: Eq + Hash>(times: &mut HashMap<K, Time>, key: K, at: Time) {
    let latest = times.entry(key).or_insert(at);
    *latest = at.max(*latest);
}

impl FromIterator<Removal> for Tombstones {
    fn from_iter<I: IntoIterator<Item = Removal>>(removals: I) -> Self {
        let mut all = Self::default();
        for removal in removals {
            match removal {
                Removal::Tombstone(tombstone) => all.add(tombstone),
                Removal::CutOff(it) => keep_latest(&mut all.cut_offs, it.cut_off, it.at),
                Removal::Reprieve(it) => keep_latest(&mut all.reprieves, it.kept, it.at),
            }
        }
        all
    }
}
