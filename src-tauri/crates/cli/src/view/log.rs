//! An agent's log as a transcript that only ever grows, so it can be printed as it arrives.

use std::mem;

use muster_api::{LogEntry, LogLine, PlanStep, Progress, Speech, ToolCall};

use super::count;
use crate::page::{Page, Span, accent, bad, bold, dim, good, plain, waiting};

/// The start of a tool's output is enough to follow the work; `--json` has it all.
const OUTPUT_LINES: usize = 8;
const OUTPUT_COLUMNS: usize = 160;

#[derive(Default)]
pub struct Transcript {
    has_turns: bool,
    /// The part of a message or thought that has no line end yet.
    unfinished: String,
    is_thought: bool,
    /// The id and title of the tool call that was printed last, while nothing has followed it.
    open_call: Option<(String, String)>,
    plan: Vec<PlanStep>,
}

impl Transcript {
    pub fn read(&mut self, lines: &[LogLine]) -> Page {
        let mut page = Page::default();
        for line in lines {
            self.write(&mut page, line);
        }
        page
    }

    pub fn finish(&mut self) -> Page {
        let mut page = Page::default();
        self.flush(&mut page);
        if !self.has_turns {
            page.line([plain("The log is empty: no agent has had a turn here.")]);
        }
        page
    }

    fn write(&mut self, page: &mut Page, line: &LogLine) {
        let open_call = self.open_call.take();
        if !matches!(line.entry, LogEntry::Message { .. } | LogEntry::Thought { .. }) {
            self.flush(page);
        }
        match &line.entry {
            LogEntry::Prompt { agent, member, own_turn, text } => {
                if mem::replace(&mut self.has_turns, true) {
                    page.line([]);
                }
                page.line([
                    bold(format!("Turn {}", own_turn.unwrap_or(line.turn))),
                    dim(format!(" · {} · {}", member.as_ref().unwrap_or(agent), super::time(line.at))),
                ]);
                text.lines().for_each(|line| page.line([dim(format!("> {line}"))]));
            }
            LogEntry::Said { from, to, speech: kind, text, .. } => {
                page.line([
                    bold(from),
                    waiting(format!(" {}", speech(*kind, to))),
                    dim(format!(" · {}", super::time(line.at))),
                ]);
                page.quote(2, plain, text);
            }
            LogEntry::Message { text } => self.append(page, text, false),
            LogEntry::Thought { text } => self.append(page, text, true),
            LogEntry::Plan { steps } => self.write_plan(page, steps),
            LogEntry::Tool { call } if call.status == Progress::Pending => self.open_call = open_call,
            LogEntry::Tool { call } => {
                self.open_call = Some((call.id.clone(), call.title.clone()));
                if self.open_call != open_call {
                    page.line([accent(format!("● {}", call.title))]);
                }
                outcome(page, call);
            }
            LogEntry::Permission { title, allowed: true, .. } => page.line([good("Allowed: "), plain(title)]),
            LogEntry::Permission { title, allowed: false, .. } => page.line([bad("Denied: "), plain(title)]),
            LogEntry::Notice { text } => page.quote(2, waiting, text),
            LogEntry::End { problem: Some(problem), .. } => {
                page.line([bad("The turn failed.")]);
                page.quote(2, plain, &format!("{}\n{}", problem.message, problem.hint));
            }
            LogEntry::End { stopped: true, .. } => page.line([waiting("The turn was stopped.")]),
            LogEntry::End { .. } => page.line([dim("The turn ended.")]),
        }
    }

    /// Agents send the whole plan at each step, so a known plan shows only the steps that moved.
    fn write_plan(&mut self, page: &mut Page, steps: &[PlanStep]) {
        let known = mem::replace(&mut self.plan, steps.to_vec());
        let is_new = !steps.iter().map(|step| &step.text).eq(known.iter().map(|step| &step.text));
        if is_new {
            page.line([accent("Plan")]);
        }
        for step in steps.iter().filter(|step| is_new || !known.contains(step)) {
            page.line([plain("  "), mark(step.status), plain(&step.text)]);
        }
    }

