//! Tries one tree on a bench: the setup command, the commit hooks and the checks.

use std::fs;
use std::path::PathBuf;

use muster_api::{Job, JobKind, JobState, Place};
use muster_domain::change::EntryChange;
use muster_domain::config::ShellCommand;
use muster_domain::lifecycle::Content;
use muster_domain::{ObjectId, RepoPath};
use muster_git::Bench;
use tokio_util::sync::CancellationToken;

use super::bench::{Lease, supply};
use crate::config::Trusted;
use crate::job::{Order, Site, require_passed};
use crate::task::TaskHandle;
use crate::{Error, Result};

/// It takes a bench only once there is something to run.
pub(crate) struct Trial<'a> {
    task: &'a TaskHandle<'a>,
    site: Site<'a>,
    content: &'a Content,
    cancel: &'a CancellationToken,
    /// Relies on nothing that has passed before, the bench's setup included.
    pub afresh: bool,
    lease: Option<Lease>,
    /// The bench, and the commit of `content` that it has checked out.
    ready: Option<(Bench, ObjectId)>,
}

/// The hooks that a commit in the user's checkout would run.
pub(crate) struct Hooks {
    pub pre_commit: Option<PathBuf>,
    pub commit_msg: Option<PathBuf>,
}

impl<'a> Trial<'a> {
    pub fn new(
        task: &'a TaskHandle<'a>,
        place: Place,
        content: &'a Content,
        trusted: &'a Trusted,
        cancel: &'a CancellationToken,
    ) -> Self {
        let site = Site { tree: Some(content.tree.clone()), ..Site::nowhere(place, trusted) };
        Self { task, site, content, cancel, afresh: false, lease: None, ready: None }
    }

    /// The checks that this tree has yet to pass. The others are listed as passed.
    pub async fn due_checks(&self) -> Result<Vec<Order>> {
        let (store, Trusted { config, digest }) = (&self.task.engine.store, self.site.trusted);
        let mut due = Vec::new();
        for (name, command) in &config.checks {
            let order = Order::shell(JobKind::Check, name, command);
            match store.last_pass(self.task.project.id, &self.content.tree, name, digest).await? {
                Some(job) if !self.afresh => self.task.record_earlier_pass(&self.site, &order, job).await?,
                _ => due.push(order),
            }
        }
        Ok(due)
    }

    pub async fn wait_for_a_bench(&mut self) -> Result<&Lease> {
        let lease = match self.lease.take() {
            Some(lease) => lease,
            None => {
                let (repo, folder) = (self.task.repo()?, self.task.engine.benches_of(&self.task.project));
                let free = repo.benches.lease(
                    &folder,
                    self.site.place,
                    self.site.trusted.config.limits.checks_at_once,
                );
                self.cancel.run_until_cancelled(free).await.ok_or(Error::Stopping)?
            }
        };
        Ok(self.lease.insert(lease))
    }

    /// Goes on after a failure, so that the owner hears of them all at once.
    pub async fn run_checks(&mut self, checks: Vec<Order>) -> Result<()> {
        let mut failed = Vec::new();
        for check in checks {
            match self.run_alone(check).await? {
                job if job.state == JobState::Failed => failed.push(job),
                job => require_passed(job)?,
            }
        }
        if failed.is_empty() { Ok(()) } else { Err(Error::JobsFailed(failed)) }
    }

    pub async fn run_alone(&mut self, order: Order) -> Result<Job> {
        self.reset().await?;
        self.run(order).await
    }

