//! Detects a failure from a turn's updates, when the reply that ends the turn doesn't report it. Text that the model
//! wrote never counts as a sign of failure.

use std::time::{Duration, SystemTime};

use agent_client_protocol::v1::schema::{SessionUpdate, StopReason};

use crate::readable::block_text;
use crate::{Error, Preset};

#[derive(Default)]
pub(crate) struct FailureSigns {
    /// Codex ends most failed turns normally, and only marks its thread.
    is_marked_failed: bool,
    /// Codex sends the cause as a message which, unlike its model's, has no id.
    cause: Option<String>,
    /// When Claude Code's limit ends, to the second. It says so only once the model has answered in this turn.
    limit_ends: Option<SystemTime>,
}

impl FailureSigns {
    pub fn note(&mut self, update: &SessionUpdate) {
        match update {
            SessionUpdate::SessionInfoUpdate(info) => {
                let codex = info.meta.as_ref().and_then(|meta| meta.get("codex"));
                if let Some(status) = codex.and_then(|codex| codex["threadStatus"]["type"].as_str()) {
                    self.is_marked_failed = status == "systemError";
                }
            }
            SessionUpdate::AgentMessageChunk(chunk) if chunk.message_id.is_none() => {
                self.cause = Some(block_text(&chunk.content).trim().to_owned());
            }
            SessionUpdate::UsageUpdate(usage) => {
                if let Some(limit) = usage.meta.as_ref().and_then(|meta| meta.get("_claude/rateLimit")) {
                    let ends = limit["resetsAt"].as_u64().filter(|_| limit["status"] == "rejected");
                    self.limit_ends = ends
                        .and_then(|seconds| SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds)));
                }
            }
            _ => {}
        }
    }

    /// The agent's reply, corrected by the signs.
    pub fn judge(self, program: String, reply: Result<StopReason, Error>) -> Result<StopReason, Error> {
        // Gemini CLI stops in this way only to keep from sending more than its model can take.
        let is_gemini = Preset::of(&program).is_some_and(|preset| preset.name == "gemini");
        match reply {
            Ok(_) if self.is_marked_failed => {
                Err(Error::from_words(program, self.cause.as_deref().unwrap_or("it gave no cause")))
            }
            Ok(StopReason::MaxTokens) if is_gemini => {
                Err(Error::ContextFull { program, cause: "the next request would not fit".to_owned() })
            }
            Err(Error::RateLimited { program, cause, wait }) => {
                let exact = self.limit_ends.and_then(|end| end.duration_since(SystemTime::now()).ok());
                Err(Error::RateLimited { program, cause, wait: exact.or(wait) })
            }
            reply => reply,
        }
    }
}
