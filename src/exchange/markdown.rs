//! Markdown for people: a list item or a paragraph a memory, as in the notes that many keep for
//! their agents.

use std::fmt::Write;

use super::{Home, Incoming, outline};
use crate::record::{self, Identity, Item, Kind, MemoryId, ProjectId, Record, Scope, parse_name};
use crate::text::Slice;
use crate::time::{self, Time};

/// Under a heading of our own export, so that reading it back does not mix projects.
const SCOPE_MARK: &str = "<!-- dsh-memory scope: ";

/// Dates our own export, so that what has been purged since is not imported again.
const DATE_MARK: &str = "<!-- dsh-memory as of: ";

/// A file whose front matter gives it an id or a type is one memory. Any other is split.
pub fn read(text: &str, now: Time) -> Vec<Incoming> {
    read_except(text, now, |_| false)
}

/// As [`read`], without the items for which `is_skipped` holds.
pub fn read_except(text: &str, now: Time, is_skipped: fn(&str) -> bool) -> Vec<Incoming> {
    let marked = text.lines().find_map(|line| line.strip_prefix(DATE_MARK)?.strip_suffix(" -->"));
    let exported_at = marked.and_then(|date| time::parse(date).ok());
    let whole = match record::markdown::parse("", text.as_bytes(), now) {
        Err(fault) => {
            return vec![Incoming {
                place: format!("line {}", fault.line),
                content: Err(fault.reason),
            }];
        }
        Ok(Item::Memory(whole)) => whole,
        Ok(capture) => Record { kind: Kind::Observation, ..capture.as_record().into_owned() },
    };
    let body_start = text.rfind(whole.text.as_str()).unwrap_or_default();
    if text
        .slice(..body_start)
        .to_lowercase()
        .lines()
        .any(|line| line.starts_with("id:") || line.starts_with("type:"))
    {
        let id = if text.slice(..body_start).to_lowercase().contains("\nid:") {
            whole.id.clone()
        } else {
            MemoryId::random()
        };
        return vec![Incoming {
            place: "line 1".to_owned(),
            content: Ok((Record { id, ..whole }, Home::Unstated)),
        }];
    }

    let body = &whole.text;
    let mut line = 1 + text.slice(..body_start).matches('\n').count();
    let mut counted_until = 0;
    let mut incoming = Vec::new();
    for statement in outline::split_document(body, |html| scope_mark(html).is_some()) {
        line += body.slice(counted_until..statement.span.start).matches('\n').count();
        counted_until = statement.span.start;
        let mut text = outline::remove_bullet(body.slice(statement.span));
        if is_skipped(&text) {
            continue;
        }
        // The headings of our own export name only the scope and the type.
        let home = statement.marker.and_then(|span| scope_mark(body.slice(span)));
        if home.is_none() && !statement.labels.is_empty() {
            let separator = if text.starts_with("```") { ":\n" } else { ": " };
            text = format!("{}{separator}{text}", statement.labels.join(" > "));
        }
        let record = Record {
            kind: parse_name(statement.heading.trim_end_matches('s')).unwrap_or_default(),
            tags: whole.tags.clone(),
            created_at: exported_at.unwrap_or(whole.created_at),
            ..Record::new(text, Scope::Global, whole.created_at)
        };
        let content = Ok((record, home.unwrap_or(Home::Unstated)));
        incoming.push(Incoming { place: format!("line {line}"), content });
    }
    incoming
}

fn scope_mark(html: &str) -> Option<Home> {
    let name = html.trim().strip_prefix(SCOPE_MARK)?.strip_suffix(" -->")?;
    Some(
        ProjectId::parse(name)
            .map_or(Home::Global, |project| Home::Project(project, Identity::default())),
    )
}

/// The records by scope and type.
pub fn write(records: &[Record]) -> String {
    let mut sorted: Vec<&Record> = records.iter().collect();
    sorted.sort_by_key(|record| (&record.scope, record.kind as u8, record.created_at));
    let mut text = "# Memories\n".to_owned();
    if let Some(latest) = records.iter().map(|record| record.updated_at).max() {
        write!(text, "\n{DATE_MARK}{} -->\n", time::format(latest)).ok();
    }
    for scope in sorted.chunk_by(|one, other| one.scope == other.scope) {
        write!(text, "\n## {}\n\n{SCOPE_MARK}{} -->\n", scope[0].scope.name(), scope[0].scope).ok();
        for kind in scope.chunk_by(|one, other| one.kind == other.kind) {
            writeln!(text, "\n### {}s\n", kind[0].kind).ok();
            for record in kind {
                let item = crate::text::printable(&record.text).replace('\n', "\n  ");
                // On the bullet's line, these would form a thematic break or a checkbox with it.
                let separator = if item.starts_with(['-', '[']) { "\n  " } else { " " };
                writeln!(text, "-{separator}{item}").ok();
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read_texts(document: &str) -> Vec<String> {
        read(document, Time::default()).into_iter().map(|it| it.content.unwrap().0.text).collect()
    }

    #[rustfmt::skip]
    #[test]
    fn item_keeps_its_headings_and_introduction() {
        for (document, expected) in [
            ("# Shop\n## Do NOT\n- Edit dist\n## Notes\n- Use uv", &["Do NOT: Edit dist", "Use uv"][..]),
            ("# Don'ts\n- Edit dist", &["Don'ts: Edit dist"]),
            ("# Shop\n## Verboten\n### Git\n1. Amend", &["Verboten > Git: Amend"]),
            ("Never:\n- Edit dist\n- Amend\n\nUse uv.", &["Never: Edit dist", "Never: Amend", "Use uv."]),
            ("**Avoid**\n\n- Mocks", &["Avoid: Mocks"]),
            ("CI is slow. Do none of\nthe following.\n- Rerun it", &["CI is slow.", "Do none of the following: Rerun it"]),
            ("- Never:\n- Edit dist", &["Never: Edit dist"]),
            ("We use uv.\n- Tests are in t/", &["We use uv.", "Tests are in t/"]),
            ("# Shop\n## Never run\n```\nmake wipe\n```", &["Never run:\n```\nmake wipe\n```"]),
            ("不要：\n- 修改生成的文件", &["不要: 修改生成的文件"]),
        ] {
            assert_eq!(read_texts(document), expected, "{document}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn export_reads_back_unchanged(
            texts in prop::collection::vec(r"(---\n|\[ \] |- |# |> |```\n|1\. |\*\*\*\n)?(a|b:|\nc|\n\n- d|\n---\ne){0,4}z:?", 1..4),
        ) {
            let texts: Vec<String> = texts.iter().map(|text| text.trim().to_owned()).collect();
            let build_record = |text| Record::new(text, Scope::Global, Time::default());
            let records: Vec<Record> = texts.iter().map(build_record).collect();
            prop_assert_eq!(read_texts(&write(&records)), texts);
        }
    }
}
