//! Muster's use cases, each written once. This is the only crate that joins the rules, git, the
//! database and the agents, and it knows nothing of HTTP, MCP or terminals.
//!
//! Whatever changes a task is a method of `LockedTask`, so a task has one writer at a time. A change
//! of state, its events and the prompts it causes are one transaction, and git never runs inside one.
//!
//! Git runs on the calling thread, which needs tokio's multi-threaded runtime. Dropping a call halfway
//! can leave work for the next start-up to finish, so callers run each one to its end.

mod access;
mod agents;
mod attachments;
mod board;
mod config;
mod demo;
mod disk;
mod doctor;
mod error;
mod events;
mod gate;
mod home;
mod job;
mod machine;
mod merge;
mod projects;
mod recovery;
mod repo;
mod review;
mod run;
mod schedule;
mod settings;
mod task;
mod team;
mod waiting;
mod watch;
mod work;
mod workflow;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use muster_api::Push;
use muster_store::Store;
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use muster_agent::sweep;
pub use muster_git::INHERITED_LOCATIONS;

pub use self::access::{Caller, Grant};
pub use self::attachments::ATTACHMENT_BYTES;
pub use self::error::{Error, Result};
pub use self::events::Subscription;
pub use self::home::{Home, HomeLock};
pub use self::task::{Link, TaskAddress};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// How many unstored pushes a slow client may fall behind before it has to connect again.
const PUSH_BACKLOG: usize = 4096;

pub struct Engine {
    this: Weak<Self>,
    home: Home,
    url: String,
    /// The `muster` binary, which is also the demo's agent and the MCP relay.
    program: PathBuf,
    machine: machine::Machine,
    store: Store,
    tokens: access::Tokens,
    repos: repo::Repos,
    locks: task::Locks,
    runs: run::LiveRuns,
    jobs: job::LiveJobs,
    ports: gate::Ports,
    watches: watch::Watches,
    installing: tokio::sync::Mutex<()>,
    making_demo: tokio::sync::Mutex<()>,
    pushes: broadcast::Sender<Push>,
    stopping: CancellationToken,
    background: TaskTracker,
}

impl Engine {
    /// Opens the board and finishes what the last engine left undone. Agents reach it at `url`.
    pub async fn open(lock: &HomeLock, url: String) -> Result<Arc<Self>> {
        let home = lock.home().clone();
        let store = Store::open(&home.database()).await?;
        let tokens = access::Tokens::new(lock.token().to_owned());
        let program = std::env::current_exe().map_err(Error::at("muster"))?;
        let engine = Arc::new_cyclic(|this| Self {
            this: this.clone(),
            machine: machine::Machine::new(&home, program.clone()),
            home,
            url,
            program,
            store,
            tokens,
            repos: Default::default(),
            locks: Default::default(),
            runs: Default::default(),
            jobs: Default::default(),
            ports: Default::default(),
            watches: watch::Watches::new(),
            installing: Default::default(),
            making_demo: Default::default(),
            pushes: broadcast::Sender::new(PUSH_BACKLOG),
            stopping: CancellationToken::new(),
            background: TaskTracker::new(),
        });
        engine.recover().await?;
        engine.spawn(schedule::run);
        Ok(engine)
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Cancelling it asks the agents, the event streams and the server to stop.
    pub fn stopping(&self) -> &CancellationToken {
        &self.stopping
    }

    /// Runs `work` to its end, whatever becomes of whoever asked for it.
    pub fn detach<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> tokio::task::JoinHandle<T> {
        self.background.spawn(work)
    }

    /// Stops the agents, waits for all detached work, and closes the database.
    pub async fn close(&self) {
        self.stopping.cancel();
        self.background.close();
        self.background.wait().await;
        self.store.close().await;
    }

    fn spawn<F: Future<Output = ()> + Send + 'static>(&self, work: impl FnOnce(Arc<Self>) -> F) {
        if let Some(engine) = self.this.upgrade() {
            self.detach(work(engine));
        }
    }

    fn push(&self, push: Push) {
        // It fails only when nobody is listening.
        let _ = self.pushes.send(push);
    }
}

/// The engine's tables are whole after every statement, so a panic elsewhere leaves them usable.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
