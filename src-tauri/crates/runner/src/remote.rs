//! One use of a site: a turn, a preview, or the commands of one check session.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use muster_agent::{Job, JobEnd, ProcessSpec, Runner, RunnerError, Spawned, Tail};
use tokio::sync::Notify;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};
use tokio_util::sync::CancellationToken;

use crate::link::Link;
use crate::mirror::Mirror;
use crate::paths::Paths;
use crate::{Origin, RepositorySettings, Result, Site, files, locked, process};

/// For a change that neither side has reported, as when this machine has run out of file watches.
const UNASKED_INTERVAL: Duration = Duration::from_secs(60);
const CONVERSATION_INTERVAL: Duration = Duration::from_secs(30);

/// What a use of a site needs from this machine.
#[derive(Clone)]
pub struct Plan {
    pub folder: PathBuf,
    pub origin: Arc<dyn Origin>,
    pub repository: RepositorySettings,
    pub setup: Setup,
    /// A folder of other material, such as attachments.
    pub annex: Option<PathBuf>,
    /// The file that carries an agent's conversation from one container or pod to the next.
    pub conversation: Option<PathBuf>,
    /// Files or folders within the mirror that are fetched after each command, though git ignores them.
    pub reports: Vec<String>,
    /// The ports that are forwarded while a process runs.
    pub ports: Vec<u16>,
    /// The site is for this use alone.
    pub is_passing: bool,
}

#[derive(Clone)]
pub enum Setup {
    None,
    /// It runs first, unless the site has had it.
    IfLacking(Box<Job>),
    /// This use runs the setup itself.
    IsThis,
}

#[derive(Clone)]
pub struct Remote {
    pub(crate) site: Arc<Site>,
    /// `None` for a teardown, which takes the site as it is.
    pub(crate) plan: Option<Arc<Plan>>,
    /// The link on which it was prepared. Another may lead to a new container, which has none of its files.
    link: Arc<Mutex<Option<Arc<Link>>>>,
}

impl Remote {
    pub fn new(site: Arc<Site>, plan: Plan) -> Self {
        Self { site, plan: Some(plan.into()), link: Arc::default() }
    }

    pub(crate) fn on(site: Arc<Site>, link: Arc<Link>) -> Self {
        Self { site, plan: None, link: Mutex::new(Some(link)).into() }
    }

    pub(crate) fn link(&self) -> Result<Arc<Link>> {
        locked(&self.link).clone().ok_or_else(|| RunnerError::Lost("it was never reached".to_owned()))
    }

    pub(crate) fn paths(&self, link: &Link) -> Paths {
        let Some(plan) = &self.plan else { return Paths::default() };
        let annex = plan.annex.as_deref().map(|annex| (annex, format!("{}/annex", link.folder)));
        Paths::new([(plan.folder.as_path(), link.work())].into_iter().chain(annex))
    }

