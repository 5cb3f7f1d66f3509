use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;

/// Run as the child of the DSH plugin
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {
    /// Create the store if there is none, as `install dsh` would have
    #[arg(long)]
    init: bool,
}

pub fn run(arguments: Arguments, environment: Environment, _: &Console) -> Result<Exit> {
    if arguments.init {
        // Each request says what is wrong.
        crate::ops::install::start_with_bundle(&environment).ok();
    }
    crate::serve::plugin::serve(environment);
    Ok(Exit::Done)
}
