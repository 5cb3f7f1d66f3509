//! Any endpoint that speaks OpenAI's chat completions: OpenAI, Azure, DeepSeek, Ollama, llama.cpp.

use std::cell::Cell;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use ureq::tls::{RootCerts, TlsConfig};

use super::proxy;
use crate::config::Settings;
use crate::models::{Answer, Failure, Host, Model, Question, estimate_tokens};
use crate::time;

const MAX_ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_BODY_BYTES: u64 = 4 << 20;

pub struct OpenAi {
    agent: ureq::Agent,
    url: String,
    name: String,
    key: Option<String>,
    is_azure: bool,
    /// What the endpoint is taken to accept, until it refuses.
    takes_max_tokens: Cell<bool>,
    takes_thinking: Cell<bool>,
}

impl OpenAi {
    pub fn new(settings: &Settings, host: &dyn Host) -> Result<Self, String> {
        let base = url::Url::parse(&settings.model_base_url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let base = base.ok_or("model.base_url is not set to an http or https address")?;
        let variable = &settings.model_api_key_env.0;
        let key = (!variable.is_empty()).then(|| {
            let key = host
                .variable(variable)
                .map(|key| key.trim().to_owned())
                .filter(|key| !key.is_empty());
            key.ok_or(format!("the variable {variable}, which model.api_key_env names, is not set"))
        });
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would take the key and the transcript to an address that the user did not
            // choose.
            .max_redirects(0)
            .proxy(proxy::for_address(&base, host)?)
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        let mut url = base.clone();
        let path = base.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        url.set_path(&format!("{path}/chat/completions"));
        let server = base.host_str().unwrap_or_default();
        Ok(Self {
            agent: config.build().new_agent(),
            url: url.into(),
            is_azure: server.ends_with(".azure.com") || path.contains("/openai/deployments/"),
            takes_max_tokens: true.into(),
            // DeepSeek thinks unless it is told not to, and charges for it.
            takes_thinking: [server, &settings.model_name]
                .iter()
                .any(|it| it.contains("deepseek"))
                .into(),
            name: settings.model_name.clone(),
            key: key.transpose()?,
        })
    }

    fn body(&self, question: &Question) -> String {
        let messages = json!([{"role": "user", "content": question.text}]);
        let mut body = json!({"model": self.name, "messages": messages, "stream": false});
        let limit =
            if self.takes_max_tokens.get() { "max_tokens" } else { "max_completion_tokens" };
        body[limit] = question.max_tokens.into();
        if self.takes_thinking.get() {
            body["thinking"] = json!({"type": "disabled"});
        }
        body.to_string()
    }

    /// Gives up a parameter that an error names. OpenAI's reasoning models refuse `max_tokens`.
    fn adapt_to(&self, error: &Value) -> bool {
        let error = error.to_string();
        let is_refused = |name| error.contains(name) && !error.contains("context");
        is_refused("thinking") && self.takes_thinking.replace(false)
            || is_refused("max_tokens") && self.takes_max_tokens.replace(false)
    }

    /// The status, any `Retry-After`, and the body.
    fn post(
        &self,
        body: &str,
        timeout: Duration,
    ) -> Result<(u16, Option<Duration>, Value), ureq::Error> {
        let mut request = self
            .agent
            .post(&self.url)
            .config()
            .timeout_global(Some(timeout))
            .build()
            .content_type("application/json");
        match &self.key {
            // Azure takes only Entra's tokens, which are JWTs, as bearers.
            Some(key) if self.is_azure && !key.starts_with("eyJ") => {
                request = request.header("api-key", key)
            }
            Some(key) => request = request.header("Authorization", format!("Bearer {key}")),
            None => {}
        }
        let mut response = request.send(body)?;
        let wait = response
            .headers()
            .get("retry-after")
            .and_then(|value| retry_after(value.to_str().ok()?));
        let bytes = response.body_mut().with_config().limit(MAX_BODY_BYTES).read_to_vec()?;
        Ok((response.status().as_u16(), wait, serde_json::from_slice(&bytes).unwrap_or_default()))
    }
}

impl Model for OpenAi {
    fn ask(&self, question: &Question) -> Result<Answer, Failure> {
        let (deadline, mut attempt) = (Instant::now() + question.timeout, 1);
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let (status, wait, reply) =
                self.post(&self.body(question), left).map_err(|error| match error {
                    ureq::Error::Timeout(_) => "the provider timed out (model.timeout)".to_owned(),
                    error => format!("the provider could not be reached ({error})"),
                })?;
            // Only a refusal to start is tried again. After a timeout, the provider may have done
            // the work and billed it.
            let pause = wait.unwrap_or(FIRST_PAUSE * attempt);
            match status {
                200..300 => return answer(&reply, question),
                400 | 422 if self.adapt_to(&reply) => {}
                408 | 429 | 500 | 502..=504
                    if attempt < MAX_ATTEMPTS
                        && pause < deadline.saturating_duration_since(Instant::now()) =>
                {
                    std::thread::sleep(pause);
                    attempt += 1;
                }
                300..400 => {
                    return Err(format!(
                        "the provider redirects (HTTP {status}), which is never \
                         followed; correct model.base_url"
                    )
                    .into());
                }
                _ => {
                    let said = reply["error"]["message"]
                        .as_str()
                        .or(reply["error"].as_str())
                        .unwrap_or("no reason given");
                    let said = self
                        .key
                        .as_ref()
                        .map_or(said.to_owned(), |key| said.replace(key, "[REDACTED]"));
                    let reason = format!("the provider answered HTTP {status}: {said}");
                    let is_too_long = status == 413 || status == 400 && said.contains("context");
                    let fits = is_too_long.then(|| estimate_tokens(question.text) / 2);
                    return Err(Failure { pause: wait, fits, ..reason.into() });
                }
            }
        }
    }
}

