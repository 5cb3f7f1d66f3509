use serde::Serialize;

use super::console::{Console, Exit, FAINT, Page, STRONG};
use super::{import, sync};
use crate::agents::AnyAgent;
use crate::config::Extractor;
use crate::environment::{self, Environment};
use crate::error::Result;
use crate::exchange::stores::Tool;
use crate::integrations::PRIVACY_NOTE;
use crate::ops::install::Integration;
use crate::ops::setup::{self, Found};
use crate::ops::sync::History;
use crate::ops::{self, Context, Memory};
use crate::ops::{Target, review};
use crate::record::parse_name;
use crate::store::{Change, CommitId};
use crate::text::{count, headline};

const INDEX_NOTE: &str = "Sessions can be searched for as long as their logs exist, through an index \
    on this machine (sessions.index).\nClaude Code deletes logs after 30 days. To keep turns for \
    good, and on other machines: dsh-memory config set capture.turns true\n";
const MAX_SHOWN: usize = 5;

/// Start here: create the store, connect your agents, import, and learn
///
/// It asks about each agent and each old store that it finds, and can be run again at any time.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory setup")]
pub struct Arguments {
    /// Do not ask: connect and import all that is found, and set up no schedule or model
    #[arg(long, short)]
    yes: bool,
    /// Have this model reflect on your prompts, past ones too: dsh, claude, codex, openai or command
    #[arg(long, value_name = "NAME", value_parser = parse_name::<Extractor>)]
    model: Option<Extractor>,
}

#[derive(Serialize)]
struct Choices {
    connect: Vec<AnyAgent>,
    import: Vec<Tool>,
    schedule: bool,
    model: Option<Extractor>,
}

#[derive(Serialize)]
struct Report {
    found: Found,
    chosen: Choices,
    /// Oldest first. `undo` reverses each.
    commits: Vec<CommitId>,
    changes: Vec<Change>,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let (context, found) = (Context::load(environment.clone())?, setup::find(&environment));
    console.show(&introduction(&found));
    // Every question comes before any change, so that Ctrl-C leaves nothing half done.
    let mut chosen = choose(&found, |question, default| {
        if arguments.yes { Ok(default) } else { console.ask("setup", question, default) }
    })?;
    chosen.model = match arguments.model {
        None if !arguments.yes => offer_reflection(&context, &chosen.connect, console)?,
        named => named,
    };
    console.note(format!("\n{}", ops::init::init(&context)?.summary()));

    let mut report = Report { found, chosen, commits: Vec::new(), changes: Vec::new() };
    let has_connected = connect(&environment, &report, console)?;
    if let Some(model) = report.chosen.model {
        ops::settings::set(&environment, "sync.extractor", &model.to_string())?;
    }
    let memory = Memory::open(environment)?;
    let has_learned = learn(&memory, &mut report, console)?;
    console.report(&report, render)?;
    if console.is_interactive() && !arguments.yes {
        let mut cards = review::recent(&memory, &Target::All)?;
        cards.retain(|card| card.item.memory().is_some_and(|it| it.may_replace.is_empty()));
        cards.extend(review::waiting(&memory, &Target::All, 0..usize::MAX)?.0);
        if !cards.is_empty() {
            console.note("\nCheck what was learned. `dsh-memory review --recent` goes on later.");
            super::curate::go_through(&memory, cards, console)?;
        }
    }
    Ok(if has_connected && has_learned { Exit::Done } else { Exit::Failed })
}

fn introduction(found: &Found) -> Page {
    let mut page = Page::default();
    page.styled(
        STRONG,
        if found.agents.is_empty() {
            "No agent was found on this machine.\n"
        } else {
            "Found on this machine:\n"
        },
    );
    for it in &found.agents {
        page.line(format!(
            "  {}, with {} in {}",
            it.agent.title(),
            count(it.sessions, "session"),
            it.home.display()
        ));
    }
    for it in &found.stores {
        page.line(format!("  {}, in {}", it.tool.title, it.place.display()));
    }
    page.line(format!(
        "Connecting an agent gives it memory, and learns from its sessions, past ones too.\n{PRIVACY_NOTE}\n"
    ));
    page.line(INDEX_NOTE);
    page
}

fn choose(found: &Found, ask: impl Fn(&str, bool) -> Result<bool>) -> Result<Choices> {
    let mut chosen =
        Choices { connect: Vec::new(), import: Vec::new(), schedule: false, model: None };
    for it in &found.agents {
        chosen
            .connect
            .extend(ask(&format!("Connect {}?", it.agent.title()), true)?.then_some(it.agent));
    }
    for it in &found.stores {
        chosen.import.extend(
            ask(&format!("Import {}? It is only read.", it.tool.title), true)?.then_some(it.tool),
        );
    }
    chosen.schedule =
        ask("Also sync every 30 minutes? Connected agents sync without that.", false)?;
    Ok(chosen)
}

