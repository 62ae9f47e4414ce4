//! A process and all that it starts, however they detach.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use tokio::process::{Child, Command};
use tokio::time::timeout;

/// Inherited by everything that the process starts. Agents put their shells in process groups of
/// their own, and a background job loses its parent, so neither of those finds them all.
const LINEAGE: &str = "MUSTER_LINEAGE";

/// Dropping it kills them all.
pub(crate) struct Family {
    pub child: Child,
    lineage: OsString,
    /// `None` once they are all gone, after which the number may be another's.
    group: Option<Pid>,
}

impl Family {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let lineage = uuid::Uuid::new_v4().to_string();
        let child = command.env(LINEAGE, &lineage).process_group(0).spawn()?;
        Ok(Self { group: child.id().and_then(pid), child, lineage: format!("{LINEAGE}={lineage}").into() })
    }

    /// Calls `hang_up`, gives the process `grace` to leave by itself, and kills whatever is left.
    pub async fn end(&mut self, hang_up: impl FnOnce(), grace: Duration) {
        // Taken first, because its exit orphans its children.
        let members = self.members(HashSet::new());
        hang_up();
        let _ = timeout(grace, self.child.wait()).await;
        self.kill(members);
        let _ = self.child.wait().await;
    }

    pub async fn terminate(&mut self, grace: Duration) {
        let group = self.group;
        self.end(|| signal_group(group, Signal::TERM), grace).await;
    }

    /// How many outlive a process that has exited.
    pub fn strays(&self) -> usize {
        self.members(HashSet::new()).len()
    }

    fn kill(&mut self, known: HashSet<u32>) {
        // Each is frozen as it is found, so that none can start another behind the search.
        let mut frozen = HashSet::new();
        let mut members = self.members(known);
        while !members.is_subset(&frozen) {
            signal(members.difference(&frozen), Signal::STOP);
            frozen.extend(members);
            members = self.members(frozen.clone());
        }
        signal(frozen.iter(), Signal::KILL);
        signal_group(self.group.take(), Signal::KILL);
    }

    /// The process, those that bear its lineage, those already known, and all their descendants.
    fn members(&self, mut members: HashSet<u32>) -> HashSet<u32> {
        let mut system = System::new();
        let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);

        members.extend(self.child.id());
        loop {
            let before = members.len();
            for (id, process) in system.processes() {
                let is_child = process.parent().is_some_and(|parent| members.contains(&parent.as_u32()));
                if is_child || process.environ().contains(&self.lineage) {
                    members.insert(id.as_u32());
                }
            }
            if members.len() == before {
                return members;
            }
        }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if self.group.is_some() {
            self.kill(HashSet::new());
        }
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

fn signal_group(group: Option<Pid>, signal: Signal) {
    if let Some(group) = group {
        let _ = kill_process_group(group, signal);
    }
}
