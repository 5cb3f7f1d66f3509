use std::path::PathBuf;

use super::console::{Console, Exit, FAINT, ID};
use crate::environment::{Environment, expand_tilde};
use crate::error::Result;
use crate::ops::{Memory, projects};
use crate::text::count;

/// List the known projects and their folders, or mend a wrong match
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory projects\n  dsh-memory projects merge old-name shop-api"
)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Move the first project into the second; each is an id, a name or a directory
    Merge { from: String, into: String },
    /// Make a directory a project of its own
    Split {
        #[arg(value_name = "DIR")]
        directory: PathBuf,
    },
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    match arguments.action {
        None => console.report(&projects::list(&memory)?, |page, projects| {
            for project in projects {
                page.styled(ID, &project.id)
                    .line(format!("  {}", count(project.memories, "memory")));
                for remote in &project.remotes {
                    page.styled(FAINT, format!("  {remote}")).put("\n");
                }
                for folder in &project.folders {
                    page.line(format!("  {}", folder.display()));
                }
            }
            if projects.is_empty() {
                console.note("No project has a memory yet.");
            }
        }),
        Some(Action::Merge { from, into }) => {
            let changed = projects::merge(&memory, &from, &into)?;
            console.changed(&changed, &changed.records)
        }
        Some(Action::Split { directory }) => console.report(
            &projects::split(&memory, &expand_tilde(&directory, &memory.environment.home))?,
            |page, project| {
                page.line(format!(
                    "{} is now the project {}, on this machine.",
                    directory.display(),
                    project.id
                ));
                page.line(
                    "Memories stay where they were; `dsh-memory move ID --project DIR` \
                     brings one over.",
                );
            },
        ),
    }
}