    async fn prepare_for(&self, plan: &Plan) -> Result<()> {
        let link = self.site.link(&|reason| plan.origin.show_wait(Some(reason))).await?;
        *locked(&self.link) = Some(link.clone());
        plan.origin.show_wait(None);
        let is_new = self.mirror(&link, plan).prepare(&mut *self.site.mirror.lock().await).await?;
        if is_new {
            self.site.is_set_up.store(false, Ordering::Relaxed);
            if !plan.is_passing && plan.repository.repository.has_lfs_files() {
                plan.origin.notice("The runner gets only the pointers of the files in LFS.".to_owned()).await;
            }
        }
        files::send(&link, &self.site.spec, plan).await?;
        if let Setup::IfLacking(setup) = &plan.setup
            && !self.site.is_set_up.load(Ordering::Relaxed)
        {
            self.set_up(setup, plan).await?;
            self.site.is_set_up.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// If it fails the work goes on, since the agent may be the one who can mend it.
    async fn set_up(&self, setup: &Job, plan: &Plan) -> Result<()> {
        plan.origin.show_wait(Some("Running the setup there"));
        let mut output = Tail::default();
        let unforwarded = Self { plan: None, ..self.clone() };
        let end =
            setup.run_prepared(&unforwarded, &CancellationToken::new(), |bytes| output.push(bytes)).await?;
        if !matches!(end, JobEnd::Exited { status, .. } if status.success()) {
            let last = output.after(output.printed().saturating_sub(500)).text;
            plan.origin
                .notice(format!("The setup failed on {}: {}", self.site.spec.runner.name, last.trim()))
                .await;
        }
        Ok(())
    }

    /// Passes on the changes of both sides until that fails, and returns why.
    pub(crate) async fn keep_in_step(&self, changed_there: &Notify) -> RunnerError {
        let (mut unasked, mut conversation) = (every(UNASKED_INTERVAL), every(CONVERSATION_INTERVAL));
        loop {
            let outcome = tokio::select! {
                () = changed_there.notified() => self.sync().await,
                () = self.site.changed_here.notified() => self.send_changes().await,
                _ = unasked.tick() => self.sync().await,
                _ = conversation.tick() => {
                    self.fetch_conversation().await;
                    continue;
                }
            };
            if let Err(error) = outcome {
                return error;
            }
        }
    }

    pub(crate) async fn sync(&self) -> Result<()> {
        let Some(plan) = self.receiving_plan() else { return Ok(()) };
        self.mirror(&*self.link()?, plan).sync(&mut *self.site.mirror.lock().await).await.map(drop)
    }

    /// Sends what has changed on this machine, if anything has.
    pub(crate) async fn send_changes(&self) -> Result<()> {
        let Some(plan) = self.receiving_plan() else { return Ok(()) };
        let (link, mut state) = (self.link()?, self.site.mirror.lock().await);
        let mirror = self.mirror(&link, plan);
        if !matches!(mirror.send_changes(&mut state).await, Ok(true)) {
            mirror.sync(&mut state).await?;
        }
        Ok(())
    }

    /// The plan, if the site's changes come back.
    pub(crate) fn receiving_plan(&self) -> Option<&Plan> {
        self.plan.as_deref().filter(|plan| plan.origin.receives())
    }

    fn mirror<'a>(&'a self, link: &'a Link, plan: &'a Plan) -> Mirror<'a> {
        Mirror { link, site: &self.site.spec, origin: &*plan.origin, settings: &plan.repository }
    }

    /// If it fails, a later turn may have to begin a new conversation. Nothing else is lost.
    async fn fetch_conversation(&self) {
        let file = self.plan.as_ref().and_then(|plan| plan.conversation.as_deref());
        if let (Some(file), Ok(link)) = (file, self.link())
            && let Err(error) = files::fetch_conversation(&link, file).await
        {
            tracing::debug!(%error, "could not fetch a conversation");
        }
    }
}

#[async_trait]
impl Runner for Remote {
    async fn prepare(&self) -> Result<()> {
        /// Clears the reason for waiting, also when the wait is cancelled.
        struct Waiting<'a>(&'a dyn Origin);
        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                self.0.show_wait(None);
            }
        }
        let Some(plan) = &self.plan else { return Ok(()) };
        let _waiting = Waiting(&*plan.origin);
        self.prepare_for(plan).await
    }

    async fn spawn(&self, spec: ProcessSpec) -> Result<Spawned> {
        process::spawn(self, spec).await
    }

    async fn snapshot(&self) -> Result<()> {
        let Some(plan) = &self.plan else { return Ok(()) };
        tokio::join!(self.sync(), self.fetch_conversation()).0?;
        if matches!(plan.setup, Setup::IsThis) {
            self.site.is_set_up.store(true, Ordering::Relaxed);
        }
        let link = self.link()?;
        files::fetch_reports(&link, plan, &self.paths(&link)).await
    }

    async fn dispose(&self) {
        if self.plan.as_ref().is_some_and(|plan| plan.is_passing)
            && let Err(error) = self.site.remove().await
        {
            tracing::debug!(%error, "could not remove a site yet");
        }
    }

    fn is_sandboxed(&self) -> bool {
        self.site.spec.runner.is_sandbox()
    }
}

fn every(period: Duration) -> Interval {
    let mut interval = interval_at(Instant::now() + period, period);
    interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
    interval
}
