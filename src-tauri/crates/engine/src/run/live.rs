//! What is known of a run only while its process lives.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use muster_agent::PermissionRequest;
use muster_api::{LogEntry, Permission};
use muster_domain::history::Happening;
use muster_store::TaskKey;
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;

use crate::task::LockedTask;
use crate::{Error, Result, locked};

#[derive(Default)]
pub(crate) struct LiveRuns {
    by_task: Mutex<HashMap<TaskKey, Arc<LiveRun>>>,
    ended: Notify,
    /// Ids go up across runs, so that a late answer can't land on a newer request.
    requests: AtomicU32,
}

pub(crate) struct LiveRun {
    pub(super) cancel: CancellationToken,
    ended: CancellationToken,
    activity: Mutex<Option<String>>,
    questions: Mutex<Vec<(Permission, oneshot::Sender<bool>)>>,
}

pub(super) struct Ending<'r>(&'r LiveRuns, TaskKey);

impl LiveRuns {
    pub fn get(&self, task: TaskKey) -> Option<Arc<LiveRun>> {
        locked(&self.by_task).get(&task).cloned()
    }

    /// `None` if the task has one already.
    pub(super) fn begin(&self, task: TaskKey, cancel: CancellationToken) -> Option<Arc<LiveRun>> {
        let mut runs = locked(&self.by_task);
        if runs.contains_key(&task) {
            return None;
        }
        let (ended, activity, questions) = Default::default();
        Some(runs.entry(task).or_insert(Arc::new(LiveRun { cancel, ended, activity, questions })).clone())
    }

    pub(super) fn end_on_drop(&self, task: TaskKey) -> Ending<'_> {
        Ending(self, task)
    }

    pub async fn one_ended(&self) {
        self.ended.notified().await;
    }

    pub(super) fn next_request_id(&self) -> u32 {
        self.requests.fetch_add(1, Ordering::Relaxed) + 1
    }
}

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        if let Some(run) = locked(&self.0.by_task).remove(&self.1) {
            run.ended.cancel();
        }
        self.0.ended.notify_one();
    }
}

impl LiveRun {
    /// Returns once the process has gone and the task says so.
    pub async fn stop(&self) {
        self.cancel.cancel();
        self.ended.cancelled().await;
    }

    /// What it is doing, and what it waits for the person to allow.
    pub fn report(&self) -> (Option<String>, Vec<Permission>) {
        let questions = locked(&self.questions);
        let waiting = questions.iter().filter(|(_, answer)| !answer.is_closed());
        (locked(&self.activity).clone(), waiting.map(|(permission, _)| permission.clone()).collect())
    }

    pub(super) async fn stop_asked(&self) {
        self.cancel.cancelled().await;
    }

    /// Says whether that is news.
    pub(super) fn set_activity(&self, activity: Option<&str>) -> bool {
        let before = std::mem::replace(&mut *locked(&self.activity), activity.map(str::to_owned));
        before.as_deref() != activity
    }

    pub(super) fn ask(&self, id: u32, PermissionRequest { title, detail, answer }: PermissionRequest) {
        locked(&self.questions).push((Permission { id, title, detail }, answer));
    }

    /// Drops the requests that the agent no longer waits on, and says whether there were any.
    pub(super) fn forget_withdrawn(&self) -> bool {
        locked(&self.questions).extract_if(.., |(_, answer)| answer.is_closed()).count() > 0
    }

    fn answer(&self, id: u32, allow: bool) -> Option<Permission> {
        let (permission, answer) = locked(&self.questions).extract_if(.., |(it, _)| it.id == id).next()?;
        answer.send(allow).ok().map(|()| permission)
    }
}

impl LockedTask<'_> {
    pub async fn answer_permission(&mut self, id: u32, allow: bool) -> Result<()> {
        self.require_person("answer a request for permission")?;
        let turn = self.engine.store.last_turn(self.record.key).await?;
        let answered = self.engine.runs.get(self.record.key).and_then(|run| run.answer(id, allow));
        let Permission { title, detail, .. } = answered.ok_or(Error::UnknownPermission(id))?;
        self.append_log(turn, LogEntry::Permission { title: title.clone(), detail, allowed: allow });
        self.note(Happening::PermissionAnswered { title, allowed: allow });
        self.save().await
    }
}
