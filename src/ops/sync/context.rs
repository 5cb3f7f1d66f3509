//! What goes with new prompts in a request: the known memories, and earlier prompts like them.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::backlog::Backlog;
use super::prompts;
use crate::error::Result;
use crate::extract::check::Prompt;
use crate::extract::model::request;
use crate::index::Query;
use crate::index::sessions::PastTurn;
use crate::language::stance;
use crate::ops::Memory;
use crate::ops::past::Audience;
use crate::record::{ProjectId, Proposal, Record, Scope, Selection};
use crate::sessions::Session;
use crate::text;

/// Of the turns that a search finds for one prompt.
const MAX_TRIED: usize = 6;
const MAX_ALIKE: usize = 2;
const MIN_LIKENESS: f64 = 0.25;
const MAX_QUERY_CHARS: usize = 300;

/// What this run has proposed for a project, and its memories that are not retired. The user's word
/// comes first, and then what bears most on the prompts.
pub fn known(
    memory: &Memory,
    project: &ProjectId,
    prompts: &[Prompt],
    proposed: &[Proposal],
) -> Result<Vec<Record>> {
    let selection = Selection::seen_from(Scope::Project(project.clone()));
    let words: Vec<&str> = prompts.iter().map(|prompt| prompt.own.as_str()).collect();
    let words = words.join("\n");
    let (mut stored, ranked) = memory.index().search(&selection, |hits| {
        Ok((hits.view.memories()?, hits.memories(&Query::new(&words, 200))?))
    })?;
    stored.retain(|record| !record.status.is_retired() && !record.is_pitfall());
    // Personal data that waits for review goes nowhere.
    stored.retain(|record| {
        !record.status.awaits_review() || crate::gate::personal_data(record).is_none()
    });
    stored.sort_by_cached_key(|record| {
        let rank = ranked.iter().position(|hit| *hit.item.id() == record.id);
        (!record.provenance.is_users_word(), rank.unwrap_or(usize::MAX), Reverse(record.updated_at))
    });
    let mut texts: HashSet<String> = stored.iter().map(|record| record.text.clone()).collect();
    let proposed = proposed.iter().map(|it| &it.record).filter(|it| selection.contains(&it.scope));
    Ok(proposed.filter(|it| texts.insert(it.text.clone())).cloned().chain(stored).collect())
}

/// Prompts that an earlier run has sent and that resemble new ones, for up to so many tokens.
pub fn earlier(
    memory: &Memory,
    backlog: &Backlog,
    sessions: &[Session],
    project: &ProjectId,
    new: &[Prompt],
    mut tokens: u64,
) -> Result<Vec<Prompt>> {
    let selection = Selection::Only(vec![Scope::Project(project.clone())]);
    let Some(past) = memory.past(&selection, Audience::Agent)?.filter(|_| backlog.has_sent_any())
    else {
        return Ok(Vec::new());
    };
    // For each new prompt, the turns of other sessions whose prompts are most like it.
    let mut alike = memory.index().search(&selection, |hits| {
        let mut alike = Vec::new();
        for prompt in new {
            let words = text::cut(&prompt.own, MAX_QUERY_CHARS);
            let mut turns =
                past.like(&words, MAX_TRIED, prompt.said_at, &hits.withdrawn).unwrap_or_default();
            turns.retain(|turn| prompt.source.session.as_ref() != Some(&turn.session));
            let likeness =
                |turn: &PastTurn| turn.prompts().map(|it| likeness(&words, it)).fold(0.0, f64::max);
            let turns = turns.into_iter().map(|turn| (likeness(&turn), turn.session, turn.number));
            alike.extend(turns.filter(|(likeness, ..)| *likeness >= MIN_LIKENESS).take(MAX_ALIKE));
        }
        Ok(alike)
    })?;
    alike.sort_by(|one, other| other.0.total_cmp(&one.0));

    // From the logs, which also say whether each has been sent.
    let theirs: Vec<Session> =
        sessions.iter().filter(|it| alike.iter().any(|(_, id, _)| *id == it.id)).cloned().collect();
    let mut sent = prompts::read(memory, &theirs, |mark| backlog.was_sent(mark))?;
    let mut chosen = Vec::new();
    for (_, session, number) in alike {
        let is_it = |it: &mut prompts::Typed| {
            let source = &it.prompt.source;
            it.may_be_sent
                && source.session.as_ref() == Some(&session)
                && source.turn == Some(number)
        };
        for prompts::Typed { prompt, .. } in sent.extract_if(.., is_it) {
            if let Some(left) =
                tokens.checked_sub(request::tokens_of(&prompt) + request::HEADING_TOKENS)
            {
                tokens = left;
                chosen.push(prompt);
            }
        }
    }
    chosen.sort_by_key(|prompt| prompt.said_at);
    Ok(chosen)
}

/// The cosine of two prompts' sets of terms.
fn likeness(one: &str, other: &str) -> f64 {
    let [one, other] = [one, other].map(stance::subject_terms);
    one.intersection(&other).count() as f64 / ((one.len() * other.len()).max(1) as f64).sqrt()
}
