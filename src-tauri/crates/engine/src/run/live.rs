//! What is known of a run only while its process lives.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use muster_agent::PermissionRequest;
use muster_api::{Permission, Problem, Run, Timestamp};
use muster_domain::ProjectId;
use muster_store::TaskKey;
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;

use super::log::Log;
use crate::locked;

#[derive(Default)]
pub(crate) struct LiveRuns {
    by_task: Mutex<HashMap<TaskKey, Arc<LiveRun>>>,
    ended: Notify,
    /// Ids go up across runs, so that a late answer can't land on a newer request.
    requests: AtomicU32,
}

pub(crate) struct LiveRun {
    project: ProjectId,
    pub(super) cancel: CancellationToken,
    ended: CancellationToken,
    now: Mutex<Now>,
    /// Why Muster itself has cancelled it.
    halt: Mutex<Option<Problem>>,
}

#[derive(Default)]
struct Now {
    /// Who it runs as, and its log.
    speaker: Option<(String, Log)>,
    sandboxed: Option<bool>,
    activity: Option<String>,
    silent_since: Option<Timestamp>,
    questions: Vec<(Permission, oneshot::Sender<bool>)>,
}

pub(super) struct Ending<'r>(&'r LiveRuns, TaskKey);

impl LiveRuns {
    pub fn get(&self, task: TaskKey) -> Option<Arc<LiveRun>> {
        locked(&self.by_task).get(&task).cloned()
    }

    /// `None` if the task has one already.
    pub(super) fn begin(
        &self,
        project: ProjectId,
        task: TaskKey,
        cancel: CancellationToken,
    ) -> Option<Arc<LiveRun>> {
        let mut runs = locked(&self.by_task);
        if runs.contains_key(&task) {
            return None;
        }
        let (ended, now, halt) = Default::default();
        Some(runs.entry(task).or_insert(Arc::new(LiveRun { project, cancel, ended, now, halt })).clone())
    }

    /// Ends the project's runs, or those of one of its tasks, as failures.
    pub(super) fn halt(&self, project: ProjectId, only: Option<TaskKey>, cause: &Problem) {
        for (task, run) in locked(&self.by_task).iter() {
            if run.project == project && only.is_none_or(|only| only == *task) {
                *locked(&run.halt) = Some(cause.clone());
                run.cancel.cancel();
            }
        }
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

    /// The parts of a [`Run`] that are not stored.
    pub fn report(&self) -> Run {
        let Now { sandboxed, activity, silent_since, questions, .. } = &*locked(&self.now);
        let waiting = questions.iter().filter(|(_, answer)| !answer.is_closed());
        Run {
            activity: activity.clone(),
            permissions: waiting.map(|(permission, _)| permission.clone()).collect(),
            silent_since: *silent_since,
            sandboxed: *sandboxed,
            ..Run::default()
        }
    }

    pub(super) async fn stop_asked(&self) {
        self.cancel.cancelled().await;
    }

    pub(super) fn begin(&self, name: &str, log: Log, is_sandboxed: bool) {
        *locked(&self.now) =
            Now { speaker: Some((name.to_owned(), log)), sandboxed: Some(is_sandboxed), ..Now::default() };
    }

    pub(super) fn end(&self) {
        *locked(&self.now) = Now::default();
    }

    pub(super) fn take_halt(&self) -> Option<Problem> {
        locked(&self.halt).take()
    }

    /// Says whether that is news, as the next three do.
    pub(super) fn set_activity(&self, activity: Option<&str>) -> bool {
        let before = std::mem::replace(&mut locked(&self.now).activity, activity.map(str::to_owned));
        before.as_deref() != activity
    }

    /// Waiting for the person is not silence.
    pub(super) fn note_silence(&self, length: Duration) -> bool {
        let mut now = locked(&self.now);
        let is_news = now.silent_since.is_none() && now.questions.is_empty();
        if is_news {
            now.silent_since = Some(muster_store::now() - length.as_millis() as Timestamp);
        }
        is_news
    }

    pub(super) fn break_silence(&self) -> bool {
        locked(&self.now).silent_since.take().is_some()
    }

    /// Drops the requests that the agent no longer waits on.
    pub(super) fn forget_withdrawn(&self) -> bool {
        locked(&self.now).questions.extract_if(.., |(_, answer)| answer.is_closed()).count() > 0
    }

    pub(super) fn ask(
        &self,
        id: u32,
        PermissionRequest { title, detail, rule, answer, .. }: PermissionRequest,
    ) {
        locked(&self.now).questions.push((Permission { id, title, detail, rule }, answer));
    }

    /// A request, the way to answer it, who made it, and their log.
    pub(super) fn take_question(&self, id: u32) -> Option<(Permission, oneshot::Sender<bool>, String, Log)> {
        let mut now = locked(&self.now);
        let (permission, answer) =
            now.questions.extract_if(.., |(it, answer)| it.id == id && !answer.is_closed()).next()?;
        now.speaker.clone().map(|(name, log)| (permission, answer, name, log))
    }
}
