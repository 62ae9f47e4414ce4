//! This machine as a [`Runner`]. Processes work in the folder itself, so there is nothing to send or to fetch.

use std::io;
use std::process::{ExitStatus, Stdio};

use async_trait::async_trait;
use tokio::io::{empty, sink};
use tokio::net::unix::pipe;

use crate::process_tree::ProcessTree;
use crate::{Host, ProcessKind, ProcessSpec, Runner, RunnerError, Running, Spawned};

const FORGE_TOKENS: [&str; 7] = [
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITLAB_TOKEN",
    "GITLAB_ACCESS_TOKEN",
    "GITEA_TOKEN",
];

#[async_trait]
impl Runner for Host {
    async fn prepare(&self) -> Result<(), RunnerError> {
        Ok(())
    }

    async fn spawn(&self, spec: ProcessSpec) -> Result<Spawned, RunnerError> {
        match spec.kind {
            ProcessKind::Agent { .. } => spawn_agent(self, spec),
            ProcessKind::Command => Ok(spawn_command(self, spec)?),
        }
    }

    async fn snapshot(&self) -> Result<(), RunnerError> {
        Ok(())
    }

    async fn dispose(&self) {}

    fn is_sandboxed(&self) -> bool {
        self.sandbox.is_some()
    }
}

fn spawn_agent(host: &Host, spec: ProcessSpec) -> Result<Spawned, RunnerError> {
    let program = host.locate(&spec.program).ok_or(RunnerError::NoProgram)?;
    let mut command = host.command(program.as_os_str(), &spec.args, &spec.cwd);
    // A sandbox withholds these with the other secrets, unless the person names one.
    if host.sandbox.is_none() {
        FORGE_TOKENS.iter().fold(&mut command, |command, name| command.env_remove(name));
    }
    command.envs(spec.env).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut tree = ProcessTree::start(command, host)?;
    Ok(Spawned {
        stdin: Box::new(tree.child.stdin.take().expect("stdin is piped")),
        stdout: Box::new(tree.child.stdout.take().expect("stdout is piped")),
        stderr: Box::new(tree.child.stderr.take().expect("stderr is piped")),
        board_relay: None,
        process: Box::new(tree),
    })
}

fn spawn_command(host: &Host, spec: ProcessSpec) -> io::Result<Spawned> {
    let (reader, writer) = io::pipe()?;
    let mut command = host.command(&spec.program, &spec.args, &spec.cwd);
    command.envs(spec.env).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    Ok(Spawned {
        process: Box::new(ProcessTree::start(command, host)?),
        stdin: Box::new(sink()),
        stdout: Box::new(pipe::Receiver::from_owned_fd(reader.into())?),
        stderr: Box::new(empty()),
        board_relay: None,
    })
}

#[async_trait]
impl Running for ProcessTree {
    async fn wait(&mut self) -> Result<ExitStatus, RunnerError> {
        Ok(self.child.wait().await?)
    }

    fn note_descendants(&mut self) {
        self.family().members();
    }

    async fn terminate(&mut self) -> usize {
        self.end().await
    }
}
