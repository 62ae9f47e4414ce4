//! The three ways of starting a shell on another machine.

pub(crate) mod container;
pub(crate) mod kubernetes;
mod ssh;

use std::process::Stdio;

use async_trait::async_trait;
use muster_agent::{Reader, RunnerError, Writer};
use muster_api::RunnerTarget;
use tokio::process::Command;
use tokio_util::task::AbortOnDropHandle;

use crate::{Result, SiteSpec};

/// Is told why the work has to wait.
pub(crate) type OnWait<'a> = &'a (dyn Fn(&str) + Send + Sync);

/// A running [`crate::script::SHELL`].
pub(crate) struct Shell {
    pub stdin: Writer,
    pub stdout: Reader,
    pub stderr: Reader,
    /// Gives whether it succeeded. Dropping it cuts the streams.
    pub end: AbortOnDropHandle<bool>,
}

#[async_trait]
pub(crate) trait Transport: Send + Sync {
    /// Connects to the host, or starts the container or the pod. The shell is for the keeper.
    async fn connect(&self, on_wait: OnWait<'_>) -> Result<Shell>;

    /// Another shell beside the keeper's.
    async fn shell(&self) -> Result<Shell>;

    /// Explains why the keeper did not begin, from what was printed.
    fn refusal(&self, printed: &str) -> RunnerError;

    /// Why the link was lost, if the machine has a record of that.
    async fn fate(&self) -> Option<String> {
        None
    }

    /// A connection to a port on the machine's loopback address, if the transport has its own way to make one.
    fn dial(&self, _port: u16) -> Option<Result<Shell>> {
        None
    }

    /// Deletes the container or the pod, if there is one.
    async fn remove(&self) -> Result<()>;
}

pub(crate) async fn for_site(site: &SiteSpec) -> Result<Box<dyn Transport>> {
    Ok(match &site.runner.target {
        RunnerTarget::Ssh { host, .. } => Box::new(ssh::Ssh::new(site, host)?),
        RunnerTarget::Container { image } => Box::new(container::Container::new(site, image)?),
        RunnerTarget::Kubernetes(cluster) => Box::new(kubernetes::Pod::new(site, cluster).await?),
    })
}

impl Shell {
    /// For a transport that is a program on this machine. It ends with its input, so it needs no watchdog.
    fn through(mut command: Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.process_group(0).kill_on_drop(true).spawn()?;
        Ok(Self {
            stdin: Box::new(child.stdin.take().expect("stdin is piped")),
            stdout: Box::new(child.stdout.take().expect("stdout is piped")),
            stderr: Box::new(child.stderr.take().expect("stderr is piped")),
            end: AbortOnDropHandle::new(tokio::spawn(async move {
                child.wait().await.is_ok_and(|status| status.success())
            })),
        })
    }
}
