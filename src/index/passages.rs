//! Texts that are matched on their own, and their terms. The store's index and that of the sessions
//! both have these tables.

use std::ops::Range;

use chrono::Datelike;
use rusqlite::{Connection, OptionalExtension, params};

use super::ScopeKey;
use crate::error::Result;
use crate::language::{self, Form};
use crate::time::{self, Time};

pub const SCHEMA: &str = include_str!("passages.sql");

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Role {
    Memory,
    Turn,
}

impl Role {
    /// What a term of the text is stored behind, so that a query reads no postings of another scope
    /// or role.
    pub fn text_prefix(self, scope: ScopeKey) -> String {
        format!("{scope}{}", if self == Self::Memory { 'm' } else { 't' })
    }

    /// The same for a term of the date.
    pub fn date_prefix(self, scope: ScopeKey) -> String {
        format!("{scope}{}", if self == Self::Memory { 'n' } else { 'u' })
    }
}

#[derive(Debug, Clone)]
pub struct Passage {
    pub id: i64,
    /// A memory, or a session.
    pub file: i64,
    /// Among those of its file.
    pub place: u32,
    pub span: Range<usize>,
    /// In terms.
    pub length: f64,
    pub role: Role,
    pub said: Time,
    pub expires: Option<Time>,
}

/// A passage on its way in.
pub struct Cut {
    pub scope: ScopeKey,
    pub role: Role,
    pub place: u32,
    pub span: Range<usize>,
    pub said: Time,
    pub expires: Option<Time>,
    pub terms: String,
    pub length: u32,
}

impl Cut {
    pub fn new<'a>(
        scope: ScopeKey,
        role: Role,
        texts: impl Iterator<Item = &'a str>,
        said: Time,
    ) -> Self {
        let (text_prefix, date_prefix) = (role.text_prefix(scope), role.date_prefix(scope));
        let (mut terms, mut length) = (String::new(), 0);
        for text in texts {
            terms.reserve(text.len());
            language::each_term(text, |term, form| {
                terms.extend([&text_prefix, term, " "]);
                length += u32::from(form != Form::Compound);
            });
        }
        language::each_term(&date_in_words(said), |term, _| {
            terms.extend([&date_prefix, term, " "])
        });
        Self { scope, role, place: 0, span: 0..0, said, expires: None, terms, length }
    }
}

fn date_in_words(time: Time) -> String {
    let (name, short) = (time.format("%B").to_string(), time.format("%b").to_string());
    let iso = time.format("%Yx%mx%d %Yx%m");
    format!(
        "{} {name} {} {} {iso}",
        time.day(),
        if short == name { "" } else { &short },
        time.year()
    )
}

/// The id for the next passage.
pub fn next_id(db: &Connection) -> Result<i64> {
    Ok(db.query_row("SELECT coalesce(max(id), 0) + 1 FROM passages", [], |row| row.get(0))?)
}

/// Adds passages, each with its file, under the ids from [`next_id`] on.
pub fn insert(db: &Connection, cuts: &[(i64, &Cut)]) -> Result<()> {
    let first = next_id(db)?;
    let mut add =
        db.prepare_cached("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for ((file, cut), id) in cuts.iter().zip(first..) {
        add.execute(params![
            id,
            file,
            cut.place,
            cut.span.start as i64,
            cut.span.end as i64,
            cut.length,
            cut.role as u8,
            cut.said.timestamp_millis(),
            cut.expires.map(|end| end.timestamp_millis()),
            cut.scope
        ])?;
        count(db, cut.scope, *file, cut.role, 1, cut.length.into())?;
    }
    // In one run, since FTS5 writes out what it has gathered whenever another table changes.
    let mut add = db.prepare_cached("INSERT INTO terms (rowid, text) VALUES (?, ?)")?;
    for ((_, cut), id) in cuts.iter().zip(first..) {
        add.execute((id, &cut.terms))?;
    }
    Ok(())
}

/// Removes the passages of a file from a place on.
pub fn delete(db: &Connection, file: i64, from: u32) -> Result<()> {
    let mut delete = db.prepare_cached(
        "DELETE FROM passages WHERE file = ? AND place >= ? RETURNING id, scope, role, length",
    )?;
    let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?, role_in(row, 2)?, row.get(3)?));
    let deleted: Vec<(i64, ScopeKey, Role, i64)> =
        delete.query_map((file, from), read)?.collect::<Result<_, _>>()?;
    for &(_, scope, role, length) in &deleted {
        count(db, scope, file, role, -1, -length)?;
    }
    for (id, ..) in deleted {
        db.prepare_cached("DELETE FROM terms WHERE rowid = ?")?.execute([id])?;
    }
    Ok(())
}

fn count(
    db: &Connection,
    scope: ScopeKey,
    file: i64,
    role: Role,
    passages: i64,
    length: i64,
) -> Result<()> {
    let sql = "INSERT INTO totals VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET passages = passages + ?3, length = length + ?4";
    db.prepare_cached(sql)?.execute((scope, role as u8, passages, length))?;
    if role == Role::Turn {
        let sql = "INSERT INTO session_lengths VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET length = length + ?3";
        db.prepare_cached(sql)?.execute((scope, file, length))?;
    }
    Ok(())
}

pub fn get(db: &Connection, id: i64) -> Result<Option<Passage>> {
    let read = |row: &rusqlite::Row| {
        Ok(Passage {
            id,
            file: row.get(1)?,
            place: row.get(2)?,
            span: row.get::<_, u32>(3)? as usize..row.get::<_, u32>(4)? as usize,
            length: row.get(5)?,
            role: role_in(row, 6)?,
            said: time::from_millis(row.get(7)?),
            expires: row.get::<_, Option<i64>>(8)?.map(time::from_millis),
        })
    };
    Ok(db
        .prepare_cached("SELECT * FROM passages WHERE id = ?")?
        .query_row([id], read)
        .optional()?)
}

pub fn role_in(row: &rusqlite::Row, column: usize) -> rusqlite::Result<Role> {
    Ok(Role::from_repr(row.get(column)?).unwrap_or(Role::Memory))
}
