//! Brings the index up to date with the files of some scopes.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;
use rusqlite::{Connection, TransactionBehavior, params};

use super::{ScopeKey, passages, sections};
use crate::error::Result;
use crate::files;
use crate::language::stance;
use crate::platform;
use crate::record::{Item, Scope, Selection};
use crate::redact::Redactor;
use crate::store::Store;
use crate::store::layout::{self, Listed, Listing};
use crate::time::Time;

/// Files are read this many at a time, which bounds memory.
const BATCH: usize = 512;

/// Returns the selected scopes that hold anything, with their keys.
pub fn refresh(
    db: &mut Connection,
    store: &Store,
    selection: &Selection,
    listing: &Listing,
    redactor: &Redactor,
) -> Result<Vec<(ScopeKey, Scope)>> {
    let mut on_disk: BTreeMap<Scope, Vec<&Listed>> = BTreeMap::new();
    // A folder's files are listed together.
    for items in listing.items.chunk_by(|one, other| one.folder() == other.folder()) {
        let records =
            items.iter().filter(|item| item.metadata.is_file() && layout::is_record(&item.path));
        if let Some(first) = records.clone().next() {
            on_disk.entry(Scope::of_path(&first.path)).or_default().extend(records);
        }
    }
    let indexed: HashMap<_, _> = known(db, selection)?.into_iter().collect();
    for scope in indexed.keys() {
        on_disk.entry(scope.clone()).or_default();
    }

    let mut scopes = Vec::new();
    for (scope, items) in on_disk {
        let sum = items.iter().copied().map(stamp).fold(0, i64::wrapping_add);
        let key = match indexed.get(&scope) {
            Some(&(key, stamp)) if stamp == sum => key,
            _ => update(db, store, &scope, &items, listing.started, redactor)?,
        };
        scopes.push((key, scope));
    }
    Ok(scopes)
}

/// The selected scopes that the index has, each with its key and stamp.
pub fn known(db: &Connection, selection: &Selection) -> Result<Vec<(Scope, (ScopeKey, i64))>> {
    let read = |row: &rusqlite::Row| {
        Ok((Scope::of_folder(&row.get::<_, String>(0)?), (row.get(1)?, row.get(2)?)))
    };
    let mut known: Vec<_> = db
        .prepare("SELECT name, id, stamp FROM scopes")?
        .query_map([], read)?
        .collect::<Result<_, _>>()?;
    known.retain(|(scope, _)| selection.contains(scope));
    known.sort();
    Ok(known)
}

fn stamp(item: &Listed) -> i64 {
    let mut hasher = DefaultHasher::new();
    (&item.path, files::stamp(&item.metadata)).hash(&mut hasher);
    hasher.finish() as i64
}

/// A file written within one tick of the file system's clock could change again and keep its stamp.
fn is_settled(item: &Listed, now: Time) -> bool {
    let (seconds, nanoseconds) = platform::stat(&item.metadata).changed;
    let tick = if nanoseconds == 0 { 2000 } else { platform::CLOCK_TICK_MILLIS };
    (now.timestamp_millis() - (seconds * 1000 + nanoseconds / 1_000_000)).abs() > tick
}

fn update(
    db: &mut Connection,
    store: &Store,
    scope: &Scope,
    items: &[&Listed],
    now: Time,
    redactor: &Redactor,
) -> Result<ScopeKey> {
    let db = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let noted = |item: &Listed| if is_settled(item, now) { stamp(item) } else { !stamp(item) };
    let upsert = "INSERT INTO scopes (name, stamp) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET \
         stamp = ?2 RETURNING id";
    let sum = items.iter().copied().map(noted).fold(0, i64::wrapping_add);
    let key: ScopeKey = db.query_row(upsert, params![scope.to_string(), sum], |row| row.get(0))?;

    let mut known: HashMap<String, (i64, i64)> = db
        .prepare("SELECT path, id, stamp FROM files WHERE scope = ?")?
        .query_map([key], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?
        .collect::<rusqlite::Result<_>>()?;
    let is_current =
        |item: &&Listed| known.get(&item.path).is_some_and(|&(_, noted)| noted == stamp(item));
    let (current, changed): (Vec<&Listed>, Vec<&Listed>) =
        items.iter().copied().partition(is_current);
    for item in &current {
        known.remove(&item.path);
    }
    for (file, _) in known.into_values() {
        passages::delete(&db, file, 0)?;
        db.prepare_cached("DELETE FROM words WHERE file = ?")?.execute([file])?;
        db.prepare_cached("DELETE FROM files WHERE id = ?")?.execute([file])?;
    }

    let prepare = |item: &&Listed| {
        store
            .read(item, redactor)
            .map(|record| (sections::cut(&record, key), json_of(&record), record))
    };
    for batch in changed.chunks(BATCH) {
        // A few files do not repay starting the threads.
        let prepared: Vec<_> = if batch.len() < 8 {
            batch.iter().map(prepare).collect()
        } else {
            batch.par_iter().map(prepare).collect()
        };
        let mut cut = Vec::new();
        for (item, prepared) in batch.iter().zip(&prepared) {
            let (stamp, modified) =
                (noted(item), files::modified(&item.metadata).timestamp_millis());
            match prepared {
                Ok((passages, json, record)) => {
                    let file = insert(&db, key, stamp, record, json)?;
                    cut.extend(passages.iter().map(|passage| (file, passage)));
                }
                Err(fault) => {
                    let sql = "INSERT INTO files (scope, path, stamp, modified, fault) VALUES \
                         (?, ?, ?, ?, ?)";
                    db.execute(
                        sql,
                        params![key, redactor.without_secrets(&item.path), stamp, modified, fault],
                    )?;
                }
            }
        }
        passages::insert(&db, &cut)?;
    }
    db.commit()?;
    Ok(key)
}

fn insert(
    db: &Connection,
    scope: ScopeKey,
    stamp: i64,
    item: &Item,
    json: &Option<String>,
) -> Result<i64> {
    let record = item.as_record();
    let mut insert = db.prepare_cached(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, \
         lower(?), ?, NULL, ?)",
    )?;
    let file = insert.insert(params![
        scope,
        record.path,
        stamp,
        item.memory().map_or(super::CAPTURE, |record| record.kind as u8),
        record.status as u8,
        record.created_at.timestamp_millis(),
        record.updated_at.timestamp_millis(),
        record.expires_at.map(|end| end.timestamp_millis()),
        record.pinned,
        record.importance,
        record.provenance.is_agents_finding(),
        !item.is_conversation() && stance::prohibits(&record.text),
        record.provenance.sessions() as u32,
        record.text.chars().count() as u32,
        record.id.as_str(),
        !record.may_replace.is_empty(),
        json
    ])?;
    if !item.is_conversation() {
        let labels = record.key.iter().chain(&record.tags).map(String::as_str);
        let words: Vec<_> =
            [record.text.as_str(), record.id.as_str()].into_iter().chain(labels).collect();
        db.prepare_cached("INSERT INTO words VALUES (?, ?)")?
            .execute((file, words.join("\n").to_lowercase()))?;
    }
    Ok(file)
}

fn json_of(item: &Item) -> Option<String> {
    match item {
        Item::Capture(capture) => serde_json::to_string(capture).ok(),
        memory => serde_json::to_string(memory).ok(),
    }
}
