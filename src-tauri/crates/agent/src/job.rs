//! Runs a command of Muster's own, such as a check, and leaves none of its processes running afterwards.

use std::ffi::OsString;
use std::future::pending;
use std::io;
use std::path::PathBuf;
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::Host;
use crate::process_tree::ProcessTree;

/// How long to keep reading a job's output after the job has ended.
const GRACE: Duration = Duration::from_secs(2);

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
        mut on_output: impl FnMut(&[u8]),
    ) -> io::Result<JobEnd> {
        let (reader, writer) = io::pipe()?;
        let mut command = self.host.command(&self.program, &self.args, &self.cwd);
        command.envs(self.env);
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let mut process_tree = ProcessTree::start(command, &self.host)?;
        let mut output = pipe::Receiver::from_owned_fd(reader.into())?;

        let mut overdue = pin!(async {
            match self.time_limit {
                Some(limit) => sleep(limit).await,
                None => pending().await,
            }
        });
        let mut buffer = vec![0; 64 * 1024];
        let mut printed: u64 = 0;
        let mut is_open = true;
        let end = loop {
            tokio::select! {
                status = process_tree.child.wait() => break JobEnd::Exited { status: status?, strays: process_tree.strays() },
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
        process_tree.terminate().await;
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
