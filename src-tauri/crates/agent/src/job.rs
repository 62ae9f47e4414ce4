//! A command that Muster runs itself, such as a check. Whatever it does, it ends, and leaves nothing running.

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
use crate::family::Family;

/// How long the pipe of a job that has ended has to empty.
const GRACE: Duration = Duration::from_secs(2);
const LAST_OUTPUT: Duration = Duration::from_millis(50);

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
    /// If it exits by itself, what it has started lives on.
    pub spares_strays: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobEnd {
    /// With how many processes it had left running.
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
        let mut family = Family::start(command, &self.host)?;
        let mut output = pipe::Receiver::from_owned_fd(reader.into())?;

        let mut overdue = pin!(async {
            match self.time_limit {
                Some(limit) => sleep(limit).await,
                None => pending().await,
            }
        });
        let (mut buffer, mut printed, mut is_open) = (vec![0; 64 * 1024], 0, true);
        let end = loop {
            tokio::select! {
                status = family.child.wait() => break JobEnd::Exited { status: status?, strays: family.strays() },
                () = &mut overdue => break JobEnd::TimedOut,
                () = cancel.cancelled() => break JobEnd::Cancelled,
                read = output.read(&mut buffer), if is_open => {
                    let length = read?;
                    on_output(&buffer[..length]);
                    (printed, is_open) = (printed + length as u64, length > 0);
                    if self.output_limit.is_some_and(|limit| printed > limit) {
                        break JobEnd::Flooded;
                    }
                }
            }
        };
        let mut grace = GRACE;
        match end {
            JobEnd::Exited { .. } if self.spares_strays => {
                family.disown();
                grace = LAST_OUTPUT;
            }
            _ => family.terminate().await,
        }
        let rest = async {
            while let Ok(length @ 1..) = output.read(&mut buffer).await {
                on_output(&buffer[..length]);
            }
        };
        // A process that hid from the search may still hold the pipe.
        let _ = timeout(grace, rest).await;
        Ok(end)
    }
}
