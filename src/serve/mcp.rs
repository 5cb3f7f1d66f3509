//! The agent tools over MCP on standard input and output.

use std::path::PathBuf;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    InputRequest, InputRequiredResult, JsonObject, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;

use super::describe;
use crate::environment::Environment;
use crate::error::{At, Result};
use crate::ops::{Caller, Memory, tools};

const ROOTS_KEY: &str = "roots";
const ROOTS_TIMEOUT: Duration = Duration::from_secs(2);
const INSTRUCTIONS: &str = "The user's long-term memory. Call memory_context without arguments at the start of a \
    session unless it has been given to you already, and memory_search before asking what the user may have said before. \
    When the user states a lasting rule or corrects how you work, call memory_save with their exact words as its quote.";

#[derive(Deserialize)]
struct Definition {
    name: String,
    description: String,
    effect: String,
    parameters: JsonObject,
}

struct Server {
    environment: Environment,
    tools: Vec<Tool>,
    directory: PathBuf,
}

pub fn serve(environment: Environment) -> Result<()> {
    let definitions: Vec<Definition> =
        serde_json::from_str(tools::DEFINITIONS).at("read", "the tool definitions")?;
    let tools =
        definitions.into_iter().map(|Definition { name, description, effect, parameters }| {
            let annotations = ToolAnnotations::new()
                .read_only(effect == "read")
                .destructive(effect == "remove")
                .open_world(false);
            Tool::new(name, description, parameters).with_annotations(annotations)
        });
    let server = Server {
        environment,
        tools: tools.collect(),
        directory: std::env::current_dir().unwrap_or_default(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .at("start", "the MCP server")?;
    // A client that leaves, at whatever point, has ended the session.
    runtime.block_on(async {
        server.serve(rmcp::transport::stdio()).await.ok()?.waiting().await.ok()
    });
    runtime.shutdown_timeout(Duration::from_secs(1));
    Ok(())
}

#[expect(deprecated, reason = "clients still offer roots, and nothing else names their project")]
impl Server {
    /// The directories of the client's roots. `None` if the client must first be asked for them, by
    /// a response that has it repeat the call.
    async fn list_roots(
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Option<Vec<PathBuf>> {
        // From protocol 2026-07-28 on there is no handshake, and each request has the capabilities.
        let listed = match (context.meta.client_capabilities(), &request.input_responses) {
            (_, Some(responses)) => responses
                .get(ROOTS_KEY)
                .and_then(|json| rmcp::model::ListRootsResult::deserialize(json).ok()),
            (Some(capabilities), None) if capabilities.roots.is_some() => return None,
            _ if context.peer.peer_info().is_some_and(|it| it.capabilities.roots.is_some()) => {
                let response = tokio::time::timeout(ROOTS_TIMEOUT, context.peer.list_roots()).await;
                response.ok().and_then(Result::ok)
            }
            _ => None,
        };
        let roots = listed.into_iter().flat_map(|listed| listed.roots);
        Some(
            roots.filter_map(|root| url::Url::parse(&root.uri).ok()?.to_file_path().ok()).collect(),
        )
    }

    fn request_roots() -> CallToolResponse {
        let request = InputRequest::ListRoots(rmcp::model::ListRootsRequest::default());
        InputRequiredResult::from_input_requests([(ROOTS_KEY.to_owned(), request)].into()).into()
    }

    /// The root that holds our working directory, else the first; without roots, the working
    /// directory.
    fn choose_directory(&self, roots: &[PathBuf]) -> PathBuf {
        let enclosing = roots.iter().find(|root| self.directory.starts_with(root));
        enclosing.or(roots.first()).unwrap_or(&self.directory).clone()
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let us = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(us)
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !self.tools.iter().any(|tool| tool.name == request.name) {
            return Err(ErrorData::invalid_params("there is no such tool", None));
        }
        let Some(roots) = Self::list_roots(&request, &context).await else {
            return Ok(Self::request_roots());
        };
        let caller = Caller {
            agent: "mcp".to_owned(),
            directory: self.choose_directory(&roots),
            ..Caller::default()
        };
        let (environment, arguments) =
            (self.environment.clone(), request.arguments.unwrap_or_default().into());
        let call =
            move || tools::call(&Memory::open(environment)?, &caller, &request.name, arguments);
        match tokio::task::spawn_blocking(call)
            .await
            .map_err(|_| ErrorData::internal_error("the tool failed", None))?
        {
            Ok(reply) => Ok(CallToolResult::success(vec![ContentBlock::text(reply.text)]).into()),
            Err(error) => {
                Ok(CallToolResult::error(vec![ContentBlock::text(describe(&error))]).into())
            }
        }
    }
}
