//! A tool call, pieced together from its updates and made readable.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use agent_client_protocol::v1::schema::{
    self as acp, Diff, ToolCallContent, ToolCallId, ToolCallStatus, ToolCallUpdate, ToolKind,
};
use muster_api::{LogEntry, Progress, ToolCall};
use serde_json::{Map, Value};

use crate::Reach;
use crate::excerpt::Excerpt;
use crate::readable::{block_text, edit_text, joined, result_text, uncoloured, unfenced, value_text};

const TITLE_CHARS: usize = 160;
const TEXT_BYTES: usize = 8_000;
/// Each entry repeats the whole call, so a command that prints a lot is logged only this often.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

pub(crate) struct Call {
    known: acp::ToolCall,
    /// Codex sends a command's output and exit code only in `_meta`.
    terminal: Excerpt,
    exit_code: Option<i64>,
    /// Gemini CLI names the server only in `_meta`, and has the arguments in the title.
    mcp_tool: Option<String>,
    logged: Option<(ToolCall, Instant)>,
    changed: bool,
    is_cut_short: bool,
    /// The most bytes of input and output that it has held.
    weight: usize,
}

impl Call {
    pub fn new(id: ToolCallId) -> Self {
        let known = acp::ToolCall::new(id, "");
        let terminal = Excerpt::new(TEXT_BYTES);
        Self {
            known,
            terminal,
            exit_code: None,
            mcp_tool: None,
            logged: None,
            changed: false,
            is_cut_short: false,
            weight: 0,
        }
    }

    pub fn has_id(&self, id: &ToolCallId) -> bool {
        self.known.tool_call_id == *id
    }

