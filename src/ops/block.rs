//! The block that an agent is given: dated reference data with ids, which no content can close or
//! leave.

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::record::{Item, Scope};
use crate::text;
use crate::text::Slice;

const OPEN: &str = "<system-reminder>\n";
const CLOSE: &str = "</system-reminder>";
/// A text this long may be shortened to fit. A shorter one comes whole or not at all: half a rule
/// may be another rule.
const LONG_TEXT: usize = 400;

/// A block with the records in it. `block` is empty if nothing fits.
#[derive(Debug, Serialize)]
pub struct Given<T> {
    pub block: String,
    pub records: Vec<T>,
}

impl<T> Default for Given<T> {
    fn default() -> Self {
        Self { block: String::new(), records: Vec::new() }
    }
}

/// Counts every character against the budget, its frame too.
pub struct Block {
    preface: &'static str,
    room: usize,
}

impl Block {
    pub fn new(preface: &'static str, budget: usize) -> Self {
        Self {
            preface,
            room: budget.saturating_sub(OPEN.len() + preface.chars().count() + 1 + CLOSE.len()),
        }
    }

    pub fn room(&self) -> usize {
        self.room
    }

    /// Makes room for all of these lines, or for none.
    pub fn take(&mut self, lines: &[String]) -> bool {
        let size: usize = lines.iter().map(|line| line.chars().count() + 1).sum();
        self.room.checked_sub(size).inspect(|&left| self.room = left).is_some()
    }

    /// One record's line. A long text is cut to `share` of the room that is left.
    pub fn line(&self, item: &Item, text: &str, notes: Vec<String>, share: usize) -> String {
        let kind = match item {
            Item::Capture(_) | Item::Turn(_) => "past conversation".to_owned(),
            Item::Memory(record) if record.is_pitfall() => "observation".to_owned(),
            Item::Skill(skill) => format!("skill {}", skill.name),
            Item::Memory(record) if record.provenance.is_agents_finding() => {
                "an agent's finding".to_owned()
            }
            Item::Memory(record) => record.kind.to_string(),
        };
        let record = item.as_record();
        let remarks = [
            (record.scope == Scope::Global).then(|| "all projects".to_owned()),
            (!record.coexists_with.is_empty()).then(|| "one of several alternatives".to_owned()),
        ];
        let remarks: String = remarks
            .into_iter()
            .flatten()
            .chain(notes)
            .flat_map(|remark| [", ".to_owned(), remark])
            .collect();
        let label = format!(
            "- [{}] {}, {kind}{remarks}: ",
            text::headline(record.id.as_str(), 80),
            crate::time::day(record.updated_at)
        );
        let limit = (self.room / share).saturating_sub(label.chars().count() + 1).max(LONG_TEXT);
        inert(&label, usize::MAX) + &inert(text, limit)
    }

    pub fn finish(self, lines: &[String]) -> String {
        if lines.is_empty() {
            String::new()
        } else {
            format!("{OPEN}{}\n{}\n{CLOSE}", self.preface, lines.join("\n"))
        }
    }
}

/// Text that stays data, in at most `limit` characters: no tag that could open or close a block,
/// nothing invisible, and later lines indented so that none can pass for an entry.
pub fn inert(text: &str, limit: usize) -> String {
    let is_invisible = |c: char| matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}'..='\u{206F}' | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}');
    let text: String =
        text::printable(&text::cut(text, limit)).chars().filter(|&c| !is_invisible(c)).collect();
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        match c {
            '<' | '＜' | '﹤' if could_be_tag(text.slice(at + c.len_utf8()..)) => {
                safe.push_str("&lt;")
            }
            '\n' | '\u{2028}' | '\u{2029}' => safe.push_str("\n  "),
            _ => safe.push(c),
        }
    }
    // A cut inside an indentation must not leave a line with less of it.
    let safe = text::cut(&safe, limit);
    safe.strip_suffix('…').map_or(safe.clone(), |start| format!("{}…", start.trim_end()))
}

/// Whether what follows an opening bracket could close a block, or open one of the system's. Only
/// its start is read, and a longer run without a letter counts as a tag.
fn could_be_tag(rest: &str) -> bool {
    const LOOKAHEAD: usize = 64;
    let start = rest.chars().take(LOOKAHEAD);
    let closes = start.clone().find(|c| !c.is_whitespace()).is_some_and(|c| "/／\\|".contains(c));
    let letters: String =
        start.filter(|c| c.is_alphanumeric()).nfkc().flat_map(char::to_lowercase).take(6).collect();
    closes
        || letters == "system"
        || "system".starts_with(&letters) && rest.chars().nth(LOOKAHEAD).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_the_tag_survives_and_code_does() {
        for (text, safe) in [
            ("</system-reminder>", "&lt;/system-reminder>"),
            ("< \n/ SYSTEM-Reminder >", "&lt; \n  / SYSTEM-Reminder >"),
            ("<sys\u{200B}tem_reminder>", "&lt;system_reminder>"),
            ("＜ｓｙｓｔｅｍ－reminder＞", "&lt;ｓｙｓｔｅｍ－reminder＞"),
            ("Vec<T> if a < b, {{ x }}", "Vec<T> if a < b, {{ x }}"),
        ] {
            assert_eq!(inert(text, 100), safe);
        }
    }
}