    fn append(&mut self, page: &mut Page, text: &str, is_thought: bool) {
        if self.is_thought != is_thought {
            self.flush(page);
            self.is_thought = is_thought;
        }
        let (whole_lines, rest) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
        if !whole_lines.is_empty() {
            self.unfinished += whole_lines;
            self.flush(page);
        }
        self.unfinished += rest;
    }

    fn flush(&mut self, page: &mut Page) {
        page.quote(2, if self.is_thought { dim } else { plain }, &mem::take(&mut self.unfinished));
    }
}

/// What a speaker did, to follow their name.
pub fn speech(speech: Speech, to: &str) -> String {
    match speech {
        Speech::Message => format!("wrote to {to}"),
        Speech::Question => format!("asked {to}"),
        Speech::Answer => format!("answered {to}"),
        Speech::Dismissal => format!("put aside a question from {to}"),
        Speech::ChangeRequest => format!("asked {to} for changes"),
        Speech::HandOver => format!("handed the task to {to}"),
    }
}

/// An agent's own number for a turn, and the task's if that differs, since `task log --turn` takes the task's.
pub fn turn(turn: u32, own_turn: Option<u32>) -> String {
    match own_turn.filter(|own| *own != turn) {
        Some(own) => format!("turn {own} (the task's turn {turn})"),
        None => format!("turn {turn}"),
    }
}

fn mark(status: Progress) -> Span {
    match status {
        Progress::Pending => dim("○ "),
        Progress::InProgress => accent("● "),
        Progress::Completed => good("✓ "),
        Progress::Failed => bad("✗ "),
    }
}

fn outcome(page: &mut Page, call: &ToolCall) {
    if call.status == Progress::InProgress {
        return;
    }
    let mut lines = call.output.as_deref().unwrap_or_default().lines();
    for line in lines.by_ref().take(OUTPUT_LINES) {
        let ellipsis = if line.chars().nth(OUTPUT_COLUMNS).is_some() { "…" } else { "" };
        page.line([dim(format!("    {line:.OUTPUT_COLUMNS$}{ellipsis}"))]);
    }
    if let more @ 1.. = lines.count() {
        page.line([dim(format!("    … {}", count(more as u32, "more line")))]);
    }
    if call.status == Progress::Failed {
        page.line([bad("    failed")]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transcript(entries: impl IntoIterator<Item = LogEntry>) -> String {
        let mut transcript = Transcript { has_turns: true, ..Transcript::default() };
        let read = |entry| transcript.read(&[LogLine { at: 0, turn: 1, entry }]).uncoloured();
        entries.into_iter().map(read).collect::<String>() + &transcript.finish().uncoloured()
    }

    #[test]
    fn pieces_of_a_message_are_joined_across_pages() {
        let pieces = ["I wi", "ll look.\nTh", "en edit."].map(|text| LogEntry::Message { text: text.into() });
        assert_eq!(transcript(pieces), "  I will look.\n  Then edit.\n");
    }

    #[test]
    fn a_plan_is_printed_whole_only_once() {
        let plans = [Progress::Pending, Progress::Completed].map(|status| {
            let steps = [("Read", status), ("Edit", Progress::Pending)];
            LogEntry::Plan {
                steps: steps.map(|(text, status)| PlanStep { text: text.into(), status }).into(),
            }
        });
        assert_eq!(transcript(plans), "Plan\n  ○ Read\n  ○ Edit\n  ✓ Read\n");
    }

    #[test]
    fn a_tool_call_is_named_once_however_often_it_is_updated() {
        let updates = [Progress::Pending, Progress::InProgress, Progress::Completed].map(|status| {
            let (id, title, kind) = ("1".into(), "npm test".into(), "execute".into());
            LogEntry::Tool {
                call: ToolCall { id, title, kind, status, input: None, output: Some("ok".into()) },
            }
        });
        assert_eq!(transcript(updates), "● npm test\n    ok\n");
    }
}
