use std::io::{self, IsTerminal};

use super::console::{Console, Exit, FAINT, ID, text_or_stdin};
use super::scope;
use crate::environment::Environment;
use crate::error::Result;
use crate::gate::Hold;
use crate::messages::Message;
use crate::ops::skills::{self, Draft};
use crate::ops::{Memory, publish};
use crate::record::Channel;
use crate::text::headline;

/// Add, list or remove procedures that agents can load
///
/// A global skill is published where DSH looks for skills. A project's is offered there alone, in
/// the brief.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory skill add release --description \"Cut a release\" < steps.md\n  dsh-memory skill list"
)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Save a skill, or replace the one of that name. Its body comes from standard input, or else
    /// from the memories
    Add {
        /// Lower-case words joined by hyphens
        name: String,
        /// What it does, and when to use it
        #[arg(long, short)]
        description: String,
        /// The memories that it is made from
        #[arg(long, value_name = "ID", num_args = 1..)]
        from: Vec<String>,
        #[command(flatten)]
        scope: scope::Writing,
    },
    /// List the skills
    List {
        #[command(flatten)]
        scope: scope::Reading,
    },
    /// Remove a skill and its published copy; `undo` brings both back
    Remove {
        /// Its name or id
        name: String,
        #[command(flatten)]
        scope: scope::Reading,
    },
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    match arguments.action {
        Action::Add { name, description, from, scope } => {
            let is_typed = io::stdin().is_terminal();
            if is_typed && from.is_empty() {
                console.note("Type the steps, then Ctrl-D.");
            }
            let body = if is_typed && !from.is_empty() {
                String::new()
            } else {
                text_or_stdin("-".into(), 8 * skills::MAX_CHARS)?
            };
            let draft = Draft { name, description, body, sources: from };
            let (skill, changed) =
                skills::add(&memory, &scope.target(&memory)?, draft, Channel::User)?;
            for place in &skill.blocked {
                console.warn(format!(
                    "it is not published, since {} is taken or cannot be written",
                    place.display()
                ));
            }
            console.report(&skill, |page, skill| {
                let commit = changed
                    .commit
                    .map_or("no change".to_owned(), |commit| format!("commit {}", commit.short()));
                let verb = if changed.changes.iter().any(|it| it.before.is_some()) {
                    "Replaced"
                } else {
                    "Saved"
                };
                page.line(format!(
                    "{verb} the skill {} in {} memory ({commit}).",
                    skill.name,
                    skill.item.scope().name()
                ));
                for place in &skill.published {
                    page.line(format!("Published at {}.", place.display()));
                }
                if skill.item.status().awaits_review() {
                    page.line(format!(
                        "It waits for `dsh-memory review`: {}.",
                        Hold::of(&skill.item).english()
                    ));
                }
            })
        }
        Action::List { scope } => {
            publish::publish(&memory).ok();
            let (skills, broken) = skills::list(&memory, &scope.target(&memory)?)?;
            console.warn_of(&broken);
            console.report(&skills, |page, skills| {
                for skill in skills {
                    let state =
                        if skill.item.status().awaits_review() { ", waits for review" } else { "" };
                    page.styled(ID, skill.item.id()).put(format!(
                        "  {}: {}",
                        skill.name,
                        headline(&skill.description, 120)
                    ));
                    page.styled(FAINT, format!("  ({}{state})", skill.item.scope().name()))
                        .put("\n");
                }
                if skills.is_empty() {
                    console.note("No skills here. `dsh-memory skill add` makes one.");
                }
            })
        }
        Action::Remove { name, scope } => {
            let changed = skills::remove(&memory, &scope.target(&memory)?, &name)?;
            for copy in publish::publish(&memory)? {
                console.warn(format!(
                    "{} stays, and agents still see it, since you have edited it",
                    copy.display()
                ));
            }
            console.changed(&changed, &changed.records)
        }
    }
}
