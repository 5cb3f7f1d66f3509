use super::console::{Console, Exit, ID};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::past::{self, Audience};
use crate::ops::{self, Memory};
use crate::record::{Item, Quote, Record, Selection, Turn};
use crate::text::{count, headline};
use crate::time;

/// Show one memory and why it is there, or a past turn with its neighbours
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory show c71e")]
pub struct Arguments {
    /// A memory's id, a unique start of it, or the id of a turn that `search` found
    id: String,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let turns = past::around(&memory, &arguments.id, &Selection::All, Audience::User)?;
    if !turns.is_empty() {
        return show_turns(turns, &arguments.id, console);
    }
    let shown = ops::show::show(&memory, &arguments.id)?;
    memory.store.local().note_shown([&shown.item]);
    console.report(&shown, |page, shown| {
        let record = shown.item.as_record();
        page.styled(ID, &record.id).line(format!(
            "  {}, {}",
            shown.item.type_name(),
            record.status
        ));
        let text = if shown.item.is_skill() {
            crate::text::revealed(&record.text)
        } else {
            record.text.clone()
        };
        page.line(format!("\n{text}\n"));
        let source = record.provenance.source.session.as_ref().map(|session| {
            let turn = record
                .provenance
                .source
                .turn
                .map(|turn| format!(", turn {turn}"))
                .unwrap_or_default();
            format!(
                "{} {session}{turn}",
                record.provenance.source.agent.as_deref().unwrap_or("session")
            )
        });
        let lines = |lines: Vec<String>| Some(lines.join("\n")).filter(|lines| !lines.is_empty());
        let others = |records: &[Record]| {
            lines(
                records.iter().map(|it| format!("{} {}", it.id, headline(&it.text, 100))).collect(),
            )
        };
        let quoted = |it: &Quote| format!("{} \"{}\"", time::local(it.said_at), it.words);
        let commits = shown
            .commits
            .iter()
            .map(|it| format!("{} {} {}", it.commit.short(), time::local(it.time), &*it.subject));
        for (label, value) in [
            ("Scope", Some(record.scope.to_string())),
            ("Key", record.key.clone()),
            ("Tags", Some(record.tags.join(", ")).filter(|tags| !tags.is_empty())),
            ("Importance", record.importance.map(|level| level.to_string())),
            ("Pinned", record.pinned.then(|| "yes".to_owned())),
            ("First said", Some(time::local(record.created_at))),
            (
                "Last said",
                (record.updated_at != record.created_at).then(|| time::local(record.updated_at)),
            ),
            ("Expires", record.expires_at.map(time::local)),
            ("Written by", record.provenance.created_by.clone()),
            ("Source", source),
            ("Evidence", record.provenance.quote.as_ref().map(|quote| format!("\"{quote}\""))),
            ("Said again", lines(record.provenance.quotes.iter().skip(1).map(quoted).collect())),
            ("Replaced", others(&shown.replaced)),
            ("Replaced by", others(&shown.replaced_by)),
            ("May replace", lines(record.may_replace.iter().map(ToString::to_string).collect())),
            ("Made from", others(&shown.sources)),
            (
                "Given",
                (shown.recalled + shown.briefed > 0).then(|| {
                    format!(
                        "{} by recall, {} in a brief",
                        count(shown.recalled, "time"),
                        shown.briefed
                    )
                }),
            ),
            ("File", Some(record.path.clone())),
            ("Commits", lines(commits.collect())),
        ] {
            if let Some(value) = value {
                page.field(label, value);
            }
        }
    })
}

fn show_turns(turns: Vec<Turn>, id: &str, console: &Console) -> Result<Exit> {
    let turns: Vec<Item> = turns.into_iter().map(Item::Turn).collect();
    let is_asked = |turn: &&Item| turn.id().as_str().eq_ignore_ascii_case(id.trim());
    let mut report = serde_json::json!(turns.iter().find(is_asked));
    report["neighbours"] =
        serde_json::json!(turns.iter().filter(|it| !is_asked(it)).collect::<Vec<_>>());
    console.report(&report, |page, _| {
        for turn in &turns {
            let source = &turn.provenance().source;
            let [agent, session] =
                [&source.agent, &source.session].map(|it| it.as_deref().unwrap_or_default());
            let (time, project) = (time::local(turn.updated_at()), turn.scope().name());
            page.styled(ID, turn.id()).line(format!("  {time}, {project}, {agent} {session}"));
            page.line(format!("\n{}\n", turn.text()));
        }
    })
}
