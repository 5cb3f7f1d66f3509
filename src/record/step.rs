//! What happened in a turn, step by step, as the session index keeps it.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    Human(String),
    /// A prompt that a model or a program wrote.
    Agent(String),
    Assistant(String),
    Command(Command),
    /// The path of a file, from the project's top if it lies there.
    Edit(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub line: String,
    pub ending: Ending,
    /// The line of its output that best says what went wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// How a tool's call came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Ending {
    Worked,
    Failed,
    /// The user, a hook or a sandbox kept it from running.
    Refused,
    /// It was cut short, went on in the background, or had its status hidden by a pipe.
    #[strum(serialize = "outcome unknown")]
    Unknown,
}

impl Step {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let (text, error) = match self {
            Self::Human(text) | Self::Agent(text) | Self::Assistant(text) | Self::Edit(text) => {
                (text, None)
            }
            Self::Command(command) => (&command.line, command.error.as_deref()),
        };
        [text.as_str()].into_iter().chain(error)
    }
}

/// A labelled paragraph. Its later lines are indented, so that no text can pass for another label.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indented = |text: &str| text.replace('\n', "\n  ");
        match self {
            Self::Human(text) => write!(f, "human: {}", indented(text)),
            Self::Agent(text) => write!(f, "agent: {}", indented(text)),
            Self::Assistant(text) => write!(f, "assistant: {}", indented(text)),
            Self::Edit(path) => write!(f, "edited: {}", indented(path)),
            Self::Command(Command { line, ending, error }) => {
                write!(f, "command ({ending}): {}", indented(line))?;
                error.iter().try_for_each(|error| write!(f, "\n  => {error}"))
            }
        }
    }
}
