//! The seam between what is run and where it runs.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use async_trait::async_trait;
use muster_domain::Explain;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::Board;

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// Runs processes on the files of one folder. Its callers use only this machine's paths, wherever it runs them.
#[async_trait]
pub trait Runner: Send + Sync {
    /// Gives the runner the folder's files as they are now.
    async fn prepare(&self) -> Result<(), RunnerError>;

    async fn spawn(&self, spec: ProcessSpec) -> Result<Spawned, RunnerError>;

    /// Brings what its processes have changed back to the folder.
    async fn snapshot(&self) -> Result<(), RunnerError>;

    /// Removes whatever was made for this use alone.
    async fn dispose(&self);

    /// Whether its processes can harm nothing but the folder.
    fn is_sandboxed(&self) -> bool;
}

#[derive(Clone)]
pub struct ProcessSpec {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub cwd: PathBuf,
    /// Added to the runner's environment.
    pub env: Vec<(String, String)>,
    pub kind: ProcessKind,
}

#[derive(Clone)]
pub enum ProcessKind {
    /// It speaks ACP on its standard input and output.
    Agent { board: Option<Board> },
    /// It has no input, and its errors go to its standard output.
    Command,
}

pub struct Spawned {
    pub stdin: Writer,
    pub stdout: Reader,
    pub stderr: Reader,
    /// The command that serves the board on its standard streams, if the process can't reach it over HTTP.
    pub board_relay: Option<Vec<String>>,
    pub process: Box<dyn Running>,
}

/// A process and all that it starts. Dropping it kills them.
#[async_trait]
pub trait Running: Send + Sync {
    /// Waits for the first process to exit. It can be cancelled, and called again.
    async fn wait(&mut self) -> Result<ExitStatus, RunnerError>;

    /// Takes note of the descendants, before the first process's exit orphans them.
    fn note_descendants(&mut self) {}

    /// Ends them all, and returns how many were still running.
    async fn terminate(&mut self) -> usize;

    /// How long its exit may take to be reported once its streams have closed.
    fn exit_grace(&self) -> Duration {
        Duration::from_secs(1)
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum RunnerError {
    #[error("the program was not found")]
    NoProgram,
    #[error("{0}")]
    NotStarted(String),
    /// Trying again may help.
    #[error("the runner is out of reach: {0}")]
    Lost(String),
    #[error("{cause}")]
    Unusable { cause: String, hint: String },
}

impl RunnerError {
    pub fn explaining(error: &impl Explain) -> Self {
        Self::unusable(error.to_string(), error.hint())
    }

    pub fn unusable(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Unusable { cause: cause.into(), hint: hint.into() }
    }
}

impl From<io::Error> for RunnerError {
    fn from(error: io::Error) -> Self {
        Self::NotStarted(error.to_string())
    }
}

impl Explain for RunnerError {
    fn code(&self) -> &'static str {
        match self {
            Self::Lost(_) => muster_domain::runner::LOST,
            Self::NoProgram | Self::NotStarted(_) | Self::Unusable { .. } => "runner_unusable",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Unusable { hint, .. } => hint.clone(),
            _ => "See that it is up and can be reached, then try again. Any work so far is kept.".to_owned(),
        }
    }
}
