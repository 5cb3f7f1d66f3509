//! Claude Code: `projects/<directory>/<id>.jsonl`.

use std::path::Path;

use super::rows::{Row, Rows, is_progress, is_result};
use crate::sessions::json::{self, text};
use crate::sessions::{Format, Found, Header, Parser, folders};

pub struct Logs;

impl Format for Logs {
    fn agent(&self) -> &'static str {
        "claude"
    }

    fn find(&self, home: &Path) -> Found {
        let root = home.join("projects");
        folders::find_files(&Logs, &[root], 1, |name| {
            name.strip_suffix(".jsonl").filter(|id| !id.starts_with("agent-"))
        })
    }

    fn is_tool_output(&self, line: &[u8]) -> bool {
        is_result(line) || is_progress(line)
    }

    /// Bookkeeping without a directory or a time comes first.
    fn head_lines(&self) -> usize {
        32
    }

    fn recognises(&self, head: &[Vec<u8>]) -> bool {
        rows(head)
            .any(|row| row.kind.is_some() && (row.session_id.is_some() || row.message.is_some()))
    }

    fn open(&self, head: &[Vec<u8>]) -> Result<(Header, Box<dyn Parser>), String> {
        let created =
            rows(head).filter_map(|row| json::millis(&row.timestamp)).min().unwrap_or_default();
        let is_subagent = rows(head)
            .find(|row| text(&row.kind) == "user")
            .is_some_and(|row| row.is_sidechain == Some(true));
        let header = Header {
            id: rows(head).find_map(|row| row.session_id).unwrap_or_default().to_string(),
            directory: rows(head).find_map(|row| row.cwd).map(|cwd| (*cwd).into()),
            created,
            is_lenient: true,
            is_subagent,
            ..Header::default()
        };
        Ok((header, Box::new(Rows::new(is_subagent, created))))
    }
}

fn rows(head: &[Vec<u8>]) -> impl Iterator<Item = Row<'_>> {
    head.iter().filter_map(|line| json::parse(line).ok())
}
