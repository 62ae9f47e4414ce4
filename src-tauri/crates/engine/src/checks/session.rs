//! Tries one tree on a check worktree: the setup command, the commit hooks and the checks.
//!
//! Each session begins as a fresh clone would, and runs the setup, so its result does not depend on earlier ones.

use std::time::Duration;

use muster_agent::Tail;
use muster_api::{Job, JobState, Place, Project};
use muster_domain::check_inputs::changed_for_setup;
use muster_domain::commit_message::Author;
use muster_domain::lifecycle::Changeset;
use muster_domain::{ObjectId, RepoPath};
use muster_git::{CheckWorktree, CommitPlan, ReadWatch, Repository};
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::{inputs, scope, teardown};
use crate::exec::job_spec::{JobContext, JobSpec};
use crate::exec::jobs::{require_passed, run_on_target};
use crate::exec::sandbox::builds_of;
use crate::exec::{job_spec, jobs, runners};
use crate::live::check_worktrees::Lease;
use crate::project::config::Trusted;
use crate::project::folders;
use crate::task::TaskHandle;
use crate::workspace::remote::Placement;
use crate::workspace::supplies::copy_in;
use crate::{Engine, Error, Result};

/// How often the checks are begun, if their runner is lost each time.
const RUNNER_ATTEMPTS: u32 = 3;
const RUNNER_PAUSE: Duration = Duration::from_secs(2);

/// One use of a check worktree. The worktree is leased only once there is something to run.
pub(crate) struct CheckSession<'a> {
    engine: &'a Engine,
    project: &'a Project,
    subject: Subject<'a>,
    context: JobContext<'a>,
    content: &'a Changeset,
    cancel: &'a CancellationToken,
    /// Runs the checks even if this tree has passed them.
    pub afresh: bool,
    /// The task on whose runner the commands run, if it has one.
    pub runs_beside: Option<&'a TaskHandle<'a>>,
    lease: Option<Lease>,
    ready: Option<Ready>,
    /// What the last job printed, if it was not recorded.
    pub unrecorded_output: Tail,
}

/// A check worktree that has been set up.
#[derive(Clone)]
pub(crate) struct Ready {
    pub check_worktree: CheckWorktree,
    /// The commit of the content that was set up.
    pub commit: ObjectId,
    /// What came from the user's checkout.
    copied: Vec<RepoPath>,
    /// The tracked files as the setup left them, if it changed any.
    pub rewritten: Option<ObjectId>,
    /// A stamp of all files when the setup ended, to detect later changes.
    stamp: u64,
    /// Those of the watched files that the setup is sure not to have read.
    pub unread: Vec<RepoPath>,
}

/// What the session's jobs are recorded for.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Task(&'a TaskHandle<'a>),
    /// A check of the target, by its id.
    Target(u32),
    /// Experiments on a task, whose jobs are not recorded.
    Experiments(&'a TaskHandle<'a>),
}

impl<'a> CheckSession<'a> {
    pub fn new(
        task: &'a TaskHandle<'a>,
        place: Place,
        content: &'a Changeset,
        trusted: &'a Trusted,
        cancel: &'a CancellationToken,
    ) -> Self {
        let context = JobContext { tree: Some(content.tree.clone()), ..JobContext::nowhere(place, trusted) };
        Self::begin(task.engine, &task.project, Subject::Task(task), context, content, cancel)
    }

    pub fn on_target(
        engine: &'a Engine,
        project: &'a Project,
        check: u32,
        content: &'a Changeset,
        trusted: &'a Trusted,
        cancel: &'a CancellationToken,
    ) -> Self {
        let (context, subject) = (JobContext::nowhere(Place::Checks, trusted), Subject::Target(check));
        Self { afresh: true, ..Self::begin(engine, project, subject, context, content, cancel) }
    }

