//! The data folder: its layout, and the lock that keeps a second engine out of it.

use std::fs;
use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use muster_api::{Connection, EngineInfo};
use tempfile::TempDir;
use uuid::Uuid;

use super::files::write_atomically;
use crate::{Error, Result};

const LOCK: &str = "engine.lock";
const ADDRESS: &str = "engine.json";
const TOKEN: &str = "token";
const PORT: &str = "port";
/// This file exists once the person has allowed running without a sandbox.
const SANDBOX_OPTIONAL: &str = "sandbox-optional";
/// A client that looks for an engine holds the lock briefly, so taking it is tried several times.
const LOCK_ATTEMPTS: u32 = 25;
const LOCK_PAUSE: Duration = Duration::from_millis(10);

#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
}

impl Home {
    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    /// `MUSTER_HOME`, or else the system's place for a user's data.
    pub fn locate() -> Result<Self> {
        let chosen = std::env::var_os("MUSTER_HOME").filter(|root| !root.is_empty()).map(PathBuf::from);
        let root = chosen.or_else(muster_system::data_folder).ok_or(Error::NoHome)?;
        std::path::absolute(&root).map(Self::at).map_err(Error::at(root))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn log_dir(&self) -> PathBuf {
        self.root.join("logs")
    }

    pub fn create(&self) -> Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(self.log_dir()).map_err(Error::at(&self.root))
    }

    pub fn is_locked(&self) -> bool {
        let lock = File::open(self.root.join(LOCK));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The engine that holds the lock, once it has said where it listens.
    pub fn running(&self) -> Option<(EngineInfo, Connection)> {
        let engine: EngineInfo = serde_json::from_str(&self.read(ADDRESS)?).ok()?;
        let connection = Connection { url: engine.url.clone(), token: self.read(TOKEN)? };
        self.is_locked().then_some((engine, connection))
    }

    pub fn lock(&self) -> Result<HomeLock> {
        self.create()?;
        // git reports real paths, and they have to match ours.
        let home = Self::at(self.root.canonicalize().map_err(Error::at(&self.root))?);
        let path = home.root.join(LOCK);
        let file = File::options().create(true).append(true).open(&path).map_err(Error::at(&path))?;
        for _ in 0..LOCK_ATTEMPTS {
            match file.try_lock() {
                Ok(()) => return HomeLock::new(home, file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
                Err(TryLockError::Error(error)) => return Err(Error::at(path)(error)),
            }
        }
        Err(Error::EngineRunning(home.root))
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.root.join("muster.db")
    }

    pub(crate) fn backups(&self) -> PathBuf {
        self.root.join("backups")
    }

    pub(crate) fn worktrees(&self) -> PathBuf {
        self.root.join("worktrees")
    }

    /// The agents that Muster has installed.
    pub(crate) fn installs(&self) -> PathBuf {
        self.root.join("agents")
    }

    /// Each install from the ACP registry has a folder in this.
    pub(crate) fn registry_installs(&self) -> PathBuf {
        self.installs().join("registry")
    }

    pub(crate) fn agent_registry(&self) -> PathBuf {
        self.root.join("agent-registry.json")
    }

    /// What an agent that is no preset has for a home folder in the sandbox.
    pub(crate) fn of_agent(&self, name: &str) -> PathBuf {
        self.root.join("agent-homes").join(name.to_lowercase())
    }

    pub(crate) fn attachments(&self, task_uuid: &str) -> PathBuf {
        self.root.join("attachments").join(task_uuid)
    }

    pub(crate) fn check_worktrees(&self) -> PathBuf {
        self.root.join("checks")
    }

    /// What package managers download in sandboxes.
    pub(crate) fn caches(&self) -> PathBuf {
        self.root.join("caches")
    }

    /// Where agents in sandboxes keep their transcripts.
    pub(crate) fn conversations(&self) -> PathBuf {
        self.root.join("conversations")
    }

    /// The copies of the person's settings files that sandboxes get.
    pub(crate) fn sandbox_texts(&self) -> PathBuf {
        self.root.join("sandbox")
    }

    pub(crate) fn requires_sandbox(&self) -> bool {
        !self.root.join(SANDBOX_OPTIONAL).exists()
    }

    pub(crate) fn require_sandbox(&self, is_required: bool) -> Result<()> {
        let marker = self.root.join(SANDBOX_OPTIONAL);
        if !is_required {
            self.write(SANDBOX_OPTIONAL, "Where there is no sandbox, agents and commands run as you.")
        } else if marker.exists() {
            fs::remove_file(&marker).map_err(Error::at(marker))
        } else {
            Ok(())
        }
    }

    pub(crate) fn desks(&self) -> PathBuf {
        self.root.join("desks")
    }

    /// Temporary copies, each of which lasts for one turn of an agent.
    pub(crate) fn copies(&self) -> PathBuf {
        self.root.join("copies")
    }

    /// A temporary folder that is removed when it is dropped, or else at the next start.
    pub(crate) fn passing_folder(&self) -> Result<TempDir> {
        let parent = self.copies();
        fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent)).map_err(Error::at(&parent))
    }

