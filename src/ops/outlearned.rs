//! Memories that the rules once learned, and today's would not.

use std::collections::HashMap;

use rayon::prelude::*;

use super::Memory;
use crate::agents;
use crate::extract::rules::{self, CaptureOptions, Findings};
use crate::language::Claim;
use crate::record::{Channel, MemoryId, ProjectId, Record, Scope, Source, normalise};
use crate::redact::Redacted;
use crate::sessions::{Depth, Reader, Role, Session};
use crate::text::Slice;
use crate::time::Time;

/// Evidence is cut short, so only the start of a text can be looked for in it.
const START_BYTES: usize = 200;

/// Why each is in doubt. Where its log is still there the whole prompt is read again, and otherwise
/// its evidence.
pub fn among(memory: &Memory, records: &[Record]) -> HashMap<MemoryId, String> {
    let mut by_session: HashMap<Option<&str>, Vec<&Record>> = HashMap::new();
    for record in records.iter().filter(|record| is_as_the_rules_left_it(record)) {
        by_session.entry(record.provenance.source.session.as_deref()).or_default().push(record);
    }
    let agents = if by_session.is_empty() { &[] } else { agents::ALL };
    let sessions = agents::find_sessions(agents, &memory.environment).sessions;
    let sessions: HashMap<&str, &Session> =
        sessions.iter().map(|session| (session.id.as_str(), session)).collect();
    let judge = |(session, records): (Option<&str>, Vec<&Record>)| {
        let from_log = session.and_then(|id| learned_from_log(memory, sessions.get(id)?));
        let doubt = |record: &Record| {
            let evidence = record.provenance.quote.as_deref().unwrap_or_default();
            let from_evidence = apply_rules(&memory.redactor.redact(evidence));
            let learned = from_log.as_ref().unwrap_or(&from_evidence);
            let mut reason = reason(record, learned)?.to_owned();
            if let Some(passage) = from_evidence.rejections.first() {
                reason += &format!(": {}", passage.reason);
            }
            Some((record.id.clone(), reason))
        };
        records.into_iter().filter_map(doubt).collect::<Vec<_>>()
    };
    by_session.into_par_iter().flat_map_iter(judge).collect()
}

/// One that the user has reworded, pinned or approved is theirs. A correction was kept for what it
/// replaced.
fn is_as_the_rules_left_it(record: &Record) -> bool {
    let is_quoted = record
        .provenance
        .quote
        .as_ref()
        .is_some_and(|evidence| evidence.contains(record.text.slice(..START_BYTES)));
    let is_endorsed = record.pinned || record.provenance.approved_at.is_some();
    let is_correction = !record.supersedes.is_empty() && Claim::read(&record.text).is_change();
    record.provenance.channel() == Some(Channel::Rules)
        && is_quoted
        && !is_endorsed
        && !is_correction
}

/// `None` if the log cannot be read to its end.
fn learned_from_log(memory: &Memory, session: &Session) -> Option<Findings> {
    let reading = Reader::new(&memory.redactor, Depth::Human).read_all(session);
    let prompts = reading.turns.iter().flat_map(|turn| turn.said_by(Role::Human));
    let typed = prompts.filter(|prompt| !prompt.is_scripted || memory.settings.capture_scripted);
    let mut findings = Findings::default();
    for prompt in typed {
        findings.extend(apply_rules(&prompt.text));
    }
    reading.failure.is_none().then_some(findings)
}

fn apply_rules(prompt: &Redacted) -> Findings {
    let project = ProjectId::unplaced("");
    rules::read(prompt, Time::default(), CaptureOptions::ALL, &project, &Source::default())
}

fn reason(record: &Record, learned: &Findings) -> Option<&'static str> {
    let text = normalise(&record.text);
    let is_same = |today: &&Record| {
        let today = normalise(&today.text);
        today.contains(&text) || text.contains(&today)
    };
    let Some(today) = learned.proposals.iter().map(|it| &it.record).find(is_same) else {
        return Some("the rules would no longer learn it");
    };
    // Without such a word, it is the user who has made it global.
    let words = ["project", "repo", "language", "everywhere", "项目", "仓库", "语言"];
    let was_guessed = record.scope == Scope::Global && words.iter().any(|word| text.contains(word));
    (was_guessed && today.scope != Scope::Global)
        .then_some("the rules would no longer make it global")
}
