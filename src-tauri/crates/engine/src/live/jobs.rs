//! What is known of a job only while it runs.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use muster_agent::Tail;
use muster_api::{Job, JobKind, JobOutput, Place, Push};
use muster_domain::config::PortName;
use muster_domain::task::TaskKey;
use tokio_util::sync::CancellationToken;

use crate::base::locked;
use crate::base::reports::ExpectedReport;

/// Only this much of the output is searched for an address, since a server prints it as it starts.
const ADDRESS_WITHIN_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub(crate) struct LiveJobs(Mutex<HashMap<u32, Arc<LiveJob>>>);

pub(crate) struct LiveJob {
    task: Option<TaskKey>,
    job: Job,
    pub cancel: CancellationToken,
    ended: CancellationToken,
    output: Mutex<Tail>,
    /// Clients have been told of output that none has read yet, so there is no need to tell them again.
    is_announced: AtomicBool,
    url: OnceLock<String>,
}

/// A job that is on record and has yet to run.
pub(crate) struct Started {
    pub job: Job,
    pub process: muster_agent::Job,
    pub live: Arc<LiveJob>,
    pub news: Push,
    pub junit: Option<ExpectedReport>,
}

impl LiveJobs {
    pub fn is_running(&self, task: TaskKey, kind: JobKind, name: &str) -> bool {
        locked(&self.0).values().any(|it| it.task == Some(task) && it.job.kind == kind && it.job.name == name)
    }

    pub async fn stop_in_worktree_of(&self, task: TaskKey) {
        let is_there = |live: &&Arc<LiveJob>| live.task == Some(task) && live.job.place == Place::Worktree;
        let jobs: Vec<_> = locked(&self.0).values().filter(is_there).cloned().collect();
        for live in jobs {
            live.stop().await;
        }
    }

    pub fn get(&self, id: u32) -> Option<Arc<LiveJob>> {
        locked(&self.0).get(&id).cloned()
    }

    pub fn begin(
        &self,
        task: Option<TaskKey>,
        job: &Job,
        ports: &BTreeMap<String, u16>,
        cancel: CancellationToken,
    ) -> Arc<LiveJob> {
        let url = own_port(job, ports).map(|port| OnceLock::from(format!("http://localhost:{port}")));
        let (ended, output, is_announced) = Default::default();
        let live = LiveJob {
            task,
            job: job.clone(),
            cancel,
            ended,
            output,
            is_announced,
            url: url.unwrap_or_default(),
        };
        locked(&self.0).entry(job.id).or_insert(live.into()).clone()
    }

    pub fn end(&self, id: u32) {
        if let Some(live) = locked(&self.0).remove(&id) {
            live.ended.cancel();
        }
    }
}

impl LiveJob {
    /// Stops the job, and returns once its processes have exited and its end is recorded.
    pub async fn stop(&self) {
        self.cancel.cancel();
        self.ended.cancelled().await;
    }

    /// Appends output, and returns whether clients should be notified.
    pub fn hear(&self, bytes: &[u8]) -> bool {
        let mut output = locked(&self.output);
        output.push(bytes);
        let lacks_address = self.job.kind == JobKind::Run && self.url.get().is_none();
        let address = (lacks_address && output.printed() < ADDRESS_WITHIN_BYTES)
            .then(|| local_address(&output.after(0).text));
        let has_new_address = address.flatten().is_some_and(|address| self.url.set(address).is_ok());
        !self.is_announced.swap(true, Ordering::Relaxed) || has_new_address
    }

    pub fn read(&self, after: u64) -> JobOutput {
        let mut output = locked(&self.output);
        self.is_announced.store(false, Ordering::Relaxed);
        output.after(after)
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        locked(&self.output).save(path)
    }

    pub fn url(&self) -> Option<String> {
        self.url.get().cloned()
    }
}

/// The port with a `[run]` command's name, or else one that it mentions.
fn own_port(job: &Job, ports: &BTreeMap<String, u16>) -> Option<u16> {
    let mentioned = ports.iter().filter(|(name, _)| job.command.contains(&PortName::variable(name)));
    // `$MUSTER_PORT_API_DOCS` has `$MUSTER_PORT_API` in it.
    let mentioned = mentioned.rev().max_by_key(|(name, _)| name.len()).map(|(_, port)| port);
    ports.get(&job.name).or(mentioned).copied().filter(|_| job.kind == JobKind::Run)
}

/// Only the scheme and the port are taken from the output, so a task can't send the person anywhere else.
fn local_address(output: &str) -> Option<String> {
    output.match_indices("://").find_map(|(at, _)| {
        let scheme = ["https", "http"].into_iter().find(|scheme| output[..at].ends_with(scheme))?;
        let hosts = ["://localhost:", "://127.0.0.1:", "://0.0.0.0:", "://[::]:"];
        let rest = hosts.into_iter().find_map(|host| output[at..].strip_prefix(host))?;
        let port: u16 = rest.split_once(|c: char| !c.is_ascii_digit())?.0.parse().ok()?;
        Some(format!("{scheme}://localhost:{port}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_local_address_is_offered() {
        let found = local_address("See https://example.com:80/ or http://127.0.0.1:5173@evil.example/\n");
        assert_eq!(found.as_deref(), Some("http://localhost:5173"));
        assert_eq!(local_address("Listening on http://localhost:51"), None);
    }
}
