//! `muster runner`.

use std::path::Path;

use clap::{ArgGroup, Args, Subcommand};
use muster_api::{Cluster, Runner, RunnerHealth, RunnerTarget};
use muster_domain::runner::is_devcontainer;
use serde_json::{Value, json};

use crate::output::Output;
use crate::page::{Page, dim, plain};
use crate::{Result, scope, view};

#[derive(Subcommand)]
pub enum Command {
    /// Add a runner, or replace the one of that name
    Add(Box<Settings>),
    /// List the runners
    #[command(alias = "ls")]
    List,
    /// Connect to a runner, and say what it lacks
    Check {
        /// The runner
        name: String,
    },
    /// Remove a runner that no member or open task uses
    #[command(alias = "rm")]
    Remove {
        /// The runner
        name: String,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("kind").required(true).args(["ssh", "container", "kubernetes"]))]
#[command(group = ArgGroup::new("pod").multiple(true).conflicts_with_all(["ssh", "container"]))]
pub struct Settings {
    /// What it is called in `--runner`
    name: String,
    /// A host, as your `ssh` knows it
    #[arg(long, value_name = "HOST")]
    ssh: Option<String>,
    /// The SSH account holds nothing of value, so let agents run commands there without asking
    #[arg(long, conflicts_with_all = ["container", "kubernetes"])]
    as_sandbox: bool,
    /// An image for Podman or Docker, or a devcontainer.json that names one
    #[arg(long, value_name = "IMAGE")]
    container: Option<String>,
    /// A namespace, in which each task gets a pod
    #[arg(long, value_name = "NAMESPACE", requires = "image")]
    kubernetes: Option<String>,
    /// The pods' image
    #[arg(long, group = "pod")]
    image: Option<String>,
    /// The context in your kubeconfig; by default the one that is current now
    #[arg(long, group = "pod")]
    context: Option<String>,
    /// Each pod's processors, such as 2 or 500m
    #[arg(long, group = "pod", value_name = "QUANTITY")]
    cpu: Option<String>,
    /// Each pod's memory, such as 4Gi
    #[arg(long, group = "pod", value_name = "QUANTITY")]
    memory: Option<String>,
    /// A secret in the namespace whose keys become the pods' variables; may be repeated
    #[arg(long = "secret", group = "pod", value_name = "NAME")]
    secrets: Vec<String>,
    /// How many agents work on it at once; by default 4, and on Kubernetes as many as the cluster admits
    #[arg(long, value_name = "N")]
    slots: Option<u32>,
    /// A variable of yours that is set there too; may be repeated
    #[arg(long, value_name = "VARIABLE")]
    env: Vec<String>,
    /// A file to send: one in your home folder, or an ignored one by its path in the worktree; may be repeated
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<String>,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        let engine = scope::engine()?;
        match self {
            Self::Add(settings) => {
                let runner: Runner = engine.post("/runners", &settings.into_runner())?;
                let mut page = view::runner::table(std::slice::from_ref(&runner));
                page.line([dim(format!("`muster runner check {}` tries it.", runner.name))]);
                output.show(&runner, &page)
            }
            Self::List => {
                let runners: Vec<Runner> = engine.list("/runners", "runners")?;
                output.show(&json!({ "runners": runners }), &view::runner::table(&runners))
            }
            Self::Check { name } => {
                let health: RunnerHealth = engine.under("runners", name).get("/health")?;
                match health.problem {
                    Some(problem) => Err(problem),
                    None => output.show(&health, &view::runner::ready(&health)),
                }
            }
            Self::Remove { name } => {
                let result: Value = engine.under("runners", &name).delete()?;
                output.show(&result, &Page::of([plain(format!("Removed the runner {name}."))]))
            }
        }
    }
}

impl Settings {
    fn into_runner(self) -> Runner {
        let Self { name, as_sandbox, context, cpu, memory, secrets, slots, env, .. } = self;
        let target = match (self.ssh, self.container) {
            (Some(host), _) => RunnerTarget::Ssh { host, as_sandbox },
            (_, Some(image)) => RunnerTarget::Container { image: with_full_path(image) },
            (None, None) => {
                let (namespace, image) =
                    (self.kubernetes.unwrap_or_default(), self.image.unwrap_or_default());
                RunnerTarget::Kubernetes(Cluster { namespace, image, context, cpu, memory, secrets })
            }
        };
        Runner { name, target, slots, env, files: self.files.into_iter().map(with_tilde).collect() }
    }
}

/// The shell has usually expanded it.
fn with_tilde(file: String) -> String {
    let inner = std::env::home_dir().and_then(|home| Path::new(&file).strip_prefix(home).ok());
    inner.map(|inner| format!("~/{}", inner.display())).unwrap_or(file)
}

fn with_full_path(image: String) -> String {
    match std::path::absolute(&image) {
        Ok(path) if is_devcontainer(&image) => path.display().to_string(),
        _ => image,
    }
}
