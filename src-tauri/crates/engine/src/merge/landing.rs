//! Carries out the request at the head of the queue: builds the candidate, tries it, and moves the target.
//!
//! The task is not locked while commands run, so each step that follows them first makes sure that the
//! request still stands.

use muster_api::{JobKind, JobState, Place, Problem};
use muster_domain::ObjectId;
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::config::MergeMethod;
use muster_domain::history::Happening;
use muster_domain::lifecycle::Content;
use muster_git::{Merge, Moved, Repository};
use muster_store::{Effect, Intent, MergeRequest, TaskKey};
use tokio_util::sync::CancellationToken;

use crate::config::Trusted;
use crate::gate::{Hooks, Trial};
use crate::run::prompts;
use crate::task::LockedTask;
use crate::{Engine, Error, Result};

/// How often a merge starts over because someone else has just moved the target.
const ATTEMPTS: u32 = 25;

/// One request on its way.
pub(super) struct Landing<'a> {
    pub engine: &'a Engine,
    pub key: TaskKey,
    pub request: MergeRequest,
    cancel: &'a CancellationToken,
    /// The last tree that was tried.
    tried: Option<ObjectId>,
}

impl Engine {
    pub(crate) async fn carry_out_merge(
        &self,
        key: TaskKey,
        id: u32,
        cancel: &CancellationToken,
    ) -> Result<()> {
        let request = self.load_own(key).await?.record.gates.merging.filter(|request| request.id == id);
        let Some(request) = request else { return Ok(()) };
        let mut landing = Landing { engine: self, key, request, cancel, tried: None };
        match landing.run().await {
            Err(error) if !self.stopping.is_cancelled() => {
                self.lock_own(key).await?.refuse_merge(&landing, error).await
            }
            _ => Ok(()),
        }
    }
}

impl<'a> Landing<'a> {
    async fn run(&mut self) -> Result<()> {
        let mut task = self.lock().await?;
        let Content { base, tree } = &self.request.content;
        task.require_clean_audit(&self.request.content, self.request.overridden.is_some()).await?;
        task.git(Repository::require_identity)?;
        if let Some(worktree) = task.recorded_worktree()? {
            task.git(|_| worktree.require_shared_submodule_commits(base, tree))?;
            task.git(|_| worktree.let_go_of(&task.record.target))?;
        }
        task.record.gates.merging.iter_mut().for_each(|request| request.status.running = true);
        task.save().await?;
        match self.request.status.method {
            MergeMethod::PullRequest => self.propose(task).await,
            MergeMethod::Squash | MergeMethod::Merge => self.land(task).await,
        }
    }

    async fn land(&mut self, mut task: LockedTask<'a>) -> Result<()> {
        let target = task.record.target.clone();
        for _ in 0..ATTEMPTS {
            let tip = task.git(|git| git.tip(&target))?;
            let candidate = task.rebased_on(&self.request.content, &tip)?;
            if candidate.tree == task.git(|git| git.tree_of(&tip))? {
                task.notice(format!("{target} already had all of this change, so no commit was made."));
                return task.record_landing(tip, false).await;
            }
            let message;
            (task, message) = self.pass_gates(task, &candidate).await?;
            if self.request.status.accepted_only {
                task.rest_after(&self.request.content, &candidate.tree).await?;
            }
            let commit = task.git(|git| self.commit(git, &candidate, &message, &task.record.title))?;

            task.intend(&Intent::Merge { commit: commit.clone() }).await?;
            if let Moved::Yes { warning } = task.git(|git| git.fast_forward(&target, &tip, &commit))? {
                warning.into_iter().for_each(|warning| task.notice(warning));
                return task.record_landing(commit, true).await;
            }
        }
        Err(Error::TargetMoving(target))
    }

