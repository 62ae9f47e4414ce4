//! A run as a report that can be read anywhere.

use super::{Claim, Finding, Outcome, Progress, State, StepState};

impl Progress {
    /// All that follows the report's heading.
    pub fn to_markdown(&self) -> String {
        let mut parts = vec![self.facts().join("\n")];
        let of =
            |states: &'static [State]| table(self.findings.iter().filter(|it| states.contains(&it.state)));
        let risk = of(&[State::Open, State::Blocked, State::Overridden]);
        parts.push(format!("## Remaining risk\n\n{}", risk.as_deref().unwrap_or("No finding stands.")));
        parts.extend(of(&[State::Fixed]).map(|table| format!("## Fixed\n\n{table}")));
        parts.extend(
            of(&[State::Noted, State::Dropped, State::Dismissed])
                .map(|table| format!("## Skipped\n\n{table}")),
        );
        if !self.notes.is_empty() {
            let notes = Vec::from_iter(self.notes.iter().map(|note| format!("- {}", table_cell(note))));
            parts.push(format!("## Along the way\n\n{}", notes.join("\n")));
        }
        parts.push(format!(
            "## Steps\n\n| Round | Step | Role | Result |\n|---|---|---|---|{}",
            self.step_rows()
        ));
        parts.extend(
            self.documents.iter().map(|it| format!("## {}\n\n{}", it.name, fenced("markdown", &it.text))),
        );
        parts.join("\n\n") + "\n"
    }

    fn facts(&self) -> Vec<String> {
        let mut facts = vec![format!("- Rounds: {}", self.rounds)];
        facts.extend(self.path.map(|path| format!("- Path: {}", word(path))));
        let Some(ending) = &self.ending else {
            return [vec!["- Outcome: still running".to_owned()], facts].concat();
        };
        facts.insert(0, format!("- Outcome: **{}**. {}", word(ending.outcome), table_cell(&ending.reason)));
        let passed = ending.tree.as_ref().zip(ending.revision);
        facts.extend(passed.map(|(tree, revision)| format!("- About: revision {revision}, tree `{tree}`")));
        facts.push(format!(
            "- Merge recommendation: {}",
            match ending.outcome {
                _ if ending.recommends_merge =>
                    "green. No finding stands, and the checks pass on these files",
                Outcome::Passed if self.findings.iter().any(|it| it.state == State::Overridden) =>
                    "not green. A finding was overridden",
                Outcome::Passed => "not green. No checks ran",
                _ => "red",
            }
        ));
        facts
    }

    fn step_rows(&self) -> String {
        let rows = self.steps.iter().map(|step| {
            let result = match (step.state, &step.role) {
                (StepState::Done, Some(_)) => step.summary.as_deref().unwrap_or_default(),
                (StepState::Done, None) => "passed",
                (StepState::Failed, _) => step.failures.last().map_or("failed", String::as_str),
                (StepState::NotRun, _) => "not run",
                (StepState::Due, _) => "no report",
            };
            let role = step.role.as_deref().unwrap_or("Muster");
            format!("\n| {} | {} | {role} | {} |", step.round, step.name, table_cell(result))
        });
        rows.collect()
    }
}

/// `None` if there are no findings.
pub(super) fn table<'a>(findings: impl Iterator<Item = &'a Finding>) -> Option<String> {
    let rows = String::from_iter(findings.map(|finding| {
        let Finding { id, claim: claim @ Claim { severity, issue, fix, .. }, evidence, state, .. } = finding;
        let filed = finding.filed_as.map(|task| format!(", filed as #{task}")).unwrap_or_default();
        let note = finding.note.as_ref().map(|note| format!(". {note}")).unwrap_or_default();
        let cells = [claim.place(), issue.clone(), fix.clone(), format!("{}{filed}{note}", word(state))];
        let cells = cells.map(|cell| table_cell(&cell)).join(" | ");
        format!("\n| {id} | {} | {} | {:.2} | {cells} |", word(severity), word(evidence), claim.confidence.0)
    }));
    let headings = "| # | Severity | Evidence | Confidence | Where | Issue | Fix | State |\n|---|---|---|---|---|---|---|---|";
    (!rows.is_empty()).then(|| format!("{headings}{rows}"))
}

/// Text on one line, which can end no cell and make no tag, link or image.
pub fn table_cell(text: &str) -> String {
    let line = Vec::from_iter(text.split(char::is_control).filter(|part| !part.is_empty())).join(" ");
    line.replace('\\', "\\\\").replace('|', "\\|").replace('<', "\\<").replace('[', "\\[")
}

/// An enum's name in JSON.
pub fn word(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

/// A code block that no line of `body` can close.
pub fn fenced(language: &str, body: &str) -> String {
    let longest_run = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", body.trim_end_matches('\n'))
}
