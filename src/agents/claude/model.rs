//! The user's own Claude Code and its login as a plain model: no tools, hooks, plugins, MCP servers,
//! CLAUDE.md or session log.

use std::path::PathBuf;

use serde_json::Value;

use crate::environment::{self, Environment};
use crate::models::child::Scratch;
use crate::models::{self, Answer, Failure, Host, Model, PERSONA, Question, Variables};

#[rustfmt::skip]
const ARGUMENTS: [&str; 11] = [
    "-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands",
    "--no-session-persistence", "--output-format", "json", "--system-prompt", PERSONA,
];
/// `USER` names its entry in the macOS keychain.
#[rustfmt::skip]
const OWN_VARIABLES: [&str; 10] = [
    "USER", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL",
    "ANTHROPIC_MODEL", "ANTHROPIC_CUSTOM_HEADERS", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
];
const SWITCHES: [(&str, &str); 3] = [
    // Otherwise `@path` in a prompt would send that file.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("MAX_THINKING_TOKENS", "0"),
];

pub struct Program {
    path: PathBuf,
    home: Option<PathBuf>,
    variables: Variables,
}

impl Program {
    pub fn new(
        environment: &Environment,
        named: Variables,
        host: &dyn Host,
    ) -> Result<Self, String> {
        Ok(Self {
            path: environment::find_program("claude").ok_or("claude was not found on the PATH")?,
            home: environment.foreign_path("CLAUDE_CONFIG_DIR"),
            variables: [models::passed_on(&OWN_VARIABLES, host), named].concat(),
        })
    }
}

impl Model for Program {
    fn ask(&self, question: &Question) -> Result<Answer, Failure> {
        let mut command = environment::rebuilt(&self.path);
        command.args(ARGUMENTS).envs(self.variables.iter().cloned()).envs(SWITCHES);
        command.envs(self.home.iter().map(|home| ("CLAUDE_CONFIG_DIR", home)));
        command.env("CLAUDE_CODE_MAX_OUTPUT_TOKENS", question.max_tokens.to_string());
        let output = Scratch::new(question.timeout)?.try_run(&mut command, question.text)?;

        let reply: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        let parts = [
            "input_tokens",
            "cache_creation_input_tokens",
            "cache_read_input_tokens",
            "output_tokens",
        ];
        let tokens = Some(parts.iter().filter_map(|it| reply["usage"][it].as_u64()).sum())
            .filter(|&it| it > 0);
        let reason = match reply["result"].as_str() {
            Some(text) if reply["is_error"] != true => {
                return Ok(Answer { text: text.to_owned(), tokens });
            }
            Some(error) => format!("claude failed: {error}"),
            None => output.failure.unwrap_or("claude gave no answer".to_owned()),
        };
        Err(Failure { tokens, ..reason.into() })
    }
}
