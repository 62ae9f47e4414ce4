//! A pod. The cluster places it and queues it; this only waits, and passes on the reason.

mod exec;
mod manifest;

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use k8s_openapi::api::core::v1;
use kube::api::{DeleteParams, PostParams};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config};
use muster_agent::{Environment, RunnerError};
use muster_api::Cluster;
use tokio::time::sleep;

use self::manifest::Progress;
use super::{OnWait, Shell, Transport};
use crate::{Result, SiteSpec};

/// A waiting pod is read at growing intervals, so that hundreds of them don't crowd the API server.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
const OLDEST_MINOR_VERSION: u32 = 30;
const CHECK_KUBECTL: &str = "See that `kubectl get pods` works with that context and namespace.";

pub(super) struct Pod {
    pods: Api<v1::Pod>,
    name: String,
    manifest: v1::Pod,
    patience: Duration,
}

impl Pod {
    pub async fn new(site: &SiteSpec, cluster: &Cluster) -> Result<Self> {
        let environment = &site.here.environment;
        let mut kubeconfig = kubeconfig(environment)?;
        // A plugin such as `aws` or `gke-gcloud-auth-plugin` needs the login shell's variables, as under kubectl.
        for plugin in kubeconfig.auth_infos.iter_mut().filter_map(|it| it.auth_info.as_mut()?.exec.as_mut()) {
            let login = environment.variables().iter().map(|(name, value)| {
                [("name", name), ("value", value)]
                    .map(|(key, text)| (key.into(), text.display().to_string()))
                    .into()
            });
            plugin.env = Some(login.chain(plugin.env.take().unwrap_or_default()).collect());
        }
        let options = KubeConfigOptions { context: cluster.context.clone(), ..KubeConfigOptions::default() };
        let mut config = Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(unreadable)?;
        config.connect_timeout = Some(site.patience());
        // It applies to each stream too, and an agent's may be silent for long. Calls get a deadline of their own.
        config.write_timeout = None;
        let client = tokio::task::block_in_place(|| Client::try_from(config)).map_err(unreadable)?;
        Ok(Self {
            pods: Api::namespaced(client, &cluster.namespace),
            name: site.name.clone(),
            manifest: manifest::pod(site, cluster),
            patience: site.patience(),
        })
    }

    async fn call<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<kube::Result<T>> {
        let answer = tokio::time::timeout(self.patience, request).await;
        answer.map_err(|_| RunnerError::Lost("the API server does not answer".to_owned()))
    }

    /// An older API server can't close a shell's input without closing its output too.
    async fn require_recent_version(&self) -> Result<()> {
        let version =
            self.call(self.pods.clone().into_client().apiserver_version()).await?.map_err(explain)?;
        if version.minor.trim_end_matches('+').parse().is_ok_and(|minor: u32| minor < OLDEST_MINOR_VERSION) {
            let hint = format!("A runner needs Kubernetes 1.{OLDEST_MINOR_VERSION} or later.");
            return Err(RunnerError::unusable(format!("the cluster runs {}", version.git_version), hint));
        }
        Ok(())
    }

    async fn create(&self) -> Result<Progress> {
        match self.call(self.pods.create(&PostParams::default(), &self.manifest)).await? {
            Ok(_) => Ok(Progress::Ready),
            Err(kube::Error::Api(status)) if status.message.contains("exceeded quota") => {
                let quota = status.message.rsplit("forbidden: ").next().unwrap_or_default();
                Ok(Progress::Waiting(format!("The namespace has {quota}")))
            }
            // Many pods at once race for the quota's record.
            Err(kube::Error::Api(status)) if status.code == 409 => Ok(Progress::Waiting(status.message)),
            Err(error) => Err(explain(error)),
        }
    }

    async fn progress(&self) -> Result<Progress> {
        let pod = self.call(self.pods.get_opt(&self.name)).await?.map_err(explain)?;
        Ok(manifest::progress_of(pod.as_ref()))
    }
}

