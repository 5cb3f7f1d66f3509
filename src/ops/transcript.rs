//! The compact, redacted transcript of one session. It needs no store.

use std::path::Path;

use serde::Serialize;

use super::Context;
use crate::agents;
use crate::error::{Error, Result};
use crate::sessions::{self, Depth, Message, Reader, Session};

#[derive(Debug, Serialize)]
pub struct Transcript {
    pub session: String,
    pub messages: Vec<Message>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// `name` is a log, a session's folder, or the start of a session's id.
pub fn transcript(context: &Context, name: &str) -> Result<Transcript> {
    let session = find(context, name)?;
    let reading = Reader::new(&context.redactor, Depth::Everything).read_all(&session);
    if let Some((log, reason)) = reading.failure {
        return Err(Error::DamagedLog { log, reason });
    }
    let messages = reading.turns.into_iter().flat_map(|turn| turn.messages).collect();
    Ok(Transcript {
        session: session.id,
        messages,
        warning: Some(reading.warnings.join("; ")).filter(|it| !it.is_empty()),
    })
}

fn find(context: &Context, name: &str) -> Result<Session> {
    let path = Path::new(name);
    if path.exists() {
        return agents::session_at(path)
            .map_err(|reason| Error::DamagedLog { log: path.to_owned(), reason });
    }
    let sessions = agents::find_sessions(agents::ALL, &context.environment).sessions;
    let id = sessions::pick_id(sessions.iter().map(|session| session.id.as_str()), name)
        .map(str::to_owned);
    sessions
        .into_iter()
        .find(|it| Some(&it.id) == id.as_ref())
        .ok_or_else(|| Error::UnknownSession(name.to_owned()))
}
