//! An agent or a command that runs on a site.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use muster_agent::{Board, ProcessKind, ProcessSpec, RunnerError, Running, Spawned};
use tokio::sync::{Notify, SetOnce, mpsc};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::link::{Call, Link, Stream};
use crate::paths::pipe;
use crate::script::Script;
use crate::{Remote, Result, board, ports};

/// They name things on this machine, and the token never leaves it.
const ONLY_HERE: [&str; 3] = ["MUSTER_URL", "MUSTER_TOKEN", "MUSTER_CHECKOUT"];
/// How long the keeper's end may lag behind that of another shell, when the two have the same cause.
const SAME_CAUSE: Duration = Duration::from_secs(3);

struct Process {
    link: Arc<Link>,
    id: String,
    exit: Arc<SetOnce<Result<ExitStatus>>>,
    is_terminated: bool,
    /// What goes on only while it runs: snapshots, the board's relays and forwarded ports.
    services: JoinSet<()>,
    /// What carries its streams, which are still read after it has ended.
    streams: JoinSet<()>,
    patience: Duration,
}

pub(crate) async fn spawn(remote: &Remote, spec: ProcessSpec) -> Result<Spawned> {
    let (link, id) = (remote.link()?, crate::site::random_id());
    let forwards = match remote.plan.as_ref().filter(|plan| !plan.ports.is_empty()) {
        Some(plan) => Some(ports::open(&remote.site, &link, &plan.ports).await?),
        None => None,
    };
    let calls = link.keeper.listen(&id);
    let (exit, services, streams) = Default::default();
    let patience = remote.site.spec.patience();
    // It is made first, so that the process is ended even if this is cancelled.
    let mut process =
        Process { link: link.clone(), id, exit, is_terminated: false, services, streams, patience };

    let mut stream = link.start(&spawn_script(remote, &process, &spec)).await?;
    let answer = tokio::select! {
        answer = stream.line() => answer,
        lost = link.keeper.lost() => return Err(lost),
    };
    match answer.as_deref() {
        Some("started") => {}
        Some("missing") => return Err(missing(remote, &spec)),
        _ => return Err(RunnerError::Lost(stream.complaint().await)),
    }
    let Stream { stdin, stdout, stderr, end, .. } = stream;
    let (is_agent, board) = match spec.kind {
        ProcessKind::Agent { board } => (true, board),
        ProcessKind::Command => (false, None),
    };
    let board_relay = board.as_ref().map(|_| board::relay_command(&link, &process.id));
    let (shell_ended, has_shell_ended) = tokio::sync::oneshot::channel();
    process.streams.spawn(async move {
        let _ = shell_ended.send(end.await);
    });
    let (exit, watched) = (process.exit.clone(), remote.clone());
    process.services.spawn(async move {
        let _forwards = forwards;
        let _ = exit.set(watch(&watched, calls, board, has_shell_ended).await);
    });
    if !is_agent {
        return Ok(Spawned {
            stdin,
            stdout: Box::new(stdout),
            stderr,
            board_relay,
            process: Box::new(process),
        });
    }
    let paths = remote.paths(&link).in_json();
    let ((to_agent, outgoing), (incoming, from_agent)) = (pipe(), pipe());
    process.streams.spawn(paths.reversed().copy(stdout, incoming));
    process.streams.spawn(paths.copy(outgoing, stdin));
    Ok(Spawned { stdin: to_agent, stdout: from_agent, stderr, board_relay, process: Box::new(process) })
}

fn spawn_script(remote: &Remote, process: &Process, spec: &ProcessSpec) -> Script {
    let site = &remote.site.spec;
    let named = site.variables_to_send().into_iter();
    let own = spec.env.iter().filter(|(name, _)| !ONLY_HERE.contains(&name.as_str())).cloned();
    let is_agent = matches!(spec.kind, ProcessKind::Agent { .. });
    let mut script = named
        .chain(own)
        .fold(process.script(), |script, (name, value)| script.export(&name, &value))
        .set("is_watched", if remote.receiving_plan().is_some() { "yes" } else { "" })
        .set("is_agent", if is_agent { "yes" } else { "" })
        .arguments([&spec.program].into_iter().chain(&spec.args).map(|word| word.to_string_lossy()))
        .then(include_str!("../scripts/spawn.sh"));
    script.passes_errors_on = is_agent;
    script
}

fn missing(remote: &Remote, spec: &ProcessSpec) -> RunnerError {
    let program = std::path::Path::new(&spec.program).file_name().unwrap_or_default().display();
    RunnerError::unusable(
        format!("`{program}` is not on the PATH of the runner {}", remote.site.spec.runner.name),
        "Install it there, or in the runner's image. `muster doctor` lists the agents that a runner has.",
    )
}

/// Serves the process until it exits, or until it can't be followed any more.
async fn watch<T>(
    remote: &Remote,
    mut calls: mpsc::Receiver<Call>,
    board: Option<Board>,
    shell_ended: impl Future<Output = T>,
) -> Result<ExitStatus> {
    let link = remote.link()?;
    let changed_there = Notify::new();
    let exit = async {
        let mut relays = JoinSet::new();
        loop {
            match (calls.recv().await, &board) {
                (Some(Call::Exited(code)), _) => return ExitStatus::from_raw(i32::from(code) << 8),
                (Some(Call::Changed), _) => changed_there.notify_one(),
                (Some(Call::Board(pipes)), Some(board)) => {
                    while relays.try_join_next().is_some() {}
                    relays.spawn(board::relay(remote.clone(), board.clone(), pipes));
                }
                (Some(_), None) => {}
                (None, _) => std::future::pending().await,
            }
        }
    };
    let unexplained_end = async {
        shell_ended.await;
        sleep(SAME_CAUSE).await;
        link.keeper.require_alive().await.err()
    };
    tokio::select! {
        status = exit => match status.code() {
            // A container or a pod that is being stopped kills its processes first.
            Some(129..) => link.keeper.require_alive().await.map(|()| status),
            _ => Ok(status),
        },
        lost = link.keeper.lost() => Err(lost),
        error = remote.keep_in_step(&changed_there) => Err(error),
        lost = unexplained_end => Err(lost.unwrap_or(RunnerError::Lost("the process's connection closed".to_owned()))),
    }
}

impl Process {
    fn script(&self) -> Script {
        self.link.script().set("process", &self.id).set("mark", format!("{}/{}", self.link.mark, self.id))
    }

    fn ending(&self) -> impl Future<Output = usize> + use<> {
        let script = self.script().then(include_str!("../scripts/processes.sh"));
        let (link, script) =
            (self.link.clone(), script.then(r#"end_processes "$mark" "$run/$process.group""#));
        // If the link is lost, the keeper ends them.
        async move { link.ask(&script).await.ok().and_then(|count| count.trim().parse().ok()).unwrap_or(0) }
    }
}

#[async_trait]
impl Running for Process {
    async fn wait(&mut self) -> Result<ExitStatus> {
        self.exit.wait().await.clone()
    }

    async fn terminate(&mut self) -> usize {
        self.services.shutdown().await;
        let strays = self.ending().await;
        self.is_terminated = true;
        strays
    }

    fn exit_grace(&self) -> Duration {
        self.patience + SAME_CAUSE
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.is_terminated {
            tokio::spawn(self.ending());
        }
    }
}
