//! Keeps the text of the turns that a sync has read.

use rayon::prelude::*;

use super::Report;
use super::place::Placed;
use crate::error::Result;
use crate::gate::Tombstones;
use crate::local::Failure;
use crate::ops::Memory;
use crate::ops::capture::{Spoken, extend};
use crate::panics;
use crate::record::{Capture, Source};
use crate::sessions::{Message, Role, Turn};
use crate::store::Transaction;

pub fn capture(
    memory: &Memory,
    turns: &[&Placed],
    tombstones: &Tombstones,
    transaction: &mut Transaction,
    report: &mut Report,
) -> Result<()> {
    let is_kept = |message: &Message, turn: &Turn| match message.role {
        Role::Assistant => memory.settings.capture_assistant && !turn.is_confided,
        role => role == Role::Human,
    };
    let mut turns = turns.to_vec();
    turns.sort_by_key(|turn| (&turn.news.session.id, &turn.place.project));
    let sessions: Vec<_> = turns
        .chunk_by(|one, other| {
            one.id.session == other.id.session && one.place.project == other.place.project
        })
        .collect();
    let held = transaction.held();
    let files = sessions.par_iter().map(|turns| {
        let (scope, session) = (turns[0].place.scope(), &turns[0].news.session.id);
        // A subagent talks with its parent, not with the user.
        let spoken = turns
            .iter()
            .filter(|it| !it.news.is_subagents || it.turn.said_by(Role::Agent).next().is_none())
            .filter_map(|Placed { turn, .. }| {
                let messages: Vec<_> =
                    turn.messages.iter().filter(|it| is_kept(it, turn)).collect();
                Some(Spoken { number: turn.number, time: messages.first()?.time, messages })
            })
            .filter(|turn| !tombstones.cut_off(&scope, Some(session), turn.time));
        let source = Source { turn: None, ..turns[0].source() };
        let blank = Capture::new(scope.clone(), source, turns[0].news.created);
        panics::contain(|| extend(memory, &blank, spoken, tombstones, held))
    });
    for (turns, captured) in sessions.iter().zip(files.collect::<Vec<_>>()) {
        let Some((added, files)) = captured.transpose()? else {
            report.failed.push(Failure::passed_over(turns[0].log(), "the capture".to_owned()));
            continue;
        };
        report.captured += added;
        for (path, file) in &files {
            transaction.write(path, file);
        }
    }
    Ok(())
}