    /// Applies an update, leaving absent fields unchanged. Returns a log entry if the title or status is new.
    pub fn merge(&mut self, mut update: ToolCallUpdate) -> Option<LogEntry> {
        let meta = Value::from(update.meta.unwrap_or_default());
        for key in ["terminal_output", "terminal_output_delta"] {
            self.terminal.push(meta[key]["data"].as_str().unwrap_or_default());
        }
        // OpenCode reports the exit code in the raw output.
        let reported = update.fields.raw_output.as_ref().and_then(|raw| raw["metadata"]["exit"].as_i64());
        self.exit_code = meta["terminal_exit"]["exit_code"].as_i64().or(reported).or(self.exit_code);
        // Ignore `Pending`, which a permission request sets even on a tool that is already running.
        update.fields.status.take_if(|status| *status == ToolCallStatus::Pending);
        // OpenCode drops a tool's kind when it asks to use that tool outside its folder.
        update.fields.kind.take_if(|kind| *kind == ToolKind::Other);
        let mcp = &meta["gemini-cli"]["mcp"];
        if let (Some(server), Some(tool)) = (mcp["server_name"].as_str(), mcp["tool_name"].as_str()) {
            self.mcp_tool = Some(format!("{server}: {tool}"));
        }
        // OpenCode asks about an MCP tool without its arguments, and ends an edit without its diff.
        update.fields.raw_input.take_if(|input| input.as_object().is_some_and(Map::is_empty));
        if let Some(content) = &mut update.fields.content
            && !content.iter().any(|it| matches!(it, ToolCallContent::Diff(_)))
        {
            content.extend(self.edits().cloned().map(ToolCallContent::Diff));
        }
        self.weight = self.weight.max(serde_json::to_vec(&update.fields).map_or(0, |json| json.len()));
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

    pub fn weight(&self) -> usize {
        self.weight
    }

    pub fn is_over(&self) -> bool {
        matches!(self.status(), Progress::Completed | Progress::Failed)
    }

    pub fn reach(&self) -> Reach {
        let places = self.known.locations.iter().map(|place| &place.path);
        let mut paths: Vec<_> = self.edits().map(|edit| &edit.path).chain(places).cloned().collect();
        paths.sort();
        paths.dedup();
        match self.known.kind {
            ToolKind::Read | ToolKind::Search if !paths.is_empty() => Reach::Reads(paths),
            ToolKind::Edit => Reach::Edits(paths),
            ToolKind::Delete | ToolKind::Move => Reach::Removes,
            // Codex gives this kind to a call of an MCP tool as well.
            ToolKind::Execute if self.raw_input()["tool"].is_null() => {
                Reach::Runs(self.command().map(str::to_owned))
            }
            _ => Reach::Other,
        }
    }

    /// Describes the call precisely enough to serve as an "always allow" rule.
    pub fn rule(&self, is_mcp: bool) -> String {
        match (self.command(), self.reach()) {
            _ if is_mcp => format!("Use {}", self.whole_title()),
            (Some(command), _) => format!("Run {}", command.trim()),
            (_, Reach::Reads(paths)) => named("Read", &paths),
            (_, Reach::Edits(paths)) if !paths.is_empty() => named("Edit", &paths),
            _ => {
                let title = self.whole_title();
                let input = self.input().filter(|input| !title.ends_with(&format!(" {input}")));
                joined([title].into_iter().chain(input)).unwrap_or_default()
            }
        }
    }

    /// Marks a running command as cancelled, because OpenCode and Gemini CLI report a killed command as completed.
    pub fn cut_short(&mut self) {
        self.is_cut_short = self.known.kind == ToolKind::Execute && !self.is_over();
    }

    pub fn close(&mut self) -> Option<LogEntry> {
        if !self.is_over() {
            self.known.status = ToolCallStatus::Failed;
            self.changed = true;
        }
        self.log()
    }

    /// One short line.
    pub fn title(&self) -> String {
        let whole = self.whole_title();
        let line: String = whole.lines().next().unwrap_or("Tool call").chars().take(TITLE_CHARS).collect();
        if line.len() < whole.len() { line + "…" } else { line }
    }

    /// Codex leaves words out of a command's title, and the files out of an edit's.
    /// Claude Code's title for an MCP tool is `mcp__SERVER__TOOL`, and OpenCode's for a file is its path.
    fn whole_title(&self) -> String {
        let given = self.known.title.trim();
        let is_titled = |paths: &[PathBuf]| paths.iter().any(|path| Path::new(given).ends_with(path));
        if let Some(name) = self.mcp_tool.as_deref().or(self.command()) {
            name.trim().to_owned()
        } else if let Reach::Edits(paths) = self.reach()
            && is_titled(&paths)
        {
            named("Edit", &paths)
        } else if let Reach::Reads(paths) = self.reach()
            && is_titled(&paths)
        {
            named("Read", &paths)
        } else if matches!(given, "Editing files" | "Edit files") && self.edits().next().is_some() {
            let mut paths: Vec<_> = self.edits().map(|edit| edit.path.to_string_lossy()).collect();
            paths.dedup();
            format!("Edit {}", paths.join(", "))
        } else {
            given.strip_prefix("mcp__").map_or_else(|| given.to_owned(), |name| name.replacen("__", ": ", 1))
        }
    }

    pub fn raw_input(&self) -> &Value {
        self.known.raw_input.as_ref().unwrap_or(&Value::Null)
    }

    /// The edit, the command, or else the arguments.
    pub fn input(&self) -> Option<String> {
        let paths = || joined(self.known.locations.iter().map(|place| place.path.display().to_string()));
        let long_title = || Some(self.whole_title()).filter(|whole| *whole != self.title());
        joined(self.edits().map(edit_text))
            .or_else(|| self.command().map(str::to_owned))
            .or_else(|| value_text(self.raw_input()))
            .or_else(|| self.mcp_tool.as_ref().map(|_| self.known.title.clone()))
            .or_else(paths)
            .or_else(|| joined(long_title()))
    }

    fn command(&self) -> Option<&str> {
        // Gemini CLI sends no input, and begins a call's id with the name of its tool.
        let is_in_title = self.known.tool_call_id.0.starts_with("run_shell_command");
        let command = self.raw_input()["command"].as_str().or(is_in_title.then_some(&self.known.title));
        command.filter(|_| self.known.kind == ToolKind::Execute)
    }

    fn edits(&self) -> impl Iterator<Item = &Diff> {
        self.known.content.iter().filter_map(|content| match content {
            ToolCallContent::Diff(diff) => Some(diff),
            _ => None,
        })
    }

    fn output(&self) -> Option<String> {
        let printed = joined([self.terminal.to_string().trim_end().to_owned()]).or_else(|| self.result());
        let exit = self.exit_code.filter(|code| *code != 0).map(|code| format!("Exit code {code}"));
        joined(printed.as_deref().map(uncoloured).into_iter().chain(exit))
    }

    fn result(&self) -> Option<String> {
        let texts = self.known.content.iter().filter_map(|content| match content {
            ToolCallContent::Content(content) => Some(block_text(&content.content)),
            _ => None,
        });
        // Until a command has run, Claude Code sends its description in place of the output.
        let texts = texts.filter(|text| self.raw_input()["description"] != **text);
        let text = joined(texts).or_else(|| result_text(self.known.raw_output.as_ref()?))?;
        Some(Excerpt::of(unfenced(&text), TEXT_BYTES))
    }

    fn status(&self) -> Progress {
        match self.known.status {
            ToolCallStatus::InProgress => Progress::InProgress,
            // Some agents report a command as completed whatever its exit code.
            ToolCallStatus::Completed if self.exit_code.map_or(!self.is_cut_short, |code| code == 0) => {
                Progress::Completed
            }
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

fn named(verb: &str, paths: &[PathBuf]) -> String {
    format!("{verb} {}", Vec::from_iter(paths.iter().map(|path| path.to_string_lossy())).join(", "))
}
