//! The memories in force of which one may replace another. They are given together until the user
//! decides.

use std::cmp::Reverse;

use super::View;
use crate::error::Result;
use crate::record::Record;
use crate::time;

/// A memory, and the older ones that it may replace.
pub struct Clash {
    pub newer: Record,
    pub older: Vec<Record>,
}

/// Oldest first.
#[derive(Default)]
pub struct Clashes(pub Vec<Clash>);

impl View<'_> {
    pub fn clashes(&self) -> Result<Clashes> {
        let (mut clashes, now) = (Vec::new(), time::now());
        for newer in self.select("may_replace", &[])? {
            let mut older = self.linked(&newer, &newer.may_replace)?;
            older.retain(|older| newer.is_in_clash_with(older, now));
            if !older.is_empty() {
                clashes.push(Clash { newer, older });
            }
        }
        clashes.sort_by_key(|clash| clash.newer.updated_at);
        Ok(Clashes(clashes))
    }
}

impl Clashes {
    /// The latest memory that may replace a record.
    pub fn successor_of(&self, record: &Record) -> Option<&Record> {
        let names_it = |clash: &&Clash| clash.older.iter().any(|older| older.path == record.path);
        self.0.iter().rfind(names_it).map(|clash| &clash.newer)
    }

    /// The memories that a record may replace.
    pub fn older_than<'a>(&'a self, record: &Record) -> impl Iterator<Item = &'a Record> {
        self.0.iter().filter(|clash| clash.newer.path == record.path).flat_map(|clash| &clash.older)
    }

    /// Adds to a group the memories that its first may replace, or be replaced by. Then the newest
    /// comes first.
    pub fn complete(&self, group: &mut Vec<Record>) {
        let Some(record) = group.first() else { return };
        let mut others: Vec<Record> =
            self.older_than(record).chain(self.successor_of(record)).cloned().collect();
        others.retain(|other| group.iter().all(|member| member.path != other.path));
        if !others.is_empty() {
            group.extend(others);
            group.sort_by_key(|member| Reverse(member.updated_at));
        }
    }
}
