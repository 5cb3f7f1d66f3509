//! A report of some runs as one HTML file that loads nothing and runs nothing.
//!
//! The page is made from its [`Manifest`] alone, and that type is the list of what may be in it.

use std::collections::{BTreeMap, HashMap};

use maud::{DOCTYPE, Html, html};
use serde::Serialize;

use super::{runs, seal};
use crate::local::{Outcome, Run};
use crate::redact::Redacted;
use crate::text::{self, count};
use crate::time::{self, Time};

pub const MAX_RUNS: usize = 200;
const MAX_TEXT_CHARS: usize = 500;
/// For all texts together. With the other limits it keeps a capsule under 4 MiB.
const MAX_TEXTS_BYTES: usize = 200_000;
const FORMAT: &str = "dsh-memory-capsule";
const MANIFEST_START: &str = r#"<script type="application/json" id="manifest">"#;
const DIGEST_START: &str = r#"<meta name="manifest-sha256" content=""#;
const ENDING: &str = " -->\n";
const STYLE: &str = include_str!("../../templates/capsule.css");

#[derive(Serialize)]
struct Manifest {
    format: &'static str,
    version: u32,
    generator: &'static str,
    created_at: Time,
    includes_text: bool,
    runs: Vec<ReportedRun>,
}

#[derive(Serialize)]
struct ReportedRun {
    id: String,
    operation: &'static str,
    started: Time,
    milliseconds: u64,
    outcome: Outcome,
    commit: Option<String>,
    counts: BTreeMap<&'static str, u64>,
    decisions: Vec<Decision>,
}

#[derive(Serialize)]
struct Decision {
    memory: String,
    action: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

/// `texts` are by memory id. `key` makes the pseudonyms, and is not kept: two capsules cannot be
/// linked by them.
pub fn write(
    runs: &[Run],
    texts: Option<&HashMap<String, Redacted>>,
    key: &str,
    now: Time,
) -> Vec<u8> {
    let pseudonym =
        |kind: &str, id: &str| format!("{kind}-{}", text::digest(format!("{key}{kind}{id}"), 10));
    let mut room = MAX_TEXTS_BYTES;
    let mut text_of = |id: &str| {
        let text = text::printable(
            &texts?.get(id)?.without_personal_data().without_paths().cut(MAX_TEXT_CHARS),
        );
        room = room.checked_sub(text.len())?;
        Some(text)
    };
    let report = |run: &Run| ReportedRun {
        id: pseudonym("run", &run.id),
        operation: runs::operation(run),
        started: run.started,
        milliseconds: run.milliseconds,
        outcome: run.outcome,
        commit: run.commit.as_ref().map(|commit| pseudonym("commit", commit)),
        counts: runs::counts(run),
        decisions: runs::decisions(run)
            .map(|(id, action)| Decision {
                memory: pseudonym("memory", id),
                action,
                text: text_of(id),
            })
            .collect(),
    };
    let manifest = Manifest {
        format: FORMAT,
        version: 1,
        generator: concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION")),
        created_at: now,
        includes_text: texts.is_some(),
        runs: runs.iter().take(MAX_RUNS).map(report).collect(),
    };
    seal::close(
        (page(&manifest).into_string() + "\n<!-- SHA-256 of all that comes before it: ")
            .into_bytes(),
        ENDING,
    )
}

fn page(manifest: &Manifest) -> Html {
    // Without a `<`, no text can end the element that holds it.
    let json = serde_json::json!(manifest).to_string().replace('<', "\\u003c");
    let (digest, runs) = (seal::digest(&json), &manifest.runs);
    let failed = runs.iter().filter(|run| run.outcome != Outcome::Success).count();
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="manifest-sha256" content=(digest);
                title { "dsh-memory capsule" }
                style { (Html::from_already_escaped_const(STYLE)) }
                script type="application/json" id="manifest" { (Html::from_already_escaped(json)) }
            }
            body {
                h1 { "dsh-memory capsule" }
                p {
                    (count(runs.len(), "run"))
                    ", of which " (failed) " did not succeed. Ids are pseudonyms. "
                    (if manifest.includes_text { "Memory text is included, redacted." } else { "No memory text is included." })
                }
                @for run in runs { (section(run)) }
                footer {
                    "Made by " (manifest.generator) " at " (time::format(manifest.created_at)) ". Check it with "
                    code { "dsh-memory verify FILE" } ". Manifest SHA-256: " code { (digest) }
                }
            }
        }
    }
}

fn section(run: &ReportedRun) -> Html {
    html! {
        section {
            h2 { (run.operation) " " span class=(run.outcome) { (run.outcome) } }
            p { code { (run.id) } " · " (time::format(run.started)) " · " (run.milliseconds) " ms"
                @if let Some(commit) = &run.commit { " · " code { (commit) } }
                @for (name, number) in &run.counts { " · " (name) " " (number) }
            }
            @if !run.decisions.is_empty() {
                ul {
                    @for it in &run.decisions {
                        li {
                            (it.action)
                            " " code { (it.memory) }
                            " " q { (it.text.as_deref().unwrap_or_default()) }
                        }
                    }
                }
            }
        }
    }
}

pub fn is_capsule(text: &str) -> bool {
    text.contains(DIGEST_START)
}

/// Returns the digest of the manifest, and the number of runs.
pub fn check(file: &[u8]) -> Result<(String, usize), String> {
    let page = String::from_utf8_lossy(file);
    let between = |start: &str, end: &str| Some(page.split_once(start)?.1.split_once(end)?.0);
    let (json, digest) = between(MANIFEST_START, "</script>")
        .zip(between(DIGEST_START, "\""))
        .ok_or("it is neither a capsule nor a recipe")?;
    if seal::digest(json) != digest {
        return Err("its manifest does not match its digest".to_owned());
    }
    seal::check(file, ENDING)?;
    let manifest: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
    let runs = manifest["runs"]
        .as_array()
        .filter(|_| manifest["format"] == FORMAT && manifest["version"] == 1);
    Ok((
        digest.to_owned(),
        runs.ok_or("its manifest is of a kind or version that is not known here")?.len(),
    ))
}
