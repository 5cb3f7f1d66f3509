//! Codex.

mod actions;
mod install;
mod known;
mod logs;
mod model;
mod rows;
mod script;
mod status;

use super::{Agent, Hook, HookInput, HookSession};
use crate::environment::Environment;
use crate::error::Result;
use crate::integrations::{Plan, hooks};
use crate::models::{Host, Model, Variables};
use crate::problem::Problem;
use crate::redact::Redactor;
use crate::sessions::{Depth, Format, Reader, Session};

pub struct Codex;

impl Agent for Codex {
    fn title(&self) -> &'static str {
        "Codex"
    }

    fn home_variable(&self) -> Option<&'static str> {
        Some("CODEX_HOME")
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

impl Hook for Codex {
    /// Only the top of its log tells a subagent or a script.
    fn session(&self, input: &HookInput) -> HookSession {
        let session =
            input.transcript_path.as_ref().and_then(|log| Session::at(log, &[self.logs()]).ok());
        let header = session
            .and_then(|session| Reader::new(&Redactor::default(), Depth::Human).header(&session))
            .unwrap_or_default();
        HookSession {
            started_in: None,
            is_subagent: header.is_subagent,
            is_scripted: header.is_scripted,
        }
    }

    fn measure(&self, context: &str) -> usize {
        context.len()
    }
}
