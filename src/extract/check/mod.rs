//! Whether a memory that a model has worded is the user's word. It serves reflection and an agent's
//! `memory_save` alike.
//!
//! A [`Claim`] is traced to the [`Prompt`]s in which a person typed its quotes, and its text must be
//! [`faithful`] to them. A model that obeys an instruction planted in tool output can quote the
//! user's harmless words, so the text is traced too: it may not be [`borrowed`] from elsewhere.

mod borrowed;
mod faithful;
mod pointing;
mod prompt;
mod speech_act;
mod support;

pub use borrowed::is_copied;
pub use faithful::Doubt;
pub use pointing::points_at_reply;
pub use prompt::Prompt;
use serde::{Deserialize, Serialize};

use super::rules;
use crate::language::stance;
use crate::record::{Channel, Kind, ProjectId, Provenance, Quote, Record, Scope, Speaker};
use crate::text;

const MAX_QUOTES: usize = 3;
const MAX_QUOTE_CHARS: usize = 600;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Claim {
    pub text: String,
    pub kind: Kind,
    pub key: Option<String>,
    pub tags: Vec<String>,
    pub cues: Vec<String>,
    pub importance: Option<u8>,
    pub is_global: bool,
    pub quotes: Vec<String>,
    /// The ids of the memories that it makes untrue.
    pub replaces: Vec<String>,
}

/// What a claim is checked against.
pub struct Grounds<'a> {
    pub project: &'a ProjectId,
    /// Oldest first.
    pub prompts: &'a [Prompt],
    /// The memories that it may replace.
    pub known: &'a [Record],
    /// [`Channel::Agent`] must quote whole clauses. A model's quote is widened to them.
    pub channel: Channel,
    /// The lines of tool output that the author may have read, and that hold one of some words. It is
    /// given the quoted prompt, and whether that approves a reply.
    pub tool_output: &'a dyn Fn(&Prompt, bool, &[String]) -> String,
}

pub enum Verdict {
    /// No person typed any of its quotes.
    NotFound,
    /// The record is an agent's finding.
    Doubtful(Record, Doubt),
    UsersWord(Record),
}

pub fn check(claim: &Claim, grounds: &Grounds) -> Verdict {
    let mut found = Vec::new();
    for quote in claim.quotes.iter().take(MAX_QUOTES) {
        // Words such as "yes" are said often, and mean something else each time.
        let places = grounds.prompts.iter().rev().filter_map(|prompt| prompt.find(quote));
        let mut places: Vec<_> =
            places.filter(|it| it.is_whole || grounds.channel != Channel::Agent).collect();
        if grounds.channel == Channel::Agent {
            // The latest one, and the same words in another session, unless they answer a reply.
            let latest_session = places.first().map(|it| &it.prompt.source.session);
            let earlier =
                places.iter().position(|it| Some(&it.prompt.source.session) != latest_session);
            let earlier = earlier
                .filter(|_| !pointing::answers_reply(quote))
                .map(|index| places.remove(index));
            places.truncate(1);
            places.extend(earlier);
        } else if !places.iter().any(|it| it.is_whole) {
            let fit = |it: &prompt::Found| stance::overlap(&claim.text, &it.sentences);
            places.sort_by(|one, other| fit(other).total_cmp(&fit(one)));
            places.truncate(1);
        } else if pointing::points_at_reply(quote) && places.len() > 1 {
            let fit = |it: &prompt::Found| stance::overlap(&claim.text, &it.prompt.reply_before);
            places.sort_by(|one, other| fit(other).total_cmp(&fit(one)));
            places.truncate(1);
        }
        let has_whole = places.iter().any(|it| it.is_whole);
        found.extend(places.into_iter().filter(|it| it.is_whole || !has_whole));
    }
    found.sort_by_key(|it| it.prompt.said_at);
    let (Some(first), Some(last)) = (found.first(), found.last()) else { return Verdict::NotFound };

    let named =
        grounds.known.iter().filter(|it| claim.replaces.iter().any(|id| id == it.id.as_str()));
    let says_everywhere = |it: &prompt::Found| {
        rules::holds_everywhere(&it.sentences, &claim.text, grounds.project.name())
    };
    let is_global = claim.is_global && found.iter().any(says_everywhere);
    let mut doubt =
        faithful::doubt(&claim.text, &found, &named.clone().collect::<Vec<_>>(), grounds);
    if named.clone().any(|it| it.provenance.is_users_word() && it.updated_at >= last.prompt.said_at)
    {
        doubt = doubt.or(Some(Doubt::SaidBefore));
    }
    let scope = match is_global && doubt.is_none() {
        true => Scope::Global,
        false => Scope::Project(grounds.project.clone()),
    };
    // A memory on another subject is not replaced, whatever is claimed.
    let is_replaced = |old: &&Record| {
        let is_about = |text: &str| stance::overlap(&old.text, text) > 0.0;
        old.scope == scope
            && (is_about(&claim.text) || found.iter().any(|it| is_about(&it.sentences)))
    };
    let quote_of = |it: &prompt::Found| Quote {
        words: text::cut(&it.words, MAX_QUOTE_CHARS),
        said_at: it.prompt.said_at,
        session: it.prompt.source.session.clone(),
    };
    let speaker = if doubt.is_none() { Speaker::User } else { Speaker::Agent };
    let mut provenance = Provenance::new(speaker, grounds.channel).quoting(
        quote_of(first).words,
        first.prompt.source.clone(),
        first.prompt.said_at,
    );
    provenance.add_quotes(found.iter().map(quote_of));
    let record = Record {
        kind: claim.kind,
        key: claim.key.clone(),
        tags: claim.tags.clone(),
        cues: claim.cues.clone(),
        importance: claim.importance,
        supersedes: named.filter(is_replaced).map(|old| old.id.clone()).collect(),
        provenance,
        created_at: first.prompt.said_at,
        ..Record::new(&claim.text, scope.clone(), last.prompt.said_at)
    };
    match doubt {
        Some(doubt) => Verdict::Doubtful(record, doubt),
        None => Verdict::UsersWord(record),
    }
}

#[cfg(test)]
mod tests;