#[async_trait]
impl Transport for Pod {
    async fn connect(&self, on_wait: OnWait<'_>) -> Result<Shell> {
        self.require_recent_version().await?;
        until_ready(|| self.create(), on_wait).await?;
        until_ready(|| self.progress(), on_wait).await?;
        self.shell().await
    }

    async fn shell(&self) -> Result<Shell> {
        self.call(exec::shell(&self.pods, &self.name)).await?.map_err(explain)
    }

    fn refusal(&self, printed: &str) -> RunnerError {
        RunnerError::Lost(format!("its pod ran no shell: {printed}"))
    }

    async fn fate(&self) -> Option<String> {
        // The node reports a pod's end a moment after its processes have died.
        for _ in 0..10 {
            match self.progress().await.ok()? {
                Progress::Ended(cause) => return Some(cause),
                _ => sleep(2 * FIRST_PAUSE).await,
            }
        }
        None
    }

    async fn remove(&self) -> Result<()> {
        // With a grace period, a pod on a dead node would keep its name for ever.
        let at_once = DeleteParams::default().grace_period(0);
        match self.call(self.pods.delete(&self.name, &at_once)).await? {
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(()),
            outcome => outcome.map(drop).map_err(explain),
        }
    }
}

async fn until_ready<F: Future<Output = Result<Progress>>>(
    ask: impl Fn() -> F,
    on_wait: OnWait<'_>,
) -> Result<()> {
    let mut pause = FIRST_PAUSE;
    loop {
        match ask().await? {
            Progress::Ready => return Ok(()),
            Progress::Waiting(reason) => on_wait(&reason),
            Progress::Ended(cause) => return Err(RunnerError::Lost(cause)),
            Progress::Hopeless(cause) => {
                let hint = "The cluster has to be able to pull the image, which needs `/bin/sh`, and to find each secret.";
                return Err(RunnerError::unusable(cause, hint));
            }
        }
        sleep(pause).await;
        pause = pause.mul_f32(1.5).min(LONGEST_PAUSE);
    }
}

/// The context that kubectl would use now.
pub fn current_context(environment: &Environment) -> Result<String> {
    let none =
        || RunnerError::unusable("your kubeconfig has no current context", "Name one with `--context`.");
    kubeconfig(environment)?.current_context.ok_or_else(none)
}

/// The library would read this process's own `KUBECONFIG`, and not the login shell's.
fn kubeconfig(environment: &Environment) -> Result<Kubeconfig> {
    let files: Vec<PathBuf> = match environment.get("KUBECONFIG") {
        Some(list) => std::env::split_paths(list).filter(|file| file.is_file()).collect(),
        None => Vec::from_iter(environment.path_in("HOME").map(|home| home.join(".kube/config"))),
    };
    let merged =
        files.iter().try_fold(Kubeconfig::default(), |all, file| all.merge(Kubeconfig::read_from(file)?));
    merged.map_err(unreadable)
}

fn unreadable(error: impl std::error::Error) -> RunnerError {
    RunnerError::unusable(format!("your kubeconfig can't be used: {error}"), CHECK_KUBECTL)
}

fn explain(error: kube::Error) -> RunnerError {
    const RIGHTS: &str = "Muster needs the rights in packaging/kubernetes.yaml, in a namespace that exists.";
    match error {
        kube::Error::Api(status) if status.code == 429 || status.code >= 500 => {
            RunnerError::Lost(status.message)
        }
        kube::Error::Api(status) if status.code == 401 => {
            RunnerError::unusable(status.message, CHECK_KUBECTL)
        }
        kube::Error::Api(status) => RunnerError::unusable(status.message, RIGHTS),
        kube::Error::UpgradeConnection(kube::client::UpgradeConnectionError::ProtocolSwitch(code))
            if code == 403 =>
        {
            RunnerError::unusable("you may not run commands in the namespace's pods", RIGHTS)
        }
        error @ kube::Error::Auth(_) => unreadable(error),
        error => {
            let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
            RunnerError::Lost(format!("the API server: {}", causes.last().unwrap_or(&error)))
        }
    }
}
