//! What the person does with findings, and where each is in the worktree now.

use std::collections::BTreeMap;

use muster_api::{NewTask, PlacedFinding};
use muster_domain::workflow::{Claim, Finding, FindingId, Progress, State};
use muster_domain::{TaskNumber, naming};
use muster_store::{FindingMark, RunRecord};

use crate::review::Locator;
use crate::{Caller, Engine, Error, Grant, Result, TaskAddress};

const TITLE_CHARS: usize = 120;

impl Engine {
    /// Those of the latest run of each workflow.
    pub async fn placed_findings(
        &self,
        caller: &Caller,
        address: &TaskAddress,
    ) -> Result<Vec<PlacedFinding>> {
        let task = self.load(caller, address).await?;
        let runs = self.store.runs(address.project, Some(task.record.key)).await?.into_iter();
        let latest = BTreeMap::from_iter(runs.map(|run| (run.glance.workflow, run.glance.id)));
        if latest.is_empty() {
            return Ok(Vec::new());
        }
        let (now, mut placed) = (task.peek().await?, Vec::new());
        let mut locator = Locator::new(task.repo()?, &now);
        for (workflow, run) in latest {
            for finding in self.run(caller, address.project, run).await?.findings {
                let (file, line) =
                    locator.follow_line(&finding.tree, finding.claim.path(), finding.claim.line).unzip();
                placed.push(PlacedFinding {
                    run,
                    workflow: workflow.clone(),
                    finding,
                    file,
                    line: line.flatten(),
                });
            }
        }
        placed.sort_by_key(|it| it.finding.rank());
        Ok(placed)
    }

    /// With what the person has done since the workflow last looked.
    pub(super) async fn marked(&self, run: &RunRecord, mut progress: Progress) -> Result<Progress> {
        let (marks, dismissed) =
            (self.store.finding_marks(run.id()).await?, self.store.dismissed_claims(run.task).await?);
        for finding in &mut progress.findings {
            if finding.state == State::Dismissed
                && !dismissed.iter().any(|claim| finding.claim.is_dismissed_with(claim))
            {
                finding.set(State::Noted, "It is no longer dismissed, so a later review will weigh it.");
            }
            let Some(mark) = marks.get(&finding.id) else { continue };
            finding.filed_as = finding.filed_as.or(mark.filed_as);
            if let Some(reason) = mark.dismissal.as_ref().filter(|_| finding.state != State::Fixed) {
                finding.set(State::Dismissed, reason);
            }
        }
        Ok(progress)
    }

    pub(super) async fn mark(
        &self,
        run: &RunRecord,
        id: FindingId,
        change: impl FnOnce(&mut FindingMark),
    ) -> Result<()> {
        let mut task = self.lock_own(run.task).await?;
        let mut mark = self.store.finding_marks(run.id()).await?.remove(&id).unwrap_or_default();
        change(&mut mark);
        let mut tx = self.store.begin().await?;
        tx.mark_finding(run.id(), finding_of(run, id)?, &mark).await?;
        tx.commit().await?;

        // What is stored has the earlier marks in it, so the findings are played afresh.
        let RunRecord { mut summary, progress, .. } =
            self.run_record(&Caller::Person, task.project.id, run.id()).await?;
        let played = self.replay(run).await?.findings;
        let findings =
            if played.len() < progress.findings.len() { progress.findings.clone() } else { played };
        let progress = self.marked(run, Progress { findings, ..progress }).await?;
        summary.glance.open = progress.standing();
        task.record
            .gates
            .workflow
            .iter_mut()
            .filter(|it| it.id == run.id())
            .for_each(|it| it.open = progress.standing());
        let mut tx = self.store.begin().await?;
        tx.save_run(&summary.glance, &progress).await?;
        task.commit(tx).await
    }

    /// It may have been dismissed in an earlier run.
    pub(super) async fn undismiss(&self, run: &RunRecord, id: FindingId) -> Result<()> {
        let (claim, project) = (&finding_of(run, id)?.claim, run.summary.project);
        for other in self.store.runs(project, Some(run.task)).await? {
            let other = self.run_record(&Caller::Person, project, other.glance.id).await?;
            let dismissed = other.progress.findings.iter().filter(|it| it.state == State::Dismissed);
            for finding in dismissed.filter(|it| claim.is_dismissed_with(&it.claim)) {
                self.mark(&other, finding.id, |mark| mark.dismissal = None).await?;
            }
        }
        Ok(())
    }

    /// The task waits for the one that the finding is about. Filing it again makes no second.
    pub(super) async fn file_finding(
        &self,
        by: &str,
        run: &RunRecord,
        finding: &Finding,
    ) -> Result<TaskNumber> {
        let (source, Claim { issue, why, fix, repro, .. }) =
            (self.store.task(run.task).await?, &finding.claim);
        let mut text = format!(
            "{issue}\n\n{why}\n\nSuggested fix: {fix}\n\nFound at `{}` in #{}, by {} (run {}).",
            finding.claim.place(),
            source.number,
            run.summary.glance.workflow,
            run.id(),
        );
        text.extend(repro.as_ref().map(crate::run::prompts::repro));
        let new = NewTask {
            title: naming::one_line(issue).chars().take(TITLE_CHARS).collect(),
            description: Some(text),
            blocked_by: Vec::from_iter(source.state.is_open().then_some(source.number)),
            target: Some(source.target),
            key: Some(format!("run {}: finding {}", run.id(), finding.id)),
            ..NewTask::default()
        };
        match self
            .add_task(&Caller::Agent(Grant::new(by.to_owned(), source.project, false)), source.project, new)
            .await
        {
            Err(Error::KeyReused(task)) => Ok(task),
            added => Ok(added?.id),
        }
    }
}

pub(super) fn finding_of(run: &RunRecord, id: FindingId) -> Result<&Finding> {
    let finding = run.progress.findings.iter().find(|finding| finding.id == id);
    finding.ok_or_else(|| {
        Error::invalid(format!("the run has no finding {id}"), "`muster workflow show` lists them.")
    })
}
