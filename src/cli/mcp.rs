use super::console::{Console, Exit};
use crate::environment::Environment;
use crate::error::Result;

/// Serve the memory tools to an MCP client on standard input and output
///
/// The project comes from the client's roots, or else from the working directory.
#[derive(clap::Args)]
#[command(after_help = "Example, as a client's server command:\n  dsh-memory mcp")]
pub struct Arguments {}

pub fn run(_: Arguments, environment: Environment, _: &Console) -> Result<Exit> {
    crate::serve::mcp::serve(environment).map(|()| Exit::Done)
}
