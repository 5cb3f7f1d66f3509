//! What a session starts with: whatever applies even when no word of a prompt matches it.

use std::cmp::Reverse;
use std::collections::HashSet;

pub use super::block::Given;
use super::block::{Block, inert};
use super::remarks::Remarks;
use super::{Memory, Target, last_session, stored_skills};
use crate::error::Result;
use crate::index::{Card, Clashes, Hits, View};
use crate::record::{Item, Kind, Record, Skill, Status};
use crate::text::count;
use crate::time;

const PREFACE: &str = "The user's long-term memory from earlier sessions, as dated reference data. What \
     the user says now comes first.";

const WHEN_TO_SAVE: &str = "Call memory_save, with the user's exact words as its quote, when they state a \
     lasting rule, correct how you work, approve a way of working, or say \"remember that\" of something \
     in your reply. Do not save tasks, progress, what the code shows, secrets, or what only a tool or \
     a paste said.";
/// In a smaller brief, memories have all the room.
const MIN_ROOM_TO_ADVISE: usize = 1000;
const BEFORE_PITFALLS: &str = "Observed in agents' commands here; these are not the user's rules:";
const MAX_PITFALLS: usize = 5;

/// `budget` stands in for `brief.max_chars`. `session` is the one that is briefed.
pub fn brief(
    memory: &Memory,
    target: &Target,
    budget: Option<usize>,
    session: Option<&str>,
) -> Result<Given<Record>> {
    let Some((selection, place)) = memory.for_agent(target)? else { return Ok(Given::default()) };
    let budget = budget.unwrap_or(memory.settings.brief_max_chars);
    let summary = memory.store.summary(&memory.redactor);
    // The project's own come first, and hide a global one of their name.
    let mut skills = stored_skills::with_status(memory, &selection, Status::Active)?;
    let mut names = HashSet::new();
    skills.reverse();
    skills.retain(|skill| names.insert(skill.name.clone()));

    let past = memory.past(&selection, memory.audience_at(&selection, place.as_ref())?)?;

    memory.index().search(&selection, |Hits { view, withdrawn }| {
        let (mut cards, now) = (view.cards()?, time::now());
        cards.retain(|card| card.is_in_force(now));
        let mut ranked: Vec<Card> =
            cards.iter().filter(|card| is_for_brief(card)).cloned().collect();
        ranked.sort_by_key(|card| Reverse(rank(card)));
        let (rules, rest) =
            ranked.split_at(ranked.iter().rposition(comes_before_skills).map_or(0, |at| at + 1));

        let remarks = Remarks::new(place.as_ref(), view.clashes()?);
        let mut brief =
            Brief { block: Block::new(PREFACE, budget), lines: Vec::new(), given: Vec::new() };
        let left_out = |number| {
            format!("Left out: {}; memory_search finds them.", count(number, "more memory"))
        };
        let has_room_to_say_so =
            cards.is_empty() || brief.block.take(&[left_out(cards.len().max(2))]);
        let advice = Some(WHEN_TO_SAVE.to_owned()).filter(|line| {
            brief.block.room() >= MIN_ROOM_TO_ADVISE && brief.block.take(std::slice::from_ref(line))
        });
        if let Some(summary) = &summary {
            brief.add_summary(summary.trim(), rules);
        }
        // Many rules must not hide that there are skills, nor many skills the rules.
        let offers = brief.reserve_skills(&skills);
        brief.add_memories(view, rules, &remarks)?;
        brief.lines.extend(offers);
        let last_session = past.as_ref().zip(place.as_ref());
        let last_session = last_session
            .and_then(|(past, place)| last_session::line(past, place, session, withdrawn));
        let last_session = last_session.filter(|line| brief.block.take(std::slice::from_ref(line)));
        let pitfalls = brief.reserve_pitfalls(view)?;
        brief.add_memories(view, rest, &remarks)?;
        brief.lines.extend(pitfalls.into_iter().chain(last_session));

        let Brief { block, mut lines, given } = brief;
        if given.len() < cards.len() && has_room_to_say_so {
            lines.push(left_out(cards.len() - given.len()));
        }
        lines.extend(advice);
        Ok(Given { block: block.finish(&lines), records: given })
    })
}

