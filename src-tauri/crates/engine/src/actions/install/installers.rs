//! Gets an agent's files into a folder: with npm, with uv, or from an archive.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use muster_agent::{Host, Job, JobEnd, Tail};
use muster_registry::{Archive, Progress};
use tokio::task::{block_in_place, spawn_blocking};

use crate::live::errands::Errand;
use crate::{Engine, Error, Result};

const TIME_LIMIT: Duration = Duration::from_mins(15);
const QUOTED_BYTES: u64 = 1_500;

pub(super) struct Installer<'a> {
    pub errand: &'a Errand,
    pub folder: &'a Path,
    /// Its name, without a version.
    pub package: &'a str,
}

impl Installer<'_> {
    /// Which scripts npm runs depends on its version and its settings, so it runs none. The programs themselves are often
    /// optional dependencies, one for each platform.
    pub async fn npm(&self, host: &Host, spec: &str) -> Result<()> {
        self.errand.step(&format!("Installing {spec} with npm"));
        let args = [
            "install",
            spec,
            "--prefix=.",
            "--ignore-scripts",
            "--include=optional",
            "--no-audit",
            "--no-fund",
        ];
        self.run(host, "npm", &args, Vec::new()).await
    }

    /// Runs the package's own `postinstall`, and no dependency's.
    pub async fn npm_script(&self, host: &Host) -> Result<()> {
        let prefix = format!("--prefix=node_modules/{}", self.package);
        self.run(host, "npm", &["run", "postinstall", "--if-present", &prefix], Vec::new()).await
    }

    /// A Python that uv has to download goes into the folder too, where the sandbox can see it.
    pub async fn uv(&self, host: &Host, spec: &str) -> Result<()> {
        self.errand.step(&format!("Installing {spec} with uv"));
        let places =
            [("UV_TOOL_DIR", "tools"), ("UV_TOOL_BIN_DIR", "bin"), ("UV_PYTHON_INSTALL_DIR", "python")];
        let env = places
            .map(|(name, place)| (name.to_owned(), self.folder.join(place).to_string_lossy().into_owned()));
        self.run(host, "uv", &["tool", "install", spec], env.into()).await
    }

    /// Gives its program.
    pub async fn archive(&self, engine: &Engine, host: &Host, archive: &Archive) -> Result<PathBuf> {
        self.errand.step("Downloading");
        let (errands, agent, cancel) =
            (engine.errands.clone(), self.errand.agent().to_owned(), self.errand.cancel.clone());
        let report = move |Progress { done, total }| {
            if cancel.is_cancelled() {
                return ControlFlow::Break(());
            }
            let percent = total.and_then(|total| (done * 100).checked_div(total)?.try_into().ok());
            errands.update(&agent, |shown| shown.percent = percent);
            ControlFlow::Continue(())
        };
        // It has a thread of its own, so that a stalled download can be given up.
        let (wanted, client, folder) =
            (archive.clone(), host.environment.web_client(), self.folder.to_owned());
        let download = spawn_blocking(move || wanted.download(&client, &folder, report));
        let file = self
            .errand
            .unless_cancelled(async { download.await.map_err(|error| self.failure(&error)) })
            .await?;
        self.errand.step("Unpacking");
        file.and_then(|file| block_in_place(|| archive.unpack(file, self.folder)))
            .map_err(|error| self.failure(&error))
    }

    pub fn failure(&self, cause: &impl ToString) -> Error {
        Error::CantInstall { package: self.package.to_owned(), cause: cause.to_string() }
    }

    async fn run(&self, host: &Host, program: &str, args: &[&str], env: Vec<(String, String)>) -> Result<()> {
        let job = Job {
            program: host
                .locate(program)
                .ok_or_else(|| self.failure(&format!("{program} is not installed")))?
                .into(),
            args: args.iter().map(Into::into).collect(),
            cwd: self.folder.to_owned(),
            env,
            host: host.clone(),
            time_limit: Some(TIME_LIMIT),
            output_limit: None,
        };
        let mut output = Tail::default();
        match job
            .run(&self.errand.cancel, |bytes| output.push(bytes))
            .await
            .map_err(|error| self.failure(&error.to_string()))?
        {
            JobEnd::Exited { status, .. } if status.success() => Ok(()),
            JobEnd::Cancelled => Err(Error::ErrandStopped),
            JobEnd::TimedOut => {
                Err(self.failure(&format!("{program} took over {} minutes", TIME_LIMIT.as_secs() / 60)))
            }
            _ => Err(self.failure(&output.after(output.printed().saturating_sub(QUOTED_BYTES)).text.trim())),
        }
    }
}
