//! Kills the processes that an engine started, if the engine itself is killed.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::process::{Child, Command};

/// Keeps a shell running while any process is watched. The shell's input closes only if the engine dies, and the shell
/// then kills the watched processes.
pub struct Watchdog {
    /// The program that the shell runs as `PROGRAM sweep LINEAGE`, which calls [`crate::sweep`].
    program: PathBuf,
    /// The lineage prefix shared by this engine and all earlier engines on the same data folder.
    estate: String,
    post: Mutex<Weak<Post>>,
}

/// A handle to the watchdog shell. Dropping the last handle kills the shell.
pub(crate) struct Post {
    pub lineage: String,
    _shell: Child,
}

impl Watchdog {
    pub fn new(program: PathBuf, estate: String) -> Self {
        Self { program, estate, post: Mutex::default() }
    }

    /// Kills processes left by earlier engines. Call it at start-up, in case a watchdog was killed with its engine.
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
