//! What it takes to call a model: a [`Model`] answers a [`Question`], often through a [`child`]
//! process.

pub mod child;

use std::time::Duration;

/// In place of an agent's own system prompt.
pub const PERSONA: &str = "You answer with JSON alone.";
/// What any program needs to reach its provider.
#[rustfmt::skip]
const NETWORK_VARIABLES: [&str; 10] = [
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy",
    "no_proxy", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS",
];

/// Names with their values.
pub type Variables = Vec<(String, String)>;

/// Those of an agent's own variables that are set, and those of the network.
pub fn passed_on(own: &[&str], host: &dyn Host) -> Variables {
    let names = own.iter().chain(&NETWORK_VARIABLES);
    names.filter_map(|name| Some(((*name).to_owned(), host.variable(name)?))).collect()
}

pub struct Question<'a> {
    pub text: &'a str,
    pub max_tokens: u64,
    pub timeout: Duration,
}

#[derive(Debug)]
pub struct Answer {
    pub text: String,
    /// In and out, if the provider has said.
    pub tokens: Option<u64>,
}

#[derive(Debug)]
pub struct Failure {
    pub reason: String,
    /// What it cost, if the provider has said.
    pub tokens: Option<u64>,
    /// How long the provider wants to be left alone.
    pub pause: Option<Duration>,
    /// If the request was too long for the model, the tokens that may fit.
    pub fits: Option<u64>,
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self { reason, tokens: None, pause: None, fits: None }
    }
}

pub trait Model {
    fn ask(&self, question: &Question) -> Result<Answer, Failure>;
}

/// The program that we run in. Inside DSH, our own environment is bare, and DSH can call its model
/// for us.
pub trait Host: Sync {
    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn own_model(&self) -> Option<Box<dyn Model + '_>> {
        None
    }

    /// Whether it has ended, so that no answer could be waited for.
    fn has_ended(&self) -> bool {
        false
    }
}

/// A shell, cron or any other parent.
pub struct Standalone;

impl Host for Standalone {}

/// On the high side: a token for three ASCII characters, and one for any other.
pub fn estimate_tokens(text: &str) -> u64 {
    let others = text.chars().filter(|c| !c.is_ascii()).count();
    (text.bytes().filter(u8::is_ascii).count().div_ceil(3) + others) as u64
}
