use super::console::{Console, Exit};
use super::scope;
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::Memory;
use crate::ops::list::{self, Filter};
use crate::ops::projects::Titles;
use crate::record::{Kind, Status, parse_name};
use crate::time::{self, Time};

/// List memories, newest first
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory list\n  dsh-memory list --all-projects --type decision"
)]
pub struct Arguments {
    #[command(flatten)]
    filter: FilterOptions,
    #[command(flatten)]
    scope: scope::Reading,
}

#[derive(clap::Args)]
pub struct FilterOptions {
    /// active, candidate, conflicted, superseded, archived, or all
    #[arg(long, default_value = "active", value_parser = parse_status)]
    status: WantedStatus,
    /// preference, fact, decision, procedure, constraint or observation
    #[arg(long = "type", value_name = "TYPE", value_parser = parse_name::<Kind>)]
    kind: Option<Kind>,
    /// Only memories with this tag; may be repeated
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// Only what was last said since a date, such as 2027-01-31 or 7d
    #[arg(long, value_name = "DATE", value_parser = time::parse_past)]
    since: Option<Time>,
}

impl From<FilterOptions> for Filter {
    fn from(options: FilterOptions) -> Self {
        Self {
            status: options.status.0,
            kind: options.kind,
            tags: options.tags,
            since: options.since,
        }
    }
}

#[derive(Clone)]
struct WantedStatus(Option<Status>);

fn parse_status(name: &str) -> Result<WantedStatus, String> {
    let status = (!name.trim().eq_ignore_ascii_case("all")).then(|| parse_name(name)).transpose();
    status.map(WantedStatus).map_err(|choices| format!("{choices}, or all"))
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let target = arguments.scope.target(&memory)?;
    let catalogue = list::list(&memory, &target, &arguments.filter.into())?;
    let titles = Titles::of(&memory)?;
    console.warn_of(&catalogue.broken);
    console.report(&catalogue.records, |page, records| {
        if records.is_empty() {
            console.note(
                "No such memories here. `dsh-memory list --all-projects --status all` \
                 shows every one.",
            );
        }
        for record in records {
            page.listed(record, &titles);
        }
    })
}