    /// Runs the hooks as if the change were being committed, and returns the message as they leave it.
    pub async fn run_hooks(&mut self, hooks: &Hooks, message: &str) -> Result<String> {
        let (task, Content { base, tree }) = (self.task, self.content);
        let mut message = message.to_owned();
        for (name, hook) in [("pre-commit", &hooks.pre_commit), ("commit-msg", &hooks.commit_msg)] {
            let Some(hook) = hook else { continue };
            let bench = self.reset().await?;
            let scratch = tempfile::tempdir().map_err(Error::at(std::env::temp_dir()))?;
            let branch = task.record.workspace.branch.as_deref().unwrap_or(&task.record.target);
            task.git(|_| bench.stage_in(scratch.path(), branch, base))?;
            let file = scratch.path().join("COMMIT_EDITMSG");
            fs::write(&file, format!("{}\n", message.trim())).map_err(Error::at(&file))?;

            let job = self
                .run(Order::hook(name, hook, (name == "commit-msg").then_some(&file), scratch.path()))
                .await?;
            let left = task.git(|_| bench.tree())?;
            if left != *tree && job.state != JobState::Stopped {
                return Err(Error::HookChangedFiles { hook: name, from: tree.clone(), to: left });
            }
            require_passed(job)?;
            // Through a link, a hook could have any file of the user's committed as the message.
            if file.symlink_metadata().is_ok_and(|file| file.is_file()) {
                message = String::from_utf8_lossy(&fs::read(&file).map_err(Error::at(&file))?).into_owned();
            }
        }
        Ok(message)
    }

    async fn run(&self, order: Order) -> Result<Job> {
        self.task.run_job(&self.site, order, self.cancel).await
    }

    /// The bench, set up, with the tracked files as the tree has them whatever has just run there.
    async fn reset(&mut self) -> Result<Bench> {
        let (bench, commit) = match self.ready.take() {
            Some(ready) => ready,
            None => self.prepare().await?,
        };
        self.task.git(|_| bench.check_out(&commit))?;
        self.ready = Some((bench.clone(), commit));
        Ok(bench)
    }

    async fn prepare(&mut self) -> Result<(Bench, ObjectId)> {
        let (task, Content { base, tree }, config) = (self.task, self.content, &self.site.trusted.config);
        let commit = task.git(|git| git.private_commit(tree, &[base], &task.record.title))?;
        let lease = self.wait_for_a_bench().await?;
        let (bench, is_new) = task.git(|git| git.bench_with(&lease.path, &commit))?;
        let mut memo = lease.memo();
        let is_seeded = |path: &RepoPath| config.worktree.seed.iter().any(|seed| seed.path() == *path);
        memo.supplied.retain(|path| !is_seeded(path));
        task.git(|_| bench.discard(&memo.supplied))?;
        memo.supplied = task.git(|_| supply(bench.worktree(), config))?;
        task.engine.ports.provide(&mut memo.ports, &config.worktree.ports);
        let last_setup = memo.set_up.take().filter(|_| !is_new);
        lease.keep(&memo)?;
        let site =
            task.engine.site(&task.project, bench.worktree(), self.site.place, self.site.trusted).await?;
        self.site = Site { ports: memo.ports.clone(), tree: Some(tree.clone()), ..site };

        if let Some(command) = &config.worktree.setup {
            if self.afresh || !last_setup.is_some_and(|last| self.still_serves(&last, command)) {
                require_passed(self.run(Order::shell(JobKind::Setup, "setup", command)).await?)?;
            }
            // What it wrote without ignoring it would not survive until the next use.
            if task.git(|_| bench.is_as_checked_out())? {
                memo.set_up = Some((command.to_string(), tree.clone()));
                self.wait_for_a_bench().await?.keep(&memo)?;
            }
        }
        Ok((bench, commit))
    }

    /// An earlier setup serves until its command changes, or a list of dependencies, or a file that it names.
    fn still_serves(&self, (last_command, last_tree): &(String, ObjectId), command: &ShellCommand) -> bool {
        let bears_on_it = |EntryChange { path, .. }: &EntryChange| {
            path.lists_dependencies() || last_command.contains(&path.to_string())
        };
        let changes = self.task.git(|git| git.compare_paths(last_tree, &self.content.tree, &[]));
        last_command == command.as_str() && changes.is_ok_and(|changes| !changes.iter().any(bears_on_it))
    }
}
