use super::console::{Console, Exit, Page};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::Memory;
use crate::ops::share::{self, Outgoing};

/// Send this store's changes to the remote
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory push")]
pub struct Arguments {
    /// After a purge, replace the remote's history, unless it has changed since the last pull
    #[arg(long)]
    force: bool,
    /// Do not ask before the first push, or one with new personal data
    #[arg(long, short)]
    yes: bool,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let confirm = |outgoing: &Outgoing| {
        let action =
            if outgoing.first.is_some() { "the first push" } else { "a push of personal data" };
        if arguments.yes {
            console.show(&question(outgoing));
            Ok(())
        } else {
            console.confirm(action, &question(outgoing))
        }
    };
    let pushed = share::push(&memory, arguments.force, confirm)?;
    console.warn_of_unshared(pushed.unshared);
    console.report(&pushed, |page, pushed| {
        for (old, new) in &pushed.renamed {
            page.line(format!("Renamed {old} to {new}, so that Windows and macOS can hold it."));
        }
        page.line(if pushed.pushed {
            format!("Pushed commit {}.", pushed.commit.short())
        } else {
            "The remote is up to date.".to_owned()
        });
    })
}

fn question(outgoing: &Outgoing) -> Page {
    let mut question = Page::default();
    if let Some(scopes) = &outgoing.first {
        question.line(format!(
            "This sends the whole history to {}, with the memories and skills of:",
            outgoing.url
        ));
        for (name, memories) in scopes {
            question.line(format!("  {memories:>6}  {name}"));
        }
    }
    if !outgoing.personal.is_empty() {
        question.line(format!("This personal data goes to {} for the first time:", outgoing.url));
    }
    for personal in &outgoing.personal {
        let version = if personal.is_in_history { "an earlier version of " } else { "" };
        question.line(format!(
            "  {} ({}, in {version}{})",
            personal.value, personal.kind, personal.place
        ));
    }
    question.put(if outgoing.personal.is_empty() {
        ""
    } else {
        "`dsh-memory purge --text -` takes it out of all history.\n"
    });
    question.line("The remote must be private.");
    question
}
