//! Does one thing that a workflow has asked for, and adds the answer to its journal.

use muster_api::{CommentKind, Job, JobKind, JobState, Place};
use muster_domain::actor::SYSTEM;
use muster_domain::audit::Severity;
use muster_domain::change::entry_text;
use muster_domain::config::ShellCommand;
use muster_domain::edit::Mode;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Content, Status};
use muster_domain::takeout::TreeEdit;
use muster_domain::workflow::{self, Answer, Checked, Repro, Request, Work};
use muster_domain::{ObjectId, RepoPath};
use muster_store::{CommentRecord, RevisionRecord, RunRecord};
use tokio_util::sync::CancellationToken;

use crate::gate::Trial;
use crate::job::Order;
use crate::task::{LockedTask, TaskHandle};
use crate::{Engine, Error, Result};

/// The shell's, for a command that it can't find or start.
const NEVER_RAN: [&str; 2] = ["exit code 126", "exit code 127"];

impl Engine {
    pub(super) async fn carry_out(
        &self,
        run: &RunRecord,
        key: &str,
        request: Request,
        stop: &CancellationToken,
    ) -> Result<()> {
        let task = self.load_own(run.task).await?;
        let answer = match request {
            Request::Agent(step) => return self.run_step(run, key, step, stop).await,
            Request::HandOff(note) => return self.lock_own(run.task).await?.hand_off(run, key, note).await,
            Request::Survey => {
                let revision = self.lock_own(run.task).await?.capture().await?.revision;
                Answer::Work(self.load_own(run.task).await?.work(&revision).await?)
            }
            Request::Restore(tree, paths) => {
                Answer::Work(self.lock_own(run.task).await?.restore_paths(&tree, paths).await?)
            }
            Request::Checks(content) => Answer::Checked(task.check_for_a_run(&content, stop).await?),
            Request::Repro { on, repro, tests_of } => {
                let tree =
                    task.git(|git| git.tree_without(&on.tree, &tests_of, Repro::could_be_weakened_by))?;
                Answer::Tried(task.try_repro(Content { tree, ..on }, repro, stop).await?)
            }
            Request::Locate(tree, places) => {
                Answer::Located(places.iter().map(|(path, line)| task.exists(&tree, path, *line)).collect())
            }
            Request::Dismissed => Answer::Dismissed(self.store.dismissed_claims(run.task).await?),
            Request::File(finding) => Answer::Filed(self.file_finding(SYSTEM, run, &finding).await?),
        };
        let mut tx = self.store.begin().await?;
        tx.answer(run.id(), key, &answer).await?;
        Ok(tx.commit().await?)
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    pub(super) async fn work(&self, RevisionRecord { number, content, .. }: &RevisionRecord) -> Result<Work> {
        let findings = self.findings(content).await?.into_iter();
        let failures = findings.filter(|it| it.severity == Severity::Failure && it.waiver.is_none());
        Ok(Work::new(
            (*number, content.clone()),
            &self.repo()?.diff(&content.base, &content.tree)?,
            &self.gate_config()?.protection(),
            failures.map(|failure| failure.to_string()).collect(),
        ))
    }
}

impl TaskHandle<'_> {
    /// What git won't take for a path doesn't exist.
    fn exists(&self, tree: &ObjectId, path: &RepoPath, line: Option<u32>) -> bool {
        let found = self.git(|git| {
            Ok(match (git.entry(tree, path)?, line) {
                (entry, None) => entry.is_some(),
                (entry, Some(line)) => {
                    entry_text(entry.as_ref(), &git.objects()?)?.is_some_and(|text| line <= text.line_count())
                }
            })
        });
        found.unwrap_or(false)
    }

