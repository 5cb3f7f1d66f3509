//! The user's own DSH model and credentials, through a headless run with no tools, no plugins and
//! no session log.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::environment::{self, Environment};
use crate::models::child::Scratch;
use crate::models::{Answer, Failure, Host, Model, PERSONA, Question, estimate_tokens};
use crate::yaml;

/// All that a call needs. Every other row is switched off, whoever installed it.
#[rustfmt::skip]
const KEPT_ROWS: [&str; 18] = [
    "timer", "llm", "llm-retry", "llm-deepseek", "llm-pi-ai", "credentials", "session",
    "session-projection", "agent", "agent-default-model", "agent-loop", "tools", "system-prompt",
    "headless-startup", "headless-runner", "tool-registry-native", "session-data-persisted",
    "deepseek-auth",
];
/// Marks a value that is code to DSH, and so cannot be copied into our patch.
const CODE_TAG: &str = "!!js";

pub struct HeadlessModel {
    program: PathBuf,
    variables: Vec<(String, OsString)>,
    /// From 0.2 on, the model chosen in the web UI is known only to this file.
    web_settings: Option<PathBuf>,
    /// As `--dump-config` prints it.
    config: OnceLock<String>,
}

impl HeadlessModel {
    pub fn new(
        environment: &Environment,
        variables: Vec<(String, String)>,
        host: &dyn Host,
    ) -> Result<Self, String> {
        let named =
            host.variable("DSH_BIN").filter(|name| !name.is_empty()).unwrap_or("dsh".to_owned());
        let program = if named.contains(std::path::is_separator) {
            std::path::absolute(&named).ok().filter(|it| it.is_file())
        } else {
            environment::find_program(&named)
        };
        let mode = host
            .variable("DSH_PERMISSION_MODE")
            .filter(|mode| !mode.is_empty())
            .unwrap_or("workspace-write".to_owned());
        let mut variables: Vec<(String, OsString)> =
            variables.into_iter().map(|(name, value)| (name, value.into())).collect();
        let own = [
            ("DSH_HOME", environment.dsh_home.clone().into()),
            ("DSH_PERMISSION_MODE", mode.into()),
            ("DSH_TELEMETRY_DISABLED", "1".into()),
        ];
        variables.extend(own.map(|(name, value)| (name.to_owned(), value)));
        Ok(Self {
            program: program
                .ok_or(format!("DSH ({named}) was not found; put it on the PATH or set DSH_BIN"))?,
            variables,
            web_settings: Some(environment.dsh_home.join("profiles/web/cordis.patch.yml"))
                .filter(|file| file.is_file()),
            config: OnceLock::new(),
        })
    }

    fn command(&self) -> Command {
        let mut command = environment::rebuilt(&self.program);
        command.envs(self.variables.iter().cloned()).args(["--profile", "headless"]);
        if let Some(file) = &self.web_settings {
            command.arg("--patch").arg(file);
        }
        command
    }
}

impl Model for HeadlessModel {
    fn ask(&self, question: &Question) -> Result<Answer, Failure> {
        let scratch = Scratch::new(question.timeout)?;
        let config = match self.config.get() {
            Some(config) => config,
            None => scratch
                .run(self.command().arg("--dump-config"), "")
                .map(|dump| self.config.get_or_init(|| dump.stdout))?,
        };
        let file = scratch.path().join("call.json");
        fs::write(&file, patch(config, question)?.to_string())
            .map_err(|error| format!("the request could not be written ({error})"))?;
        // The last word only stands in for the task, which must not show in the list of processes.
        let output = scratch.run(self.command().arg("--patch").arg(&file).arg("go"), "")?;
        // Any reasoning is on standard error, and is paid for too.
        let tokens =
            [question.text, &output.stdout, &output.stderr].map(estimate_tokens).iter().sum();
        Ok(Answer { text: output.stdout, tokens: Some(tokens) })
    }
}

fn patch(config: &str, question: &Question) -> Result<Value, String> {
    let rows = yaml::parse(&config.replace(CODE_TAG, "!!str"))
        .ok()
        .and_then(|rows| rows.as_array().cloned());
    let rows =
        rows.filter(|rows| !rows.is_empty()).ok_or("DSH's --dump-config gave no list of rows")?;
    // The settings of 0.1 hold the user's model. The row of 0.2 would rename the user's settings
    // file.
    let is_kept = |row: &&Value| {
        KEPT_ROWS.iter().any(|id| row["id"] == *id)
            || row["name"] == "@deepseek-ai/dsh-settings-file"
    };
    let mut patch: Vec<Value> = rows
        .iter()
        .filter(|row| !is_kept(row) && row["id"].is_string())
        .map(|row| json!({"id": row["id"], "disabled": true}))
        .collect();
    // A persona is a template to DSH, so the request goes in the task, which is not one.
    let prompt = json!({"includeHarnessIdentity": false, "includeRuntimeContext": false, "persona": PERSONA, "personaPrefix": PERSONA});
    patch.extend([
        json!({"id": "credentials", "disabled": false}),
        json!({"id": "tools", "config": {}}),
        json!({"id": "system-prompt", "config": prompt}),
        json!({"id": "headless-runner", "config": {"task": question.text}}),
    ]);
    // DSH 0.4 requires a tool registry, and its headless profile disables the native one.
    if rows.iter().any(|row| row["id"] == "tool-registry-native") {
        patch.push(json!({"id": "tool-registry-native", "disabled": false}));
    }
    // DeepSeek's defaults are 256,000 tokens at high effort. A row's config is replaced whole, so
    // the rest is copied.
    let has_code = config
        .split("\n- id: ")
        .any(|row| row.starts_with("llm-deepseek\n") && row.contains(CODE_TAG));
    if let Some(row) = rows.iter().find(|row| row["id"] == "llm-deepseek" && !has_code) {
        let mut limited = row["config"].as_object().cloned().unwrap_or_default();
        limited.extend([
            ("maxTokens".to_owned(), question.max_tokens.into()),
            ("reasoningEffort".to_owned(), "off".into()),
        ]);
        patch.push(json!({"id": "llm-deepseek", "config": limited}));
    }
    Ok(patch.into())
}
