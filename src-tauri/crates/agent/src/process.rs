//! An agent's process and all that it starts. No other module knows where or how agents run.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsString;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::readable::uncoloured;
use crate::{Error, Launch, locate};

/// Inherited by everything that the agent starts. Agents put their shells in process groups of
/// their own, and a background job loses its parent, so neither of those finds them all.
const LINEAGE: &str = "MUSTER_LINEAGE";
/// How long an agent has to save its conversation once its input is closed.
const EXIT_GRACE: Duration = Duration::from_secs(1);
const KEPT_LINES: usize = 12;
const LINE_BYTES: usize = 500;

/// Dropping it kills the process and its descendants.
pub(crate) struct Process {
    child: Child,
    lineage: OsString,
    pub diagnostics: Diagnostics,
    stderr_reader: AbortOnDropHandle<()>,
}

impl Process {
    pub fn spawn(launch: &Launch) -> Result<(Self, ChildStdin, ChildStdout), Error> {
        let program = launch.program().to_owned();
        let Some(path) = locate(&program) else { return Err(Error::NotInstalled { program }) };
        let lineage = uuid::Uuid::new_v4().to_string();
        let mut child = Command::new(path)
            .args(&launch.command[1..])
            .current_dir(&launch.cwd)
            .envs(launch.env.iter().cloned())
            .env(LINEAGE, &lineage)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| {
                let cause = format!("it could not be started in {}: {error}", launch.cwd.display());
                Error::Failed { program, cause }
            })?;

        let stdin = child.stdin.take().expect("stdin is piped");
        let stdout = child.stdout.take().expect("stdout is piped");
        let stderr = child.stderr.take().expect("stderr is piped");
        let diagnostics = Diagnostics::default();
        let stderr_reader = AbortOnDropHandle::new(tokio::spawn(diagnostics.clone().drain(stderr)));
        let lineage = format!("{LINEAGE}={lineage}").into();
        Ok((Self { child, lineage, diagnostics, stderr_reader }, stdin, stdout))
    }

    pub async fn exited(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// What became of a process that has stopped answering.
    pub async fn fate(&mut self) -> String {
        let fate = match timeout(EXIT_GRACE, self.child.wait()).await {
            Ok(Ok(status)) => format!("it ended unexpectedly ({status})"),
            _ => "it closed its connection".to_owned(),
        };
        if !self.stderr_reader.is_finished() {
            let _ = timeout(EXIT_GRACE, &mut self.stderr_reader).await;
        }
        self.diagnostics.appended_to(fate)
    }

    /// Calls `hang_up`, lets the agent leave by itself, and kills whatever is left.
    pub async fn end(mut self, hang_up: impl FnOnce()) {
        // Taken first, because the agent's exit orphans its children.
        let family = self.family(HashSet::new());
        hang_up();
        let _ = timeout(EXIT_GRACE, self.child.wait()).await;
        self.kill(family);
        let _ = self.child.wait().await;
    }

    fn kill(&self, known: HashSet<u32>) {
        // Each is frozen as it is found, so that none can start another behind the search.
        let mut frozen = HashSet::new();
        let mut family = self.family(known);
        while !family.is_subset(&frozen) {
            signal(family.difference(&frozen), Signal::STOP);
            frozen.extend(family);
            family = self.family(frozen.clone());
        }
        signal(frozen.iter(), Signal::KILL);
        if let Some(group) = self.child.id().and_then(pid) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }

    /// The agent, the processes that bear its lineage, those already known, and all their descendants.
    fn family(&self, mut family: HashSet<u32>) -> HashSet<u32> {
        let mut system = System::new();
        let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);

        family.extend(self.child.id());
        loop {
            let before = family.len();
            for (id, process) in system.processes() {
                let is_child = process.parent().is_some_and(|parent| family.contains(&parent.as_u32()));
                if is_child || process.environ().contains(&self.lineage) {
                    family.insert(id.as_u32());
                }
            }
            if family.len() == before {
                return family;
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill(HashSet::new());
    }
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}

fn signal<'a>(processes: impl Iterator<Item = &'a u32>, signal: Signal) {
    for process in processes.copied().filter_map(pid) {
        // It fails if the process has already gone.
        let _ = kill_process(process, signal);
    }
}

/// The last lines that an agent printed outside the protocol.
#[derive(Clone, Default)]
pub(crate) struct Diagnostics(Arc<Mutex<VecDeque<String>>>);

impl Diagnostics {
    pub fn record(&self, line: &[u8]) {
        let line = uncoloured(String::from_utf8_lossy(&line[..line.len().min(LINE_BYTES)]).trim_end());
        if line.is_empty() {
            return;
        }
        tracing::debug!(?line, "an agent printed");
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back(line);
    }

    pub fn appended_to(&self, cause: String) -> String {
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match lines.make_contiguous() {
            [] => cause,
            lines => format!("{cause}. Its last output:\n{}", lines.join("\n")),
        }
    }

    /// An agent whose standard error is not read blocks when the pipe fills.
    async fn drain(self, stderr: ChildStderr) {
        let mut stderr = BufReader::new(stderr);
        let mut line = Vec::new();
        while let Ok(1..) = (&mut stderr).take(LINE_BYTES as u64).read_until(b'\n', &mut line).await {
            self.record(&line);
            line.clear();
        }
    }
}
