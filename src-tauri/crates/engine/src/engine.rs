//! The state that all use cases share. It holds no logic of its own.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use muster_api::Push;
use muster_store::Store;
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::live::access::Tokens;
use crate::live::errands::Errands;
use crate::live::jobs::LiveJobs;
use crate::live::locks::Locks;
use crate::live::machine::Machine;
use crate::live::ports::Ports;
use crate::live::repo::Repos;
use crate::live::sites::Sites;
use crate::live::target_checks::LiveTargetChecks;
use crate::live::turns::LiveTurns;
use crate::live::watch::Watches;
use crate::{Caller, Error, Home, HomeLock, Result};

/// How many unstored pushes a slow client may fall behind before it has to connect again.
const PUSH_BACKLOG: usize = 4096;

pub struct Engine {
    pub(crate) this: Weak<Self>,
    pub(crate) home: Home,
    pub(crate) url: String,
    /// The `muster` binary, which is also the demo's agent and the MCP relay.
    pub(crate) program: PathBuf,
    pub(crate) machine: Machine,
    pub(crate) store: Store,
    pub(crate) tokens: Tokens,
    pub(crate) repos: Repos,
    pub(crate) locks: Locks,
    /// Held while a task's pull request is pushed to or queried. It is taken before the task's own lock.
    pub(crate) forge_locks: Locks,
    pub(crate) turns: LiveTurns,
    pub(crate) jobs: LiveJobs,
    pub(crate) target_checks: LiveTargetChecks,
    pub(crate) ports: Ports,
    pub(crate) sites: Sites,
    pub(crate) watches: Watches,
    pub(crate) errands: Errands,
    pub(crate) making_demo: tokio::sync::Mutex<()>,
    /// Held while a goal is started or stopped, since each takes several commits.
    pub(crate) steering_goals: tokio::sync::Mutex<()>,
    /// Held while an attempt is picked, which takes several commits and the locks of two tasks.
    pub(crate) picking_attempts: tokio::sync::Mutex<()>,
    pub(crate) pushes: broadcast::Sender<Push>,
    pub(crate) stopping: CancellationToken,
    pub(crate) background: TaskTracker,
}

impl Engine {
    pub(crate) fn new(lock: &HomeLock, url: String, store: Store) -> Result<Arc<Self>> {
        let home = lock.home().clone();
        let tokens = Tokens::new(lock.token().to_owned());
        let program = std::env::current_exe().map_err(Error::at("muster"))?;
        let pushes = broadcast::Sender::new(PUSH_BACKLOG);
        Ok(Arc::new_cyclic(|this| Self {
            this: this.clone(),
            machine: Machine::new(&home, program.clone()),
            watches: Watches::new(home.watcher()),
            sites: Sites::new(home.sites()),
            home,
            url,
            program,
            store,
            tokens,
            repos: Default::default(),
            locks: Default::default(),
            forge_locks: Default::default(),
            turns: Default::default(),
            jobs: Default::default(),
            target_checks: Default::default(),
            ports: Default::default(),
            errands: Errands::new(pushes.clone()),
            making_demo: Default::default(),
            steering_goals: Default::default(),
            picking_attempts: Default::default(),
            pushes,
            stopping: CancellationToken::new(),
            background: TaskTracker::new(),
        }))
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Cancelling it asks the agents, the event streams and the server to stop.
    pub fn stopping(&self) -> &CancellationToken {
        &self.stopping
    }

    /// Runs `work` to its end, even if the request that started it is dropped.
    pub fn detach<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> tokio::task::JoinHandle<T> {
        self.background.spawn(work)
    }

    pub fn authenticate(&self, token: &str) -> Option<Caller> {
        self.tokens.authenticate(token)
    }

    pub(crate) fn mcp_url(&self) -> String {
        format!("{}/mcp", self.url)
    }

    /// How many agents are working, in all projects.
    pub fn agents_at_work(&self) -> usize {
        self.turns.agents()
    }

    /// Resolves at the next store commit or change to a live turn, or when the engine stops.
    pub(crate) fn changes(&self) -> impl Future<Output = ()> {
        let (mut commits, mut pushes) = (self.store.commits(), self.pushes.subscribe());
        async move {
            let of_a_run = async {
                while pushes.recv().await.is_ok_and(|it| !matches!(it, Push::Run { .. } | Push::Desk { .. }))
                {
                }
            };
            tokio::select! {
                _ = commits.changed() => {}
                () = of_a_run => {}
                () = self.stopping.cancelled() => {}
            }
        }
    }

    /// Resolves at the next [`Push::Project`] from now on, as when a branch has moved.
    pub(crate) fn project_news(&self) -> impl Future<Output = ()> {
        let mut pushes = self.pushes.subscribe();
        async move { while pushes.recv().await.is_ok_and(|push| !matches!(push, Push::Project { .. })) {} }
    }

    pub(crate) fn spawn<F: Future<Output = ()> + Send + 'static>(&self, work: impl FnOnce(Arc<Self>) -> F) {
        if let Some(engine) = self.this.upgrade() {
            self.detach(work(engine));
        }
    }

    pub(crate) fn push(&self, push: Push) {
        // It fails only when nobody is listening.
        let _ = self.pushes.send(push);
    }
}
