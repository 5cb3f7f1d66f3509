use super::console::{Console, Exit, FAINT, ID, Page};
use super::{curate, scope};
use crate::environment::{self, Environment};
use crate::error::{Error, Result};
use crate::gate::Decision;
use crate::local::Preview;
use crate::ops::projects::Titles;
use crate::ops::review::{self, Waiting};
use crate::ops::{Memory, sync};
use crate::record::{Item, parse_name};
use crate::text::revealed;

/// List what waits for review, in every project, or decide about one memory
///
/// On a terminal it goes through them, a key each. A decision applies to the text that you were last shown, and fails if that has changed.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory review\n  dsh-memory review --recent\n  dsh-memory review c71e approve"
)]
pub struct Arguments {
    /// A memory or skill; `unshared` is all that was listed as set aside by a purge
    #[arg(requires = "decision")]
    id: Option<String>,
    /// approve or reject; for a conflict or a clash, replace, coexist or reject
    #[arg(value_parser = parse_name::<Decision>)]
    decision: Option<Decision>,
    /// List instead what is past its review_after date, names files that have gone, or would no
    /// longer be learned
    #[arg(long, conflicts_with = "id")]
    stale: bool,
    /// Go instead through what was learned in the last two weeks
    #[arg(long, conflicts_with_all = ["id", "stale"])]
    recent: bool,
    #[command(flatten)]
    scope: scope::Reading,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let target = arguments.scope.target_or_all(&memory)?;
    if let Some((id, decision)) = arguments.id.zip(arguments.decision) {
        if decision != Decision::Reject && environment::is_agents_shell() {
            return Err(Error::NotForAgents);
        }
        let changed = review::decide(&memory, &id, decision, None)?;
        return console.changed(&changed, &changed.records);
    }
    let waiting = match (arguments.stale, arguments.recent) {
        (true, _) => review::stale(&memory, &target)?,
        (_, true) => review::recent(&memory, &target)?,
        _ => review::waiting(&memory, &target, 0..usize::MAX)?.0,
    };
    let mut previews = sync::previews(&memory);
    previews.retain(|_| !arguments.stale && !arguments.recent);
    let titles = Titles::of(&memory)?;
    if console.is_interactive() && !arguments.stale && !waiting.is_empty() {
        curate::go_through(&memory, waiting, console)?;
        return console.report(&(), |page, ()| previews.iter().for_each(|it| preview(page, it)));
    }
    review::note_shown(&memory, &waiting);
    console.report(&waiting, |page, all| {
        for waiting in all {
            card(page, waiting, &titles);
            let id = waiting.item.id();
            let decisions: Vec<String> =
                waiting.decisions.iter().map(Decision::to_string).collect();
            let next = match &decisions[..] {
                [] => format!("edit|forget {id}"),
                _ => format!("review {id} {}", decisions.join("|")),
            };
            page.styled(FAINT, format!("  dsh-memory {next}")).put("\n\n");
        }
        previews.iter().for_each(|it| preview(page, it));
        if all.is_empty() && previews.is_empty() {
            page.line("Nothing to review.");
        }
    })
}

pub fn card(page: &mut Page, waiting: &Waiting, titles: &Titles) {
    let Waiting { item, reason, rivals, diff, .. } = waiting;
    let record = item.as_record();
    let scope = record.scope.project().map_or(record.scope.name(), |it| titles.get(it));
    page.styled(ID, &record.id).line(format!("  {} in {scope}: {reason}", item.type_name()));
    page.field("  Text", revealed(&record.text));
    if let Some(quote) = record.provenance.quote.as_ref().filter(|quote| **quote != record.text) {
        page.field("  Evidence", quote);
    }
    for rival in rivals.iter().filter_map(Item::memory) {
        page.field("  In force", format!("{} ({})", rival.text, rival.id));
    }
    if let Some(diff) = diff {
        page.field("  Changes", diff.trim_end());
    }
}

fn preview(page: &mut Page, preview: &Preview) {
    page.styled(ID, &preview.id).line("  a preview");
    for line in &preview.lines {
        page.put("  ").line(line);
    }
    let name = shell_words::quote(&preview.id);
    page.styled(FAINT, format!("  dsh-memory sync --apply-preview|--discard-preview {name}"));
    page.put("\n\n");
}