    async fn check_for_a_run(&self, content: &Content, stop: &CancellationToken) -> Result<Checked> {
        let trusted = match self.engine.trusted(&self.project, self.gate_config()?).await {
            Err(Error::Untrusted) => return Ok(Checked::Untrusted),
            Ok(trusted) if trusted.config.checks.is_empty() => return Ok(Checked::NotConfigured),
            trusted => trusted?,
        };
        let mut trial = Trial::new(self, Place::Checks, content, &trusted, stop);
        let due = trial.due_checks().await?;
        match trial.run_checks(due).await {
            Err(Error::JobsFailed(jobs)) => Ok(Checked::Failed(self.engine.quote_jobs(&jobs))),
            Err(error) => Err(error),
            Ok(()) => {
                let mut jobs = self.engine.store.jobs(self.record.key).await?;
                jobs.retain(|job| job.kind == JobKind::Check && job.tree.as_ref() == Some(&content.tree));
                Ok(Checked::Passed(self.engine.quote_jobs(&jobs)))
            }
        }
    }

    /// On a bench, as a check is. Only a command that ran to its end shows anything.
    async fn try_repro(
        &self,
        content: Content,
        repro: Repro,
        stop: &CancellationToken,
    ) -> Result<workflow::Trial> {
        let job = match self.run_repro(content, repro, stop).await {
            _ if stop.is_cancelled() => return Err(Error::Stopping),
            Err(error) => return Ok(workflow::Trial::NotRun(format!("It could not be run: {error}"))),
            Ok(job) => job,
        };
        let detail = job.detail.as_deref().unwrap_or_default();
        let has_failed =
            detail.starts_with("exit code") && !NEVER_RAN.iter().any(|code| detail.starts_with(code));
        let output = self.engine.quote_jobs(std::slice::from_ref(&job));
        Ok(match job.state {
            JobState::Passed => workflow::Trial::Passed(output),
            JobState::Failed if has_failed || detail.starts_with("killed by signal") => {
                workflow::Trial::Failed(output)
            }
            _ => workflow::Trial::NotRun(output),
        })
    }

    async fn run_repro(&self, mut content: Content, repro: Repro, stop: &CancellationToken) -> Result<Job> {
        let trusted = self.engine.trusted(&self.project, self.gate_config()?).await?;
        if let Some((path, test)) = repro.path().zip(repro.test) {
            let write = TreeEdit::Write(path, Mode::File, test.into_bytes());
            let tree = self.git(|git| git.edit_tree(&content.tree, vec![write]))?;
            if !Repro::may_make(&self.git(|git| git.compare_paths(&content.tree, &tree, &[]))?) {
                return Err(Error::invalid("it would replace a file that is no test", ""));
            }
            content.tree = tree;
        }
        let command = ShellCommand::try_from(repro.command).map_err(|flaw| Error::invalid(flaw, ""))?;
        let order = Order::shell(JobKind::Repro, "repro", &command);
        Trial::new(self, Place::Checks, &content, &trusted, stop).run_alone(order).await
    }
}

impl LockedTask<'_> {
    async fn restore_paths(&mut self, from: &ObjectId, paths: Vec<RepoPath>) -> Result<Work> {
        let now = self.capture().await?;
        let tree = self.git(|git| {
            let edits =
                paths.into_iter().map(|path| Ok(TreeEdit::set(path.clone(), git.entry(from, &path)?)));
            git.edit_tree(&now.revision.content.tree, edits.collect::<muster_git::Result<_>>()?)
        })?;
        let revision = self.move_work(&now, Content { tree, ..now.revision.content.clone() }).await?;
        self.work(&revision).await
    }

    async fn hand_off(&mut self, run: &RunRecord, key: &str, note: String) -> Result<()> {
        let revision = self.capture().await?.revision;
        if self.record.state.status() == Status::InProgress {
            self.hand_in(SYSTEM, &revision)?;
        }
        let mut tx = self.engine.store.begin().await?;
        let note = CommentRecord::new(CommentKind::Result, SYSTEM, note, Some(revision.number));
        self.note_by(SYSTEM, Happening::Commented { comment: tx.add_comment(self.record.key, &note).await? });
        tx.answer(run.id(), key, &Answer::Done).await?;
        self.commit(tx).await
    }
}
