//! The project's commands in a task's own worktree: setup, previews and teardown.

use muster_api::{JobKind, JobState, Place, Problem, RunState, Setup};
use muster_domain::config::{Config, InnerPath};
use muster_git::Worktree;
use muster_store::TaskKey;
use tokio_util::sync::CancellationToken;

use crate::config::{self, Trusted};
use crate::job::{Order, Site, require_passed};
use crate::task::{LockedTask, TaskHandle};
use crate::{Engine, Error, Result};

impl Engine {
    pub(crate) async fn set_up(&self, key: TaskKey, cancel: &CancellationToken) -> Result<()> {
        let outcome = self.run_setup(key, cancel).await;
        let mut task = self.lock_own(key).await?;
        if cancel.is_cancelled() || !task.record.gates.is_setting_up() {
            return Ok(());
        }
        let (state, problem) = (Error::job_state(&outcome), outcome.as_ref().err().map(Problem::of));
        task.record.gates.setup = Some(Setup { state, problem });
        if let Err(error) = outcome {
            // Later on, the agent may be the one who can mend it.
            let is_first_turn =
                task.record.run_state == RunState::Queued && self.store.last_turn(key).await? == 0;
            match state {
                JobState::Failed if is_first_turn => task.fail(&error).await?,
                _ => task.notice(format!("The worktree is not set up: {error}")),
            }
        }
        task.save().await
    }

    async fn run_setup(&self, key: TaskKey, cancel: &CancellationToken) -> Result<()> {
        let mut task = self.lock_own(key).await?;
        let trusted = self.read_trusted(&task.project).await?;
        let command = trusted.config.worktree.setup.as_ref();
        let Some(command) = command.filter(|_| task.record.gates.is_setting_up()) else { return Ok(()) };
        task.record.gates.setup = Some(Setup { state: JobState::Running, problem: None });
        let site = task.worktree_site(&trusted).await?;
        let started = task.start_job(&site, Order::shell(JobKind::Setup, "setup", command), cancel).await?;
        drop(task);
        require_passed(self.finish_job(started).await?)
    }
}

impl LockedTask<'_> {
    /// Gives a worktree its ports and the files that git doesn't carry, and queues the setup command.
    pub fn supply(&mut self, worktree: &Worktree) {
        let supplied = config::read(&self.project.path).and_then(|config| {
            self.provide_ports(&config);
            let brought = self.git(|_| super::bench::supply(worktree, &config))?;
            // Whatever the task does to `.gitignore`, these are not its work.
            let withheld = &mut self.record.workspace.withheld;
            withheld.retain(|path| !brought.contains(path));
            withheld.extend(brought);
            Ok(config.worktree.setup.is_some())
        });
        self.record.gates.setup = match supplied {
            Ok(has_command) => has_command.then_some(Setup { state: JobState::Queued, problem: None }),
            Err(error) => Some(Setup { state: JobState::Failed, problem: Some(error.into()) }),
        };
    }

    pub async fn set_up_again(&mut self) -> Result<()> {
        self.require_person("run the setup command")?;
        self.record.state.require_open()?;
        self.engine.read_trusted(&self.project).await?;
        let worktree = self.worktree(&self.newest_revision().await?).await?;
        if !self.record.gates.is_setting_up() {
            self.supply(&worktree);
        }
        self.save().await
    }

    pub async fn start_run(&mut self, name: &str) -> Result<()> {
        self.require_person("start a run command")?;
        self.record.state.require_open()?;
        let trusted = self.engine.read_trusted(&self.project).await?;
        let command = trusted.config.run.get(name).ok_or_else(|| Error::UnknownRun(name.to_owned()))?;
        let site = self.worktree_site(&trusted).await?;
        if self.record.gates.is_setting_up() {
            return Err(Error::SettingUp);
        }
        if !self.engine.jobs.is_running(self.record.key, JobKind::Run, name) {
            let started = self
                .start_job(&site, Order::shell(JobKind::Run, name, command), &self.engine.stopping)
                .await?;
            self.engine.spawn(|engine| async move {
                if let Err(error) = engine.finish_job(started).await {
                    tracing::error!(%error, "could not record the end of a run command");
                }
            });
        }
        Ok(())
    }

    /// Undoes [`Self::supply`] in a worktree that is about to go. A failure only warns.
    pub async fn tear_down(&mut self, worktree: &Worktree) {
        if let Err(error) = self.run_teardown(worktree).await {
            self.notice(format!("The worktree was not torn down: {error}"));
        }
    }

    pub fn provide_ports(&mut self, config: &Config) {
        self.engine.ports.provide(&mut self.record.workspace.ports, &config.worktree.ports);
    }

    async fn run_teardown(&self, worktree: &Worktree) -> Result<()> {
        let config = config::read(&self.project.path)?;
        let copied: Vec<_> = config.worktree.copy.iter().map(InnerPath::path).collect();
        let outcome = async {
            let Some(command) = config.worktree.teardown.clone() else { return Ok(()) };
            let trusted = self.engine.trusted(&self.project, config).await?;
            let order = Order::shell(JobKind::Teardown, "teardown", &command);
            require_passed(
                self.run_job(&self.site_in(worktree, &trusted).await?, order, &self.engine.stopping).await?,
            )
        };
        let outcome = outcome.await;
        outcome.and(self.git(|_| copied.iter().try_for_each(|pattern| worktree.discard_copies(pattern))))
    }

    async fn worktree_site<'t>(&mut self, trusted: &'t Trusted) -> Result<Site<'t>> {
        let worktree = self.worktree(&self.newest_revision().await?).await?;
        self.provide_ports(&trusted.config);
        self.save().await?;
        self.site_in(&worktree, trusted).await
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    async fn site_in<'t>(&self, worktree: &Worktree, trusted: &'t Trusted) -> Result<Site<'t>> {
        let site = self.engine.site(&self.project, worktree, Place::Worktree, trusted).await?;
        Ok(Site { ports: self.record.workspace.ports.clone(), ..site })
    }
}
