//! The board's MCP server. It keeps no session: the token on each request says who is calling.

mod comments;
mod conflicts;
mod evidence;
mod kanban;
mod pages;
mod planning;
#[cfg(test)]
mod reference;
mod results;
mod review;
mod tasks;
mod team;
mod tool;
mod tour;
mod workflows;

use std::sync::{Arc, LazyLock};

use axum::http::request::Parts;
use muster_engine::{Caller, Engine, Grant, VERSION};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use self::results::{LongResults, shortened};
use self::tool::{Board, Entry};
use crate::reply::Refused;

/// Some agents show their model only this until it asks for more, so it names the tools.
const INSTRUCTIONS: &str = "Muster's task board. Read a task with task_get, and its hunks with task_diff. When your \
                            own task is done, report with task_add_comment and then call task_complete. To review \
                            another's task, use review_decide, then review_approve or review_request_changes. \
                            The lead plans with task_create and assigns reviewers with review_request. Ask or \
                            tell anyone with message_send. A step of a workflow ends with report_submit.";

static TOOLS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    [
        tasks::tools,
        planning::tools,
        comments::tools,
        review::tools,
        evidence::tools,
        tour::tools,
        conflicts::tools,
        kanban::tools,
        team::tools,
        workflows::tools,
        results::tools,
    ]
    .into_iter()
    .flat_map(|tools| tools())
    .collect()
});

#[derive(Clone)]
pub struct Server {
    engine: Arc<Engine>,
    long_results: Arc<LongResults>,
}

pub fn service(engine: Arc<Engine>) -> StreamableHttpService<Server, NeverSessionManager> {
    let config =
        StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    let server = Server { engine, long_results: Arc::default() };
    StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("muster", VERSION))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let grant = grant(&context)?;
        let usable = TOOLS.iter().filter(|entry| entry.is_offered_to(&grant));
        Ok(ListToolsResult::with_all_items(usable.map(|entry| entry.tool.clone()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let grant = grant(&context)?;
        let mut known =
            TOOLS.iter().filter(|entry| grant.step_tools().is_none() || entry.is_offered_to(&grant));
        let Some(entry) = known.find(|entry| entry.tool.name == request.name) else {
            return Err(ErrorData::invalid_params(
                shortened(&format!("there is no tool {:?}", request.name)),
                None,
            ));
        };
        if grant.is_reviewing() && !entry.is_offered_to(&grant) {
            let refusal = "a reviewer can't use that tool. Comment on the task, and give your verdict.";
            return Ok(CallToolResult::error(vec![ContentBlock::text(refusal)]).into());
        }
        let board = Board::new(self.engine.clone(), self.long_results.clone(), grant);
        let call = self.engine.detach((entry.call)(board, request.arguments.unwrap_or_default()));
        let outcome = call.await.unwrap_or_else(|_| Err(Refused::crashed().0));
        Ok(self.long_results.answer(&entry.tool.name, outcome).into())
    }
}

fn grant(context: &RequestContext<RoleServer>) -> Result<Grant, ErrorData> {
    match context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get()) {
        Some(Caller::Agent(grant)) => Ok(grant.clone()),
        _ => Err(ErrorData::invalid_request("this connection is not an agent's", None)),
    }
}
