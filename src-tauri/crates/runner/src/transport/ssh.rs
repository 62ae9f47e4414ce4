//! A host, through the person's own `ssh` and its config. The keeper's connection carries all the other shells.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use muster_agent::{Host, RunnerError};
use tempfile::TempDir;
use tokio::process::Command;

use super::{OnWait, Shell, Transport};
use crate::script::SHELL;
use crate::{Result, SiteSpec};

/// These override the config: nobody is there to answer a prompt, and no key, display or port may reach the host.
const OPTIONS: [&str; 8] = [
    "BatchMode=yes",
    "ClearAllForwardings=yes",
    "ControlPersist=no",
    "ForwardAgent=no",
    "ForwardX11=no",
    "GSSAPIDelegateCredentials=no",
    "RemoteCommand=none",
    "RequestTTY=no",
];

pub(super) struct Ssh {
    here: Host,
    program: PathBuf,
    destination: String,
    connect_seconds: u64,
    sockets: TempDir,
}

impl Ssh {
    pub fn new(site: &SiteSpec, destination: &str) -> Result<Self> {
        let missing = || RunnerError::unusable("ssh is not installed", "Install OpenSSH's client.");
        Ok(Self {
            here: site.here.clone(),
            program: site.here.locate("ssh").ok_or_else(missing)?,
            destination: destination.to_owned(),
            connect_seconds: site.patience().as_secs(),
            // A socket's path has to be short, and `TMPDIR` may not be.
            sockets: tempfile::Builder::new().prefix("muster-").tempdir_in("/tmp")?,
        })
    }

    fn ssh(&self, options: &[&str]) -> Command {
        let mut ssh = self.here.command(self.program.as_os_str(), options, Path::new("/"));
        ssh.args(OPTIONS.iter().flat_map(|option| ["-o", option]));
        ssh.arg("-o").arg(format!("ConnectTimeout={}", self.connect_seconds));
        ssh.arg("-S").arg(self.sockets.path().join("ssh")).args(["--", &self.destination]);
        ssh
    }

    fn shell_with(&self, control_master: &str) -> Result<Shell> {
        let mut ssh = self.ssh(&["-o", control_master]);
        ssh.arg(shell_words::join(SHELL));
        Shell::through(ssh)
    }
}

#[async_trait]
impl Transport for Ssh {
    async fn connect(&self, _: OnWait<'_>) -> Result<Shell> {
        self.shell_with("ControlMaster=yes")
    }

    async fn shell(&self) -> Result<Shell> {
        self.shell_with("ControlMaster=no")
    }

    fn refusal(&self, printed: &str) -> RunnerError {
        let by_hand = format!("Run `ssh {}` in a terminal", self.destination);
        let hint = if printed.contains("Host key verification failed") {
            format!("{by_hand}, and check the host's key.")
        } else if printed.contains("Permission denied") || printed.contains("authentication failures") {
            format!("{by_hand}. It has to work with no prompt, so give your key to ssh-agent.")
        } else if printed.contains("ad configuration option") {
            format!("{by_hand}, and mend its config.")
        } else {
            return RunnerError::Lost(printed.to_owned());
        };
        RunnerError::unusable(printed, hint)
    }

    fn dial(&self, port: u16) -> Option<Result<Shell>> {
        Some(Shell::through(self.ssh(&["-o", "ControlMaster=no", "-W", &format!("localhost:{port}")])))
    }

    async fn remove(&self) -> Result<()> {
        Ok(())
    }
}
