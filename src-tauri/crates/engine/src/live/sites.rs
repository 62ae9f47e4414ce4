//! The folders, containers and pods that Muster has on runners.
//!
//! Each has a record in the data folder from before it is made until it is removed, so a later engine can remove what
//! a killed one has left.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use muster_agent::Host;
use muster_api::Runner;
use muster_domain::edit::short_digest;
use muster_domain::task::TaskKey;
use muster_runner::{Site, SiteSpec, random_id};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::base::locked;
use crate::{Error, Result};

pub(crate) struct Sites {
    folder: PathBuf,
    table: Mutex<HashMap<String, Entry>>,
    /// Why a task's work has not begun on a site, by the site's name.
    waits: Mutex<HashMap<String, (TaskKey, String)>>,
    /// Notified when a site is used or retired.
    pub changed: Notify,
}

pub(crate) struct Entry {
    pub site: Arc<Site>,
    /// The task for whose later turns it is kept. Any other site is removed once nothing uses it.
    pub kept_for: Option<TaskKey>,
    pub state: SiteState,
}

#[derive(Clone, Copy)]
pub(crate) enum SiteState {
    UsedAt(Instant),
    /// It is disconnected, and its files wait for the task's next turn.
    Dormant,
    RemovalFailedAt(Instant),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub runner: Runner,
    pub kept_for: Option<TaskKey>,
}

pub(crate) enum SiteFor<'a> {
    Task(TaskKey),
    /// An agent resumes a conversation only at the same path, so a desk's site always has the same name.
    Desk(&'a str),
    OneUse,
}

impl Sites {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, table: Mutex::default(), waits: Mutex::default(), changed: Notify::new() }
    }

    pub fn get(&self, runner: &Runner, purpose: &SiteFor<'_>, here: &Host) -> Result<Arc<Site>> {
        let (identity, kept_for) = match purpose {
            SiteFor::Task(key) => (format!("{key:?}"), Some(*key)),
            SiteFor::Desk(name) => (format!("desk {name}"), None),
            SiteFor::OneUse => (random_id(), None),
        };
        // A change of settings gives a new site, so that what is no longer named is no longer sent.
        let record = Record { runner: Runner { slots: None, ..runner.clone() }, kept_for };
        let json = serde_json::to_vec(&record).expect("a record is plain data");
        let mut table = self.table();
        let board = self.board_id()?;
        let name = format!("muster-{board}-{}", short_digest(&[identity.as_bytes(), &json].concat()));
        if !table.contains_key(&name) {
            let file = self.record_file(&name);
            fs::write(&file, json).map_err(Error::at(file))?;
        }
        let state = SiteState::UsedAt(Instant::now());
        let entry = table.entry(name.clone()).or_insert_with(|| {
            let state_file = self.state_file(&name);
            let spec = SiteSpec { name, board, runner: record.runner, here: here.clone() };
            Entry { site: Site::new(spec, false, state_file).into(), kept_for, state }
        });
        (entry.kept_for, entry.state) = (kept_for, state);
        self.changed.notify_one();
        Ok(entry.site.clone())
    }

    /// The records that earlier engines have left, by their sites' names.
    pub fn records(&self) -> Vec<(String, Record)> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let read = |file: fs::DirEntry| {
            let name = file.file_name().to_str()?.strip_suffix(".json")?.to_owned();
            Some((name, serde_json::from_slice(&fs::read(file.path()).ok()?).ok()?))
        };
        files.filter_map(read).collect()
    }

    pub fn adopt(&self, name: String, Record { runner, kept_for }: Record, here: &Host) -> Result<()> {
        let spec = SiteSpec { name: name.clone(), board: self.board_id()?, runner, here: here.clone() };
        let site = Site::new(spec, true, self.state_file(&name)).into();
        self.table().insert(name, Entry { site, kept_for, state: SiteState::Dormant });
        Ok(())
    }

    /// Drops a site that has been removed, unless it is in use again.
    pub fn forget(&self, site: Arc<Site>) {
        let (mut table, name) = (self.table(), site.spec.name.clone());
        drop(site);
        if table.get(&name).is_some_and(Entry::is_unused) {
            table.remove(&name);
            let _ = fs::remove_file(self.state_file(&name));
            let _ = fs::remove_file(self.record_file(&name));
        }
    }

    pub fn kept_for(&self, task: TaskKey) -> Vec<Arc<Site>> {
        self.table().values().filter(|entry| entry.kept_for == Some(task)).map(|it| it.site.clone()).collect()
    }

    /// Has the sites that `is_done` picks removed, as soon as nothing uses them.
    pub fn retire(&self, is_done: impl Fn(&Entry) -> bool) {
        self.table().values_mut().filter(|entry| is_done(entry)).for_each(|entry| entry.kept_for = None);
        self.changed.notify_one();
    }

    /// Returns whether that is news.
    pub fn set_wait(&self, site: &str, task: TaskKey, reason: Option<&str>) -> bool {
        let mut waits = locked(&self.waits);
        let before = match reason {
            Some(reason) => waits.insert(site.to_owned(), (task, reason.to_owned())),
            None => waits.remove(site),
        };
        before.map(|(_, reason)| reason).as_deref() != reason
    }

    pub fn wait_of(&self, task: TaskKey) -> Option<String> {
        locked(&self.waits).values().find(|(of, _)| *of == task).map(|(_, reason)| reason.clone())
    }

    pub fn table(&self) -> MutexGuard<'_, HashMap<String, Entry>> {
        locked(&self.table)
    }

    /// It is random, since people who share a cluster may have the same path to their data folders.
    fn board_id(&self) -> Result<String> {
        let file = self.folder.join("board");
        if let Some(id) = fs::read_to_string(&file).ok().filter(|id| !id.is_empty()) {
            return Ok(id);
        }
        let id = random_id();
        fs::create_dir_all(&self.folder).and_then(|()| fs::write(&file, &id)).map_err(Error::at(file))?;
        Ok(id)
    }

    fn state_file(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.mirror"))
    }

    fn record_file(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.json"))
    }
}

impl Entry {
    pub fn is_unused(&self) -> bool {
        Arc::strong_count(&self.site) == 1
    }
}
