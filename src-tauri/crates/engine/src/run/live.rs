//! What is known of a run only while its process lives.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use muster_agent::PermissionRequest;
use muster_api::{LiveStep, Permission, Problem, Run, RunState, Timestamp};
use muster_domain::ProjectId;
use muster_store::TaskKey;
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;

use super::Seat;
use super::log::Log;
use crate::locked;

#[derive(Default)]
pub(crate) struct LiveRuns {
    by_seat: Mutex<HashMap<Seat, Arc<LiveRun>>>,
    /// A run has ended, or has begun to wait for the person.
    room: Notify,
    /// Ids go up across runs, so that a late answer can't land on a newer request.
    requests: AtomicU32,
}

pub(crate) struct LiveRun {
    project: ProjectId,
    member: Option<String>,
    pub cancel: CancellationToken,
    ended: CancellationToken,
    now: Mutex<Now>,
    /// Why Muster itself has cancelled it.
    halt: Mutex<Option<Problem>>,
}

#[derive(Default)]
struct Now {
    log: Option<Log>,
    sandboxed: Option<bool>,
    activity: Option<String>,
    silent_since: Option<Timestamp>,
    questions: Vec<(Permission, oneshot::Sender<bool>)>,
}

pub(super) struct Ending<'r>(&'r LiveRuns, &'r Seat);

impl LiveRuns {
    pub fn get(&self, seat: &Seat) -> Option<Arc<LiveRun>> {
        locked(&self.by_seat).get(seat).cloned()
    }

    /// The parts of a [`Run`] that are not stored.
    pub fn report(&self, seat: &Seat) -> Run {
        self.get(seat).map(|run| run.report()).unwrap_or_default()
    }

    pub fn of_task(&self, task: TaskKey) -> Vec<Arc<LiveRun>> {
        self.select(|seat, _| seat.task() == Some(task))
    }

    pub fn steps_of(&self, task: TaskKey) -> Vec<LiveStep> {
        let runs = locked(&self.by_seat);
        let steps = runs.iter().filter_map(|(seat, run)| match seat {
            Seat::Step(of, key) if *of == task => Some((key.clone(), run.report())),
            _ => None,
        });
        BTreeMap::from_iter(steps)
            .into_iter()
            .map(|(key, run)| LiveStep { key, run: Run { state: RunState::Running, ..run } })
            .collect()
    }

    /// The name of the workflow's step that is editing the task's files, if one is.
    pub fn step_writing(&self, task: TaskKey) -> Option<String> {
        self.select(|seat, _| matches!(seat, Seat::Step(of, _) if *of == task))
            .iter()
            .find_map(|run| run.member.clone())
    }

    pub fn of_member(&self, project: ProjectId, name: &str) -> Vec<Arc<LiveRun>> {
        self.select(|_, run| run.project == project && run.member.as_deref() == Some(name))
    }

    /// How many tasks the member is working on or reviewing.
    pub fn load_of(&self, project: ProjectId, name: &str) -> usize {
        self.select(|seat, run| {
            seat.task().is_some() && run.project == project && run.member.as_deref() == Some(name)
        })
        .len()
    }

    /// How many of the project's runs are not waiting for permission.
    pub fn working_in(&self, project: ProjectId) -> usize {
        self.select(|seat, run| {
            seat.is_agent() && run.project == project && run.report().permissions.is_empty()
        })
        .len()
    }

    pub fn agents(&self) -> usize {
        self.select(|seat, _| seat.is_agent()).len()
    }

    pub fn any_needs_the_person(&self, project: ProjectId) -> bool {
        !self.select(|_, run| run.project == project && run.report().needs_the_person()).is_empty()
    }

    pub async fn room_made(&self) {
        self.room.notified().await;
    }

    pub(super) fn make_room(&self) {
        self.room.notify_one();
    }

    /// `None` if the seat is taken.
    pub(super) fn begin(
        &self,
        project: ProjectId,
        seat: &Seat,
        member: Option<String>,
        cancel: CancellationToken,
    ) -> Option<Arc<LiveRun>> {
        let mut runs = locked(&self.by_seat);
        if runs.contains_key(seat) {
            return None;
        }
        let (ended, now, halt) = Default::default();
        Some(
            runs.entry(seat.clone())
                .or_insert(Arc::new(LiveRun { project, member, cancel, ended, now, halt }))
                .clone(),
        )
    }

    /// Ends the project's runs, or those of one of its tasks, as failures.
    pub(super) fn halt(&self, project: ProjectId, only: Option<TaskKey>, cause: &Problem) {
        for run in self.select(|seat, run| run.project == project && (only.is_none() || only == seat.task()))
        {
            *locked(&run.halt) = Some(cause.clone());
            run.cancel();
        }
    }

    pub(super) fn end_on_drop<'r>(&'r self, seat: &'r Seat) -> Ending<'r> {
        Ending(self, seat)
    }

    fn select(&self, is_wanted: impl Fn(&Seat, &LiveRun) -> bool) -> Vec<Arc<LiveRun>> {
        locked(&self.by_seat)
            .iter()
            .filter(|(seat, run)| is_wanted(seat, run))
            .map(|(_, run)| run.clone())
            .collect()
    }

    pub(super) fn next_request_id(&self) -> u32 {
        self.requests.fetch_add(1, Ordering::Relaxed) + 1
    }
}

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        if let Some(run) = locked(&self.0.by_seat).remove(self.1) {
            run.ended.cancel();
        }
        self.0.make_room();
    }
}

impl LiveRun {
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Returns once the process has gone and the task says so.
    pub async fn stop(&self) {
        self.cancel.cancel();
        self.ended.cancelled().await;
    }

    pub(super) fn report(&self) -> Run {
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

    pub(super) fn begin(&self, log: Log, is_sandboxed: bool) {
        *locked(&self.now) = Now { log: Some(log), sandboxed: Some(is_sandboxed), ..Now::default() };
    }

    pub(super) fn end(&self) {
        *locked(&self.now) = Now::default();
    }

    pub fn take_halt(&self) -> Option<Problem> {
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
        member: &str,
        PermissionRequest { title, detail, rule, answer, .. }: PermissionRequest,
    ) {
        locked(&self.now)
            .questions
            .push((Permission { id, member: member.to_owned(), title, detail, rule }, answer));
    }

    /// A request, the way to answer it, and the log to put that in.
    pub(super) fn take_question(&self, id: u32) -> Option<(Permission, oneshot::Sender<bool>, Log)> {
        let mut now = locked(&self.now);
        let (permission, answer) =
            now.questions.extract_if(.., |(it, answer)| it.id == id && !answer.is_closed()).next()?;
        Some((permission, answer, now.log.clone()?))
    }
}
