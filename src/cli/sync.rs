use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::console::{Console, Exit, Page};
use crate::environment::Environment;
use crate::error::Result;
use crate::local::Failure;
use crate::messages::Message;
use crate::ops::notice::Notice;
use crate::ops::sync::{self, History, Mode, Options, Report, Skip};
use crate::ops::{Memory, upgrade};
use crate::text::count;
use crate::time::{self, Time};

const MAX_WARNINGS: usize = 10;

/// Learn from what is new in your agents' sessions
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dsh-memory sync\n  dsh-memory sync --since 30d")]
pub struct Arguments {
    /// How long a log must have been quiet; 0 also reads sessions in use [default: sync.idle]
    #[arg(long, value_name = "SPAN", value_parser = time::parse_span)]
    idle: Option<Duration>,
    /// Read again what was said since a date, such as 2027-01-31 or 30d
    #[arg(long, value_name = "DATE", value_parser = time::parse_past)]
    since: Option<Time>,
    /// Read all history again
    #[arg(long, conflicts_with = "since")]
    all: bool,
    /// Also send the model your prompts from before it was chosen
    #[arg(long)]
    history: bool,
    /// Only say what would be read, and about how many tokens a model would be sent
    #[arg(long, group = "mode")]
    scan_only: bool,
    /// With --scan-only, also print the exact text that would be sent
    #[arg(long, short)]
    verbose: bool,
    /// Only show what would change; a model is still asked
    #[arg(long, group = "mode")]
    dry_run: bool,
    /// Hold this run's changes under a name, for 7 days
    #[arg(long, value_name = "ID", group = "mode")]
    preview: Option<String>,
    /// Commit a preview, without asking the model again
    #[arg(long, value_name = "ID", group = "mode", conflicts_with_all = ["all", "since"])]
    apply_preview: Option<String>,
    /// Throw a preview away; what it showed is not learned
    #[arg(long, value_name = "ID", group = "mode")]
    discard_preview: Option<String>,
    /// Print nothing unless something is wrong, and let a model wait for a batch of prompts
    #[arg(long, short)]
    quiet: bool,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    if let Some(id) = arguments.discard_preview {
        let options = Options { mode: Mode::DiscardPreview(id.clone()), ..Options::default() };
        if sync::sync(&memory, &options)?.skipped.is_some() {
            console.error("the preview was not discarded: a sync is running", "try again");
            return Ok(Exit::Failed);
        }
        return console.report(&serde_json::json!({ "discarded": id }), |page, _| {
            page.line(format!("Discarded the preview {id}. What it showed will not be learned."));
        });
    }
    let mode = match (arguments.preview, arguments.apply_preview) {
        (Some(id), _) => Mode::Preview(id),
        (_, Some(id)) => Mode::ApplyPreview(id),
        _ if arguments.scan_only => Mode::ScanOnly { with_text: arguments.verbose },
        _ if arguments.dry_run => Mode::DryRun,
        _ => Mode::Learn,
    };
    let again_since = arguments.since.or(arguments.all.then(Time::default));
    let history = match (arguments.history, arguments.quiet) {
        (true, _) => History::All,
        (_, true) => History::None,
        _ if std::io::stdin().is_terminal() && again_since.is_none() && mode == Mode::Learn => {
            ask_about_history(&memory, console)?
        }
        _ => History::Unread,
    };
    let (idle, is_background) =
        (arguments.idle, arguments.quiet && again_since.is_none() && !arguments.history);
    let options = Options {
        mode: mode.clone(),
        idle,
        again_since,
        history,
        is_background,
        ..Options::default()
    };
    let report = with_progress(&memory, options, !arguments.quiet)?;
    console.report(&report, |page, report| {
        if !arguments.quiet {
            render(page, report, &mode);
        }
    })?;
    if console.json && !arguments.quiet && report.skipped == Some(Skip::AlreadyRunning) {
        console.note("Another sync is already running.");
    }
    if !arguments.quiet && memory.take_index_announcement() {
        console.note(Notice::SessionsIndexed.english());
    }
    if !arguments.quiet
        && let Some(notice) = upgrade::take_notice(&memory)?
    {
        console.note(notice.english());
    }
    Ok(warn(console, &report))
}

fn ask_about_history(memory: &Memory, console: &Console) -> Result<History> {
    let Some(tokens) = sync::tokens_of_unsent_history(memory)? else { return Ok(History::None) };
    let model = memory.settings.sync_extractor;
    let question = format!(
        "Also send your earlier prompts to the model ({model})? That is about {tokens} tokens."
    );
    Ok(if console.ask("sending old prompts", &question, false)? {
        History::All
    } else {
        History::None
    })
}

