use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use serde_json::json;

use super::console::{Console, Exit};
use super::list::FilterOptions;
use super::scope;
use crate::environment::Environment;
use crate::error::{At, Error, Result};
use crate::files;
use crate::ops::Memory;
use crate::ops::export::{Export, FORMATS, Format, Request};
use crate::text::{count, digest};

/// Write memories, skills or runs to a file to keep or share
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dsh-memory export jsonl --all-projects --status all -o memories.jsonl
  dsh-memory export recipe --type procedure -o recipe.zip
  dsh-memory export capsule --limit 5 -o report.html")]
pub struct Arguments {
    #[arg(ignore_case = true, value_parser = formats())]
    format: String,
    /// For a recipe, these memories and skills; for a capsule or otlp, these runs
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Where to write it [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// For a capsule or otlp, how many of the latest runs
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
    /// For a capsule, also the text of the memories in the chosen scope, redacted
    #[arg(long)]
    include_text: bool,
    /// For a recipe, the name of its SKILL.md
    #[arg(long, default_value = "team-memory")]
    name: String,
    #[command(flatten)]
    filter: FilterOptions,
    #[command(flatten)]
    scope: scope::Reading,
}

fn formats() -> PossibleValuesParser {
    let value = |format: &Format| {
        PossibleValue::new(format.names[0]).aliases(&format.names[1..]).help(format.about)
    };
    PossibleValuesParser::new(FORMATS.iter().map(value))
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let Arguments { format, ids, output, limit, include_text, name, filter, scope } = arguments;
    let format = FORMATS.iter().find(|it| it.names.contains(&format.to_lowercase().as_str()));
    let memory = Memory::open(environment)?;
    let request = Request {
        target: scope.target(&memory)?,
        filter: filter.into(),
        ids,
        limit,
        includes_text: include_text,
        name,
        wants_json: console.json && output.is_none(),
    };
    let Export { file, count: exported, noun, json: as_json, is_sealed, broken, personal } =
        (format.expect("clap has checked the name").make)(&memory, &request)?;
    console.warn_of(&broken);
    for (id, kind) in personal {
        console.warn(format!("{id} holds personal data ({kind}), which goes into the recipe"));
    }
    match (output, as_json) {
        (Some(path), _) => {
            files::write_output(&path, &file)?;
            let digest = digest(&file, 64);
            console.report(
                &json!({"file": path, "exported": exported, "digest": digest}),
                |page, _| {
                    page.line(format!("Wrote {} to {}.", count(exported, noun), path.display()));
                    if is_sealed {
                        page.line(format!("SHA-256: {digest}"));
                    }
                },
            )
        }
        (None, Some(as_json)) if console.json => console.report(&as_json, |_, _| {}),
        (None, None) if console.json || io::stdout().is_terminal() => {
            Err(Error::BadRequest("a recipe is a ZIP file; name it with -o FILE".to_owned()))
        }
        (None, _) => {
            io::stdout().write_all(&file).at("write to", "standard output").map(|()| Exit::Done)
        }
    }
}
