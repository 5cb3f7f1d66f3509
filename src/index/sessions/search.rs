//! Finds turns by their words, by a file that they edited, or by an error that they met.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use rusqlite::OptionalExtension;

use super::read::Past;
use super::section;
use super::turn::{Label, PastTurn, file_name};
use crate::error::Result;
use crate::index::hits::{Hit, Query};
use crate::index::matching::{self, Reach};
use crate::index::withdrawn::Withdrawn;
use crate::index::{passages, rank};
use crate::language;
use crate::record::Item;
use crate::time::Time;

/// Of a long paste, only so many words are searched for an error.
const MAX_WORDS: usize = 3000;
/// More words than any signature has.
const WINDOW_WORDS: usize = 20;
const MAX_PATHS: usize = 8;
/// Of the turns that met an error, the latest ones that a recall looks at.
const MAX_POINTERS_TRIED: usize = 8;

/// A turn that may be a hit.
struct Candidate {
    id: i64,
    log: i64,
    said: Time,
    score: f64,
}

impl Past {
    /// The turns that edited a file or met an error that the query names come first.
    pub fn search(&self, query: &Query, withdrawn: &Withdrawn) -> Result<Vec<Hit>> {
        let (paths, errors) = (paths_in(query.words), self.errors_in(query.words)?);
        let names = paths.iter().map(|path| (Label::FileName, file_name(path)));
        let mut labelled = HashSet::default();
        for (kind, label) in names.chain(errors.iter().map(|it| (Label::Error, it.as_str()))) {
            labelled.extend(self.labelled(kind, label, u32::MAX)?);
        }
        let ranked = self.ranked(query.words)?;
        let exact =
            self.in_order(&labelled, &ranked, query.words.split_whitespace().count() > 1)?;
        let sql = "SELECT id FROM logs WHERE agent = ?";
        let logs: Option<HashSet<i64>> =
            query.agent.map(|agent| self.ids(sql, [agent])).transpose()?.map(HashSet::from_iter);

        let wanted = language::Wanted::of(query.words);
        let (mut hits, mut given) = (Vec::new(), HashSet::default());
        let candidates =
            exact.iter().map(|it| (it, true)).chain(ranked.iter().map(|it| (it, false)));
        for (Candidate { id, log, said, score }, is_exact) in candidates {
            if hits.len() == query.limit {
                break;
            }
            let is_in_reach =
                query.covers(*said) && logs.as_ref().is_none_or(|it| it.contains(log));
            if !is_in_reach || given.contains(id) {
                continue;
            }
            let Some(turn) = self.turn(*id, withdrawn)? else { continue };
            let found = match is_exact {
                true => section::after_error(&turn, &errors)
                    .or_else(|| section::of_edit(&turn, &paths))
                    .map(|section| (section, 1.0)),
                false => Some((section::best(&turn, &wanted), *score)),
            };
            if let Some((section, score)) = found {
                hits.push(Hit::new(Item::Turn(turn.as_turn()), score, section));
                given.insert(*id);
            }
        }
        Ok(hits)
    }

    /// The latest turn of another session that met an error which stands in a prompt.
    pub fn with_error_in(
        &self,
        prompt: &str,
        except_session: Option<&str>,
        withdrawn: &Withdrawn,
    ) -> Result<Option<PastTurn>> {
        for error in self.errors_in(prompt)?.iter().take(MAX_POINTERS_TRIED) {
            let mut turns = Vec::new();
            for id in self.labelled(Label::Error, error, MAX_POINTERS_TRIED as u32)? {
                turns.extend(self.turn(id, withdrawn)?);
            }
            turns.retain(|turn| Some(turn.session.as_str()) != except_session);
            if let Some(latest) = turns.into_iter().max_by_key(|turn| turn.said) {
                return Ok(Some(latest));
            }
        }
        Ok(None)
    }