    /// Runs the hooks and the checks on `candidate`. Returns the task, and the message as the hooks leave it.
    pub async fn pass_gates(
        &mut self,
        mut task: LockedTask<'a>,
        candidate: &Content,
    ) -> Result<(LockedTask<'a>, String)> {
        let (mut message, mut passed) = (self.request.message.clone(), None);
        // The commands may be changed while they run.
        while self.request.overridden.is_none()
            && let Some((trusted, hooks)) = task.commands_before_a_merge().await?
            && passed.replace(trusted.digest.clone()).as_ref() != Some(&trusted.digest)
        {
            self.tried = Some(candidate.tree.clone());
            let unlocked = task.unlock();
            let mut trial = Trial::new(&unlocked, Place::Merge, candidate, &trusted, self.cancel);
            message = trial.run_hooks(&hooks, &self.request.message).await?;
            trial.run_checks(trial.due_checks().await?).await?;
            drop(trial);
            task = self.lock().await?;
        }
        Ok((task, message))
    }

    /// The task, provided that it still asks for this and has the same work to land.
    pub async fn lock(&self) -> Result<LockedTask<'a>> {
        let mut task = self.engine.lock_own(self.key).await?;
        if task.is_queued_as(&self.request) {
            let now = task.capture().await?;
            if task.content_to_land(&now, self.request.status.accepted_only)? == self.request.content {
                return Ok(task);
            }
        }
        Err(Error::ApprovalLapsed)
    }

    /// Never with the task branch's history, which holds what was rejected.
    fn commit(
        &self,
        git: &Repository,
        candidate: &Content,
        message: &str,
        title: &str,
    ) -> muster_git::Result<ObjectId> {
        if self.request.status.method != MergeMethod::Merge {
            return git.commit_as_user(&candidate.tree, &[&candidate.base], message);
        }
        // A base that the target has dropped would come back as the second parent's parent.
        let own = &self.request.content;
        let side = if git.is_ancestor(&own.base, &candidate.base)? { own } else { candidate };
        let side = git.commit_as_user(&side.tree, &[&side.base], title)?;
        git.commit_as_user(&candidate.tree, &[&candidate.base, &side], message)
    }
}

