//! Serves tools over the Model Context Protocol, on standard input and output. It knows nothing of hunts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Map, Value};

/// How often a client that asks for progress hears that a call is still at work. That keeps it from timing out.
const PROGRESS: Duration = Duration::from_secs(1);

/// A tool's implementation, which returns the text of its result or of its error.
pub type Work = dyn Fn(Value, &Caller) -> Result<String, String> + Send + Sync;

pub struct Tool {
    pub name: &'static str,
    pub description: String,
    /// The JSON Schema of the tool's arguments.
    pub schema: Map<String, Value>,
    pub is_read_only: bool,
    pub work: Arc<Work>,
}

pub struct Caller {
    /// The name that the client gives itself.
    pub name: String,
    /// Whether the client has cancelled the call, or has gone.
    pub has_left: AtomicBool,
}

struct Server {
    instructions: String,
    tools: Vec<Tool>,
}

/// A guard that sets [`Caller::has_left`], however the wait for a call ends.
struct Leaving(Arc<Caller>);

impl Drop for Leaving {
    fn drop(&mut self) {
        self.0.has_left.store(true, Ordering::Relaxed);
    }
}

/// Serves the tools until the client has closed the connection and every call has ended.
pub fn serve(instructions: String, tools: Vec<Tool>) -> std::io::Result<()> {
    const STACK: usize = 16 << 20;
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(STACK).build()?;
    runtime.block_on(async {
        let session = Server { instructions, tools }.serve((tokio::io::stdin(), tokio::io::stdout())).await;
        session.map_err(std::io::Error::other)?.waiting().await?;
        Ok(())
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("cairn", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.tools.iter().map(|tool| {
            let hints =
                ToolAnnotations::new().read_only(tool.is_read_only).destructive(false).open_world(false);
            rmcp::model::Tool::new(tool.name, tool.description.clone(), tool.schema.clone()).annotate(hints)
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools.iter().find(|tool| tool.name == request.name);
        let unknown = || ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None);
        let work = tool.ok_or_else(unknown)?.work.clone();
        let name = context.client_info().map(|client| client.name).unwrap_or_default();
        let caller = Arc::new(Caller { name, has_left: false.into() });
        let (_leaving, arguments) = (Leaving(caller.clone()), request.arguments.unwrap_or_default().into());
        let mut task = tokio::task::spawn_blocking(move || work(arguments, &caller));
        let working = async {
            let mut seconds = 0.0;
            loop {
                match (tokio::time::timeout(PROGRESS, &mut task).await, context.meta.get_progress_token()) {
                    (Ok(result), _) => return result,
                    (Err(_), None) => {}
                    (Err(_), Some(token)) => {
                        seconds += PROGRESS.as_secs_f64();
                        let message = format!("`{}` has worked for {seconds} s", request.name);
                        let progress = ProgressNotificationParam::new(token, seconds).with_message(message);
                        // A client that has gone cancels the call.
                        context.peer.notify_progress(progress).await.ok();
                    }
                }
            }
        };
        let result = match context.ct.run_until_cancelled(working).await {
            Some(Ok(Ok(text))) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Some(Ok(Err(text))) => CallToolResult::error(vec![ContentBlock::text(text)]),
            Some(Err(panic)) => return Err(ErrorData::internal_error(panic.to_string(), None)),
            None => CallToolResult::error(vec![ContentBlock::text("the call was cancelled")]),
        };
        Ok(result.into())
    }
}
