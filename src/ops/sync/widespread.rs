//! Offers a rule that the user has said in several projects as a global one. Only they may widen it.

use std::collections::{BTreeSet, HashMap};

use crate::error::Result;
use crate::extract::rules;
use crate::gate::{Outcome, SAID_IN, Transition};
use crate::language::stance;
use crate::ops::Memory;
use crate::record::{Channel, Proposal, Provenance, Record, Scope, Selection, Speaker};
use crate::store::Operation;
use crate::time;

const MIN_PROJECTS: usize = 3;
/// In the local state: the commit at which it last looked.
const LOOKED_AT: &str = "widespread.looked-at";
/// A term that more rules than this have says little of which are alike.
const MAX_RULES_PER_TERM: usize = 200;

/// Returns how many it has put up for review.
pub fn offer(memory: &Memory) -> Result<usize> {
    let (local, head) = (memory.store.local(), memory.store.head()?);
    if local.get(LOOKED_AT).as_ref() == Some(&head)
        || memory.projects()?.stored().count() < MIN_PROJECTS
    {
        return Ok(0);
    }
    let records = memory.index().catalogue(&Selection::All)?.records;
    let (offers, mut offered) = (offers_among(&records), 0);
    if !offers.is_empty() {
        memory.change(&Selection::Only(vec![Scope::Global]), &Operation::Sync, None, |gate| {
            gate.heed(memory.store.tombstones()?);
            let outcomes = offers
                .into_iter()
                .map(|record| gate.propose(Proposal { record, channel: Channel::Model }));
            offered = outcomes.filter(|it| matches!(it, Ok((Outcome::Held, _)))).count();
            Ok(Vec::new())
        })?;
    }
    local.put(LOOKED_AT, &head).map(|()| offered)
}

fn offers_among(records: &[Record]) -> Vec<Record> {
    let is_rule = |it: &&Record| {
        it.scope != Scope::Global
            && it.is_in_force(time::now())
            && it.provenance.is_users_word()
            && (it.kind.is_rule() || rules::reads_as_order(&it.text))
    };
    let mut rules: Vec<&Record> = records.iter().filter(is_rule).collect();
    // The shortest wording has least of its own project in it.
    rules.sort_by_key(|rule| (rule.text.len(), rule.created_at));
    let terms: Vec<_> = rules.iter().map(|rule| stance::subject_terms(&rule.text)).collect();
    let mut by_term: HashMap<&String, Vec<usize>> = HashMap::new();
    for (at, terms) in terms.iter().enumerate() {
        terms.iter().for_each(|term| by_term.entry(term).or_default().push(at));
    }

    // In any status: one that the user has rejected is not offered again.
    let mut global: Vec<Record> =
        records.iter().filter(|it| it.scope == Scope::Global).cloned().collect();
    let known = global.len();
    for (at, rule) in rules.iter().enumerate() {
        let sharing =
            terms[at].iter().map(|term| &by_term[term]).filter(|it| it.len() <= MAX_RULES_PER_TERM);
        let sharing: BTreeSet<usize> = sharing.flatten().copied().collect();
        let alike =
            sharing.into_iter().filter(|&other| stance::are_alike(&terms[at], &terms[other]));
        let alike: Vec<&Record> = alike
            .map(|it| rules[it])
            .filter(|it| !stance::reverses(&rule.text, &it.text))
            .collect();
        let projects = alike.iter().map(|it| &it.scope).collect::<BTreeSet<_>>().len();
        if projects >= MIN_PROJECTS
            && !global
                .iter()
                .any(|it| alike.iter().any(|rule| stance::restates(&it.text, &rule.text)))
        {
            let said_at = alike.iter().map(|it| it.updated_at).max().unwrap_or(rule.updated_at);
            let mut offer = Record {
                kind: rule.kind,
                provenance: Provenance::new(Speaker::Unknown, Channel::Rules),
                extra: [(SAID_IN.to_owned(), projects.into())].into_iter().collect(),
                ..Record::new(&rule.text, Scope::Global, said_at)
            };
            Transition::Hold.apply(&mut offer);
            global.push(offer);
        }
    }
    global.split_off(known)
}
