//! Codex: `sessions/<date>/rollout-<time>-<id>.jsonl[.zst]`, or the same in `archived_sessions/`.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::actions::Actions;
use super::rows::{Row, Rows};
use crate::sessions::json::{self, Text, text};
use crate::sessions::{Format, Found, Header, Parser, Session, folders};

const TIME_IN_NAME: usize = "2027-01-31T23-59-59-".len();
/// The values of `thread_source` for a chat in which a person types.
const CHAT_SOURCES: [&str; 7] =
    ["", "user", "cli", "vscode", "exec", "agent_created_thread", "tui_side_chat"];

pub struct Logs;

impl Format for Logs {
    fn agent(&self) -> &'static str {
        "codex"
    }

    fn find(&self, home: &Path) -> Found {
        let roots = ["sessions", "archived_sessions"].map(|name| home.join(name));
        let found = folders::find_files(&Logs, &roots, 3, |name| {
            let stem = name
                .strip_suffix(".zst")
                .unwrap_or(name)
                .strip_suffix(".jsonl")?
                .strip_prefix("rollout-")?;
            Some(stem.get(TIME_IN_NAME..).filter(|id| !id.is_empty()).unwrap_or(stem))
        });
        Found { sessions: join_reverted_threads(found.sessions), ..found }
    }

    fn is_tool_output(&self, line: &[u8]) -> bool {
        ["_call_output\"", "\"exec_command_end\"", "\"CommandExecution\"", "\"mcp_tool_call_end\""]
            .iter()
            .any(|kind| json::has_word(line, kind))
    }

    /// A fork's own header is followed by those of its ancestors.
    fn head_lines(&self) -> usize {
        8
    }

    fn recognises(&self, head: &[Vec<u8>]) -> bool {
        let is_ours = |row: Row| {
            row.payload.is_some() || row.record_type.is_some() || text(&row.kind) == "message"
        };
        head.iter().filter_map(|line| json::parse(line).ok()).any(is_ours)
    }

    fn open(&self, head: &[Vec<u8>]) -> Result<(Header, Box<dyn Parser>), String> {
        // Before September 2025 the header had no envelope and no type.
        let meta_of = |line: &[u8]| match json::parse::<Row>(line).ok()? {
            Row { kind: None, record_type: None, .. } => json::parse::<Meta>(line).ok(),
            row if text(&row.kind) == "session_meta" => {
                json::parse(row.payload?.get().as_bytes()).ok()
            }
            _ => None,
        };
        let metas: Vec<Meta> = head.iter().filter_map(|line| meta_of(line)).collect();
        let blank = Meta::default();
        let (own, eldest) = (metas.first().unwrap_or(&blank), metas.last().unwrap_or(&blank));
        let first_time =
            || head.iter().find_map(|line| json::millis(&json::parse::<Row>(line).ok()?.timestamp));
        let is_delegated = own.source.is_object() && own.source.get("custom").is_none()
            || own.source == "subagent";
        let is_subagent = is_delegated || !CHAT_SOURCES.contains(&text(&own.thread_source));
        let header = Header {
            id: text(&own.id).to_owned(),
            directory: own.cwd.as_deref().map(Into::into),
            repository: own.git["repository_url"].as_str().map(str::to_owned),
            branch: own.git["branch"].as_str().map(str::to_owned),
            created: json::millis(&own.timestamp).or_else(first_time).unwrap_or_default(),
            agent_version: own.cli_version.as_deref().map(str::to_owned),
            is_fork: false,
            unknown_format: None,
            is_lenient: true,
            is_subagent,
            is_scripted: own.source == "exec" || own.source == "mcp",
        };
        let family =
            text(if eldest.forked_from_id.is_some() { &eldest.forked_from_id } else { &eldest.id });
        let first_ordinal = own.subagent_history_start_ordinal.unwrap_or(0);
        let actions = Actions::new(text(&own.history_mode) == "paginated");
        let rows = Rows::new(&header, family, first_ordinal, actions);
        Ok((header, Box::new(rows)))
    }
}

/// A revert continues a thread in a file with the id `THREAD_ROLLOUT`. Joins the files of each thread
/// into one session.
fn join_reverted_threads(mut sessions: Vec<Session>) -> Vec<Session> {
    let get_thread_id =
        |session: &Session| session.id.split('_').next().unwrap_or_default().to_owned();
    sessions.sort_by_cached_key(|session| {
        (
            get_thread_id(session),
            session.id.contains('_'),
            folders::file_name(&session.logs[0].path),
        )
    });
    let mut threads: Vec<Session> = Vec::new();
    for mut session in sessions {
        session.id = get_thread_id(&session);
        if let Some(mut earlier) = threads.pop_if(|thread| thread.id == session.id) {
            let mut predecessors = std::mem::take(&mut earlier.logs[0].predecessors);
            predecessors.append(&mut earlier.logs);
            session.logs[0].predecessors = predecessors;
        }
        threads.push(session);
    }
    threads
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Meta {
    id: Option<Text>,
    timestamp: Option<Text>,
    cwd: Option<Text>,
    git: Value,
    source: Value,
    thread_source: Option<Text>,
    cli_version: Option<Text>,
    history_mode: Option<Text>,
    forked_from_id: Option<Text>,
    subagent_history_start_ordinal: Option<u64>,
}
