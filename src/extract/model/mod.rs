//! Reflection: a model reads a project's prompts across sessions. The model proposes, and code
//! decides.
//!
//! A [`Model`] answers a [`request`] with text. Of that [`answer`], only what the checker traces to
//! the user's words is their word.

pub mod answer;
mod command;
mod openai;
mod proxy;
pub mod request;

use crate::agents;
use crate::config::{Extractor, Settings};
use crate::environment::Environment;
use crate::models::{Host, Model};

/// The most that an answer may cost, with any thinking before it.
pub const MAX_ANSWER_TOKENS: u64 = 8000;

/// The model that the user has chosen, or what is missing from its set-up. With `rules` there is
/// none.
pub fn chosen<'a>(
    settings: &Settings,
    environment: &Environment,
    host: &'a dyn Host,
) -> Option<Result<Box<dyn Model + 'a>, String>> {
    fn boxed<'a>(model: impl Model + 'a) -> Box<dyn Model + 'a> {
        Box::new(model)
    }
    Some(match settings.sync_extractor {
        Extractor::Rules => return None,
        Extractor::Dsh | Extractor::Claude | Extractor::Codex => {
            let own = host.own_model().filter(|_| settings.sync_extractor == Extractor::Dsh);
            let agent = agents::named(&settings.sync_extractor.to_string());
            own.map_or_else(|| agent?.model(environment, named_variables(settings, host), host), Ok)
        }
        Extractor::Openai => openai::OpenAi::new(settings, host).map(boxed),
        Extractor::Command => {
            command::Program::new(settings, named_variables(settings, host)).map(boxed)
        }
    })
}

/// The variables that the user has named for a model's program, with their values.
fn named_variables(settings: &Settings, host: &dyn Host) -> Vec<(String, String)> {
    let listed = host.variable("DSH_MEMORY_PROVIDER_ENV_NAMES").unwrap_or_default();
    let names = settings
        .model_env
        .iter()
        .map(|name| name.0.as_str())
        .chain(listed.split([' ', ',']).filter(|it| !it.is_empty()));
    names.filter_map(|name| Some((name.to_owned(), host.variable(name)?))).collect()
}
