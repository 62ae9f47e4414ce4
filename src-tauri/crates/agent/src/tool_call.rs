//! A tool call, pieced together from its updates and made readable.

use std::time::{Duration, Instant};

use agent_client_protocol::v1::schema::{
    self as acp, ContentBlock, Diff, ToolCallContent, ToolCallId, ToolCallStatus, ToolCallUpdate, ToolKind,
};
use muster_api::{LogEntry, Progress, ToolCall};
use serde_json::Value;

use crate::excerpt::Excerpt;

const TITLE_CHARS: usize = 160;
const TEXT_BYTES: usize = 8_000;
/// Each entry repeats the whole call, so a command that prints a lot is logged only this often.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

pub(crate) struct Call {
    known: acp::ToolCall,
    /// Codex sends a command's output and exit code only in `_meta`.
    terminal: Excerpt,
    exit_code: Option<i64>,
    logged: Option<(ToolCall, Instant)>,
    changed: bool,
}

impl Call {
    pub fn new(id: ToolCallId) -> Self {
        let (known, terminal) = (acp::ToolCall::new(id, ""), Excerpt::new(TEXT_BYTES));
        Self { known, terminal, exit_code: None, logged: None, changed: false }
    }

    pub fn has_id(&self, id: &ToolCallId) -> bool {
        self.known.tool_call_id == *id
    }

    /// Absent fields stay as they were. A new title or status is logged at once.
    pub fn merge(&mut self, mut update: ToolCallUpdate) -> Option<LogEntry> {
        let meta = Value::from(update.meta.unwrap_or_default());
        for key in ["terminal_output", "terminal_output_delta"] {
            self.terminal.push(meta[key]["data"].as_str().unwrap_or_default());
        }
        // OpenCode has it in the output.
        let reported = update.fields.raw_output.as_ref().and_then(|raw| raw["metadata"]["exit"].as_i64());
        self.exit_code = meta["terminal_exit"]["exit_code"].as_i64().or(reported).or(self.exit_code);
        // A permission request calls a running tool pending again.
        update.fields.status.take_if(|status| *status == ToolCallStatus::Pending);
        self.known.update(update.fields);
        self.changed = true;

        let is_same = |(call, _): &(ToolCall, _)| call.status == self.status() && call.title == self.title();
        if self.logged.as_ref().is_some_and(is_same) { None } else { self.log() }
    }

    /// New input or output, if it is time to log it.
    pub fn progress(&mut self) -> Option<LogEntry> {
        let is_due = self.logged.as_ref().is_none_or(|(_, at)| at.elapsed() >= PROGRESS_INTERVAL);
        if is_due { self.log() } else { None }
    }

    pub fn close(&mut self) -> Option<LogEntry> {
        if matches!(self.status(), Progress::Pending | Progress::InProgress) {
            self.known.status = ToolCallStatus::Failed;
            self.changed = true;
        }
        self.log()
    }

    /// One short line.
    pub fn title(&self) -> String {
        let whole = self.known.title.trim();
        let line: String = whole.lines().next().unwrap_or("Tool call").chars().take(TITLE_CHARS).collect();
        if line.len() < whole.len() { line + "…" } else { line }
    }

    pub fn raw_input(&self) -> Option<&Value> {
        self.known.raw_input.as_ref()
    }

    /// The edit, the command, or else the arguments.
    pub fn input(&self) -> Option<String> {
        let edits = self.content(|content| match content {
            ToolCallContent::Diff(diff) => Some(edit_text(diff)),
            _ => None,
        });
        let command =
            || self.raw_input().filter(|_| self.known.kind == ToolKind::Execute)?["command"].as_str();
        let paths = || joined(self.known.locations.iter().map(|place| place.path.display().to_string()));
        let long_title = || Some(self.known.title.clone()).filter(|title| title.len() > self.title().len());
        edits
            .or_else(|| command().map(str::to_owned))
            .or_else(|| readable(self.raw_input()?))
            .or_else(paths)
            .or_else(long_title)
    }

