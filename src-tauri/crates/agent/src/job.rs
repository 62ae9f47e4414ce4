//! Runs a command of Muster's own, such as a check, and leaves none of its processes running afterwards.

use std::ffi::OsString;
use std::future::pending;
use std::path::PathBuf;
use std::pin::pin;
use std::process::ExitStatus;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::{Host, ProcessKind, ProcessSpec, Runner, RunnerError, Spawned};

/// How long to keep reading a job's output after the job has ended.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Job {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub cwd: PathBuf,
    /// Added to the inherited environment.
    pub env: Vec<(String, String)>,
    pub host: Host,
    pub time_limit: Option<Duration>,
    /// In bytes.
    pub output_limit: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobEnd {
    /// The command exited. `strays` is how many processes it left running.
    Exited {
        status: ExitStatus,
        strays: usize,
    },
    TimedOut,
    Flooded,
    Cancelled,
}

impl Job {
    /// Standard output and error reach `on_output` as one stream, in the order they were written.
    pub async fn run(
        self,
        cancel: &CancellationToken,
        on_output: impl FnMut(&[u8]),
    ) -> Result<JobEnd, RunnerError> {
        let runner = self.host.runner();
        if cancel.run_until_cancelled(runner.prepare()).await.transpose()?.is_none() {
            return Ok(JobEnd::Cancelled);
        }
        let end = self.run_prepared(runner, cancel, on_output).await?;
        // Whoever stops a job may hold the lock that a snapshot needs.
        cancel.run_until_cancelled(runner.snapshot()).await.transpose()?;
        Ok(end)
    }

    /// Runs it on the files that `runner` has, and leaves them there.
    pub async fn run_prepared(
        &self,
        runner: &dyn Runner,
        cancel: &CancellationToken,
        mut on_output: impl FnMut(&[u8]),
    ) -> Result<JobEnd, RunnerError> {
        let Self { program, args, cwd, env, .. } = self.clone();
        let spec = ProcessSpec { program, args, cwd, env, kind: ProcessKind::Command };
        let Spawned { stdout: mut output, mut process, .. } = runner.spawn(spec).await?;

        let mut overdue = pin!(async {
            match self.time_limit {
                Some(limit) => sleep(limit).await,
                None => pending().await,
            }
        });
        let mut buffer = vec![0; 64 * 1024];
        let mut printed: u64 = 0;
        let mut is_open = true;
        let mut end = loop {
            tokio::select! {
                status = process.wait() => break JobEnd::Exited { status: status?, strays: 0 },
                () = &mut overdue => break JobEnd::TimedOut,
                () = cancel.cancelled() => break JobEnd::Cancelled,
                read = output.read(&mut buffer), if is_open => {
                    let length = read?;
                    on_output(&buffer[..length]);
                    printed += length as u64;
                    is_open = length > 0;
                    if self.output_limit.is_some_and(|limit| printed > limit) {
                        break JobEnd::Flooded;
                    }
                }
            }
        };
        let terminated = process.terminate().await;
        if let JobEnd::Exited { strays, .. } = &mut end {
            *strays = terminated;
        }
        let rest = async {
            while let Ok(length @ 1..) = output.read(&mut buffer).await {
                on_output(&buffer[..length]);
            }
        };
        // A process that escaped termination may still hold the pipe open.
        let _ = timeout(GRACE, rest).await;
        Ok(end)
    }
}
