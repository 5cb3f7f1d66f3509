use std::path::PathBuf;

use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::{At, Result};

/// Write the man pages into a folder, or print the main one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dsh-memory man ~/.local/share/man/man1")]
pub struct Arguments {
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn run(arguments: Arguments, _: Environment, console: &Console) -> Result<Exit> {
    let Some(folder) = arguments.folder else {
        let mut roff = Vec::new();
        clap_mangen::Man::new(super::definition()).render(&mut roff).at("write", "the man page")?;
        let roff = String::from_utf8_lossy(&roff);
        return console.report(&serde_json::json!({ "page": roff }), |page, _| _ = page.put(&roff));
    };
    std::fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(super::definition(), &folder))
        .at("write to", &folder)?;
    console.report(&serde_json::json!({ "folder": folder }), |page, _| {
        _ = page.line(format!("Wrote the man pages to {}.", folder.display()))
    })
}