/// Through an agent that is being connected, unless a model has been chosen already.
fn offer_reflection(
    context: &Context,
    agents: &[AnyAgent],
    console: &Console,
) -> Result<Option<Extractor>> {
    let callable: Vec<_> =
        agents.iter().filter(|it| environment::find_program(it.name()).is_some()).collect();
    if callable.is_empty() || context.settings.sync_extractor != Extractor::Rules {
        return Ok(None);
    }
    console.note(format!(
        "\nReflection (recommended): a model reads what you type, and finds what you keep having to say.\n\
         It is sent your redacted prompts to every connected agent, without pastes, the end of a reply \
         that you point at, and your memories.\nYour past sessions take about {} tokens, and each later \
         prompt up to 200. At most {} are spent a day.",
        setup::tokens_of_history(context, agents),
        context.settings.model_max_tokens_per_day
    ));
    for agent in callable {
        let question =
            format!("Send them to the provider of your {}, on your own account?", agent.title());
        if console.ask("setup", &question, true)? {
            return Ok(parse_name(agent.name()).ok());
        }
    }
    Ok(None)
}

/// What fails is named, and stops nothing else.
fn connect(
    environment: &Environment,
    Report { found, chosen, .. }: &Report,
    console: &Console,
) -> Result<bool> {
    for declined in found.agents.iter().filter(|it| !chosen.connect.contains(&it.agent)) {
        ops::settings::set_source(environment, declined.agent, false)?;
    }
    let mut has_failed = false;
    for integration in chosen
        .connect
        .iter()
        .map(|&agent| Integration::Agent(agent))
        .chain(chosen.schedule.then_some(Integration::Schedule))
    {
        let title = integration.agent().map_or("The schedule", |agent| agent.title());
        match ops::install::install(
            environment.clone(),
            integration,
            std::time::Duration::from_mins(30),
            false,
        ) {
            Ok(installed) => {
                let mut page = Page::default();
                page.styled(STRONG, title).line(" is set up.");
                for note in installed.notes.iter().filter(|note| *note != PRIVACY_NOTE) {
                    page.put("  ").line(note);
                }
                console.show(&page);
            }
            Err(error) => has_failed |= console.fail(&error) != Exit::Done,
        }
    }
    Ok(!has_failed)
}

/// Imports come first, so that what the user has said since prevails.
fn learn(memory: &Memory, report: &mut Report, console: &Console) -> Result<bool> {
    let mut has_failed = false;
    for tool in &report.chosen.import {
        let imported = ops::import::import_store(memory, *tool, false, false)?;
        console.show(
            Page::default()
                .styled(STRONG, format!("\n{}\n", tool.title))
                .line(import::summary(&imported, false)),
        );
        has_failed |= import::warn(console, &imported, tool.title) == Exit::Failed;
        report.commits.extend(imported.commit);
        report.changes.extend(imported.changes);
    }
    let history = if report.chosen.model.is_some() { History::All } else { History::None };
    let options =
        ops::sync::Options { idle: Some(std::time::Duration::ZERO), history, ..Default::default() };
    let mut synced = sync::with_progress(memory, options, true)?;
    report.commits.extend(synced.commit);
    report.changes.append(&mut synced.changes);
    let mut page = Page::default();
    sync::render(page.styled(STRONG, "\nFirst sync\n"), &synced, &ops::sync::Mode::Learn);
    console.show(&page);
    Ok(sync::warn(console, &synced) == Exit::Done && !has_failed)
}

fn render(page: &mut Page, report: &Report) {
    for (scope, records) in setup::learned(&report.changes) {
        page.styled(STRONG, format!("\n{}", scope.map_or("No known project", |it| it.name())))
            .line(format!(": {}", count(records.len(), "memory")));
        for record in records.iter().take(MAX_SHOWN) {
            page.put(format!("  {}", headline(record.text(), 100)));
            page.styled(
                FAINT,
                if record.status().awaits_review() { "  (waits for review)\n" } else { "\n" },
            );
        }
        if records.len() > MAX_SHOWN {
            page.styled(FAINT, format!("  ... and {} more\n", records.len() - MAX_SHOWN));
        }
    }
    let undo =
        report.commits.iter().rev().map(|commit| format!("dsh-memory undo {}", commit.short()));
    let uninstall = report
        .chosen
        .connect
        .iter()
        .map(|agent| agent.name().to_owned())
        .chain(report.chosen.schedule.then(|| "schedule".to_owned()));
    let next = if report.chosen.connect.is_empty() {
        "dsh-memory install dsh|claude|codex"
    } else {
        "Tell an agent \"remember that …\""
    };
    page.put("\n").field("Next", next).field("To see it", "dsh-memory ui");
    for (label, lines) in [
        ("To undo it", undo.collect::<Vec<_>>()),
        ("To unplug", uninstall.map(|it| format!("dsh-memory uninstall {it}")).collect()),
    ] {
        if !lines.is_empty() {
            page.field(label, lines.join("\n"));
        }
    }
}
