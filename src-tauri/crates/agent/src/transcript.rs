//! Turns an agent's stream of updates into log entries.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{
    ContentChunk, MessageId, Plan, PlanEntryStatus, SessionUpdate, ToolCallContent, ToolCallUpdate,
};
use muster_api::{LogEntry, PlanStep, Progress};

use crate::readable::block_text;
use crate::tool_call::Call;

/// Text is logged in pieces no longer than this, however fast it comes.
const PIECE_BYTES: usize = 64_000;
/// Past this many calls, older ones are closed and forgotten.
const OPEN_CALLS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Voice {
    Message,
    Thought,
}

/// The transcript of one turn. Each method returns the entries that are ready to be logged.
pub(crate) struct Transcript<'a> {
    cwd: &'a Path,
    /// The kind and id of the message being streamed. `None` once any other entry has followed it.
    speaking: Option<(Voice, Option<MessageId>)>,
    unlogged: String,
    calls: Vec<Call>,
}

impl<'a> Transcript<'a> {
    pub fn new(cwd: &'a Path) -> Self {
        Self { cwd, speaking: None, unlogged: String::new(), calls: vec![] }
    }

    pub fn record(&mut self, update: SessionUpdate) -> Vec<LogEntry> {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => self.record_text(Voice::Message, chunk),
            SessionUpdate::AgentThoughtChunk(chunk) => self.record_text(Voice::Thought, chunk),
            SessionUpdate::ToolCall(call) => self.record_call(call.into()).1,
            SessionUpdate::ToolCallUpdate(update) => self.record_call(update).1,
            SessionUpdate::Plan(plan) => self.after_text(LogEntry::Plan { steps: steps(plan) }),
            SessionUpdate::Notice(notice) => {
                let lines: Vec<_> = [notice.title].into_iter().chain(notice.description).collect();
                self.after_text(LogEntry::Notice { text: lines.join("\n") })
            }
            _ => vec![],
        }
    }

    pub fn record_call(&mut self, mut update: ToolCallUpdate) -> (&Call, Vec<LogEntry>) {
        // Paths in the working folder are made relative, so that any other path stands out.
        for path in paths(&mut update) {
            if let Ok(inside) = path.strip_prefix(self.cwd) {
                *path = inside.to_owned();
            }
        }
        let known = self.calls.iter().rposition(|call| call.has_id(&update.tool_call_id));
        let mut call =
            known.map_or_else(|| Call::new(update.tool_call_id.clone()), |index| self.calls.remove(index));
        let mut entries = call.merge(update).map(|entry| self.after_text(entry)).unwrap_or_default();
        while self.calls.len() >= OPEN_CALLS
            || self.calls.iter().map(Call::weight).sum::<usize>() > OPEN_CALLS * PIECE_BYTES
        {
            let oldest_over = self.calls.iter().position(Call::is_over).unwrap_or(0);
            entries.extend(self.calls.remove(oldest_over).close());
        }
        self.calls.push(call);
        (&self.calls[self.calls.len() - 1], entries)
    }

    /// Returns the text and progress that were buffered to avoid logging every token.
    pub fn flush(&mut self) -> Vec<LogEntry> {
        self.take_text().into_iter().chain(self.calls.iter_mut().filter_map(Call::progress)).collect()
    }

    pub fn note_cancel(&mut self) {
        self.calls.iter_mut().for_each(Call::cut_short);
    }

    /// Ends the turn, and with it the calls that the agent left open.
    pub fn finish(&mut self) -> Vec<LogEntry> {
        self.take_text().into_iter().chain(self.calls.iter_mut().filter_map(Call::close)).collect()
    }

    fn record_text(&mut self, voice: Voice, chunk: ContentChunk) -> Vec<LogEntry> {
        let mut entries = vec![];
        match &self.speaking {
            Some((before, _)) if *before != voice => entries.extend(self.take_text()),
            // The log joins neighbouring pieces, and two messages must not run together.
            Some((_, message)) if *message != chunk.message_id => self.unlogged.push_str("\n\n"),
            _ => {}
        }
        let text = block_text(&chunk.content);
        let speaking = Some((voice, chunk.message_id));
        self.unlogged.push_str(&text);
        self.speaking = speaking;
        if self.unlogged.len() > PIECE_BYTES {
            entries.extend(self.take_text());
        }
        entries
    }

    fn after_text(&mut self, entry: LogEntry) -> Vec<LogEntry> {
        let entries = self.take_text().into_iter().chain([entry]).collect();
        self.speaking = None;
        entries
    }

    fn take_text(&mut self) -> Option<LogEntry> {
        let text = Some(std::mem::take(&mut self.unlogged)).filter(|text| !text.is_empty())?;
        Some(match self.speaking.as_ref()?.0 {
            Voice::Message => LogEntry::Message { text },
            Voice::Thought => LogEntry::Thought { text },
        })
    }
}

fn paths(update: &mut ToolCallUpdate) -> impl Iterator<Item = &mut PathBuf> {
    let edited = update.fields.content.iter_mut().flatten().filter_map(|content| match content {
        ToolCallContent::Diff(diff) => Some(&mut diff.path),
        _ => None,
    });
    edited.chain(update.fields.locations.iter_mut().flatten().map(|place| &mut place.path))
}

fn steps(plan: Plan) -> Vec<PlanStep> {
    let progress = |status| match status {
        PlanEntryStatus::InProgress => Progress::InProgress,
        PlanEntryStatus::Completed => Progress::Completed,
        _ => Progress::Pending,
    };
    let entries = plan.entries.into_iter();
    entries.map(|entry| PlanStep { text: entry.content, status: progress(entry.status) }).collect()
}
