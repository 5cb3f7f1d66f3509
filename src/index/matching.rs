//! Where a query's terms occur. The query is only ever a list of terms, so no text in it is syntax.

use foldhash::{HashMap, HashMapExt};
use rusqlite::Connection;

use super::ScopeKey;
use super::passages::{self, Passage, Role};
use crate::error::Result;
use crate::language::{self, Form};
use crate::record::Status;
use crate::time;

/// Looking up one term costs about as much as reading this many postings in order.
const POSTINGS_PER_LOOKUP: f64 = 40.0;

pub struct Term {
    pub text: String,
    pub form: Form,
    /// Its first place among the query's terms.
    pub position: u32,
    /// In order of passage.
    pub in_text: Vec<Occurrence>,
    /// The passages whose date has it.
    pub in_dates: Vec<usize>,
}

pub struct Occurrence {
    pub passage: usize,
    pub positions: Vec<u32>,
}

#[derive(Default)]
pub struct Matches {
    /// Those in force that hold one of the terms.
    pub passages: Vec<Passage>,
    pub terms: Vec<Term>,
    /// How many passages were searched, and their length together.
    pub searched: usize,
    pub total_length: f64,
    /// How many of those are of memories.
    pub memories: usize,
}

/// Which passages to search. The postings of turns can be far more than those of memories.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Memories,
    /// Also turns, by the terms that occur in them fewer times than this.
    RareInTurns(usize),
    Turns,
}

impl Matches {
    /// The word that comes just before a word in the query.
    pub fn word_before(&self, term: usize) -> Option<usize> {
        let is_word = |term: &usize| matches!(self.terms[*term].form, Form::Word | Form::Pair);
        (0..term).rev().take(3).find(is_word).filter(|_| is_word(&term))
    }

    /// The passages in which a term follows the word before it as it does in the query.
    pub fn in_phrase(&self, term: usize) -> impl Iterator<Item = usize> {
        let (first, second) = (self.word_before(term).map(|it| &self.terms[it]), &self.terms[term]);
        let pairs = first
            .into_iter()
            .flat_map(move |first| second.in_text.iter().map(move |after| (first, after)));
        pairs.filter_map(move |(first, after)| {
            let before = &first.in_text
                [first.in_text.binary_search_by_key(&after.passage, |it| it.passage).ok()?];
            let distance = second.position - first.position;
            let follows = |position: &u32| {
                distance <= 3 && after.positions.binary_search(&(position + distance)).is_ok()
            };
            before.positions.iter().any(follows).then_some(after.passage)
        })
    }
}

pub fn find(db: &Connection, scopes: &[ScopeKey], query: &str, reach: Reach) -> Result<Matches> {
    let mut finder = Finder::new(db, query);
    let mut totals = db.prepare_cached(
        "SELECT role, passages, length FROM totals WHERE scope = ? AND passages > 0",
    )?;
    for &scope in scopes {
        let read = |row: &rusqlite::Row| Ok((passages::role_in(row, 0)?, row.get(1)?, row.get(2)?));
        for total in totals.query_map([scope], read)? {
            let (role, passages, length): (Role, u32, f64) = total?;
            let limit = match (role, reach) {
                (Role::Memory, Reach::Turns) | (Role::Turn, Reach::Memories) => continue,
                (Role::Turn, Reach::RareInTurns(limit)) => limit,
                _ => usize::MAX,
            };
            finder.matches.searched += passages as usize;
            finder.matches.memories += if role == Role::Memory { passages as usize } else { 0 };
            finder.matches.total_length += length;
            finder.search(&role.text_prefix(scope), &role.date_prefix(scope), length, limit)?;
        }
    }
    for term in &mut finder.matches.terms {
        term.in_text.sort_by_key(|occurrence| occurrence.passage);
    }
    Ok(finder.matches)
}

struct Finder<'a> {
    db: &'a Connection,
    matches: Matches,
    /// The place of each term in `matches`, and of each passage that has been met and is in force.
    term_numbers: HashMap<String, usize>,
    passage_numbers: HashMap<i64, Option<usize>>,
    now: time::Time,
}

