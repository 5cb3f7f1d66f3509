use super::console::{Console, Exit, text_or_stdin};
use super::labels::LabelOptions;
use super::scope;
use crate::environment::Environment;
use crate::error::Result;
use crate::gate::{MAX_TEXT_CHARS, Outcome};
use crate::ops::{Memory, remember};

/// Save a statement of your own
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory remember \"Carts stay in Postgres\" --key carts.storage --type decision\n  dsh-memory remember --global --type preference \"Answer briefly\""
)]
pub struct Arguments {
    /// What to remember; - reads standard input
    #[arg(required = true)]
    text: Vec<String>,
    #[command(flatten)]
    labels: LabelOptions,
    #[command(flatten)]
    scope: scope::Writing,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let (target, text) = (
        arguments.scope.target(&memory)?,
        text_or_stdin(arguments.text.join(" "), 8 * MAX_TEXT_CHARS)?,
    );
    let (outcome, changed) = remember::remember(&memory, &target, &text, arguments.labels.into())?;
    if outcome == Outcome::Duplicate && !console.json {
        console.note("That was known already; it now counts as your latest word.");
    }
    if !arguments.scope.is_given() && memory.is_at_home() && !console.json {
        console.note("This holds only in your home directory. For every project, add `--global`.");
    }
    console.changed(&changed, &changed.records.first())
}
