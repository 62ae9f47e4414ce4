//! Tracks and ends a process and all of its descendants, even those that detach.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep, timeout};

use crate::Host;
use crate::watchdog::Post;

/// A variable that marks everything the process starts. Process groups and parent ids are not enough, because agents
/// put their shells in new groups and a background job loses its parent.
const LINEAGE: &str = "MUSTER_LINEAGE";

/// How long a process has to clean up after SIGTERM.
const GRACE: Duration = Duration::from_secs(3);
/// Only a parent is notified of an exit, so the other processes are polled.
const POLL: Duration = Duration::from_millis(20);

/// Maps each process id to whether it is doing work. Zombies and `bwrap` itself are not.
type Members = HashMap<u32, bool>;

/// A process and its descendants. Dropping it kills them all.
pub(crate) struct ProcessTree {
    pub child: Child,
    lineage: String,
    /// The process group. `None` once it has been killed, since its id may then be reused.
    group: Option<Pid>,
    _watch: Option<Arc<Post>>,
}

impl ProcessTree {
    pub fn start(mut command: Command, host: &Host) -> io::Result<Self> {
        let watch = host.watchdog.as_ref().map(|watchdog| watchdog.post()).transpose()?;
        let lineage = format!("{}{}", watch.as_ref().map_or("", |post| &post.lineage), uuid::Uuid::new_v4());
        let child = command.env(LINEAGE, &lineage).process_group(0).spawn()?;
        Ok(Self { group: child.id().and_then(pid), child, lineage, _watch: watch })
    }

    /// Calls `hang_up`, waits up to `patience` for the process to exit, and terminates whatever is left.
    pub async fn end(&mut self, hang_up: impl FnOnce(), patience: Duration) {
        // List the members first, because the process's exit orphans its children.
        let members = self.members();
        hang_up();
        let _ = timeout(patience, self.child.wait()).await;
        self.terminate_with(members).await;
    }

    /// Sends SIGTERM to every process, and kills those that don't exit in time.
    pub async fn terminate(&mut self) {
        self.terminate_with(self.members()).await;
    }

    /// How many descendants are still running after the process has exited.
    pub fn strays(&self) -> usize {
        workers(&self.members()).count()
    }

    /// Waits for every process, since Claude Code saves its conversation and its cost after its adapter has exited.
    async fn terminate_with(&mut self, known: Members) {
        let survivors = |known: Members| find(&self.lineage, &known.into_keys().collect());
        let mut members = survivors(known);
        let deadline = Instant::now() + GRACE;
        // Stop them all before SIGTERM, or a shell could see its command end and start the next one.
        for step in [Signal::STOP, Signal::TERM, Signal::CONT] {
            signal(workers(&members), step);
        }
        while workers(&members).next().is_some() && Instant::now() < deadline {
            sleep(POLL).await;
            members = survivors(members);
        }
        self.kill(members);
        let _ = self.child.wait().await;
    }

    fn kill(&mut self, known: Members) {
        kill_all(&self.lineage, known.into_keys().chain(self.child.id()).collect());
        if let Some(group) = self.group.take() {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }

    fn members(&self) -> Members {
        find(&self.lineage, &self.child.id().into_iter().collect())
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if self.group.is_some() {
            self.kill(Members::new());
        }
    }
}

/// Kills every process whose lineage begins with `lineage`, and their descendants.
pub fn sweep(lineage: &str) {
    // Require a whole prefix. An empty one would match every other engine's processes too.
    if lineage.ends_with('/') {
        kill_all(lineage, HashSet::new());
    }
}

fn kill_all(lineage: &str, known: HashSet<u32>) {
    // Each process is stopped as soon as it is found, so that it can't start another during the search.
    let mut frozen = HashSet::new();
    let mut found = known;
    loop {
        found = find(lineage, &found).into_keys().collect();
        if found.is_subset(&frozen) {
            return signal(frozen.into_iter(), Signal::KILL);
        }
        signal(found.difference(&frozen).copied(), Signal::STOP);
        frozen.extend(&found);
    }
}

/// The processes that carry the lineage or are `known`, and all their descendants. Never the current process.
fn find(lineage: &str, known: &HashSet<u32>) -> Members {
    let mut system = System::new();
    let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);

    let mark = format!("{LINEAGE}={lineage}");
    let mut members = Members::new();
    loop {
        let before = members.len();
        for (id, process) in system.processes().iter().filter(|(id, _)| id.as_u32() != std::process::id()) {
            let is_child = process.parent().is_some_and(|parent| members.contains_key(&parent.as_u32()));
            let is_marked =
                || process.environ().iter().any(|it| it.as_encoded_bytes().starts_with(mark.as_bytes()));
            if is_child || known.contains(&id.as_u32()) || is_marked() {
                members.insert(
                    id.as_u32(),
                    process.name() != "bwrap" && process.status() != ProcessStatus::Zombie,
                );
            }
        }
        if members.len() == before {
            return members;
        }
    }
}

fn workers(members: &Members) -> impl Iterator<Item = u32> {
    members.iter().filter(|(_, works)| **works).map(|(id, _)| *id)
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}

fn signal(processes: impl Iterator<Item = u32>, signal: Signal) {
    for process in processes.filter_map(pid) {
        // This fails if the process has already exited.
        let _ = kill_process(process, signal);
    }
}
