//! The things that the agent can do. Each is really done, and shown to the client as it happens.

use std::cmp::Ordering;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use agent_client_protocol::Client;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    ContentChunk, Diff, PermissionOption, PermissionOptionKind, Plan, PlanEntry, PlanEntryPriority,
    PlanEntryStatus, RequestPermissionOutcome, RequestPermissionRequest, SessionId, SessionNotification,
    SessionUpdate, ToolCall, ToolCallLocation, ToolCallStatus, ToolKind,
};
use serde_json::Value;

use crate::board::Board;
use crate::script::Replacement;

/// The pause after each action, long enough for a person to follow.
const BEAT: Duration = Duration::from_millis(450);

pub(crate) struct Stage {
    client: ConnectionTo<Client>,
    session: SessionId,
    cwd: PathBuf,
    board: Board,
    is_paced: bool,
    calls: u32,
}

impl Stage {
    pub fn new(client: ConnectionTo<Client>, session: SessionId, cwd: PathBuf, board: Board) -> Self {
        let is_paced = std::env::var_os("MUSTER_DEMO_FAST").is_none_or(|fast| fast != "1");
        Self { client, session, cwd, board, is_paced, calls: 0 }
    }

    pub async fn say(&self, paragraph: &str) {
        self.show(SessionUpdate::AgentMessageChunk(ContentChunk::new(format!("{paragraph}\n\n").into())));
        self.pause().await;
    }

    pub fn show_plan(&self, goals: &[&str], done: usize) {
        let entries = goals.iter().enumerate().map(|(index, goal)| {
            let status = match index.cmp(&done) {
                Ordering::Less => PlanEntryStatus::Completed,
                Ordering::Equal => PlanEntryStatus::InProgress,
                Ordering::Greater => PlanEntryStatus::Pending,
            };
            PlanEntry::new(*goal, PlanEntryPriority::Medium, status)
        });
        self.show(SessionUpdate::Plan(Plan::new(entries.collect())));
    }

    pub async fn use_on_task(&mut self, tool: &str, mut arguments: Value) -> io::Result<Value> {
        arguments["taskId"] = std::env::var("MUSTER_TASK").ok().into();
        self.use_board(tool, arguments).await
    }

    pub async fn use_board(&mut self, tool: &str, arguments: Value) -> io::Result<Value> {
        let call = self.begin(ToolKind::Other, format!("muster: {tool}")).await;
        let result = self.board.call(tool, &arguments).await;
        let output = result.as_ref().map_or_else(ToString::to_string, Clone::clone);
        self.end(call.raw_input(arguments).content(vec![output.into()]), result.is_ok());
        Ok(serde_json::from_str(&result?)?)
    }

    pub fn text_of(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.cwd.join(path)).ok()
    }

    pub async fn read(&mut self, path: &str) {
        let call = self.begin(ToolKind::Read, format!("Read {path}")).await;
        let text = self.text_of(path);
        let was_read = text.is_some();
        self.end(call.content(text.into_iter().map(Into::into).collect()), was_read);
    }

    pub async fn write(&mut self, path: &str, text: &str) -> io::Result<()> {
        let before = self.text_of(path);
        if before.as_deref() == Some(text) {
            return Ok(());
        }
        let verb = if before.is_some() { "Edit" } else { "Create" };
        let call = self.begin(ToolKind::Edit, format!("{verb} {path}")).await;
        let file = self.cwd.join(path);
        let written =
            fs::create_dir_all(file.parent().unwrap_or(&self.cwd)).and_then(|()| fs::write(&file, text));
        self.end(call.content(vec![Diff::new(path, text).old_text(before).into()]), written.is_ok());
        written
    }

    /// Returns whether the file now has the new text, which a stopped turn may already have written.
    pub async fn replace(&mut self, Replacement { path, old, new }: &Replacement) -> io::Result<bool> {
        let text = self.text_of(path).unwrap_or_default();
        // An edit that only removes text leaves `new` there both before and after.
        if text.contains(old) && (old.contains(new) || !text.contains(new)) {
            self.write(path, &text.replacen(old, new, 1)).await?;
            return Ok(true);
        }
        Ok(text.contains(new))
    }

    /// Asks first, and returns whether the file is gone.
    pub async fn delete(&mut self, path: &str) -> io::Result<bool> {
        let file = self.cwd.join(path);
        if !file.exists() {
            return Ok(true);
        }
        let call = self.begin(ToolKind::Delete, format!("Delete {path}")).await;
        let call = call.locations(vec![ToolCallLocation::new(&file)]);
        let is_allowed = self.ask(call.clone()).await?;
        if is_allowed {
            fs::remove_file(file)?;
        }
        self.end(call, is_allowed);
        Ok(is_allowed)
    }

    async fn ask(&self, call: ToolCall) -> io::Result<bool> {
        let options = vec![
            PermissionOption::new("allow", "Allow", PermissionOptionKind::AllowOnce),
            PermissionOption::new("deny", "Deny", PermissionOptionKind::RejectOnce),
        ];
        let request = RequestPermissionRequest::new(self.session.clone(), call.into(), options);
        match self.client.send_request(request).block_task().await.map_err(io::Error::other)?.outcome {
            RequestPermissionOutcome::Selected(choice) => Ok(&*choice.option_id.0 == "allow"),
            _ => Err(io::Error::other("the request for permission got no answer")),
        }
    }

    async fn begin(&mut self, kind: ToolKind, title: String) -> ToolCall {
        self.calls += 1;
        let call = ToolCall::new(format!("call-{}", self.calls), title)
            .kind(kind)
            .status(ToolCallStatus::InProgress);
        self.show(SessionUpdate::ToolCall(call.clone()));
        self.pause().await;
        call
    }

    fn end(&self, call: ToolCall, succeeded: bool) {
        let status = if succeeded { ToolCallStatus::Completed } else { ToolCallStatus::Failed };
        self.show(SessionUpdate::ToolCallUpdate(call.status(status).into()));
    }

    fn show(&self, update: SessionUpdate) {
        // This fails only once the client has disconnected, and then the process exits.
        let _ = self.client.send_notification(SessionNotification::new(self.session.clone(), update));
    }

    async fn pause(&self) {
        if self.is_paced {
            tokio::time::sleep(BEAT).await;
        }
    }
}