    /// The lists of running processes, by which they are ended after a crash.
    pub(crate) fn rolls(&self) -> PathBuf {
        self.root.join("processes")
    }

    /// The records of what Muster has on runners.
    pub(crate) fn sites(&self) -> PathBuf {
        self.root.join("sites")
    }

    /// For the file watcher's own use.
    pub(crate) fn watcher(&self) -> PathBuf {
        self.root().join("watcher")
    }

    pub(crate) fn runs(&self) -> PathBuf {
        self.root.join("runs")
    }

    pub(crate) fn job_log(&self, job: u32) -> PathBuf {
        self.log_dir().join("jobs").join(job.to_string())
    }

    pub(crate) fn trash(&self) -> PathBuf {
        self.root.join("trash")
    }

    pub(crate) fn agent_logs(&self) -> PathBuf {
        self.log_dir().join("agents")
    }

    pub(crate) fn agent_log(&self, name: &str) -> PathBuf {
        self.agent_logs().join(format!("{name}.jsonl"))
    }

    fn read(&self, name: &str) -> Option<String> {
        let text = fs::read_to_string(self.root.join(name)).ok()?;
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Writes a file atomically, readable only by the user.
    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.root.join(name);
        write_atomically(&path, &format!("{text}\n"), 0o600).map_err(Error::at(&path))
    }
}

/// Proof that this process is the folder's one engine.
pub struct HomeLock {
    home: Home,
    token: String,
    _file: File,
}

impl HomeLock {
    fn new(home: Home, file: File) -> Result<Self> {
        // The token outlives the engine, so that an open page survives a restart.
        let token = home.read(TOKEN).unwrap_or_else(new_token);
        let lock = Self { home, token, _file: file };
        lock.withdraw_address();
        lock.home.write(TOKEN, &lock.token)?;
        Ok(lock)
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    pub fn last_port(&self) -> Option<u16> {
        self.home.read(PORT)?.parse().ok()
    }

    /// Tells clients where the engine listens.
    pub fn publish(&self, engine: &EngineInfo, port: u16) -> Result<()> {
        self.home.write(PORT, &port.to_string())?;
        self.home.write(ADDRESS, &serde_json::to_string(engine).expect("an address is plain data"))
    }

    fn withdraw_address(&self) {
        // The file exists only after a crash, or while this engine shuts down.
        let _ = fs::remove_file(self.home.root.join(ADDRESS));
    }
}

impl Drop for HomeLock {
    fn drop(&mut self) {
        self.withdraw_address();
    }
}

/// `wanted` if nothing is there, or else the first free path of `wanted-2`, `wanted-3` and so on.
pub(crate) fn free_path(wanted: &Path) -> PathBuf {
    let numbered = (2..).map(|number| {
        let mut name = wanted.as_os_str().to_owned();
        name.push(format!("-{number}"));
        PathBuf::from(name)
    });
    let mut candidates = std::iter::once(wanted.to_owned()).chain(numbered);
    candidates.find(|path| path.symlink_metadata().is_err()).expect("the names never run out")
}

pub(crate) fn new_token() -> String {
    format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())
}
