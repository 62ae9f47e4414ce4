//! A run's files in the data folder, its report, and the table of all runs. All of it is derived from the database.

use std::fs;
use std::path::Path;

use jiff::tz::TimeZone;
use muster_api::RunSummary;
use muster_domain::workflow::{Journal, Outcome, Progress, Tally, table_cell, word};
use muster_domain::{ProjectId, RunId};
use muster_store::RunRecord;
use serde_json::json;

use super::runs::most_rounds;
use super::{runs, status};
use crate::base::files::write_atomically;
use crate::task::{LockedTask, TaskHandle};
use crate::{Caller, Engine, Result, task};

/// If a running run's heartbeat is older than this, its engine has gone.
const STALE_SECONDS: u32 = 90;

#[tracing::instrument(skip_all)]
pub async fn run_report(engine: &Engine, caller: &Caller, project: ProjectId, id: RunId) -> Result<String> {
    let run = runs::find(engine, caller, project, id).await?;
    let task = task::load_own(engine, run.task).await?;
    report_of(&task, &run, &status::restated(&task, &run, run.progress.clone()).await?).await
}

#[tracing::instrument(skip_all)]
pub async fn table(engine: &Engine, caller: &Caller, project: ProjectId) -> Result<String> {
    let rows = runs::list(engine, caller, project).await?.into_iter().map(|run| {
        let (glance, Tally { critical, high, medium, low }) = (&run.glance, run.glance.found);
        let outcome =
            glance.qualified_pass().unwrap_or_else(|| glance.outcome.map_or("running".to_owned(), word));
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

/// Writes each step's answer to its round's folder, unless it is there already.
pub(crate) fn write_reports(engine: &Engine, run: &RunRecord, progress: &Progress, journal: &Journal) {
    for step in &progress.steps {
        let name = format!("round-{:02}/{}.json", step.round, step.key);
        if let Some(answer) =
            journal.get(&step.key).filter(|_| !engine.home.runs().join(&run.folder).join(&name).exists())
        {
            write_file(engine, run, &name, &format!("{:#}\n", json!(answer)));
        }
    }
}

pub(crate) fn write_status(engine: &Engine, run: &RunRecord, progress: &Progress) {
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
    write_file(engine, run, "status.json", &format!("{status:#}\n"));
}

/// Writes atomically. A failure is only logged, so that it doesn't stop the run.
fn write_file(engine: &Engine, run: &RunRecord, name: &str, text: &str) {
    let path = engine.home.runs().join(&run.folder).join(name);
    let folder = path.parent().unwrap_or(Path::new("/"));
    let written = fs::create_dir_all(folder).and_then(|()| write_atomically(&path, text, 0o666));
    if let Err(error) = written {
        tracing::warn!(?path, %error, "could not write an artifact");
    }
}

async fn report_of(task: &TaskHandle<'_>, run: &RunRecord, shown: &Progress) -> Result<String> {
    let RunSummary { glance, task: number, title, .. } = &run.summary;
    let heading = format!("# {}, run {}: #{number} {}", glance.workflow, glance.id, table_cell(title));
    let body = shown.to_markdown(most_rounds(run)?, status::circumstances(task, glance).await?);
    Ok(format!("{heading}\n\n- Date: {}\n{body}", date(&run.summary)))
}

fn date(run: &RunSummary) -> String {
    let at = jiff::Timestamp::from_millisecond(run.started_at).unwrap_or_default();
    at.to_zoned(TimeZone::system()).date().to_string()
}

/// Writes `report.md`. A failure is only logged, so that it doesn't stop the run.
pub(super) async fn write_report(task: &LockedTask<'_>, run: &RunRecord, shown: &Progress) {
    match report_of(task, run, shown).await {
        Ok(report) => write_file(task.engine, run, "report.md", &report),
        Err(error) => tracing::warn!(%error, "could not write a run's report"),
    }
}
