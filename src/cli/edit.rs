use std::fs;

use super::console::{Console, Exit, text_or_stdin};
use super::labels::LabelOptions;
use crate::environment::{self, Environment};
use crate::error::{At, Error, Result};
use crate::files;
use crate::ops::edit::Edit;
use crate::ops::remember::Labels;
use crate::ops::{Changed, Memory, edit};
use crate::record::Record;
use crate::record::markdown::MAX_FILE_BYTES;

/// Change one memory; without options, in $EDITOR
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory edit c71e\n  dsh-memory edit c71e --pin --expires 30d"
)]
pub struct Arguments {
    /// A memory's id, or a unique start of it
    id: String,
    /// Its new text; - reads standard input
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    #[command(flatten)]
    labels: LabelOptions,
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    let memory = Memory::open(environment)?;
    let (record, labels) = (edit::open(&memory, &arguments.id)?, Labels::from(arguments.labels));
    let text =
        arguments.text.map(|text| text_or_stdin(text, MAX_FILE_BYTES as usize)).transpose()?;
    let revision = record.revision();
    let changed = match text {
        None if labels == Labels::default() => in_editor(&memory, record)?,
        text => edit::edit(&memory, record, &revision, Edit { text, labels, ..Edit::default() })?,
    };
    console.changed(&changed, &changed.records.first())
}

pub fn in_editor(memory: &Memory, record: Record) -> Result<Changed> {
    let draft = tempfile::Builder::new()
        .prefix("memory-")
        .suffix(".md")
        .tempfile()
        .at("create", "a draft")?
        .into_temp_path();
    fs::write(&draft, format!("{}\n", record.text)).at("write", &draft)?;
    let status = environment::editor(&draft).status().at("run", "the editor")?;
    if !status.success() {
        return Err(Error::EditorFailed(status.to_string()));
    }
    let (text, revision) =
        (files::decode(&fs::read(&draft).at("read", &draft)?).into_owned(), record.revision());
    edit::edit(memory, record, &revision, Edit { text: Some(text), ..Edit::default() }).map_err(
        |error| match draft.keep() {
            Ok(draft) => Error::EditKept { source: Box::new(error), draft },
            Err(_) => error,
        },
    )
}