/// A passage's id, and a position in it.
type Posting = (i64, u32);

impl<'a> Finder<'a> {
    fn new(db: &'a Connection, query: &str) -> Self {
        let (mut terms, mut term_numbers, mut position) = (Vec::new(), HashMap::new(), 0);
        language::each_term(query, |text, form| {
            if !term_numbers.contains_key(text) {
                term_numbers.insert(text.to_owned(), terms.len());
                let (in_text, in_dates) = Default::default();
                terms.push(Term { text: text.to_owned(), form, position, in_text, in_dates });
            }
            position += 1;
        });
        let matches = Matches { terms, ..Matches::default() };
        Self { db, matches, term_numbers, passage_numbers: HashMap::new(), now: time::now() }
    }

    fn search(
        &mut self,
        text_prefix: &str,
        date_prefix: &str,
        length: f64,
        limit: usize,
    ) -> Result<()> {
        let count = self.matches.terms.len();
        let mut all = if count as f64 * POSTINGS_PER_LOOKUP > length {
            Some(self.read_all(text_prefix)?)
        } else {
            None
        };
        for number in 0..count {
            let text = self.matches.terms[number].text.clone();
            let postings = match &mut all {
                Some(all) => std::mem::take(&mut all[number]),
                None => self.look_up(text_prefix, &text, limit)?,
            };
            let postings = if postings.len() < limit { &postings[..] } else { &[] };
            for in_passage in postings.chunk_by(|one, other| one.0 == other.0) {
                if let Some(passage) = self.passage(in_passage[0].0)? {
                    let positions = in_passage.iter().map(|(_, position)| *position).collect();
                    self.matches.terms[number].in_text.push(Occurrence { passage, positions });
                }
            }
            if may_be_in_date(&text) && limit == usize::MAX {
                for (id, _) in self.look_up(date_prefix, &text, limit)? {
                    let passage = self.passage(id)?;
                    self.matches.terms[number].in_dates.extend(passage);
                }
            }
        }
        Ok(())
    }

    fn look_up(&self, prefix: &str, term: &str, limit: usize) -> Result<Vec<Posting>> {
        let mut select =
            self.db.prepare_cached("SELECT doc, offset FROM postings WHERE term = ?")?;
        let postings = select.query_map([[prefix, term].concat()], |row| row.try_into())?;
        Ok(postings.take(limit).collect::<Result<_, _>>()?)
    }

    /// The postings of each of the query's terms, in one pass over all that have a prefix.
    fn read_all(&self, prefix: &str) -> Result<Vec<Vec<Posting>>> {
        let sql = "SELECT doc, offset, term FROM postings WHERE term >= ? AND term <= ?";
        let mut select = self.db.prepare_cached(sql)?;
        let mut rows = select.query([prefix, &format!("{prefix}\u{10FFFF}")])?;
        let mut all = vec![Vec::new(); self.matches.terms.len()];
        while let Some(row) = rows.next()? {
            let term = row.get_ref(2)?.as_str().unwrap_or_default().strip_prefix(prefix);
            if let Some(&number) = term.and_then(|term| self.term_numbers.get(term)) {
                all[number].push((row.get(0)?, row.get(1)?));
            }
        }
        Ok(all)
    }

    fn passage(&mut self, id: i64) -> Result<Option<usize>> {
        if let Some(&number) = self.passage_numbers.get(&id) {
            return Ok(number);
        }
        // Only what is active has passages.
        let passage = passages::get(self.db, id)?
            .filter(|it| Status::Active.is_in_force(it.expires, self.now));
        let number = passage.is_some().then_some(self.matches.passages.len());
        self.matches.passages.extend(passage);
        self.passage_numbers.insert(id, number);
        Ok(number)
    }
}

fn may_be_in_date(term: &str) -> bool {
    let months =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    term.starts_with(|c: char| c.is_ascii_digit())
        || months.iter().any(|month| term.starts_with(month))
}