/// The bar is drawn only on a terminal.
pub fn with_progress(memory: &Memory, options: Options, is_shown: bool) -> Result<Report> {
    let style = ProgressStyle::with_template("Reading logs {wide_bar} {bytes}/{total_bytes}")
        .expect("the template is valid");
    let bar =
        if is_shown { ProgressBar::no_length().with_style(style) } else { ProgressBar::hidden() };
    let progress = &|done, total| {
        bar.set_length(total);
        bar.set_position(done);
    };
    let report = sync::sync(memory, &Options { progress, ..options });
    bar.finish_and_clear();
    report
}

pub fn render(page: &mut Page, report: &Report, mode: &Mode) {
    let read = format!("{} in {}", count(report.turns, "turn"), count(report.sessions, "session"));
    let besides = [
        (report.updated, "updated"),
        (report.held, "held for review"),
        (report.captured, "turns kept"),
        (report.dropped, "proposals dropped"),
    ];
    let besides: String = besides
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!(", {number} {what}"))
        .collect();
    let learned = format!("{}{besides}", count(report.added, "memory"));
    for request in report.requests.iter().flatten() {
        page.line(request);
    }
    page.line(match (report.skipped, mode, report.commit) {
        (Some(Skip::Disabled), ..) => {
            "Memory is off. `dsh-memory config set enabled true` turns it on.".to_owned()
        }
        (Some(Skip::AlreadyRunning), ..) => "Another sync is already running.".to_owned(),
        (_, Mode::ScanOnly { .. }, _) => {
            format!(
                "Would read {read}. A model would be sent about {} tokens.",
                report.estimated_tokens
            )
        }
        (_, Mode::DryRun | Mode::Preview(_), _) => {
            format!("Would read {read}, and learn {learned}.")
        }
        (.., Some(commit)) => {
            format!("Read {read}: learned {learned} (commit {}).", commit.short())
        }
        _ if report.turns + report.reflected == 0 => "Nothing new was read.".to_owned(),
        _ => format!("Read {read}: nothing to learn{besides}."),
    });
    match mode {
        Mode::DryRun | Mode::Preview(_) => {
            report.changes.iter().for_each(|change| _ = page.put("  ").line(change.whole_line()))
        }
        _ => _ = page.changes(&report.changes),
    }
    if report.waits_for_preview {
        page.line(
            "Some turns wait until a preview is applied or discarded; see `dsh-memory review`.",
        );
    }
    if let (Mode::Preview(id), None) = (mode, report.skipped) {
        page.line(format!("Held for 7 days. `dsh-memory sync --apply-preview {id}` commits it."));
    }
    if report.tokens > 0 {
        page.line(format!(
            "A model read {}. Spent {} tokens.",
            count(report.reflected, "prompt"),
            report.tokens
        ));
    }
    if report.has_unsent_history {
        page.line("Your prompts from before a model was chosen were not sent; `dsh-memory sync --history` sends them.");
    }
    if report.scripted > 0 {
        page.line(format!(
            "Passed over {} of scripted runs (capture.scripted).",
            count(report.scripted, "turn")
        ));
    }
    if report.pending > 0 {
        let why =
            report.capped.map_or(String::new(), |cap| format!(", since {cap} has been reached"));
        page.line(format!("Left for later: {}{why}.", count(report.pending, "session")));
        if report.capped.is_none() && report.failed.is_empty() {
            page.line("A log is read once it has been quiet for a while (sync.idle).");
        }
    }
}

/// Says what is wrong, and whether that fails the run.
pub fn warn(console: &Console, report: &Report) -> Exit {
    for exposure in report.exposed.iter().take(MAX_WARNINGS) {
        let (kind, session, turn, time) =
            (&exposure.kind, &exposure.session, exposure.turn, time::local(exposure.time));
        console.warn(format!(
            "you typed a credential ({kind}) into {session}, turn {turn}, on {time}. It \
             is not in the memory, but it is in the agent's log: rotate it"
        ));
    }
    if report.exposed.len() > MAX_WARNINGS {
        console.warn(format!(
            "and {} more; `--json` lists them all",
            count(report.exposed.len() - MAX_WARNINGS, "credential")
        ));
    }
    for warning in report.warnings.iter().take(MAX_WARNINGS) {
        console.warn(warning);
    }
    if let Some(error) = &report.share_failure {
        console.error(
            format!("sync.share: {error}"),
            "what was learned is safe here, and goes with the next exchange",
        );
    }
    for problem in report.failed.iter().map(Failure::problem) {
        console.error(problem.message, problem.hint);
    }
    if report.share_failure.is_none() && report.failed.is_empty() {
        Exit::Done
    } else {
        Exit::Failed
    }
}
