//! DeepSeek Harness. It has a plugin in place of hooks, and can lend us its model.

mod actions;
mod install;
mod known;
mod logs;
mod model;
mod patch;
mod rows;
mod scripted;

use std::path::PathBuf;

pub use install::is_installed;
use model::HeadlessModel;
pub use scripted::record_scripted_session;

use super::Agent;
use crate::environment::Environment;
use crate::error::Result;
use crate::integrations::Plan;
use crate::models::{Host, Model, Variables};
use crate::problem::Problem;
use crate::sessions::Format;

pub struct Dsh;

impl Agent for Dsh {
    fn title(&self) -> &'static str {
        "DSH"
    }

    fn home(&self, environment: &Environment) -> PathBuf {
        environment.dsh_home.clone()
    }

    /// We keep files in its home too, so that folder alone proves nothing.
    fn has_been_used(&self, environment: &Environment) -> bool {
        ["sessions", "profiles", "cordis.patch.yml"]
            .iter()
            .any(|name| environment.dsh_home.join(name).exists())
    }

    fn is_read_by_default(&self) -> bool {
        true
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
        Ok(Box::new(HeadlessModel::new(environment, variables, host)?))
    }

    fn install(&self, environment: &Environment) -> Result<Plan> {
        install::install(environment)
    }

    fn uninstall(&self, environment: &Environment) -> Result<Plan> {
        install::uninstall(environment)
    }

    fn is_connected(&self, environment: &Environment) -> bool {
        is_installed(environment) || install::has_bundle(environment)
    }

    fn fault(&self, environment: &Environment) -> Option<Problem> {
        install::fault(environment)
    }
}
