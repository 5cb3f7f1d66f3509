use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::{Memory, share};

/// Write the store and its history as one verified Git bundle
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory backup ~/memory.bundle")]
pub struct Arguments {
    file: std::path::PathBuf,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let backup = share::backup(&Memory::open(environment)?, &arguments.file)?;
    console.warn_of_leaks(&backup.secrets);
    for file in &backup.left_out {
        console.warn(format!("{} is not in the backup: {}", file.path, file.reason));
    }
    console.report(&backup, |page, backup| {
        page.line(format!(
            "Wrote and verified {}, at commit {}.",
            backup.file.display(),
            backup.commit.short()
        ));
    })
}
