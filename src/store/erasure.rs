//! What a purge does to one file, name or message.

use std::collections::{HashMap, HashSet};

use aho_corasick::AhoCorasick;

use super::layout;
use crate::language::bare_words;
use crate::record::{Fields, Identity, Item, MemoryId, ProjectId, Scope, markdown, normalise};
use crate::redact::{self, BLANK, PurgedTexts, Redactor};
use crate::text::Slice;
use crate::time::Time;
use crate::{files, text};

/// What is to go. An empty one changes nothing.
#[derive(Default)]
pub struct Erasure {
    pub everything: bool,
    pub project: Option<ProjectId>,
    /// Memories that go whole, in every version.
    pub memories: HashSet<MemoryId>,
    /// The ids that several files have, each with the paths of those that are meant.
    pub shared_ids: HashMap<MemoryId, Vec<String>>,
    /// A string, to be blanked wherever it stands.
    pub literal: Option<String>,
    pub purged_texts: PurgedTexts,
    pub secrets: Option<Redactor>,
    /// Whether a file stays that only `everything` or `project` would take: the purge never showed
    /// it.
    pub(crate) spares_unnamed: bool,
    /// Memories that stay with something blanked. Their file names and lines in messages lose their
    /// words.
    pub(crate) touched: HashSet<MemoryId>,
    pub(crate) quotes: Option<AhoCorasick>,
}

pub enum Fate {
    Kept,
    Blanked(Vec<u8>),
    Dropped,
}

impl Erasure {
    pub fn masking(purged_texts: &PurgedTexts) -> Self {
        Self { purged_texts: purged_texts.clone(), ..Self::default() }
    }

