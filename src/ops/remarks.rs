//! What an agent is told beside a memory that may no longer hold.

use super::block::Block;
use super::staleness::Files;
use crate::index::Clashes;
use crate::record::{Item, Record, Scope};
use crate::store::Place;
use crate::text::headline;

pub struct Remarks<'a> {
    files: Option<Files<'a>>,
    pub clashes: Clashes,
}

impl<'a> Remarks<'a> {
    pub fn new(place: Option<&'a Place>, clashes: Clashes) -> Self {
        Self { files: place.map(|place| Files::under(&place.top)), clashes }
    }

    /// A memory's line in a block, with its remarks.
    pub fn line(&self, block: &Block, record: &Record, share: usize) -> String {
        let item = Item::Memory(record.clone());
        block.line(&item, &record.text, self.about(&item), share)
    }

    pub fn about(&self, item: &Item) -> Vec<String> {
        let record = &item.as_record();
        let successor = self.clashes.successor_of(record);
        let replaced = successor
            .map(|newer| format!("perhaps replaced by {}", headline(newer.id.as_str(), 80)));
        let stale =
            self.missing_file(item).map(|file| format!("possibly stale ({file} no longer exists)"));
        // The agent may have had the older one earlier, without a remark.
        let older = self
            .clashes
            .older_than(record)
            .map(|older| format!("may replace {}", headline(older.id.as_str(), 80)));
        replaced.into_iter().chain(older).chain(stale).collect()
    }

    /// A file that a record names and its project no longer has.
    pub fn missing_file<'r>(&self, item: &'r Item) -> Option<&'r str> {
        let files = self
            .files
            .as_ref()
            .filter(|_| *item.scope() != Scope::Global && !item.is_conversation())?;
        files.missing(item.text())
    }
}
