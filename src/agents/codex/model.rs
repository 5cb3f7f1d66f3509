//! The user's own Codex and its login as a plain model: no tools, hooks, plugins, MCP servers or
//! session log. It has no switch for the AGENTS.md in its home, and none for the answer's length.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::environment::{self, Environment};
use crate::models::child::Scratch;
use crate::models::{self, Answer, Failure, Host, Model, PERSONA, Question, Variables};
use crate::sessions::questions::items;

#[rustfmt::skip]
const SETTINGS: [&str; 11] = [
    r#"approval_policy="never""#, r#"developer_instructions="""#, r#"web_search="disabled""#,
    "project_doc_max_bytes=0", "notify=[]", "skills.include_instructions=false",
    "orchestrator.skills.enabled=false", "include_environment_context=false",
    "include_permissions_instructions=false", "agents.enabled=false",
    "tools={experimental_request_user_input={enabled=false},update_plan={enabled=false}}",
];
#[rustfmt::skip]
const FEATURES_OFF: [&str; 16] = [
    "hooks", "plugins", "apps", "memories", "shell_tool", "shell_snapshot", "multi_agent",
    "multi_agent_v2", "code_mode", "code_mode_only", "goals", "view_image", "image_generation",
    "sleep_tool", "tool_suggest", "unbounded_connection_retries",
];
const OWN_VARIABLES: [&str; 5] = [
    "CODEX_API_KEY",
    "CODEX_ACCESS_TOKEN",
    "CODEX_CA_CERTIFICATE",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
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
            path: environment::find_program("codex").ok_or("codex was not found on the PATH")?,
            home: environment.foreign_path("CODEX_HOME"),
            variables: [models::passed_on(&OWN_VARIABLES, host), named].concat(),
        })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = environment::rebuilt(&self.path);
        command.args(arguments).envs(self.variables.iter().cloned());
        command.envs(self.home.iter().map(|home| ("CODEX_HOME", home)));
        // Without somewhere to run things, it offers no tool that reads a file.
        command.env("CODEX_EXEC_SERVER_URL", "none");
        command
    }

    /// Those that depend on the user's own set-up.
    fn own_settings(&self, scratch: &Scratch) -> Result<Vec<String>, String> {
        let listed = |arguments: &[&str]| {
            let output = scratch.run(&mut self.command(arguments), "")?;
            let unknown = |_| format!("`codex {}` gave no JSON", arguments.join(" "));
            serde_json::from_str::<Value>(&output.stdout).map_err(unknown)
        };
        // A server can be switched off only by its name.
        let servers = listed(&["mcp", "list", "--json", "-c", "features.plugins=false"])?;
        let servers: Vec<_> =
            items(&servers).map(|it| format!("{}={{enabled=false}}", it["name"])).collect();
        // Some tools come with a model's entry in the catalogue.
        let mut catalogue = listed(&["debug", "models"])?;
        for model in catalogue.get_mut("models").and_then(Value::as_array_mut).into_iter().flatten()
        {
            let Some(model) = model.as_object_mut() else { continue };
            let without_tools = [
                ("tool_mode", Value::Null),
                ("apply_patch_tool_type", Value::Null),
                ("multi_agent_version", Value::Null),
                ("experimental_supported_tools", json!([])),
                ("supports_search_tool", json!(false)),
            ];
            model.extend(without_tools.map(|(name, value)| (name.to_owned(), value)));
        }
        let mut settings = vec![format!("mcp_servers={{{}}}", servers.join(","))];
        for (key, text) in [
            ("model_catalog_json", catalogue.to_string()),
            ("model_instructions_file", PERSONA.to_owned()),
        ] {
            let file = scratch.path().join(key);
            fs::write(&file, text)
                .map_err(|error| format!("the request could not be written ({error})"))?;
            settings.push(format!("{key}={}", json!(file.to_string_lossy())));
        }
        Ok(settings)
    }
}

impl Model for Program {
    fn ask(&self, question: &Question) -> Result<Answer, Failure> {
        let scratch = Scratch::new(question.timeout)?;
        let features =
            format!("features={{{}}}", FEATURES_OFF.map(|it| format!("{it}=false")).join(","));
        let mut command = self.command(&[
            "exec",
            "--json",
            "--ephemeral",
            "--skip-git-repo-check",
            "-s",
            "read-only",
        ]);
        for setting in self
            .own_settings(&scratch)?
            .iter()
            .map(String::as_str)
            .chain(SETTINGS)
            .chain([&*features])
        {
            command.args(["-c", setting]);
        }
        // `$name` would load the skill of that name.
        let output = scratch.try_run(command.arg("-"), &question.text.replace('$', "＄"))?;

        let events: Vec<Value> =
            output.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let last = |kind: &str| {
            events.iter().rfind(|event| event["type"] == kind || event["item"]["type"] == kind)
        };
        let text = last("agent_message").and_then(|event| event["item"]["text"].as_str());
        if let Some((text, ended)) = text.zip(last("turn.completed")) {
            let tokens = ["input_tokens", "output_tokens"]
                .iter()
                .map(|it| ended["usage"][it].as_u64())
                .sum();
            return Ok(Answer { text: text.to_owned(), tokens });
        }
        let error = last("turn.failed").and_then(|event| event["error"]["message"].as_str());
        let reason = error.map(|error| format!("codex failed: {error}")).or(output.failure);
        Err(reason.unwrap_or("codex gave no answer".to_owned()).into())
    }
}