impl LockedTask<'_> {
    /// The merge happened if, and only if, its commit is on the target. If not, the task is still in the queue.
    pub async fn recover_merge(&mut self, commit: ObjectId) -> Result<()> {
        self.git(|git| git.wait_out_git_on(&self.record.target))?;
        match self.git(|git| git.optional_tip(&self.record.target))? {
            Some(tip) if self.git(|git| git.is_ancestor(&commit, &tip))? => {
                self.record_landing(commit, true).await
            }
            _ => self.save_without_intent().await,
        }
    }

    /// The same change on another base.
    pub fn rebased_on(&self, Content { base, tree }: &Content, tip: &ObjectId) -> Result<Content> {
        match self.git(|git| git.merge_trees(base, tip, tree))? {
            Merge::Clean(tree) => Ok(Content { base: tip.clone(), tree }),
            Merge::Conflicts(files) => {
                Err(Error::MergeConflict { target: self.record.target.clone(), files })
            }
        }
    }

    fn is_queued_as(&self, request: &MergeRequest) -> bool {
        self.record.gates.merging.as_ref().is_some_and(|own| own.id == request.id)
    }

    async fn commands_before_a_merge(&self) -> Result<Option<(Trusted, Hooks)>> {
        let config = self.gate_config()?;
        let hook = |name| self.git(|git| git.commit_hook(name));
        let hooks = Hooks { pre_commit: hook("pre-commit")?, commit_msg: hook("commit-msg")? };
        if config.checks.is_empty() && hooks.pre_commit.is_none() && hooks.commit_msg.is_none() {
            return Ok(None);
        }
        Ok(Some((self.engine.trusted(&self.project, config).await?, hooks)))
    }

    /// What the task has besides `part`, on a target that holds it.
    async fn rest_after(&self, part: &Content, landed: &ObjectId) -> Result<Content> {
        let tree = self.newest_revision().await?.content.tree;
        self.rebased_on(&Content { base: part.tree.clone(), tree }, landed)
    }

    async fn record_landing(&mut self, commit: ObjectId, is_own: bool) -> Result<()> {
        let (request, target) = (self.record.gates.merging.clone(), self.record.target.clone());
        let by = request.as_ref().map_or(SYSTEM, |request| &request.by).to_owned();
        if is_own && !self.record.gates.landed.contains(&commit) {
            self.record.gates.landed.push(commit.clone());
        }
        if let Some(part) = request.filter(|request| request.status.accepted_only) {
            self.note_by(&by, Happening::PartlyMerged { commit: commit.clone(), target });
            let rebased = async {
                let now = self.capture().await?;
                let rest = self.rest_after(&part.content, &commit).await?;
                self.move_work(&now, rest).await
            };
            if let Err(error) = rebased.await {
                self.notice(format!("The rest of the task could not be moved onto that commit: {error}"));
            }
            self.leave_queue(None);
            let mut tx = self.engine.store.begin().await?;
            tx.clear_intent(self.record.key).await?;
            tx.add_step(self.record.key, PERSON, "merging accepted hunks", &Effect::Landed, &[]).await?;
            return self.commit(tx).await;
        }
        self.record.state.merge(&self.actor, commit.clone())?;
        self.leave_queue(None);
        self.note_by(&by, Happening::Merged { commit, target });
        self.clear_trouble();
        self.save_without_intent().await?;
        self.tidy_up().await
    }

    async fn refuse_merge(&mut self, landing: &Landing<'_>, error: Error) -> Result<()> {
        if !self.is_queued_as(&landing.request) {
            return self.save_without_intent().await;
        }
        let mut problem = Problem::of(&error);
        self.note_by(SYSTEM, Happening::MergeRefused { message: problem.message.clone() });
        // Whoever waits is told once the task is where the refusal puts it, and so has to wait for the lock.
        self.leave_queue(Some(problem.clone()));
        let handled = match &error {
            Error::HookChangedFiles { hook, from, to } => self.take_hooks_changes(hook, from, to).await,
            Error::JobsFailed(jobs) if jobs[0].kind != JobKind::Hook && self.fails_only_together(landing) => {
                problem.message = format!("together with what {} has gained, {error}", self.record.target);
                problem.hint =
                    "The task was sent back. With no agent, run `muster task update` to see the failure in its worktree."
                        .to_owned();
                self.leave_queue(Some(problem.clone()));
                let prompt = prompts::fails_together(&self.record.target, &self.engine.quote_jobs(jobs));
                self.send_back_to_catch_up(&problem.message, prompt).await
            }
            _ => Ok(()),
        };
        if let Err(error) = handled {
            self.notice(format!("The task could not be changed after the refusal: {error}"));
        }
        self.record.merge_problem = Some(problem);
        self.save_without_intent().await
    }

    fn fails_only_together(&self, Landing { request, tried, .. }: &Landing) -> bool {
        let passes_alone = self.record.gates.checks.as_ref().is_some_and(|run| {
            run.result.tree == request.content.tree && run.result.state == JobState::Passed
        });
        passes_alone && !request.status.accepted_only && tried.as_ref() != Some(&request.content.tree)
    }

    async fn take_hooks_changes(&mut self, hook: &str, from: &ObjectId, to: &ObjectId) -> Result<()> {
        let now = self.capture().await?;
        let Content { base, tree } = now.revision.content.clone();
        let changed = self.rebased_on(&Content { base: from.clone(), tree: to.clone() }, &tree)?;
        let content = Content { base, tree: changed.tree };
        let revision =
            self.rewrite_as(SYSTEM, &now, content, &format!("Take the {hook} hook's changes")).await?;
        self.settle(&revision.content, &self.review_of(&revision.content).await?).await?;
        self.renew_checks(&revision);
        Ok(())
    }
}
