//! Everything that the command line prints or asks passes through here.

use std::fmt::{self, Display};
use std::io::{self, BufRead, IsTerminal, Read, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::error::{At, Error, Result};
use crate::redact::Redactor;
use crate::text;

/// Wrong usage, which is 2, is clap's to report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Refused = 3,
}

impl From<std::process::ExitStatus> for Exit {
    fn from(status: std::process::ExitStatus) -> Self {
        match status.code() {
            Some(0) => Self::Done,
            Some(3) => Self::Refused,
            _ => Self::Failed,
        }
    }
}

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const ID: Style = AnsiColor::Yellow.on_default();
const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// Text for a terminal. Whatever is put in is made printable, so only our own styles are escape
/// sequences.
#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn styled(&mut self, style: Style, text: impl Display) -> &mut Self {
        fmt::write(
            &mut self.0,
            format_args!("{style}{}{style:#}", text::printable(&text.to_string())),
        )
        .ok();
        self
    }

    pub fn put(&mut self, text: impl Display) -> &mut Self {
        self.styled(PLAIN, text)
    }

    pub fn line(&mut self, text: impl Display) -> &mut Self {
        self.put(text).put("\n")
    }

    /// A labelled value, in a column with its neighbours.
    pub fn field(&mut self, label: &str, value: impl Display) -> &mut Self {
        self.styled(FAINT, format!("{label:<12} "))
            .line(value.to_string().replace('\n', "\n             "))
    }
}

pub struct Console {
    pub json: bool,
}

impl Console {
    /// Whether a person reads what is printed, and can answer.
    pub fn is_interactive(&self) -> bool {
        !self.json
            && io::stdin().is_terminal()
            && io::stdout().is_terminal()
            && io::stderr().is_terminal()
    }

    /// Prints a report as JSON, or as `render` lays it out.
    pub fn report<T: Serialize>(
        &self,
        report: &T,
        render: impl FnOnce(&mut Page, &T),
    ) -> Result<Exit> {
        let mut page = Page::default();
        if self.json {
            page.0 = crate::text::json_line(report)?;
        } else {
            render(&mut page, report);
        }
        match anstream::stdout().lock().write_all(page.0.as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Exit::Done),
            written => written.at("write to", "standard output").map(|()| Exit::Done),
        }
    }

    pub fn warn(&self, message: impl Display) {
        let message = Redactor::default().without_secrets(&message.to_string());
        tell(Page::default().styled(WARNING, "warning:").put(" ").line(message));
    }

    /// On standard error, where it does not mix with the report.
    pub fn show(&self, page: &Page) {
        tell(page);
    }

    pub fn note(&self, message: impl Display) {
        tell(Page::default().line(message));
    }

    pub fn error(&self, message: impl Display, hint: impl Display) {
        // A cause may quote another program, a path or an argument.
        let message = Redactor::default().without_secrets(&message.to_string());
        tell(
            Page::default()
                .styled(ERROR, "error:")
                .put(" ")
                .line(message)
                .styled(STRONG, "hint:")
                .put(" ")
                .line(hint),
        );
    }

    pub fn fail(&self, error: &Error) -> Exit {
        self.error(error, error.hint());
        if error.is_refusal() { Exit::Refused } else { Exit::Failed }
    }

    /// Shows what is about to happen, and goes on only after a yes.
    pub fn confirm(&self, action: &'static str, question: &Page) -> Result<()> {
        tell(question);
        self.ask(action, "Go on?", false)?.then_some(()).ok_or(Error::Unconfirmed(action))
    }

    /// An empty line takes the default. Without a terminal, or at the end of its input, nothing is
    /// agreed.
    pub fn ask(&self, action: &'static str, question: &str, default: bool) -> Result<bool> {
        // Standard input may have been a pipe with the command's text in it.
        let terminal: Box<dyn Read> = match std::fs::File::open(crate::platform::TERMINAL) {
            _ if io::stdin().is_terminal() => Box::new(io::stdin()),
            Ok(terminal) if io::stderr().is_terminal() => Box::new(terminal),
            _ => return Err(Error::Unconfirmed(action)),
        };
        tell(
            Page::default()
                .styled(STRONG, format!("{question} [{}] ", if default { "Y/n" } else { "y/N" })),
        );
        let mut answer = String::new();
        match io::BufReader::new(terminal).read_line(&mut answer).at("read", "the terminal")? {
            0 => Err(Error::Unconfirmed(action)),
            _ => Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
                || default && answer.trim().is_empty()),
        }
    }
}

fn tell(page: &Page) {
    // There is nowhere left to report that standard error has failed.
    anstream::stderr().write_all(page.0.as_bytes()).ok();
}

/// The text of an argument, or of standard input if that is `-`. Reading stops a little past
/// `limit` bytes.
pub fn text_or_stdin(argument: String, limit: usize) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let mut bytes = Vec::new();
    io::stdin().take(limit as u64 + 16).read_to_end(&mut bytes).at("read", "standard input")?;
    Ok(crate::files::decode(&bytes).into_owned())
}
