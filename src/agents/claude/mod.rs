//! Claude Code.

mod actions;
mod install;
mod known;
mod logs;
mod model;
mod replies;
mod rewinds;
mod rows;

use std::env;
use std::path::PathBuf;

use super::{Agent, Hook, HookInput, HookSession};
use crate::environment::Environment;
use crate::error::Result;
use crate::integrations::{Plan, hooks};
use crate::models::{Host, Model, Variables};
use crate::problem::Problem;
use crate::sessions::Format;

const HOME_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

pub struct Claude;

impl Agent for Claude {
    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn home_variable(&self) -> Option<&'static str> {
        Some(HOME_VARIABLE)
    }

    fn logs(&self) -> &'static dyn Format {
        &logs::Logs
    }

    fn model(
        &self,
        environment: &Environment,
        variables: Variables,
        host: &dyn Host,
    ) -> Result<Box<dyn Model>, String> {
        Ok(Box::new(model::Program::new(environment, variables, host)?))
    }

    fn install(&self, environment: &Environment) -> Result<Plan> {
        install::install(environment)
    }

    fn uninstall(&self, environment: &Environment) -> Result<Plan> {
        install::uninstall(environment)
    }

    fn is_connected(&self, environment: &Environment) -> bool {
        hooks::installed_binary(&install::hooks_file(environment)).is_some()
    }

    fn fault(&self, environment: &Environment) -> Option<Problem> {
        hooks::fault(self.name(), &install::hooks_file(environment))
    }

    fn hook(&self) -> Option<&dyn Hook> {
        Some(self)
    }
}

impl Hook for Claude {
    fn session(&self, input: &HookInput) -> HookSession {
        // Versions without `session_root_dir` have only this variable, which `/cd` does not change.
        let launch_directory = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
        let directories = [input.session_root_dir.clone(), launch_directory];
        HookSession {
            // Its `cwd` follows the agent's every `cd`.
            started_in: directories.into_iter().flatten().find(|it| !it.as_os_str().is_empty()),
            is_subagent: false,
            is_scripted: env::var("CLAUDE_CODE_ENTRYPOINT")
                .is_ok_and(|it| rows::is_scripted_entrypoint(&it)),
        }
    }

    fn measure(&self, context: &str) -> usize {
        context.encode_utf16().count()
    }
}

/// Its own state: its MCP servers, and the projects that it has seen.
pub fn state_file(environment: &Environment) -> PathBuf {
    environment.foreign_path(HOME_VARIABLE).unwrap_or(environment.home.clone()).join(".claude.json")
}
