//! A run's files in the data folder, its report, and the ledger. The database has all that they do.

use std::fs;
use std::path::Path;

use jiff::tz::TimeZone;
use muster_api::RunSummary;
use muster_domain::workflow::{Journal, Outcome, Progress, Tally, table_cell, word};
use muster_domain::{ProjectId, RunId};
use muster_store::RunRecord;
use serde_json::json;

use crate::{Caller, Engine, Result};

/// A running run whose heartbeat is older than this has no engine.
const STALE_SECONDS: u32 = 90;

impl Engine {
    pub async fn run_report(&self, caller: &Caller, project: ProjectId, id: RunId) -> Result<String> {
        let run = self.run_record(caller, project, id).await?;
        Ok(report(&run.summary, &run.progress))
    }

    pub async fn ledger(&self, caller: &Caller, project: ProjectId) -> Result<String> {
        let rows = self.runs(caller, project).await?.into_iter().map(|run| {
            let (glance, Tally { critical, high, medium, low }) = (&run.glance, run.glance.found);
            let outcome = glance.outcome.map_or("running".to_owned(), word);
            let reason = table_cell(glance.reason.as_deref().unwrap_or_default());
            let what = format!(
                "{} | {} | #{} | {} | {}",
                date(&run),
                glance.id,
                run.task,
                glance.workflow,
                glance.rounds
            );
            format!("| {what} | {critical} | {high} | {medium} | {low} | {outcome} | {reason} |\n")
        });
        let headings = "| Date | Run | Task | Workflow | Rounds | Critical | High | Medium | Low | Outcome | Why it stopped |";
        Ok(format!("# Workflow runs\n\n{headings}\n{}|\n{}", "|---".repeat(11), String::from_iter(rows)))
    }

    /// Each step's answer, once, in its round's folder.
    pub(super) fn write_reports(&self, run: &RunRecord, progress: &Progress, journal: &Journal) {
        for step in &progress.steps {
            let name = format!("round-{:02}/{}.json", step.round, step.key);
            if let Some(answer) =
                journal.get(&step.key).filter(|_| !self.home.runs().join(&run.folder).join(&name).exists())
            {
                self.write_artifact(run, &name, &format!("{:#}\n", json!(answer)));
            }
        }
    }

    pub(super) fn write_status(&self, run: &RunRecord, progress: &Progress) {
        let status = json!({
            "id": run.id(),
            "workflow": run.summary.glance.workflow,
            "task": run.summary.task,
            "phase": match progress.outcome() {
                None => "running",
                Some(Outcome::Failed) => "error",
                Some(_) if progress.question.is_some() => "blocked",
                Some(_) => "completed",
            },
            "outcome": progress.outcome(),
            "round": progress.rounds,
            "step": progress.stage(),
            "counts": Tally::of(&progress.findings),
            "heartbeat": jiff::Timestamp::now().to_string(),
            "staleAfterSeconds": STALE_SECONDS,
        });
        self.write_artifact(run, "status.json", &format!("{status:#}\n"));
    }

    pub(super) fn write_ending(&self, run: &RunRecord, progress: &Progress) {
        self.write_artifact(run, "report.md", &report(&run.summary, progress));
        self.write_status(run, progress);
    }

    /// A reader never sees half of one, and one that can't be written doesn't stop the run.
    fn write_artifact(&self, run: &RunRecord, name: &str, text: &str) {
        let path = self.home.runs().join(&run.folder).join(name);
        let (folder, draft) = (path.parent().unwrap_or(Path::new("/")), path.with_extension("new"));
        let written = fs::create_dir_all(folder)
            .and_then(|()| fs::write(&draft, text))
            .and_then(|()| fs::rename(&draft, &path));
        if let Err(error) = written {
            tracing::warn!(?path, %error, "could not write an artifact");
        }
    }
}

fn report(run: &RunSummary, progress: &Progress) -> String {
    let RunSummary { glance, task, title, .. } = run;
    let heading = format!("# {}, run {}: #{task} {}", glance.workflow, glance.id, table_cell(title));
    format!("{heading}\n\n- Date: {}\n{}", date(run), progress.to_markdown())
}

fn date(run: &RunSummary) -> String {
    let at = jiff::Timestamp::from_millisecond(run.started_at).unwrap_or_default();
    at.to_zoned(TimeZone::system()).date().to_string()
}
