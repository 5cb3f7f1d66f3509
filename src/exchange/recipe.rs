//! Memories and skills as a ZIP for a teammate. The same choice gives the same bytes.
//!
//! The [`Manifest`] is the list of what may be in it: no id, date, scope, session or quote. The
//! other entries are made from it, for people and for agents without dsh-memory.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use super::{Batch, Home, Incoming, seal};
use crate::record::{Item, Kind, Record, Scope, Skill, skill};
use crate::text::{self, count};
use crate::time::Time;

pub const MAX_ITEMS: usize = 2000;
const MAX_ENTRY_BYTES: u64 = 8 << 20;
const FORMAT: &str = "dsh-memory-recipe";
const MANIFEST: &str = "manifest.json";
const SUMS: &str = "SHA256SUMS";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    format: String,
    version: u32,
    name: String,
    pub memories: Vec<SharedMemory>,
    pub skills: Vec<SharedSkill>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedMemory {
    text: String,
    #[serde(rename = "type")]
    kind: Kind,
    key: Option<String>,
    tags: Vec<String>,
    importance: Option<u8>,
    expires_at: Option<Time>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedSkill {
    name: String,
    description: String,
    body: String,
}

/// The fields of a record that go into a recipe.
pub fn shared_texts(record: &Record) -> impl Iterator<Item = &String> {
    [&record.text].into_iter().chain(&record.key).chain(&record.tags)
}

impl Manifest {
    /// Of two skills with one name, the later is taken.
    pub fn of(name: &str, items: &[Item]) -> Self {
        let (mut memories, mut skills) = (Vec::new(), BTreeMap::new());
        for item in items {
            if let Item::Skill(skill) = item {
                skills.insert(
                    &skill.name,
                    SharedSkill {
                        name: skill.name.clone(),
                        description: skill.description().into(),
                        body: skill.body().into(),
                    },
                );
            } else if let Item::Memory(record) = item {
                let Record { text, kind, key, tags, importance, expires_at, .. } = record.clone();
                memories.push(SharedMemory { text, kind, key, tags, importance, expires_at });
            }
        }
        memories.sort_by(|one, other| {
            (one.kind as u8, &one.text).cmp(&(other.kind as u8, &other.text))
        });
        memories.dedup_by(|one, other| one.text == other.text);
        Self {
            format: FORMAT.to_owned(),
            version: 1,
            name: name.to_owned(),
            memories,
            skills: skills.into_values().collect(),
        }
    }

    pub fn into_batch(self, now: Time) -> Batch {
        let memories = self.memories.into_iter().zip(1..).map(|(memory, number)| {
            let SharedMemory { text, kind, key, tags, importance, expires_at } = memory;
            let record = Record {
                kind,
                key,
                tags,
                importance,
                expires_at,
                ..Record::new(text, Scope::Global, now)
            };
            Incoming { place: format!("memory {number}"), content: Ok((record, Home::Unstated)) }
        });
        let skills = self
            .skills
            .iter()
            .map(|it| Skill::new(&it.name, &it.description, &it.body, Scope::Global, now));
        Batch { items: memories.collect(), skills: skills.collect(), chats: Vec::new() }
    }

    fn is_valid(&self) -> bool {
        let is_memory =
            |it: &SharedMemory| it.importance.is_none_or(|level| (1..=5).contains(&level));
        self.memories.len() + self.skills.len() <= MAX_ITEMS
            && self.memories.iter().all(is_memory)
            && self.skills.iter().all(|it| skill::is_name(&it.name))
    }

    fn overview(&self) -> String {
        let (memories, skills) =
            (count(self.memories.len(), "memory"), count(self.skills.len(), "skill"));
        let description = format!(
            "What a teammate has learned, as {memories} and {skills}. Read it before \
             working on their project."
        );
        let indented = |text: &str| text::printable(text).replace('\n', "\n  ");
        let memories =
            self.memories.iter().map(|it| format!("- ({}) {}\n", it.kind, indented(&it.text)));
        let skills = self
            .skills
            .iter()
            .map(|it| format!("- [{}]({}): {}\n", it.name, it.entry(), indented(&it.description)));
        let body = format!("# {}\n\n{}", self.name, memories.chain(skills).collect::<String>());
        skill::document(&self.name, &description, Default::default(), body.trim_end())
    }
}

impl SharedSkill {
    fn entry(&self) -> String {
        skill::path(&Scope::Global, &self.name)
    }

    fn document(&self) -> String {
        skill::document(&self.name, &self.description, Default::default(), &self.body)
    }
}

/// In the form that `sha256sum --check` reads.
fn sums(entries: &BTreeMap<String, Vec<u8>>) -> Vec<u8> {
    entries
        .iter()
        .flat_map(|(name, bytes)| format!("{}  {name}\n", seal::digest(bytes)).into_bytes())
        .collect()
}

pub fn write(manifest: &Manifest) -> std::io::Result<Vec<u8>> {
    let mut entries: BTreeMap<_, _> =
        manifest.skills.iter().map(|it| (it.entry(), it.document().into_bytes())).collect();
    entries
        .insert(MANIFEST.to_owned(), (serde_json::to_string_pretty(manifest)? + "\n").into_bytes());
    entries.insert(skill::FILE.to_owned(), manifest.overview().into_bytes());
    entries.insert(SUMS.to_owned(), sums(&entries));
    if entries.values().any(|bytes| bytes.len() as u64 > MAX_ENTRY_BYTES) {
        return Err(std::io::ErrorKind::FileTooLarge.into());
    }

    // Without compression, the bytes depend on no library's version.
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let options = stored.last_modified_time(DateTime::default()).unix_permissions(0o644);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in &entries {
        zip.start_file(name, options)?;
        zip.write_all(bytes)?;
    }
    // The archive's comment comes last, and so can hold the seal.
    zip.set_comment(" ".repeat(seal::DIGITS))?;
    let mut file = zip.finish()?.into_inner();
    file.truncate(file.len() - seal::DIGITS);
    Ok(seal::close(file, ""))
}

pub fn is_zip(file: &[u8]) -> bool {
    file.starts_with(b"PK\x03\x04") || file.starts_with(b"PK\x05\x06")
}

/// Checks every name, size and sum. Returns the manifest and its digest. Nothing is ever unpacked
/// to disk.
pub fn read(file: &[u8]) -> Result<(Manifest, String), String> {
    let mut entries = entries(file)?;
    if entries.remove(SUMS) != Some(sums(&entries)) {
        return Err(format!("its entries do not match {SUMS}"));
    }
    let json = entries.remove(MANIFEST).ok_or(format!("it has no {MANIFEST}"))?;
    let manifest = serde_json::from_slice(&json)
        .ok()
        .filter(|it: &Manifest| it.format == FORMAT && it.version == 1);
    let manifest = manifest
        .filter(Manifest::is_valid)
        .ok_or("its manifest is not valid, or of a version that is not known here")?;
    let has = |it: &SharedSkill| entries.contains_key(&it.entry());
    if entries.len() != manifest.skills.len() + 1
        || !entries.contains_key(skill::FILE)
        || !manifest.skills.iter().all(has)
    {
        return Err("its entries are not those that its manifest names".to_owned());
    }
    seal::check(file, "").map(|()| (manifest, seal::digest(json)))
}

fn entries(file: &[u8]) -> Result<BTreeMap<String, Vec<u8>>, String> {
    let damaged =
        |error: &dyn std::error::Error| format!("it is damaged, or has been packed anew ({error})");
    let mut zip = ZipArchive::new(Cursor::new(file)).map_err(|error| damaged(&error))?;
    if zip.len() > MAX_ITEMS + 3 {
        return Err(format!("it has more than {MAX_ITEMS} entries"));
    }
    // Entries can overlap, so each one's own limit does not bound their sum.
    let (mut entries, mut room) = (BTreeMap::new(), file.len() as u64);
    for at in 0..zip.len() {
        let raw = zip.by_index_raw(at).map_err(|error| damaged(&error))?;
        let (name, size) = (String::from_utf8_lossy(raw.name_raw()).into_owned(), raw.size());
        let shown = text::headline(&name, 80);
        if !(raw.is_file()
            && ([MANIFEST, SUMS, skill::FILE].contains(&&*name) || skill::is_file(&name)))
        {
            return Err(format!("it has an entry that no recipe has: {shown}"));
        } else if size > MAX_ENTRY_BYTES.min(room) {
            return Err(format!("its entry {shown} is too large"));
        }
        drop(raw);
        let mut bytes = Vec::new();
        let entry = zip.by_index(at).map_err(|error| damaged(&error))?;
        room = room.saturating_sub(
            entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| damaged(&error))? as u64,
        );
        entries.insert(name, bytes);
    }
    Ok(entries)
}