    pub fn for_experiments(
        task: &'a TaskHandle<'a>,
        lease: Lease,
        content: &'a Changeset,
        trusted: &'a Trusted,
        cancel: &'a CancellationToken,
    ) -> Self {
        let session = Self::new(task, Place::Checks, content, trusted, cancel);
        Self { subject: Subject::Experiments(task), lease: Some(lease), ..session }
    }

    fn begin(
        engine: &'a Engine,
        project: &'a Project,
        subject: Subject<'a>,
        context: JobContext<'a>,
        content: &'a Changeset,
        cancel: &'a CancellationToken,
    ) -> Self {
        let (afresh, lease, ready, unrecorded_output) = Default::default();
        let runs_beside = match subject {
            Subject::Task(task) | Subject::Experiments(task) => Some(task),
            Subject::Target(_) => None,
        };
        Self {
            engine,
            project,
            subject,
            context,
            content,
            cancel,
            afresh,
            runs_beside,
            lease,
            ready,
            unrecorded_output,
        }
    }

    /// Returns the checks that cover the change, and records the others as skipped. It returns all of those or none,
    /// since one may need what an earlier one builds: none if this tree has passed them all, and then it records those
    /// passes. A pass in another [`Place`] doesn't count, since unapproved code could write to the caches there.
    pub async fn due_checks(&self) -> Result<Vec<JobSpec>> {
        let (store, Trusted { config, digest }) = (&self.engine.store, self.context.trusted);
        let all = config.checks.iter().map(|(name, check)| JobSpec::check(name, check));
        let Subject::Task(task) = self.subject else { return Ok(all.collect()) };
        let to_skip = scope::skipped(task, config, self.content)?;
        let (skipped, checks): (Vec<_>, Vec<_>) = all.partition(|check| to_skip.contains(&check.name));
        for check in &skipped {
            jobs::record_skipped(task, &self.context, check).await?;
        }
        if self.afresh {
            return Ok(checks);
        }
        let mut passes = Vec::new();
        for JobSpec { name, .. } in &checks {
            match store
                .last_pass(self.project.id, &self.content.tree, name, digest, self.context.place)
                .await?
            {
                Some(job) => passes.push(job),
                None => return Ok(checks),
            }
        }
        for (check, job) in checks.iter().zip(passes) {
            jobs::record_earlier_pass(task, &self.context, check, job).await?;
        }
        Ok(Vec::new())
    }

    pub async fn wait_for_a_worktree(&mut self) -> Result<&Lease> {
        let lease = match self.lease.take() {
            Some(lease) => lease,
            None => {
                let repo = self.engine.repos.open(self.project)?;
                let folder = folders::checks(self.engine, self.project);
                let free = repo.check_worktrees.lease(
                    &folder,
                    self.context.place,
                    self.context.trusted.config.limits.checks_at_once,
                );
                self.cancel.run_until_cancelled(free).await.ok_or(Error::Stopping)?
            }
        };
        Ok(self.lease.insert(lease))
    }

    /// Runs the setup now instead of at the first check. Returns the paths that it wrote and git doesn't ignore.
    pub async fn set_up(&mut self) -> Result<Vec<RepoPath>> {
        let Ready { check_worktree, copied, .. } = self.ready().await?;
        let mut changed = self.git(|_| check_worktree.changed_paths())?;
        // Files that the `copy` setting brings in stay out of a task's diff.
        changed.retain(|path| {
            let path = RepoPath::new(path.as_bytes().strip_suffix(b"/").unwrap_or(path.as_bytes()));
            !copied.iter().any(|brought| brought.is_within(&path) || path.is_within(brought))
        });
        Ok(changed)
    }

    pub async fn run_checks(&mut self, checks: Vec<JobSpec>) -> Result<()> {
        for _ in 1..RUNNER_ATTEMPTS {
            match self.run_each(checks.clone()).await {
                Err(error) if error.is_runner_lost() => self.ready = None,
                outcome => return outcome,
            }
            self.cancel.run_until_cancelled(tokio::time::sleep(RUNNER_PAUSE)).await.ok_or(Error::Stopping)?;
        }
        self.run_each(checks).await
    }

