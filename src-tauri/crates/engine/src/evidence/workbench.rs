//! Runs the tests on altered files, with the result that a fresh clone would give.
//!
//! The setup is run once, and the worktree is taken back to that state before each trial. That would be wrong if the
//! setup had built something from the altered file. So a trial that edits a file which the setup read gets its own.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use muster_api::{Job, JobState, Place};
use muster_domain::config::{Check, EvidenceConfig, TEST_CHECK};
use muster_domain::lifecycle::Changeset;
use muster_domain::{ObjectId, RepoPath};
use muster_evidence::{Coverage, Ending, Observation, RepoFiles, Trial};
use muster_git::Inventory;
use tokio::task::block_in_place;

use crate::base::reports::ExpectedReport;
use crate::checks::session::{CheckSession, Ready};
use crate::exec::job_spec::JobSpec;
use crate::exec::runners;
use crate::exec::sandbox::builds_of;
use crate::task::TaskHandle;
use crate::{Error, Result};

const KEPT_OUTPUT_BYTES: u64 = 32 << 10;

pub(super) struct Workbench<'a> {
    pub task: &'a TaskHandle<'a>,
    pub content: &'a Changeset,
    pub changed: &'a [RepoPath],
    pub settings: &'a EvidenceConfig,
    pub check: &'a Check,
    pub session: CheckSession<'a>,
    pub warm: Option<Warm>,
}

/// The revision as it is, set up.
pub(super) struct Warm {
    ready: Ready,
    /// `None` while the worktree holds another setup.
    inventory: Option<Inventory>,
}

impl Workbench<'_> {
    /// `tree` is the revision with the trial's edits.
    pub async fn observe(&mut self, trial: &Trial, tree: ObjectId) -> Result<Observation> {
        let mut observation = Observation {
            title: trial.title.clone(),
            command: trial.command.to_string(),
            has_details: trial.wants_details,
            ..Observation::default()
        };
        match self.lay_out(trial, tree).await {
            Ok(ready) => {
                self.run_tests(trial, ready.check_worktree.worktree().path(), &mut observation).await?;
            }
            Err(Error::JobsFailed(setup)) if setup[0].exit_code.is_some() => {
                observation.ending = Ending::SetupFailed;
            }
            Err(Error::JobsFailed(setup)) => observation.ending = ending_of(&setup[0])?,
            Err(error) => return Err(error),
        }
        let output = &mut self.session.unrecorded_output;
        observation.output = output.after(output.printed().saturating_sub(KEPT_OUTPUT_BYTES)).text;
        Ok(observation)
    }

    async fn lay_out(&mut self, trial: &Trial, tree: ObjectId) -> Result<Ready> {
        if runners::name_for_task(self.task).await?.is_some() {
            // This machine can neither watch nor restore a runner's files, so each trial there begins afresh.
            return self.session.prepare(&Changeset { tree, base: self.content.base.clone() }, &[]).await;
        }
        let mut warm = match self.warm.take() {
            Some(warm) => warm,
            None => self.warm_up().await?,
        };
        if !trial.edits.iter().all(|edit| warm.ready.unread.contains(edit.path())) {
            self.warm = Some(Warm { inventory: None, ..warm });
            return self.session.prepare(&Changeset { tree, base: self.content.base.clone() }, &[]).await;
        }
        if !self.task.git(|_| warm.inventory.as_ref().map_or(Ok(false), Inventory::restore))? {
            warm = self.warm_up().await?;
        }
        let ready = self.warm.insert(warm).ready.clone();
        self.task.git(|git| {
            let tree = match &ready.rewritten {
                Some(rewritten) => git.edit_known_paths(rewritten, trial.edits.clone())?,
                None => tree,
            };
            let commit = git.private_commit(&tree, &[&self.content.base], &self.task.title)?;
            ready.check_worktree.check_out(&commit)
        })?;
        Ok(ready)
    }

    async fn warm_up(&mut self) -> Result<Warm> {
        let ready = self.session.prepare(self.content, self.changed).await?;
        let builds =
            builds_of(self.task.engine, &self.task.project, ready.check_worktree.worktree(), Place::Checks);
        let inventory = self.task.git(|_| Inventory::take(&ready.check_worktree, &ready.commit, &builds))?;
        Ok(Warm { ready, inventory: Some(inventory) })
    }

    async fn run_tests(
        &mut self,
        trial: &Trial,
        worktree: &Path,
        observation: &mut Observation,
    ) -> Result<()> {
        let [junit, coverage] = [&self.settings.junit, &self.settings.coverage]
            .map(|name| name.as_ref().map(|name| ExpectedReport::at(worktree, name)));
        let spec = JobSpec::check(TEST_CHECK, &self.check.with_command(trial.command.clone()));
        let began = Instant::now();
        let job = self.session.run_unrecorded(self.task, spec, trial.time_limit).await?;
        observation.took = began.elapsed();
        observation.ending = ending_of(&job)?;

        match junit.map(|junit| block_in_place(|| junit.test_cases())) {
            Some(Ok(mut cases)) => {
                cases.retain(|case| trial.wants_details || case.failure().is_some());
                observation.cases = Some(cases);
            }
            Some(Err(why)) => observation.unread_reports.push(why),
            None => {}
        }
        if let Some(report) = coverage.filter(|_| trial.wants_details) {
            match self.read_coverage(&report, worktree)? {
                Ok(mut coverage) => observation.coverage = coverage.pop(),
                Err(why) => observation.unread_reports.push(why),
            }
        }
        Ok(())
    }

    fn read_coverage(
        &self,
        report: &ExpectedReport,
        worktree: &Path,
    ) -> Result<Result<Vec<Coverage>, String>> {
        let entries = self.task.git(|git| git.entries(&self.content.tree))?;
        let all = BTreeSet::from_iter(entries.iter().map(|(path, _)| path.to_string()));
        let root = worktree.canonicalize().map_err(Error::at(worktree))?;
        let dir = self.check.dir().map(|dir| dir.path().to_string());
        let files = RepoFiles { all: &all, wanted: self.changed, root: &root, dir };
        Ok(block_in_place(|| report.read(|text| Coverage::read(text, &files))))
    }
}

fn ending_of(job: &Job) -> Result<Ending> {
    Ok(match (job.state, job.exit_code) {
        (JobState::Stopped, _) => return Err(Error::Stopping),
        (JobState::Passed, _) => Ending::Passed,
        (_, Some(code)) => Ending::Exited(code),
        (_, None) => Ending::CutShort(job.detail.clone().unwrap_or_default()),
    })
}
