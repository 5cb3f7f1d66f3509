//! One request: who asks, in which language, and what comes back.

use axum::http::StatusCode;
use maud::Html;
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::messages::{Language, Message};
use crate::ops::projects::Titles;
use crate::ops::receipt::Receipt;
use crate::ops::{Memory, Target, list, past};
use crate::record::{ProjectId, Scope, Selection};

pub const LANGUAGE_COOKIE: &str = "dsh-memory-language";
pub const THEME_COOKIE: &str = "dsh-memory-theme";
pub const THEMES: [&str; 3] = ["auto", "light", "dark"];

/// How a page looks, and where it is. That is known even when the store cannot be opened.
pub struct Frame {
    pub language: Language,
    pub theme: &'static str,
    /// The page's own address, to come back to after an action.
    pub address: String,
    /// Of the action that has led here.
    pub receipt: Option<Receipt>,
}

pub struct Visit<'a> {
    pub memory: Memory,
    pub frame: &'a Frame,
    pub here: &'a Scope,
    pub titles: Titles,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Section {
    Memories,
    Review,
    History,
    Try,
    Health,
    None,
}

pub enum Reply {
    Page {
        section: Section,
        title: String,
        body: Html,
        status: StatusCode,
    },
    /// After an action, so that a reload does not repeat it.
    Done {
        receipt: Receipt,
        then: String,
    },
    SetCookie {
        cookie: String,
        then: String,
    },
}

impl Reply {
    pub fn page(section: Section, title: &str, body: Html) -> Self {
        Self::Page { section, title: title.to_owned(), body, status: StatusCode::OK }
    }

    pub fn with_status(mut self, new: StatusCode) -> Self {
        if let Self::Page { status, .. } = &mut self {
            *status = new;
        }
        self
    }

    pub fn done(back: &str, receipt: Receipt) -> Self {
        Self::Done { receipt, then: back.to_owned() }
    }
}

/// An address with more in its query.
pub fn link(address: &str, query: impl Serialize) -> String {
    match serde_urlencoded::to_string(query).unwrap_or_default() {
        query if query.is_empty() => address.to_owned(),
        query => format!("{address}{}{query}", if address.contains('?') { '&' } else { '?' }),
    }
}

impl Visit<'_> {
    pub fn t(&self, id: &'static str) -> &'static str {
        self.frame.language.text(id)
    }

    pub fn count(&self, id: &str, count: usize) -> String {
        self.frame.language.format(id, &json!({"count": count}))
    }

    pub fn type_name(&self, name: impl std::fmt::Display) -> String {
        self.frame.language.format(&format!("type-{name}"), &Value::Null)
    }

    pub fn scope_name<'s>(&'s self, scope: &'s Scope) -> &'s str {
        scope.project().map_or(self.t("global"), |project| self.titles.get(project))
    }

    /// A reason or a problem, as a sentence.
    pub fn sentence(&self, message: &impl Message) -> String {
        self.frame.language.sentence(message.in_language(self.frame.language))
    }

    /// Every scope that can be chosen, with the number of its memories in force.
    pub fn scopes(&self) -> Result<Vec<(Scope, usize)>> {
        let mut tallies = list::tally(&self.memory, &Selection::All)?;
        tallies.entry(Scope::Global).or_default();
        for scope in past::scopes(&self.memory)?.into_iter().chain([self.here.clone()]) {
            tallies.entry(scope).or_default();
        }
        Ok(tallies.into_iter().map(|(scope, tally)| (scope, tally.in_force)).collect())
    }

    pub fn target(&self, scope: &Scope) -> Target {
        match scope {
            Scope::Global => Target::Global,
            // Only its directory knows what a new project is recognised by.
            _ if scope == self.here => Target::Project(".".into()),
            Scope::Project(project) => Target::Known(project.clone()),
        }
    }
}

/// A scope as a form names it; empty for all.
pub fn parse_scope(name: &str) -> Result<Option<Scope>> {
    match name {
        "" => Ok(None),
        "global" => Ok(Some(Scope::Global)),
        _ => ProjectId::parse(name)
            .map(|it| Some(Scope::Project(it)))
            .ok_or_else(|| Error::UnknownProject(name.to_owned())),
    }
}

pub fn selection_of(scope: Option<Scope>) -> Selection {
    scope.map_or(Selection::All, |scope| Selection::Only(vec![scope]))
}

pub fn status_of(error: &Error) -> StatusCode {
    match error {
        Error::ChangedSinceShown(_) | Error::WrongStatus { .. } | Error::AmbiguousMemory { .. } => {
            StatusCode::CONFLICT
        }
        Error::UnknownMemory(_) | Error::UnknownCommit(_) | Error::UnknownProject(_) => {
            StatusCode::NOT_FOUND
        }
        // It is a question.
        Error::WouldRetire(_) => StatusCode::OK,
        Error::UnknownPreview(_) | Error::UnknownSkill(_) => StatusCode::NOT_FOUND,
        Error::BadRequest(_) | Error::PastExpiry | Error::Refused(_) => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
