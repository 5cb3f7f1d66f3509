//! Turns that are no longer true: they say what has since been retired or removed.

use std::cell::OnceCell;
use std::collections::HashSet;

use aho_corasick::AhoCorasick;

use super::view::View;
use crate::error::Result;
use crate::gate::Tombstones;
use crate::record::{Record, Scope, Source, Turn, normalise};
use crate::store::Store;

/// A shorter statement stands in too many turns by chance.
const MIN_STATEMENT_BYTES: usize = 12;

/// What it needs to judge a turn is read when the first one comes.
pub struct Withdrawn<'a> {
    view: &'a View<'a>,
    store: &'a Store,
    known: OnceCell<Known>,
}

struct Known {
    tombstones: Tombstones,
    /// The turns that retired memories came from.
    sources: HashSet<Source>,
    /// Finds the statements of retired memories, whose scopes follow in the same order.
    statements: AhoCorasick,
    scopes: Vec<Scope>,
}

impl<'a> Withdrawn<'a> {
    pub fn new(view: &'a View<'a>, store: &'a Store) -> Self {
        Self { view, store, known: OnceCell::new() }
    }

    pub fn covers(&self, turn: &Turn) -> Result<bool> {
        let Known { tombstones, sources, statements, scopes } = self.known()?;
        let says_retired = || {
            statements.find_overlapping_iter(&normalise(&turn.text)).any(|found| {
                [&turn.scope, &Scope::Global].contains(&&scopes[found.pattern().as_usize()])
            })
        };
        Ok(tombstones.withdraw(turn)
            || sources.contains(&without_agent(&turn.provenance.source))
            || !scopes.is_empty() && says_retired())
    }

    fn known(&self) -> Result<&Known> {
        if let Some(known) = self.known.get() {
            return Ok(known);
        }
        let (tombstones, retired) = (self.store.tombstones()?, self.view.retired()?);
        let statement = |record: &Record| (normalise(&record.text), record.scope.clone());
        let (statements, scopes): (Vec<_>, Vec<_>) = retired
            .iter()
            .map(statement)
            .filter(|(statement, _)| statement.len() >= MIN_STATEMENT_BYTES)
            .unzip();
        let statements = AhoCorasick::new(statements).expect("a store's memories fit in memory");
        let sources = retired.iter().map(|it| without_agent(&it.provenance.source)).collect();
        Ok(self.known.get_or_init(|| Known { tombstones, sources, statements, scopes }))
    }
}

fn without_agent(source: &Source) -> Source {
    Source { agent: None, ..source.clone() }
}