    /// The turns from before some time whose prompts were typed, and that match some words best.
    pub fn like(
        &self,
        words: &str,
        limit: usize,
        before: Time,
        withdrawn: &Withdrawn,
    ) -> Result<Vec<PastTurn>> {
        let earlier = self.ranked(words)?.into_iter().filter(|it| it.said < before).take(4 * limit);
        let mut turns: Vec<PastTurn> = earlier
            .filter_map(|it| self.turn(it.id, withdrawn).transpose())
            .collect::<Result<_>>()?;
        // The rank counts replies too, which are far longer.
        let wanted = language::Wanted::of(words);
        turns.retain(|turn| turn.is_typed);
        turns.sort_by_cached_key(|turn| Reverse(wanted.count_in(turn.prompts())));
        turns.truncate(limit);
        Ok(turns)
    }

    fn ranked(&self, words: &str) -> Result<Vec<Candidate>> {
        let matches = matching::find(&self.db, &self.scopes, words, Reach::Turns)?;
        let candidate = |scored: rank::Scored| {
            let passage = &matches.passages[scored.passage];
            Candidate { id: passage.id, log: passage.file, said: passage.said, score: scored.score }
        };
        Ok(rank::turns(&self.db, &self.scopes, &matches)?.into_iter().map(candidate).collect())
    }

    /// Newest first, unless the query has more words by which to rank them.
    fn in_order(
        &self,
        ids: &HashSet<i64>,
        ranked: &[Candidate],
        by_rank: bool,
    ) -> Result<Vec<Candidate>> {
        let ranks = ranked.iter().filter(|it| by_rank && ids.contains(&it.id));
        let ranks: HashMap<i64, usize> = ranks.map(|it| it.id).zip(0..).collect();
        let mut candidates = Vec::new();
        for &id in ids {
            let passage = passages::get(&self.db, id)?;
            candidates.extend(passage.map(|it| Candidate {
                id,
                log: it.file,
                said: it.said,
                score: 1.0,
            }));
        }
        candidates.sort_by_key(|it| {
            (*ranks.get(&it.id).unwrap_or(&usize::MAX), Reverse((it.said, it.id)))
        });
        Ok(candidates)
    }

    /// The turns with a label, those that were indexed last first.
    fn labelled(&self, kind: Label, label: &str, limit: u32) -> Result<Vec<i64>> {
        let sql = "SELECT turn FROM labels WHERE (scope, kind, label) = (?, ?, ?) ORDER BY turn DESC LIMIT ?";
        let mut ids = Vec::new();
        for scope in &self.scopes {
            ids.extend(self.ids(sql, (scope, kind as u8, label, limit))?);
        }
        Ok(ids)
    }

    /// The signatures of known errors that stand anywhere in a text, longest first.
    fn errors_in(&self, text: &str) -> Result<Vec<String>> {
        let words: Vec<String> = language::steady_words(text).take(MAX_WORDS).collect();
        let sql = "SELECT label FROM labels WHERE scope = ? AND kind = ? AND label <= ?
            ORDER BY label DESC LIMIT 1";
        let (mut select, mut found) = (self.db.prepare_cached(sql)?, Vec::new());
        for start in 0..words.len().saturating_sub(2) {
            // A signature that the text goes on with from here sorts just before that text.
            let rest = words[start..words.len().min(start + WINDOW_WORDS)].join(" ") + " ";
            for scope in &self.scopes {
                let values = (scope, Label::Error as u8, &rest);
                let nearest: Option<String> =
                    select.query_row(values, |row| row.get(0)).optional()?;
                found.extend(nearest.filter(|signature| rest.starts_with(signature)));
            }
        }
        found.sort_by(|one, other| other.len().cmp(&one.len()).then(one.cmp(other)));
        found.dedup();
        Ok(found)
    }
}

/// The words of a query that may be paths, without quotes or a line's number.
fn paths_in(query: &str) -> Vec<&str> {
    let words = query.split_whitespace().map(|word| {
        let word = word.trim_matches(|c| "`'\"()[],;?@".contains(c)).trim_end_matches('.');
        let is_line_number =
            |number: &str| number.bytes().all(|it| it.is_ascii_digit() || it == b':');
        let path =
            word.split_once(':').filter(|(_, it)| is_line_number(it)).map_or(word, |it| it.0);
        path.trim_start_matches("./")
    });
    let paths = words.filter(|word| word.contains(['/', '.']));
    // A name such as `Makefile`, or one with spaces, counts if it is the whole query.
    paths.take(MAX_PATHS).chain([query.trim()]).collect()
}
