//! An agent's process and all that it starts.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::readable::uncoloured;
use crate::{Error, Launch, Preset, ProcessKind, ProcessSpec, Reader, RunnerError, Running, Spawned, Writer};

/// How long an agent has to exit by itself once its input is closed.
const EXIT_GRACE: Duration = Duration::from_secs(1);
const KEPT_LINES: usize = 12;
const LINE_BYTES: usize = 500;

/// Dropping it kills the process and its descendants.
pub(crate) struct Process {
    running: Box<dyn Running>,
    pub diagnostics: Diagnostics,
    pub board_relay: Option<Vec<String>>,
    stderr_reader: AbortOnDropHandle<()>,
}

impl Process {
    pub async fn spawn(launch: &Launch) -> Result<(Self, Writer, Reader), Error> {
        let program = launch.program().to_owned();
        let presets_own = Preset::of(&program).into_iter().flat_map(|preset| preset.env);
        let presets_own = presets_own.map(|(name, value)| (name.to_string(), value.to_string()));
        let spec = ProcessSpec {
            program: program.clone().into(),
            args: launch.command.iter().skip(1).map(Into::into).collect(),
            cwd: launch.cwd.clone(),
            env: presets_own.chain(launch.env.iter().cloned()).collect(),
            kind: ProcessKind::Agent { board: launch.board.clone() },
        };
        let Spawned { stdin, stdout, stderr, board_relay, process } =
            launch.host.runner().spawn(spec).await.map_err(|error| match error {
                RunnerError::NoProgram => Error::NotInstalled { program },
                RunnerError::NotStarted(cause) => {
                    let cause = format!("it could not be started in {}: {cause}", launch.cwd.display());
                    Error::Failed { program, cause }
                }
                error => error.into(),
            })?;
        let diagnostics = Diagnostics::default();
        let stderr_reader = AbortOnDropHandle::new(tokio::spawn(diagnostics.clone().drain(stderr)));
        Ok((Self { running: process, diagnostics, board_relay, stderr_reader }, stdin, stdout))
    }

    pub async fn exited(&mut self) {
        let _ = self.running.wait().await;
    }

    /// Describes what happened to a process that has stopped answering, with its last output.
    pub async fn fate(&mut self, program: String) -> Error {
        let fate = match timeout(self.running.exit_grace(), self.running.wait()).await {
            Ok(Ok(status)) => format!("it ended unexpectedly ({status})"),
            Ok(Err(error @ (RunnerError::Lost(_) | RunnerError::Unusable { .. }))) => return error.into(),
            _ => "it closed its connection".to_owned(),
        };
        if !self.stderr_reader.is_finished() {
            let _ = timeout(EXIT_GRACE, &mut self.stderr_reader).await;
        }
        Error::Failed { program, cause: self.diagnostics.appended_to(fate) }
    }

    /// Calls `hang_up`, waits briefly for the agent to exit, and terminates whatever is left.
    pub async fn end(mut self, hang_up: impl FnOnce()) {
        self.running.note_descendants();
        hang_up();
        let _ = timeout(EXIT_GRACE, self.running.wait()).await;
        self.running.terminate().await;
    }
}

/// The last lines that an agent printed outside the protocol.
#[derive(Clone, Default)]
pub struct Diagnostics(Arc<Mutex<VecDeque<Vec<u8>>>>);

impl Diagnostics {
    /// Stores the line as raw bytes. An agent may print millions, so lines are decoded only when they are shown.
    pub(crate) fn record(&self, line: &[u8]) {
        let line = line[..line.len().min(LINE_BYTES)].trim_ascii_end();
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !line.is_empty() {
            lines.push_back(line.to_vec());
        }
        if lines.len() > KEPT_LINES {
            lines.pop_front();
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        lines.iter().map(|line| uncoloured(&String::from_utf8_lossy(line))).collect()
    }

    pub(crate) fn appended_to(&self, cause: String) -> String {
        match &self.lines()[..] {
            [] => cause,
            lines => format!("{cause}. Its last output:\n{}", lines.join("\n")),
        }
    }

    /// Reads standard error to its end. Otherwise the agent would block once the pipe is full.
    async fn drain(self, stderr: Reader) {
        let mut stderr = BufReader::new(stderr);
        let mut line = Vec::new();
        while let Ok(1..) = (&mut stderr).take(LINE_BYTES as u64).read_until(b'\n', &mut line).await {
            self.record(&line);
            line.clear();
        }
    }
}
