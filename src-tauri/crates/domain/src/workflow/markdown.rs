//! Renders a run as a Markdown report.

use super::{Circumstances, Claim, Finding, FindingState, Outcome, Progress, StepState};

impl Progress {
    /// All that follows the report's heading.
    pub fn to_markdown(&self, most_rounds: Option<u32>, now: Circumstances) -> String {
        let mut parts = vec![self.facts(most_rounds, now).join("\n")];
        let of = |is_wanted: fn(&Finding) -> bool| table(self.findings.iter().filter(|it| is_wanted(it)));
        let risk = of(|finding| finding.is_risk);
        parts.push(format!("## Remaining risk\n\n{}", risk.as_deref().unwrap_or("No finding stands.")));
        parts.extend(of(is_fixed).map(|table| format!("## Fixed\n\n{table}")));
        parts.extend(of(is_skipped).map(|table| format!("## Skipped\n\n{table}")));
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

    /// `2 fixed, 1 skipped, 0 left`.
    fn counts(&self) -> String {
        let fixed = self.count(is_fixed);
        let skipped = self.count(is_skipped);
        let left = self.count(|it| it.is_risk);
        format!("{fixed} fixed, {skipped} skipped, {left} left")
    }

    fn facts(&self, most_rounds: Option<u32>, now: Circumstances) -> Vec<String> {
        let cap = most_rounds.map(|most| format!(" of {most}")).unwrap_or_default();
        let mut facts =
            vec![format!("- Rounds: {}{cap}", self.rounds), format!("- Findings: {}", self.counts())];
        facts.extend(self.path.map(|path| format!("- Path: {}", word(path))));
        let Some(ending) = &self.ending else {
            return [vec!["- Outcome: still running".to_owned()], facts].concat();
        };
        let is_overridden = self.findings.iter().any(|finding| finding.state == FindingState::Overridden);
        let outcome = match ending.outcome {
            Outcome::Passed if is_overridden => "overridden".to_owned(),
            outcome => word(outcome),
        };
        let age = if now.is_stale { ", out of date" } else { "" };
        facts.insert(0, format!("- Outcome: **{outcome}{age}**. {}", table_cell(&ending.reason)));
        let passed = ending.tree.as_ref().zip(ending.revision);
        facts.extend(passed.map(|(tree, revision)| format!("- About: revision {revision}, tree `{tree}`")));
        let recommendation = match self.objection(now) {
            None => "green. No finding stands, and the checks and the audit pass on that tree".to_owned(),
            Some(objection) if ending.outcome == Outcome::Passed => format!("not green, as {objection}"),
            Some(_) => "red".to_owned(),
        };
        facts.push(format!("- Merge recommendation: {recommendation}"));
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

fn is_fixed(finding: &Finding) -> bool {
    finding.state == FindingState::Fixed
}

fn is_skipped(finding: &Finding) -> bool {
    !is_fixed(finding) && !finding.is_risk
}

/// `None` if there are no findings. One that was reported in several ways has a row for each.
pub(super) fn table<'a>(findings: impl Iterator<Item = &'a Finding>) -> Option<String> {
    const HEADINGS: &str = "| # | Severity | Evidence | Confidence | Category | Where | Issue | Why | Fix | Reported by | State |";
    let mut rows = String::new();
    for finding in findings {
        let filed = finding.filed_as.map(|task| format!(", filed as #{task}")).unwrap_or_default();
        let note = finding.note.as_ref().map(|note| format!(". {note}")).unwrap_or_default();
        rows += &row(finding, &finding.claim, format!("{}{filed}{note}", word(finding.state)));
        for claim in finding.other_claims() {
            rows += &row(finding, claim, "Another report of it".to_owned());
        }
    }
    (!rows.is_empty()).then(|| format!("{HEADINGS}\n{}|{rows}", "|---".repeat(11)))
}

fn row(finding: &Finding, claim: &Claim, state: String) -> String {
    let cells = [
        finding.id.to_string(),
        word(claim.severity),
        word(finding.evidence),
        format!("{:.2}", claim.confidence.0),
        claim.category.clone(),
        claim.place(),
        claim.issue.clone(),
        claim.why.clone(),
        claim.fix.clone(),
        finding.reporters.join(", "),
        state,
    ];
    format!("\n| {} |", cells.map(|cell| table_cell(&cell)).join(" | "))
}

/// Puts `text` on one line and escapes it, so that it can't end the cell or form a tag, link or image.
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