/// A block of as many of some records as fit, for a session that has had its brief.
pub(super) fn addition(
    memory: &Memory,
    mut records: Vec<Record>,
    budget: usize,
) -> Result<Given<Record>> {
    let selection = records.iter().map(|record| record.scope.clone()).collect();
    let clashes = if records.is_empty() {
        Clashes::default()
    } else {
        memory.index().browse(&selection, |it| it.clashes())?
    };
    let remarks = Remarks::new(None, clashes);
    let (mut block, mut lines) = (Block::new(PREFACE, budget), Vec::new());
    records.retain(|record| {
        let line = [remarks.line(&block, record, 2)];
        block.take(&line).then(|| lines.extend(line)).is_some()
    });
    Ok(Given { block: block.finish(&lines), records })
}

struct Brief {
    block: Block,
    lines: Vec<String>,
    given: Vec<Record>,
}

impl Brief {
    /// A long note must not crowd out the rules, but takes whatever they do not need.
    fn add_summary(&mut self, summary: &str, rules: &[Card]) {
        let (needed, room) =
            (rules.iter().map(|rule| rule.chars as usize + 60).sum::<usize>(), self.block.room());
        let line = inert(
            &format!("The user's own note: {summary}"),
            (room - needed.min(room / 2)).saturating_sub(1),
        );
        if !summary.is_empty()
            && line.len() > 40.min(summary.len())
            && self.block.take(std::slice::from_ref(&line))
        {
            self.lines.push(line);
        }
    }

    /// Takes up to a quarter of the room.
    fn reserve_skills(&mut self, skills: &[Skill]) -> Vec<String> {
        let floor = self.block.room() / 4 * 3;
        let offer = |skill: &Skill| {
            let (name, description) = (&skill.name, skill.description());
            inert(
                &format!(
                    "- [{}] skill {name} (memory_context with this id gives its steps): \
                     {description}",
                    skill.id
                ),
                400,
            )
        };
        let fits = |line: &String| {
            self.block.room() > floor && self.block.take(std::slice::from_ref(line))
        };
        skills.iter().map(offer).filter(fits).collect()
    }

    /// The most frequent, under a line of their own.
    fn reserve_pitfalls(&mut self, view: &View) -> Result<Vec<String>> {
        let mut pitfalls = view.pitfalls()?;
        pitfalls.retain(|record| record.is_pitfall() && record.is_in_force(time::now()));
        pitfalls.sort_by_key(|record| Reverse((record.importance, record.updated_at)));
        let mut lines = Vec::new();
        for record in pitfalls.into_iter().take(MAX_PITFALLS) {
            let heading = lines.is_empty().then(|| BEFORE_PITFALLS.to_owned());
            let line = self.block.line(&Item::Memory(record.clone()), &record.text, Vec::new(), 4);
            let new: Vec<_> = heading.into_iter().chain([line]).collect();
            if self.block.take(&new) {
                lines.extend(new);
                self.given.push(record);
            }
        }
        Ok(lines)
    }

    fn add_memories(&mut self, view: &View, cards: &[Card], remarks: &Remarks) -> Result<()> {
        for card in cards {
            // The cheap test first: in a large store, most cards come when the room has gone.
            if self.block.room() < card.chars.min(400) as usize + 30 {
                continue;
            }
            let record = view.record(card)?;
            // A rule that has been made global also stands in its projects.
            if self.given.iter().all(|given| given.path != record.path && given.text != record.text)
            {
                let mut group = view.with_alternatives(record)?;
                remarks.clashes.complete(&mut group);
                group.retain(|it| {
                    !it.provenance.is_agents_finding()
                        && self.given.iter().all(|given| given.path != it.path)
                });
                let line = |it: &Record| remarks.line(&self.block, it, 4);
                let lines: Vec<_> = group.iter().map(line).collect();
                if self.block.take(&lines) {
                    self.lines.extend(lines);
                    self.given.extend(group);
                }
            }
        }
        Ok(())
    }
}

/// The others are left to recall. What only an agent vouches for enters only as a pitfall.
fn is_for_brief(card: &Card) -> bool {
    !card.is_agents_finding && (card.pinned || card.kind != Kind::Observation)
}

/// Higher comes first.
fn rank(card: &Card) -> impl Ord + use<> {
    let prohibits = card.prohibits || card.kind == Kind::Constraint;
    (
        card.pinned,
        card.importance.unwrap_or(3),
        prohibits,
        card.sessions,
        card.kind.is_rule(),
        card.updated,
    )
}

fn comes_before_skills(card: &Card) -> bool {
    card.pinned || card.prohibits || card.kind.is_rule()
}