    /// Continues after a failed check, so that the owner hears of all failures at once.
    async fn run_each(&mut self, checks: Vec<JobSpec>) -> Result<()> {
        // If a commit hook wrote any files, set up again: a fresh clone would not have them.
        self.ready.take_if(|ready| block_in_place(|| ready.check_worktree.stamp()) != ready.stamp);
        let mut failed = Vec::new();
        for check in checks {
            match self.run_alone(check).await? {
                job if job.state == JobState::Failed => failed.push(job),
                job => require_passed(job)?,
            }
        }
        if failed.is_empty() { Ok(()) } else { Err(Error::JobsFailed(failed)) }
    }

    /// Runs one job, after resetting the tracked files to how the setup left them.
    pub async fn run_alone(&mut self, spec: JobSpec) -> Result<Job> {
        let check_worktree = self.reset().await?;
        if let Some(tree) = self.ready().await?.rewritten {
            self.git(|_| check_worktree.write_files(&tree))?;
        }
        self.run(spec).await
    }

    /// Runs the hooks as if the change were being committed, and returns the message as they leave it.
    pub async fn run_hooks(
        &mut self,
        hooks: &[&'static str],
        message: &str,
        author: Option<&Author>,
    ) -> Result<String> {
        let (Subject::Task(task), false) = (self.subject, hooks.is_empty()) else {
            return Ok(message.to_owned());
        };
        // Hooks are the person's own, and need their repository, so they run on this machine.
        self.runs_beside = None;
        let check_worktree = self.reset().await?;
        let (content, target) = (self.content, &task.target);
        let branch = task.workspace.branch.as_ref().unwrap_or(target);
        let is_sandboxed = self.context.host.sandbox.is_some();
        let plan = CommitPlan { content, branch, target, message, author, is_sandboxed };
        let commit = self.git(|_| check_worktree.begin_commit(&plan))?;
        for hook in hooks {
            let job = self.run(JobSpec::hook(hook, &commit)).await?;
            let left = self.git(|_| commit.tree())?;
            if left != content.tree && job.state != JobState::Stopped {
                return Err(Error::HookChangedFiles { hook, from: content.tree.clone(), to: left });
            }
            require_passed(job)?;
        }
        let message = commit.message().unwrap_or_else(|| message.to_owned());
        self.git(|_| commit.end())?;
        self.runs_beside = Some(task);
        if runners::name_for_task(task).await?.is_some() {
            self.ready = None;
        }
        Ok(message)
    }

    async fn run(&mut self, spec: JobSpec) -> Result<Job> {
        match self.subject {
            Subject::Task(task) => jobs::run(task, &self.context, spec, self.cancel).await,
            Subject::Target(check) => {
                run_on_target(self.engine, self.project, check, &self.context, spec, self.cancel).await
            }
            Subject::Experiments(task) => self.run_unrecorded(task, spec, None).await,
        }
    }

    /// Runs `spec` on the files as they are, at the lowest priority.
    pub async fn run_unrecorded(
        &mut self,
        task: &TaskHandle<'_>,
        spec: JobSpec,
        time_limit: Option<Duration>,
    ) -> Result<Job> {
        let mut job = self.context.describe(&spec);
        let mut process = self.context.process_for(task, spec.at_lowest_priority());
        process.time_limit = time_limit.or(process.time_limit);
        // Python may keep bytecode outside the worktree, and trusts it by a file's size and the second of its last edit.
        process.env.push(("PYTHONDONTWRITEBYTECODE".to_owned(), "1".to_owned()));
        self.unrecorded_output = Tail::default();
        jobs::run_process(&mut job, process, self.cancel, |bytes| self.unrecorded_output.push(bytes)).await?;
        Ok(job)
    }

    fn git<T>(&self, work: impl FnOnce(&Repository) -> muster_git::Result<T>) -> Result<T> {
        self.engine.repos.open(self.project)?.git(work)
    }

    /// Returns the check worktree, set up, with its tracked files reset to the session's tree.
    async fn reset(&mut self) -> Result<CheckWorktree> {
        let Ready { check_worktree, commit, .. } = self.ready().await?;
        self.git(|_| check_worktree.check_out(&commit))?;
        Ok(check_worktree)
    }

    async fn ready(&mut self) -> Result<Ready> {
        let ready = match self.ready.take() {
            Some(ready) => ready,
            None => self.prepare(self.content, &[]).await?,
        };
        Ok(self.ready.insert(ready).clone())
    }

    /// Begins as a fresh clone of `content` would, and runs the setup. It watches whether that reads the `watched` files.
    pub async fn prepare(&mut self, content: &Changeset, watched: &[RepoPath]) -> Result<Ready> {
        let (engine, project, cancel) = (self.engine, self.project, self.cancel);
        let (Changeset { base, tree }, JobContext { place, trusted, .. }) = (content, &self.context);
        let (place, trusted) = (*place, *trusted);
        let config = &trusted.config;
        let title = match self.subject {
            Subject::Task(task) | Subject::Experiments(task) => task.title.as_str(),
            Subject::Target(_) => "Check the target",
        };
        let runner = match self.runs_beside {
            Some(task) => runners::for_commands(task).await?.map(|runner| (task, runner)),
            None => None,
        };
        let repo = engine.repos.open(project)?;
        let lease = self.wait_for_a_worktree().await?;
        // Without the teardown, a database that the last setup made would still be there.
        teardown::tear_down_last_use(lease, engine, project, trusted, cancel).await?;
        let commit = repo.git(|git| git.private_commit(tree, &[base], title))?;
        let check_worktree = repo.git(|git| git.fresh_check_worktree(&lease.path, &commit))?;
        let copied = repo.git(|_| {
            check_worktree.empty_build_folder(&builds_of(
                engine,
                project,
                check_worktree.worktree(),
                place,
            ))?;
            let mut seeds = config.worktree.seed.iter().filter(|_| runner.is_none());
            seeds.try_for_each(|folder| check_worktree.seed(&folder.path()))?;
            copy_in(check_worktree.worktree(), config)
        })?;
        let mut memo = lease.memo();
        engine.ports.provide(&mut memo.ports, &config.worktree.ports);
        memo.was_remote = runner.is_some();
        lease.keep(&memo)?;
        let (worktree, ports, folder) = (check_worktree.worktree(), memo.ports, lease.path.clone());
        self.context =
            JobContext { folder, ports, tree: Some(tree.clone()), ..JobContext::nowhere(place, trusted) };
        self.context.host = match &runner {
            Some((task, runner)) => {
                Placement::for_checks(task, runner, &self.context, (worktree, &copied)).await?.into_host()
            }
            None => job_spec::context(engine, project, worktree, place, trusted).await?.host,
        };

        let (mut rewritten, mut unread) = (None, watched.to_vec());
        if let Some(command) = &config.worktree.setup {
            let unapproved_input = match self.subject {
                Subject::Task(task) | Subject::Experiments(task) if place != Place::Merge => {
                    inputs::find_changed(task, content, config, changed_for_setup)?
                }
                _ => None,
            };
            let watch = block_in_place(|| ReadWatch::begin(check_worktree.worktree(), watched));
            require_passed(self.run(JobSpec::setup(command, unapproved_input)).await?)?;
            unread = block_in_place(|| watch.unread());
            rewritten = Some(repo.git(|_| check_worktree.tree())?).filter(|left| left != tree);
        }
        let stamp = block_in_place(|| check_worktree.stamp());
        Ok(Ready { check_worktree, commit, copied, rewritten, stamp, unread })
    }
}
