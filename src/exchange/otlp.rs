//! Runs as an OTLP/JSON `ExportTraceServiceRequest`: a trace with one span for each. Ids appear
//! only as digests.

use serde_json::{Value, json};

use super::runs;
use crate::local::{Outcome, Run};
use crate::text::{Slice, digest};

const SPAN_KIND_INTERNAL: u8 = 1;
const STATUS_UNSET: u8 = 0;
const STATUS_OK: u8 = 1;
const STATUS_ERROR: u8 = 2;

pub fn write(runs: &[Run]) -> Value {
    let (name, version) = (env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    json!({"resourceSpans": [{
        "resource": {"attributes": [text("service.name", name), text("service.version", version)]},
        "scopeSpans": [{"scope": {"name": name, "version": version}, "spans": runs.iter().map(span).collect::<Vec<_>>()}],
    }]})
}

/// OTLP/JSON has ids in hex, enums as numbers, and 64-bit integers as strings.
fn span(run: &Run) -> Value {
    let start = run.started.timestamp_nanos_opt().unwrap_or_default().max(0) as u64;
    let end = start.saturating_add(run.milliseconds.saturating_mul(1_000_000)).to_string();
    let count = |(name, number): (&str, u64)| json!({"key": format!("dsh_memory.{name}"), "value": {"intValue": number.min(i64::MAX as u64).to_string()}});
    let mut attributes = vec![text("dsh_memory.outcome", &run.outcome.to_string())];
    attributes.extend(
        run.commit.iter().map(|commit| text("dsh_memory.commit.digest", &digest(commit, 64))),
    );
    attributes.extend(runs::counts(run).into_iter().map(count));
    let event = |(id, action)| json!({"timeUnixNano": end, "name": action, "attributes": [text("dsh_memory.memory.digest", &digest(id, 64))]});
    let status = match run.outcome {
        Outcome::Success => STATUS_OK,
        Outcome::Failed | Outcome::Refused => STATUS_ERROR,
        Outcome::Running | Outcome::Unknown => STATUS_UNSET,
    };
    let id = digest(&run.id, 48);
    json!({
        "traceId": id.slice(..32),
        "spanId": id.slice(32..),
        "name": format!("dsh-memory {}", runs::operation(run)),
        "kind": SPAN_KIND_INTERNAL,
        "startTimeUnixNano": start.to_string(),
        "endTimeUnixNano": end,
        "attributes": attributes,
        "events": runs::decisions(run).map(event).collect::<Vec<_>>(),
        "status": {"code": status},
    })
}

fn text(key: &str, value: &str) -> Value {
    json!({"key": key, "value": {"stringValue": value}})
}
