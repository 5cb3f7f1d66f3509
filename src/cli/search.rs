use super::console::{Console, Exit, FAINT, ID, text_or_stdin};
use super::scope;
use crate::agents::{self, AnyAgent};
use crate::environment::Environment;
use crate::error::Result;
use crate::messages::Message;
use crate::ops::notice::Notice;
use crate::ops::{Memory, search};
use crate::time::{self, Time};

/// Past this, the rest of a query from standard input is not read.
pub const MAX_QUERY_BYTES: usize = 1 << 20;

/// Search active memories, and then past sessions
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory search \"cart storage\" --all-projects\n  dsh-memory search src/cart.ts --since 30d"
)]
pub struct Arguments {
    /// Plain words, a path or an error message, with no syntax; - reads standard input
    #[arg(allow_hyphen_values = true)]
    query: String,
    #[arg(hide = true)]
    more_words: Vec<String>,
    /// How many results to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Only what was said to one agent: dsh, claude or codex
    #[arg(long, value_parser = agents::named)]
    agent: Option<AnyAgent>,
    /// Only what was said since a date, such as 2027-01-31 or 30d
    #[arg(long, value_name = "DATE", value_parser = time::parse_past)]
    since: Option<Time>,
    /// Only what was said until the end of a date
    #[arg(long, value_name = "DATE", value_parser = search::parse_until)]
    until: Option<Time>,
    #[command(flatten)]
    scope: scope::Reading,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let target = arguments.scope.target(&memory)?;
    let words = &format!(
        "{} {}",
        text_or_stdin(arguments.query, MAX_QUERY_BYTES)?,
        arguments.more_words.join(" ")
    );
    let query = search::Query {
        words,
        limit: arguments.limit,
        agent: arguments.agent.map(|agent| agent.name()),
        since: arguments.since,
        before: arguments.until,
    };
    let (found, broken) = search::search(&memory, &target, &query)?;
    if memory.take_index_announcement() {
        console.note(Notice::SessionsIndexed.english());
    }
    console.warn_of(&broken);
    console.report(&found, |page, found| {
        for search::Found { hit, snippet } in found {
            page.styled(ID, format!("{:<12}", hit.item.id()))
                .put(format!("  {:.2}  {snippet}", hit.score));
            let (item, agent) = (&hit.item, &hit.item.provenance().source.agent);
            let mut labels = vec![item.type_name(), item.scope().name().to_owned()];
            if item.is_conversation() {
                labels.extend(agent.iter().cloned().chain([time::local(item.updated_at())]));
            }
            page.styled(FAINT, format!("  ({})", labels.join(", "))).put("\n");
        }
        if found.is_empty() {
            console.note("No match. `--all-projects` searches every project.");
        }
    })
}
