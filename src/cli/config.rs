use super::console::{Console, Exit, FAINT, STRONG};
use crate::environment::Environment;
use crate::error::Result;
use crate::ops::settings;

/// List, read or change settings
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dsh-memory config\n  dsh-memory config set exclude '[\"~/clients/acme\"]'"
)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print one setting's value
    Get { key: String },
    /// Change one setting
    Set {
        key: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
}

pub fn run(arguments: Arguments, environment: Environment, console: &Console) -> Result<Exit> {
    match arguments.action {
        None => console.report(&settings::list(&environment)?, |page, settings| {
            for setting in settings {
                page.styled(STRONG, setting.key).line(format!(" = {}", setting.value));
                page.styled(FAINT, format!("    {}", setting.meaning)).put("\n");
            }
        }),
        Some(Action::Get { key }) => {
            console.report(&settings::get(&environment, &key)?.value, |page, value| {
                page.line(value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            })
        }
        Some(Action::Set { key, value }) => {
            console.report(&settings::set(&environment, &key, &value)?, |page, setting| {
                page.line(format!("{} = {}", setting.key, setting.value));
            })
        }
    }
}
