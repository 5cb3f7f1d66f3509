//! A run that is held for review, and applied later without asking the model again.

use super::Options;
use super::backlog::Backlog;
use super::consult::Consulted;
use super::plan::Plan;
use super::scan::News;
use crate::error::Result;
use crate::extract::check::Prompt;
use crate::local::Preview;
use crate::ops::Memory;
use crate::record::{Channel, Proposal, Record, Scope};
use crate::sessions::Turn;
use crate::time;

/// Oldest first.
pub fn previews(memory: &Memory) -> Vec<Preview> {
    memory.store.local().previews()
}

/// A sync must not overtake a preview: the turns that one has read wait, and so do those after them.
pub fn leave_to_previews(plan: &mut Plan, previews: &[Preview]) {
    let is_held =
        |news: &News, mark| previews.iter().any(|it| it.covers(&news.session.key(), mark));
    for news in &plan.scan.read {
        if let Some(first) = news.turns.iter().map(Turn::mark).find(|&mark| is_held(news, mark)) {
            plan.left.insert(news.session.key(), first);
        }
    }
    plan.reserved = previews.iter().flat_map(|it| it.reflected.iter().copied()).collect();
    plan.keep_to_consumed_turns();
}

/// The turns that a plan has read, and what a model made of them.
pub fn of(plan: &Plan) -> Preview {
    let marks = |news: &News| (news.session.key(), news.turns.iter().map(Turn::mark).collect());
    let mut by_model: Vec<Record> =
        plan.consulted.proposals.iter().map(|it| it.record.clone()).collect();
    for record in &mut by_model {
        plan.memory.redactor.redact_fields(record);
    }
    Preview {
        created: time::now(),
        turns: plan.scan.read.iter().map(marks).collect(),
        by_model,
        reflected: plan.consulted.sent.clone(),
        ..Preview::default()
    }
}

/// Keeps a plan to the turns of a preview, with what the model said of them then. Later turns are
/// left unread.
pub fn replay(preview: &Preview, plan: &mut Plan, options: &Options) -> Result<()> {
    let is_covered = |news: &News, mark| preview.covers(&news.session.key(), mark);
    plan.turns.retain(|placed| is_covered(placed.news, placed.turn.mark()));
    let first_other =
        |news: &News| news.turns.iter().map(Turn::mark).find(|&mark| !is_covered(news, mark));
    plan.left = plan
        .scan
        .read
        .iter()
        .filter_map(|news| Some((news.session.key(), first_other(news)?)))
        .collect();
    // Its prompts say where each proposal belongs now, and whether it has been excluded or read since.
    plan.backlog =
        Backlog::read(plan.memory, options, &plan.scan.found, !preview.by_model.is_empty())?;
    let proposal = |record: &Record| {
        let quotes =
            |it: &Prompt| record.provenance.quotes.iter().any(|quote| quote.said_at == it.said_at);
        let (project, _) =
            plan.backlog.due.iter().find(|(_, prompts)| prompts.iter().any(quotes))?;
        let scope =
            record.scope.project().map_or(Scope::Global, |_| Scope::Project(project.clone()));
        Some(Proposal { record: Record { scope, ..record.clone() }, channel: Channel::Model })
    };
    let proposals = preview.by_model.iter().filter_map(proposal).collect();
    plan.consulted = Consulted { proposals, sent: preview.reflected.clone() };
    Ok(())
}
