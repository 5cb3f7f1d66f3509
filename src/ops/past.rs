//! Past turns, from the session index and from captures.

use super::{Memory, sync};
use crate::error::{Error, Result};
use crate::index::sessions::Past;
use crate::index::{Hits, Withdrawn};
use crate::record::{Item, Scope, Selection, Turn, capture};

/// Who is to be given turns.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Audience {
    User,
    Agent,
    /// An agent of a project under `model.exclude`, which is given none.
    ExcludedAgent,
}

impl Memory {
    /// The index as it is, for a prompt or a brief, which cannot wait for it to be built.
    pub(super) fn past(&self, selection: &Selection, audience: Audience) -> Result<Option<Past>> {
        if !self.settings.sessions_index || audience == Audience::ExcludedAgent {
            return Ok(None);
        }
        Ok(Past::open(&self.session_index()?, selection, audience == Audience::Agent))
    }

    /// Answers from the index, which is built first if it is stale or damaged. `None` if there is
    /// none to be had.
    pub(super) fn ask_past<T>(
        &self,
        selection: &Selection,
        audience: Audience,
        ask: impl Fn(&Past) -> Result<T>,
    ) -> Result<Option<T>> {
        let answer = self.past(selection, audience)?.as_ref().map(&ask);
        match answer {
            Some(Err(Error::Index(_))) => self.session_index()?.delete()?,
            Some(answer) => return answer.map(Some),
            None if audience == Audience::ExcludedAgent => return Ok(None),
            None if !self.settings.sessions_index => {
                return self.drop_stale_session_index().or(Ok(())).map(|()| None);
            }
            None => {}
        }
        // Memories are still found in a store that cannot be written.
        sync::fill_session_index(self).ok();
        self.past(selection, audience)?.as_ref().map(ask).transpose()
    }
}

/// The projects that have indexed turns, and perhaps no memory.
pub fn scopes(memory: &Memory) -> Result<Vec<Scope>> {
    let past = memory.past(&Selection::All, Audience::User)?;
    Ok(past.and_then(|past| past.scopes_with_turns().ok()).unwrap_or_default())
}

/// The turn with an id, between its neighbours. Empty if the id is no turn's.
pub fn around(
    memory: &Memory,
    id: &str,
    selection: &Selection,
    audience: Audience,
) -> Result<Vec<Turn>> {
    let parts =
        id.trim().rsplit_once('.').and_then(|(handle, it)| Some((handle, it.parse().ok()?)));
    let Some((handle, number)) = parts.filter(|_| audience != Audience::ExcludedAgent) else {
        return Ok(Vec::new());
    };
    memory.index().search(selection, |Hits { view, withdrawn }| {
        if let Some(Item::Capture(capture)) = view.named(handle)?.pop() {
            return captured_around(&capture, number, withdrawn);
        }
        let turns =
            memory.ask_past(selection, audience, |past| past.around(handle, number, withdrawn))?;
        Ok(turns.iter().flatten().map(|turn| turn.as_turn()).collect())
    })
}

fn captured_around(
    capture: &capture::Capture,
    number: u32,
    withdrawn: &Withdrawn,
) -> Result<Vec<Turn>> {
    let mut turns = Vec::new();
    for span in
        capture::turns(&capture.text).into_iter().filter(|it| it.number.abs_diff(number) <= 1)
    {
        let turn = capture.clone().into_turn(span.span, span.time);
        if !capture.status.is_retired() && !withdrawn.covers(&turn)? {
            turns.push(turn);
        }
    }
    let is_there = turns.iter().any(|turn| turn.provenance.source.turn == Some(number));
    Ok(if is_there { turns } else { Vec::new() })
}
