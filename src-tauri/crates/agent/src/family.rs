//! A process and all that it starts, however they detach.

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

/// Inherited by everything that the process starts. Agents put their shells in process groups of
/// their own, and a background job loses its parent, so neither of those finds them all.
const LINEAGE: &str = "MUSTER_LINEAGE";

/// How long a process has to tidy up once it is asked to end.
const GRACE: Duration = Duration::from_secs(3);
/// Only a parent is told of an exit, so the others are looked for.
const POLL: Duration = Duration::from_millis(20);

/// Process ids, each with whether it is at work. A zombie is not, nor is the sandbox around the others.
type Members = HashMap<u32, bool>;

/// Dropping it kills them all.
pub(crate) struct Family {
    pub child: Child,
    lineage: String,
    /// `None` once they are all gone, after which the number may be another's.
    group: Option<Pid>,
    _watch: Option<Arc<Post>>,
}

impl Family {
    pub fn start(mut command: Command, host: &Host) -> io::Result<Self> {
        let watch = host.watchdog.as_ref().map(|watchdog| watchdog.post()).transpose()?;
        let lineage = format!("{}{}", watch.as_ref().map_or("", |post| &post.lineage), uuid::Uuid::new_v4());
        let child = command.env(LINEAGE, &lineage).process_group(0).spawn()?;
        Ok(Self { group: child.id().and_then(pid), child, lineage, _watch: watch })
    }

    /// Calls `hang_up`, gives the process `patience` to leave by itself, and terminates whatever is left.
    pub async fn end(&mut self, hang_up: impl FnOnce(), patience: Duration) {
        // Taken first, because its exit orphans its children.
        let members = self.members();
        hang_up();
        let _ = timeout(patience, self.child.wait()).await;
        self.terminate_with(members).await;
    }

    /// Asks them all to end, and kills those that don't.
    pub async fn terminate(&mut self) {
        self.terminate_with(self.members()).await;
    }

    /// Lets them live on.
    pub fn disown(&mut self) {
        self.group = None;
    }

    /// How many outlive a process that has exited.
    pub fn strays(&self) -> usize {
        workers(&self.members()).count()
    }

    /// Waits for the whole family: Claude Code saves its conversation and its cost after its adapter has left.
    async fn terminate_with(&mut self, known: Members) {
        let survivors = |known: Members| find(&self.lineage, &known.into_keys().collect());
        let (mut members, deadline) = (survivors(known), Instant::now() + GRACE);
        // Frozen meanwhile, or a shell could see its command end and go on to the next.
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

impl Drop for Family {
    fn drop(&mut self) {
        if self.group.is_some() {
            self.kill(Members::new());
        }
    }
}

/// Kills every process whose lineage begins with `lineage`, and their descendants.
pub fn sweep(lineage: &str) {
    // An empty one would be the beginning of every other engine's too.
    if lineage.ends_with('/') {
        kill_all(lineage, HashSet::new());
    }
}

fn kill_all(lineage: &str, known: HashSet<u32>) {
    // Each is frozen as it is found, so that none can start another behind the search.
    let (mut frozen, mut found) = (HashSet::new(), known);
    loop {
        found = find(lineage, &found).into_keys().collect();
        if found.is_subset(&frozen) {
            return signal(frozen.into_iter(), Signal::KILL);
        }
        signal(found.difference(&frozen).copied(), Signal::STOP);
        frozen.extend(&found);
    }
}

/// The live processes that bear the lineage or are `known`, and all their descendants. Never this one.
fn find(lineage: &str, known: &HashSet<u32>) -> Members {
    let mut system = System::new();
    let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);

    let (mark, mut members) = (format!("{LINEAGE}={lineage}"), Members::new());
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
        // It fails if the process has already gone.
        let _ = kill_process(process, signal);
    }
}