    /// Has these texts blanked wherever they are quoted, in any letter case and with any
    /// punctuation.
    pub(crate) fn blank_quotes<'a>(&mut self, texts: impl Iterator<Item = &'a str>) {
        // A short text of a whole project is more likely a phrase that others share than a quote.
        let shortest = if self.project.is_some() { 24 } else { 3 };
        let texts: HashSet<String> = texts
            .map(|text| bare_words(text).0.trim_end().to_owned())
            .filter(|text| text.len() >= shortest)
            .collect();
        self.quotes = AhoCorasick::builder()
            .match_kind(aho_corasick::MatchKind::LeftmostLongest)
            .build(texts)
            .ok();
    }

    pub fn blank(&self, text: &str) -> String {
        let mut text = self
            .secrets
            .as_ref()
            .map_or_else(|| text.to_owned(), |redactor| redactor.without_secrets(text));
        if let Some(literal) = &self.literal {
            text = text.replace(literal, BLANK);
        }
        text = self.purged_texts.mask(&text);
        let Some(quotes) = self.quotes.as_ref().filter(|quotes| quotes.patterns_len() > 0) else {
            return text;
        };
        let (plain, places) = bare_words(&text);
        let joins = |at: usize| {
            plain.slice(..at).ends_with(|c: char| c.is_ascii_alphanumeric())
                && plain.slice(at..).starts_with(|c: char| c.is_ascii_alphanumeric())
        };
        let found: Vec<_> = quotes
            .find_iter(&plain)
            .filter(|it| self.literal.is_some() || !joins(it.start()) && !joins(it.end()))
            .collect();
        let (mut blanked, mut copied) = (String::new(), 0);
        for quote in found {
            blanked.extend([text.slice(copied..places[quote.start()].start), BLANK]);
            copied = places[quote.end() - 1].end;
        }
        blanked + text.slice(copied..)
    }

    /// Whether a file goes for where it lies.
    pub(super) fn takes_path(&self, path: &str) -> bool {
        let is_own = |project: &ProjectId| {
            layout::is_scoped(path) && Scope::of_path(path).project() == Some(project)
                || *path == layout::project_file(project)
        };
        let is_content = !layout::is_scaffold(path) && !layout::is_bookkeeping(path);
        !self.spares_unnamed
            && (self.everything && is_content || self.project.as_ref().is_some_and(is_own))
    }

    /// Whether this is a version of a memory that goes, and not of a file that was copied with its
    /// id.
    pub(super) fn takes_memory(&self, item: &Item) -> bool {
        // A file keeps the rest of its path when it is archived.
        let rest = |path: &'_ str| path.split_once('/').map(|(_, rest)| rest.to_owned());
        let is_meant =
            |paths: &Vec<String>| paths.iter().any(|path| rest(path) == rest(item.path()));
        self.memories.contains(item.id()) && self.shared_ids.get(item.id()).is_none_or(is_meant)
    }

    /// Another project's memories are its own, even where they say the same.
    fn spares(&self, path: &str) -> bool {
        let other = |project| Scope::of_path(path).project().is_some_and(|own| own != project);
        layout::is_scoped(path) && self.project.as_ref().is_some_and(other)
    }

    /// The fate of a file, and its record if it is one.
    pub fn file(&self, path: &str, bytes: &[u8], undated: Time) -> (Fate, Option<Item>) {
        let record = layout::is_record_or_skill(path)
            .then(|| markdown::parse(path, bytes, undated).ok())
            .flatten();
        if self.takes_path(path) || record.as_ref().is_some_and(|record| self.takes_memory(record))
        {
            return (Fate::Dropped, record);
        } else if self.everything
            && !self.spares_unnamed
            && path == layout::SUMMARY
            && !bytes.is_empty()
        {
            return (Fate::Blanked(Vec::new()), None);
        } else if self.spares(path)
            || layout::is_bookkeeping(path)
            || super::create::is_template(bytes)
        {
            return (Fate::Kept, record);
        }
        let text = files::decode(bytes);
        let blanked = self.blank(&text);
        // A version that an edit had broken is known by its id.
        let is_broken_version =
            record.is_none() && self.memories.iter().any(|id| path.ends_with(&format!("-{id}.md")));
        let fate = match &record {
            _ if is_broken_version => Fate::Dropped,
            _ if blanked == text => Fate::Kept,
            None => Fate::Blanked(self.project_file(path, &text).unwrap_or(blanked).into()),
            // Field by field, so that the front matter still reads.
            Some(record) => {
                let new = self.blank_fields(record);
                // What is left is in a generated id, a date or a field's name, unless it is in a
                // comment.
                if new == *record && self.blank(&markdown::render(&new)) != markdown::render(&new) {
                    Fate::Kept
                } else if normalise(&new.text().replace(BLANK, "")).is_empty() {
                    Fate::Dropped
                } else {
                    Fate::Blanked(markdown::render(&new).into())
                }
            }
        };
        (fate, record)
    }

    pub(super) fn blank_fields(&self, item: &Item) -> Item {
        let mut new = item.clone();
        for (field, text) in new.texts_mut() {
            if redact::is_prose(field, text) {
                *text = self.blank(text);
            }
        }
        new.extra_mut().retain(|key, value| {
            let line = format!("{key}: {value}");
            self.blank(&line) == line
        });
        new
    }

    /// A project must still be recognised, so its address is hidden rather than blanked.
    fn project_file(&self, path: &str, text: &str) -> Option<String> {
        let mut identity = layout::project_of_file(path).and_then(|_| Identity::read(text))?;
        identity.hide_addresses(|address| self.blank(address) != address);
        let renamed =
            |into: ProjectId| layout::project_of_file(&self.path(&layout::project_file(&into)));
        identity.merged_into = identity.merged_into.and_then(renamed);
        Some(identity.render())
    }

    pub(crate) fn path(&self, path: &str) -> String {
        let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        let names = ends.zip(path.split('/')).map(|(end, name)| self.name(path.slice(..end), name));
        names.collect::<Vec<_>>().join("/")
    }

    /// The new name of a file or folder.
    pub(super) fn name(&self, path: &str, name: &str) -> String {
        let (stem, extension) =
            name.rsplit_once('.').map_or((name, ""), |(stem, _)| name.divide(stem.len()));
        let (words, id) = stem.rsplit_once('-').unwrap_or((stem, ""));
        if self.touched.contains(&id.to_owned().into()) {
            format!("memory-{id}{extension}")
        } else if !path.contains('/')
            || layout::is_scaffold(path)
            || layout::is_bookkeeping(path)
            || self.spares(path)
            || stem == "global"
            || name == crate::record::skill::FILE
            || self.blank(stem) == stem
        {
            name.to_owned()
        } else if ProjectId::parse(stem).is_some() {
            format!("{}-{id}{extension}", text::slug(&self.blank(words), 60))
        } else {
            format!("{}{extension}", text::slug(&self.blank(stem), 200))
        }
    }

    pub(super) fn message(&self, message: &str) -> String {
        let trailers = super::message::trailers_start(message);
        let mut lines = Vec::new();
        for (number, line) in message.slice(..trailers).split('\n').enumerate() {
            let mut words = line.split_whitespace();
            let (action, id) = (
                words.next().unwrap_or_default(),
                MemoryId::from(words.next().unwrap_or_default().to_owned()),
            );
            let is_ours = trailers < message.len();
            lines.push(match &self.project {
                _ if line.is_empty() => String::new(),
                _ if self.everything && number == 0 && is_ours => {
                    line.split(' ').next().unwrap_or_default().to_owned() + " (purged)"
                }
                _ if self.everything => "(purged)".to_owned(),
                _ if self.memories.contains(&id) || self.touched.contains(&id) => {
                    format!("{action:<10} (purged)")
                }
                Some(project) if number == 0 || line.contains(&format!("[{}]", project.name())) => {
                    self.blank(&line.replace(project.name(), BLANK))
                }
                _ => self.blank(line),
            });
        }
        // Once more as a whole, for what spans lines.
        self.blank(&lines.join("\n")) + message.slice(trailers..)
    }
}