fn answer(reply: &Value, question: &Question) -> Result<Answer, Failure> {
    let (usage, choice) = (&reply["usage"], &reply["choices"][0]);
    let parts = usage["prompt_tokens"].as_u64().zip(usage["completion_tokens"].as_u64());
    let tokens = usage["total_tokens"]
        .as_u64()
        .or(parts.map(|(asked, answered)| asked.saturating_add(answered)))
        .filter(|&tokens| tokens > 0);
    let fail = |reason: &str| Err(Failure { tokens, ..reason.to_owned().into() });
    if let Some(read) = usage["prompt_tokens"].as_u64().filter(|&read| was_cut(read, question)) {
        let reason = format!("the model's context took only {read} tokens of the request");
        return Err(Failure { tokens, fits: Some(read * 3 / 4), ..reason.into() });
    }
    match (choice["message"]["content"].as_str(), choice["finish_reason"].as_str()) {
        (_, Some("length" | "content_filter" | "insufficient_system_resource")) => {
            fail("the answer was cut off")
        }
        (None, _) => fail("the provider's reply holds no answer"),
        (Some(text), _) => Ok(Answer { text: text.to_owned(), tokens }),
    }
}

/// Ollama cuts a request to its context, or to half of that, and tells of it only in its count.
fn was_cut(read: u64, question: &Question) -> bool {
    let estimate = estimate_tokens(question.text);
    let is_context_size = (read.saturating_sub(8)..=read + 8).any(u64::is_power_of_two);
    read >= 2000 && (read * 5 < estimate * 2 || is_context_size && read * 4 < estimate * 3)
}

/// Seconds, or an HTTP date.
fn retry_after(value: &str) -> Option<Duration> {
    let until = || {
        Some(
            (chrono::DateTime::parse_from_rfc2822(value).ok()?.to_utc() - time::now())
                .to_std()
                .unwrap_or_default(),
        )
    };
    value
        .trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .or_else(until)
}
