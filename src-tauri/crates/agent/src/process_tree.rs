//! A process with all of its descendants, and how they are ended.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use muster_system::processes::{Family, LINEAGE, kill_group, lead_a_session};
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep};

use crate::Host;
use crate::watchdog::Post;

/// How long a process has to clean up after SIGTERM.
const GRACE: Duration = Duration::from_secs(3);
/// Only a parent is notified of an exit, so the other processes are polled.
const POLL: Duration = Duration::from_millis(20);

/// Dropping it kills them all.
pub(crate) struct ProcessTree {
    pub child: Child,
    family: Arc<Mutex<Family>>,
    /// The process group. `None` once it has been killed, since its id may then be reused.
    group: Option<u32>,
    _watch: Option<Arc<Post>>,
}

impl ProcessTree {
    pub fn start(mut command: Command, host: &Host) -> io::Result<Self> {
        let watch = host.watchdog.as_ref().map(|watchdog| watchdog.post()).transpose()?;
        let lineage = format!("{}{}", watch.as_ref().map_or("", |post| &post.lineage), uuid::Uuid::new_v4());
        lead_a_session(command.as_std_mut());
        let child = command.env(LINEAGE, &lineage).spawn()?;
        let id = child.id().expect("it has not been waited for");
        let family = Arc::new(Mutex::new(Family::of(id, lineage)));
        if let Some(post) = &watch {
            post.watch(&family);
        }
        Ok(Self { child, family, group: Some(id), _watch: watch })
    }

    /// Sends SIGTERM to every process, and kills those that don't exit in time. It waits for all of them, since Claude
    /// Code saves its conversation and its cost after its adapter has exited. Returns how many there were.
    pub async fn end(&mut self) -> usize {
        let mut members = self.family().members();
        let at_work = members.at_work();
        members.ask_to_end();
        let deadline = Instant::now() + GRACE;
        while members.at_work() > 0 && Instant::now() < deadline {
            sleep(POLL).await;
            members = self.family().members();
        }
        self.kill();
        let _ = self.child.wait().await;
        at_work
    }

    fn kill(&mut self) {
        if let Some(group) = self.group.take() {
            self.family().kill();
            kill_group(group);
        }
    }

    pub fn family(&self) -> MutexGuard<'_, Family> {
        self.family.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
    }
}
