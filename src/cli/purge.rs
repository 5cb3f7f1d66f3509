use std::path::PathBuf;

use super::console::{Console, Exit, Page, text_or_stdin};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::Memory;
use crate::ops::purge::{self, Selector};
use crate::record::markdown::MAX_FILE_BYTES;
use crate::store::Reach;
use crate::text::count;

const MAX_SHOWN: usize = 20;

/// Erase for good, from the files, all history and every local cache
///
/// It shows what will go, and asks. This cannot be undone; `forget` and `clear` can.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory purge c71e\n  dsh-memory purge --text - < leaked.txt"
)]
#[command(group(clap::ArgGroup::new("selector").required(true)))]
pub struct Arguments {
    /// These memories, with their earlier versions and quotes of them
    #[arg(value_name = "ID", group = "selector")]
    ids: Vec<String>,
    /// Everything of this project: a directory, or a name
    #[arg(long, value_name = "DIR", group = "selector")]
    project: Option<PathBuf>,
    /// A string, read from standard input so that it stays out of the shell's history
    #[arg(long, value_name = "-", group = "selector", value_parser = ["-"])]
    text: Option<String>,
    /// Every secret that the redactor finds
    #[arg(long, group = "selector")]
    secrets: bool,
    /// Everything
    #[arg(long, group = "selector")]
    all: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let selector = match (arguments.project, arguments.text) {
        (Some(given), _) => Selector::Project(super::scope::project(&memory, &given)?),
        (_, Some(dash)) => Selector::Text(text_or_stdin(dash, MAX_FILE_BYTES as usize)?),
        _ if arguments.secrets => Selector::Secrets,
        _ if arguments.all => Selector::All,
        _ => Selector::Memories(arguments.ids),
    };
    let shown = (!arguments.yes).then(|| purge::survey(&memory, &selector)).transpose()?;
    if let Some(reach) = shown.as_ref().filter(|reach| selector.has_effect(reach)) {
        console.confirm("a purge", &question(&memory, &selector, reach))?;
    }
    console.report(&purge::purge(&memory, &selector, shown.as_ref())?, |page, purged| {
        match purged.purged {
            0 => page.line("No memory or file in the store matches."),
            items => page.line(format!(
                "Purged from {} in the store, all its history and the local caches.",
                count(items, "file")
            )),
        };
        if let Some(effect) = lasting_effect(&selector) {
            page.line(effect);
        }
        page.line("Beyond our reach are:");
        for place in &purged.beyond_reach {
            page.line(format!("  - {place}"));
        }
    })
}

fn question(memory: &Memory, selector: &Selector, reach: &Reach) -> Page {
    let mut question = Page::default();
    for (items, fate) in [
        (&reach.dropped, "erased, in every version"),
        (&reach.blanked, "kept, with a part blanked"),
    ] {
        if !items.is_empty() {
            question.line(format!("{} will be {fate}:", count(items.len(), "memory")));
        }
        for mut item in items.iter().take(MAX_SHOWN).cloned() {
            memory.redactor.redact_fields(&mut item);
            question.put("  ").item(&item);
        }
        question.and_more(items.len(), MAX_SHOWN);
    }
    for path in reach.files.iter().take(MAX_SHOWN) {
        question.line(format!("Also in {}", memory.redactor.without_secrets(path)));
    }
    question.and_more(reach.files.len(), MAX_SHOWN);
    if reach.messages > 0 {
        question.line(format!("Also in {} of commits or tags.", count(reach.messages, "message")));
    }
    if let Some(effect) = lasting_effect(selector) {
        question.line(effect);
    }
    question.line("History is rewritten. This cannot be undone.");
    question
}

fn lasting_effect(selector: &Selector) -> Option<&'static str> {
    match selector {
        Selector::Text(_) => {
            Some("From now on this machine masks that text in whatever it reads or pulls.")
        }
        Selector::Project(_) => {
            Some("Nothing that was said in that project until now will be learned.")
        }
        Selector::All => Some("Nothing that was said until now will be learned."),
        Selector::Memories(_) | Selector::Secrets => None,
    }
}
