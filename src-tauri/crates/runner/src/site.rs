//! A folder on a host, a container or a pod, from the first use to its removal.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use muster_agent::{Host, Job};
use muster_api::Runner;
use muster_domain::edit::short_digest;
use muster_domain::secrets::is_named;
use tokio::sync::{Notify, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::link::Link;
use crate::mirror;
use crate::ports::Forwards;
use crate::remote::Remote;
use crate::transport::{self, OnWait, Transport};
use crate::{Result, locked};

const PATIENCE: Duration = Duration::from_secs(30);
/// sshd begins to drop connections when ten are unauthenticated at once.
static SSH_HANDSHAKES: Semaphore = Semaphore::const_new(8);

#[derive(Clone)]
pub struct SiteSpec {
    /// The name of its folder, container or pod.
    pub name: String,
    /// Tells this data folder's sites from those of other people.
    pub board: String,
    pub runner: Runner,
    /// This machine, without a sandbox.
    pub here: Host,
}

impl SiteSpec {
    /// This machine's variables that the runner's settings name.
    pub fn variables_to_send(&self) -> Vec<(String, String)> {
        let all = self.here.environment.variables().iter();
        let all = all.map(|(name, value)| (name.display().to_string(), value.display().to_string()));
        all.filter(|(name, _)| is_named(name, &self.runner.env)).collect()
    }

    /// What the names of the runner's stores of history begin with.
    pub(crate) fn stores(&self) -> String {
        format!("muster-{}-history-{}", self.board, short_digest(self.runner.name.as_bytes()))
    }

    /// How long either side waits for a sign of life.
    pub(crate) fn patience(&self) -> Duration {
        let chosen =
            self.here.environment.get("MUSTER_RUNNER_PATIENCE").and_then(|it| it.to_str()?.parse().ok());
        chosen.filter(|seconds| *seconds > 0).map_or(PATIENCE, Duration::from_secs)
    }
}

pub struct Site {
    pub spec: SiteSpec,
    connection: tokio::sync::Mutex<Connection>,
    pub(crate) mirror: tokio::sync::Mutex<mirror::State>,
    pub(crate) changed_here: Notify,
    pub(crate) is_set_up: AtomicBool,
    pub(crate) forwards: tokio::sync::Mutex<Weak<Forwards>>,
    teardown: Mutex<Option<Job>>,
}

struct Connection {
    link: Option<Arc<Link>>,
    /// Something of the site may be on the machine.
    may_exist: bool,
}

impl Site {
    /// `may_exist`: an earlier engine has used this name, and did not remove the site. `state_file` outlasts the engine.
    pub fn new(spec: SiteSpec, may_exist: bool, state_file: PathBuf) -> Self {
        let (changed_here, is_set_up, forwards, teardown) = Default::default();
        let mirror = mirror::State::load(spec.runner.keeps_files().then_some(state_file)).into();
        Self {
            spec,
            connection: Connection { link: None, may_exist }.into(),
            mirror,
            changed_here,
            is_set_up,
            forwards,
            teardown,
        }
    }

    /// The folder that it mirrors has been edited.
    pub fn note_change_here(&self) {
        self.changed_here.notify_one();
    }

    /// Sets the command that is run just before the site is removed.
    pub fn set_teardown(&self, job: Option<Job>) {
        *locked(&self.teardown) = job;
    }

    /// The open link, or else a new one.
    pub(crate) async fn link(&self, on_wait: OnWait<'_>) -> Result<Arc<Link>> {
        let mut connection = self.connection.lock().await;
        // A laptop that has just woken has yet to notice that its link is gone.
        if let Some(link) = &connection.link
            && link.keeper.require_alive().await.is_ok()
        {
            return Ok(link.clone());
        }
        connection.link = None;
        let transport = self.transport().await?;
        let may_have_existed = std::mem::replace(&mut connection.may_exist, true);
        if may_have_existed {
            transport.remove().await?;
        }
        let link = self.connect(transport.clone(), on_wait).await;
        if link.is_err() {
            // If the removal fails too, it is tried again later.
            connection.may_exist = transport.remove().await.is_err() || may_have_existed;
        }
        Ok(connection.link.insert(link?).clone())
    }

    /// Ends the site's processes, and leaves its files on a machine that keeps them.
    pub async fn disconnect(&self) {
        if let Some(link) = self.connection.lock().await.link.take() {
            link.keeper.hang_up().await;
        }
    }

    /// Tears the site down, and removes all of it. It may be used again afterwards, and then begins afresh.
    pub async fn remove(self: &Arc<Self>) -> Result<()> {
        let mut connection = self.connection.lock().await;
        if !connection.may_exist {
            return Ok(());
        }
        let keeps_files = self.spec.runner.keeps_files();
        let transport = self.transport().await?;
        let mut link = connection.link.take().filter(|link| !link.keeper.is_lost());
        if link.is_none() && keeps_files {
            link = Some(self.connect(transport.clone(), &|_| {}).await?);
        }
        self.is_set_up.store(false, Ordering::Relaxed);
        if let Some(link) = link {
            let teardown = locked(&self.teardown).take();
            if let Some(job) = teardown {
                let remote = Remote::on(self.clone(), link.clone());
                let end = job.run_prepared(&remote, &CancellationToken::new(), |_| {}).await;
                tracing::debug!(?end, site = self.spec.name, "tore down a site");
            }
            if keeps_files {
                link.ask(&link.script().set("folder", &link.folder).then(REMOVE)).await?;
            }
            link.keeper.hang_up().await;
        }
        transport.remove().await?;
        connection.may_exist = false;
        Ok(())
    }

    /// Deletes the projects' history that the runner's sites have shared.
    pub async fn remove_history(&self) -> Result<()> {
        let link = self.link(&|_| {}).await?;
        let script = link.script().set("stores", format!("{}/{}", link.root, self.spec.stores()));
        link.ask(&script.then(r#"rm -rf "$stores"-*.git"#)).await.map(drop)
    }

    async fn transport(&self) -> Result<Arc<dyn Transport>> {
        transport::for_site(&self.spec).await.map(Arc::from)
    }

    async fn connect(&self, transport: Arc<dyn Transport>, on_wait: OnWait<'_>) -> Result<Arc<Link>> {
        let _handshake =
            if self.spec.runner.keeps_files() { SSH_HANDSHAKES.acquire().await.ok() } else { None };
        Link::open(&self.spec, transport, on_wait).await.map(Arc::new)
    }
}

/// The keeper removes the site's folder once it is empty. Some tools leave folders read-only.
const REMOVE: &str = r#"
    cd "$folder" || exit
    rm -rf work annex 2>/dev/null || { chmod -R u+w . && rm -rf work annex; }
"#;

pub fn random_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()[..12].to_owned()
}
