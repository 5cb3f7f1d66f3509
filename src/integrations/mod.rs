//! What `install` needs for any agent, and the [`schedule`].
//!
//! An installer makes a [`Plan`] of [`Step`]s without changing anything. The steps are then shown,
//! and taken in an order in which every state in between works.

pub mod hooks;
pub mod json_file;
pub mod lasting;
pub mod schedule;

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::environment::{self};
use crate::error::{At, Error, Result};
use crate::files;
use crate::problem::{Problem, Trouble};

pub const PRIVACY_NOTE: &str =
    "What is recalled reaches the agent's model provider, with the rest of the prompt.";
/// The name of our MCP server in an agent's settings.
pub const SERVER: &str = "dsh-memory";
/// What `systemctl` and `crontab` need to find the user's own session.
const SESSION_VARIABLES: &[&str] =
    &["XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "USER", "LOGNAME"];

/// A problem, if the binary that an integration runs is no longer there.
pub fn check_binary(integration: &str, binary: &Path) -> Option<Problem> {
    let moved = || Trouble::BinaryMoved {
        integration: integration.to_owned(),
        binary: binary.display().to_string(),
    };
    (!binary.is_file()).then(|| moved().into())
}

#[derive(Debug, Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Step {
    /// A file of our own.
    Write {
        path: PathBuf,
        #[serde(skip)]
        bytes: Vec<u8>,
    },
    /// The running binary.
    Copy {
        path: PathBuf,
    },
    /// A file of the user's, which may hold secrets: only the lines that differ are shown.
    Edit {
        path: PathBuf,
        #[serde(skip)]
        text: String,
        lines: Vec<String>,
    },
    Remove {
        path: PathBuf,
    },
    Run {
        argv: Vec<String>,
        #[serde(skip)]
        input: String,
        lines: Vec<String>,
        /// Whether the plan goes on if it fails, as when there is nothing to stop.
        #[serde(skip)]
        may_fail: bool,
    },
}

impl Plan {
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub fn write(&mut self, path: PathBuf, bytes: impl Into<Vec<u8>>) {
        let bytes = bytes.into();
        if fs::read(&path).ok().is_none_or(|old| old != bytes) {
            self.steps.push(Step::Write { path, bytes });
        }
    }

    /// `None` removes the file.
    pub fn edit(&mut self, path: &Path, old: &str, new: Option<String>) {
        match new {
            None => self.remove(path.to_owned()),
            Some(text) if text != old => self.steps.push(Step::Edit {
                path: path.to_owned(),
                lines: changed_lines(old, &text),
                text,
            }),
            Some(_) => {}
        }
    }

    pub fn remove(&mut self, path: PathBuf) {
        self.steps.extend(path.exists().then_some(Step::Remove { path }));
    }

    fn run(&mut self, argv: &[&str], may_fail: bool) {
        let argv = argv.iter().map(|&word| word.to_owned()).collect();
        self.steps.push(Step::Run { argv, input: String::new(), lines: Vec::new(), may_fail });
    }
}

impl Step {
    pub fn take(&self) -> Result<()> {
        match self {
            Self::Write { path, bytes } => files::write_output(path, bytes),
            Self::Copy { path } => lasting::copy_to(path),
            Self::Edit { path, text, .. } => {
                let mode = fs::metadata(path).map(|old| old.permissions());
                files::write_output(path, text.as_bytes())?;
                mode.map_or(Ok(()), |mode| fs::set_permissions(path, mode).at("write", path))
            }
            Self::Remove { path } if path.is_dir() => fs::remove_dir_all(path).at("remove", path),
            Self::Remove { path } => files::remove(path),
            Self::Run { argv, input, may_fail, .. } => output_of(argv, input)
                .map(drop)
                .or_else(|it| if *may_fail { Ok(()) } else { Err(it) }),
        }
    }

    /// A verb, its object, and any lines that change.
    pub fn describe(&self) -> (&'static str, String, &[String]) {
        match self {
            Self::Write { path, .. } => ("Write", path.display().to_string(), &[]),
            Self::Copy { path } => ("Copy", format!("this program to {}", path.display()), &[]),
            Self::Edit { path, lines, .. } => ("Edit", path.display().to_string(), lines),
            Self::Remove { path } => ("Remove", path.display().to_string(), &[]),
            Self::Run { argv, lines, .. } => ("Run", shell_words::join(argv), lines),
        }
    }
}

fn output_of(argv: &[impl AsRef<str>], input: &str) -> Result<Vec<u8>> {
    let mut command = environment::rebuilt_with(argv[0].as_ref(), SESSION_VARIABLES);
    environment::output_of(command.args(argv[1..].iter().map(AsRef::as_ref)), input.as_bytes())
}

fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let only_in = |sign: char, text: &str, other: &str| -> Vec<String> {
        let own = text
            .lines()
            .filter(|line| !line.trim().is_empty() && !other.lines().any(|same| same == *line));
        own.map(|line| {
            crate::redact::Redactor::default().without_secrets(&format!("{sign} {line}"))
        })
        .collect()
    };
    [only_in('-', old, new), only_in('+', new, old)].concat()
}

/// A file of the user's, byte for byte, or `None` if there is none.
pub fn read_exactly(path: &Path) -> Result<Option<String>> {
    let not_text =
        |_| Error::ForeignFile { path: path.to_owned(), reason: "it is not UTF-8 text".to_owned() };
    files::read(path)?.map(|bytes| String::from_utf8(bytes).map_err(not_text)).transpose()
}

pub fn text_of(path: &Path) -> Result<&str> {
    path.to_str().ok_or(std::io::ErrorKind::InvalidFilename).at("name", path)
}