    fn output(&self) -> Option<String> {
        let said = || {
            let text = self.content(|content| match content {
                ToolCallContent::Content(content) => Some(block_text(&content.content)),
                _ => None,
            });
            let text = text.or_else(|| result_text(self.known.raw_output.as_ref()?))?;
            Some(Excerpt::of(unfenced(&text), TEXT_BYTES))
        };
        let printed = joined([self.terminal.to_string().trim_end().to_owned()]).or_else(said);
        let exit = self.exit_code.filter(|code| *code != 0).map(|code| format!("Exit code {code}"));
        joined(printed.into_iter().chain(exit))
    }

    fn content(&self, text: impl FnMut(&ToolCallContent) -> Option<String>) -> Option<String> {
        joined(self.known.content.iter().filter_map(text))
    }

    fn status(&self) -> Progress {
        match self.known.status {
            ToolCallStatus::InProgress => Progress::InProgress,
            // To some agents a command has completed whatever its exit code.
            ToolCallStatus::Completed if self.exit_code.unwrap_or(0) == 0 => Progress::Completed,
            ToolCallStatus::Completed | ToolCallStatus::Failed => Progress::Failed,
            _ => Progress::Pending,
        }
    }

    fn log(&mut self) -> Option<LogEntry> {
        if !std::mem::take(&mut self.changed) {
            return None;
        }
        let kind = serde_json::to_value(self.known.kind).unwrap_or_default();
        let call = ToolCall {
            id: self.known.tool_call_id.to_string(),
            title: self.title(),
            kind: kind.as_str().unwrap_or("other").to_owned(),
            status: self.status(),
            input: self.input().map(|input| Excerpt::of(&input, TEXT_BYTES)),
            output: self.output(),
        };
        let before = self.logged.replace((call.clone(), Instant::now()));
        before.is_none_or(|(before, _)| before != call).then_some(LogEntry::Tool { call })
    }
}

pub(crate) fn block_text(block: &ContentBlock) -> String {
    match block {
        ContentBlock::Text(text) => text.text.clone(),
        ContentBlock::ResourceLink(link) => link.uri.clone(),
        ContentBlock::Image(_) => "[image]".to_owned(),
        _ => "[attachment]".to_owned(),
    }
}

/// The path, and the lines from the first that differs to the last.
fn edit_text(diff: &Diff) -> String {
    let old: Vec<_> = diff.old_text.as_deref().unwrap_or_default().lines().collect();
    let new: Vec<_> = diff.new_text.lines().collect();
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let removed = old[..old.len() - end].iter().map(|line| format!("\n-{line}"));
    let added = new[..new.len() - end].iter().map(|line| format!("\n+{line}"));
    [diff.path.display().to_string()].into_iter().chain(removed).chain(added).collect()
}

/// The text blocks of an MCP result, wherever an adapter puts them; else the whole value.
fn result_text(raw: &Value) -> Option<String> {
    let blocks = [&raw["result"]["content"], &raw["content"], raw].into_iter().find_map(Value::as_array);
    let texts = blocks.into_iter().flatten().filter_map(|block| block["text"].as_str().map(str::to_owned));
    joined(texts).or_else(|| readable(raw))
}

fn readable(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::Object(fields) if fields.is_empty() => None,
        Value::String(text) => joined([text.clone()]),
        other => Some(format!("{other:#}")),
    }
}

/// Output is shown as plain text, and Claude Code wraps it in a Markdown fence.
fn unfenced(text: &str) -> &str {
    let inner = text.trim_end().split_once('\n').and_then(|(opening, rest)| {
        let (inner, closing) = rest.rsplit_once('\n')?;
        (closing.starts_with("```") && opening.starts_with(closing)).then_some(inner)
    });
    inner.unwrap_or(text)
}

fn joined(lines: impl IntoIterator<Item = String>) -> Option<String> {
    Some(lines.into_iter().collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}
