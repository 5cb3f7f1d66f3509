//! What people have typed, by project: the grounds on which a memory can be their word.

use rayon::prelude::*;

use super::place;
use super::scan::{self, News};
use crate::config::Pauses;
use crate::error::Result;
use crate::extract::check::Prompt;
use crate::ops::Memory;
use crate::panics;
use crate::record::{ProjectId, Scope};
use crate::sessions::{Depth, Reader, Session};

pub struct Typed {
    pub project: ProjectId,
    pub prompt: Prompt,
    /// Whether it lies outside `model.exclude`.
    pub may_be_sent: bool,
}

/// The prompts of whole sessions whose marks are wanted, oldest first. None is from an excluded
/// project, a scripted run, a period off, or a time that has been cut off.
pub fn read(
    memory: &Memory,
    sessions: &[Session],
    is_wanted: impl Fn(u64) -> bool + Sync,
) -> Result<Vec<Typed>> {
    let (pauses, tombstones) =
        (Pauses::follow(&memory.environment, true)?, memory.store.tombstones()?);
    let read = |reader: &mut Reader, session: &Session| {
        let mut reading = reader.read_all(session);
        // A bad reply must not hide the prompts after it.
        if reading.failure.is_some() {
            reading = Reader::new(&memory.redactor, Depth::Human).read_all(session);
        }
        let mut turns = std::mem::take(&mut reading.turns);
        turns.retain_mut(|turn| scan::was_said_while_on(turn, &pauses));
        turns.iter_mut().for_each(|turn| turn.keep_last_replies());
        News::of_excerpt(session.clone(), &reading, turns)
    };
    let mut read: Vec<News> = sessions
        .par_iter()
        .map_init(|| Reader::new(&memory.redactor, Depth::Conversation), read)
        .collect();
    read.sort_by_key(|news| (news.created, news.session.logs[0].born, news.session.logs[0].bytes));
    let mut projects = memory.projects()?;
    let placed = place::place(memory, &read, &[], &mut projects);
    projects.save_aliases()?;

    let of_turn = |placed: &place::Placed| {
        let earlier = placed.id.turn.checked_sub(1).map(|at| &placed.news.turns[at]);
        let prompts = || Prompt::of_turn(&placed.news.session, placed.turn, earlier, &is_wanted);
        let (project, may_be_sent) = (placed.place.project.clone(), placed.is_for_models);
        let prompts = panics::contain(prompts).unwrap_or_default().into_iter();
        prompts.map(move |prompt| Typed { project: project.clone(), prompt, may_be_sent })
    };
    let mut typed: Vec<Typed> =
        placed.par_iter().filter(|it| !it.is_scripted).flat_map_iter(of_turn).collect();
    // A fork repeats its parent's prompts, also those of a session that has been forgotten.
    let mut marks = scan::forgotten_marks(memory, &tombstones);
    typed.retain(|Typed { project, prompt, .. }| {
        let own = prompt.source.session.clone().unwrap_or_default();
        let (is_first, owner) = match marks.insert(prompt.mark, String::new()) {
            None => (true, own),
            Some(owner) => (!owner.is_empty(), owner),
        };
        is_first
            && !tombstones.cut_off(&Scope::Project(project.clone()), Some(&owner), prompt.said_at)
    });
    typed.sort_by_key(|it| it.prompt.said_at);
    Ok(typed)
}
