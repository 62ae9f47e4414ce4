//! Ends what an engine has started, if the engine is killed.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::process::{Child, Command};

/// While any process is under watch, a shell waits for its input to close. Only the engine's death does that.
pub struct Watchdog {
    /// Given `sweep` and the start of a lineage, it calls [`crate::sweep`].
    program: PathBuf,
    /// The start of every lineage under it, and under its predecessors on the same data folder.
    estate: String,
    post: Mutex<Weak<Post>>,
}

/// Dropping the last one sends the shell home.
pub(crate) struct Post {
    pub lineage: String,
    _shell: Child,
}

impl Watchdog {
    pub fn new(program: PathBuf, estate: String) -> Self {
        Self { program, estate, post: Mutex::default() }
    }

    /// For start-up, in case an earlier engine's watchdog was killed with it.
    pub fn sweep(&self) {
        crate::sweep(&format!("{}/", self.estate));
    }

    pub(crate) fn post(&self) -> io::Result<Arc<Post>> {
        let mut slot = self.post.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(post) = slot.upgrade() {
            return Ok(post);
        }
        let lineage = format!("{}/{}/", self.estate, uuid::Uuid::new_v4());
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"read -r _; exec "$0" sweep "$1""#]).arg(&self.program).arg(&lineage);
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .kill_on_drop(true);
        let post = Arc::new(Post { lineage, _shell: shell.spawn()? });
        *slot = Arc::downgrade(&post);
        Ok(post)
    }
}
