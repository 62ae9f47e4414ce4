//! What is known of a turn only while its process lives.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use muster_agent::{PermissionRequest, Reach};
use muster_api::{LiveStep, Permission, Problem, Timestamp, TurnState, TurnView};
use muster_domain::task::TaskKey;
use muster_domain::{ProjectId, command_prefix};
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;

use super::log::Log;
use super::slot::AgentSlot;
use crate::base::locked;

#[derive(Default)]
pub(crate) struct LiveTurns {
    by_slot: Mutex<HashMap<AgentSlot, Arc<LiveTurn>>>,
    /// Notified when a turn ends or begins to wait for the person, so that another may start.
    room: Notify,
    /// The last permission request's id. Ids go up across turns, so that a late answer can't match a newer request.
    requests: AtomicU32,
}

pub(crate) struct LiveTurn {
    project: ProjectId,
    member: Option<String>,
    runner: Option<String>,
    pub cancel: CancellationToken,
    ended: CancellationToken,
    now: Mutex<Now>,
    /// Why Muster itself cancelled the turn, if it did.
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

pub(crate) struct SlotGuard<'r>(&'r LiveTurns, &'r AgentSlot);

impl LiveTurns {
    pub fn get(&self, slot: &AgentSlot) -> Option<Arc<LiveTurn>> {
        locked(&self.by_slot).get(slot).cloned()
    }

    /// The parts of a [`TurnView`] that are not stored.
    pub fn report(&self, slot: &AgentSlot) -> TurnView {
        self.get(slot).map(|turn| turn.report()).unwrap_or_default()
    }

    pub fn of_task(&self, task: TaskKey) -> Vec<Arc<LiveTurn>> {
        self.select(|slot, _| slot.task() == Some(task))
    }

    pub fn steps_of(&self, task: TaskKey) -> Vec<LiveStep> {
        let turns = locked(&self.by_slot);
        let steps = turns.iter().filter_map(|(slot, turn)| match slot {
            AgentSlot::Step(of, key) if *of == task => Some((key.clone(), turn.report())),
            _ => None,
        });
        BTreeMap::from_iter(steps)
            .into_iter()
            .map(|(key, turn)| LiveStep { key, run: TurnView { state: TurnState::Running, ..turn } })
            .collect()
    }

    /// The name of the workflow's step that is editing the task's files, if one is.
    pub fn step_writing(&self, task: TaskKey) -> Option<String> {
        self.select(|slot, _| matches!(slot, AgentSlot::Step(of, _) if *of == task))
            .iter()
            .find_map(|turn| turn.member.clone())
    }

    pub fn of_member(&self, project: ProjectId, name: &str) -> Vec<Arc<LiveTurn>> {
        self.select(|_, turn| turn.project == project && turn.member.as_deref() == Some(name))
    }

    /// How many tasks the member is working on or reviewing.
    pub fn load_of(&self, project: ProjectId, name: &str) -> usize {
        self.select(|slot, turn| {
            slot.task().is_some() && turn.project == project && turn.member.as_deref() == Some(name)
        })
        .len()
    }

    /// How many of the project's turns are not waiting for permission.
    pub fn working_in(&self, project: ProjectId) -> usize {
        self.select(|slot, turn| {
            slot.is_agent() && turn.project == project && turn.report().permissions.is_empty()
        })
        .len()
    }

    /// How many agents are on the runner, in all projects.
    pub fn load_on(&self, runner: &str) -> usize {
        self.select(|_, turn| turn.runner.as_deref() == Some(runner)).len()
    }

    pub fn agents(&self) -> usize {
        self.select(|slot, _| slot.is_agent()).len()
    }

    pub fn any_needs_the_person(&self, project: ProjectId) -> bool {
        !self.select(|_, turn| turn.project == project && turn.report().needs_the_person()).is_empty()
    }

    pub async fn room_made(&self) {
        self.room.notified().await;
    }

    pub fn make_room(&self) {
        self.room.notify_one();
    }

    /// `None` if the slot is taken.
    pub fn begin(
        &self,
        project: ProjectId,
        slot: &AgentSlot,
        member: Option<String>,
        runner: Option<String>,
        cancel: CancellationToken,
    ) -> Option<Arc<LiveTurn>> {
        let mut turns = locked(&self.by_slot);
        if turns.contains_key(slot) {
            return None;
        }
        let (ended, now, halt) = Default::default();
        Some(
            turns
                .entry(slot.clone())
                .or_insert(Arc::new(LiveTurn { project, member, runner, cancel, ended, now, halt }))
                .clone(),
        )
    }

    /// Ends the project's turns, or those of one of its tasks, as failures.
    pub fn halt(&self, project: ProjectId, only: Option<TaskKey>, cause: &Problem) {
        for turn in
            self.select(|slot, turn| turn.project == project && (only.is_none() || only == slot.task()))
        {
            *locked(&turn.halt) = Some(cause.clone());
            turn.cancel();
        }
    }

    pub fn end_on_drop<'r>(&'r self, slot: &'r AgentSlot) -> SlotGuard<'r> {
        SlotGuard(self, slot)
    }

    fn select(&self, is_wanted: impl Fn(&AgentSlot, &LiveTurn) -> bool) -> Vec<Arc<LiveTurn>> {
        locked(&self.by_slot)
            .iter()
            .filter(|(slot, turn)| is_wanted(slot, turn))
            .map(|(_, turn)| turn.clone())
            .collect()
    }

    pub fn next_request_id(&self) -> u32 {
        self.requests.fetch_add(1, Ordering::Relaxed) + 1
    }
}

impl Drop for SlotGuard<'_> {
    fn drop(&mut self) {
        if let Some(turn) = locked(&self.0.by_slot).remove(self.1) {
            turn.ended.cancel();
        }
        self.0.make_room();
    }
}

impl LiveTurn {
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Stops the turn, and returns once its process has exited and its end is recorded.
    pub async fn stop(&self) {
        self.cancel.cancel();
        self.ended.cancelled().await;
    }

    pub fn report(&self) -> TurnView {
        let Now { sandboxed, activity, silent_since, questions, .. } = &*locked(&self.now);
        let waiting = questions.iter().filter(|(_, answer)| !answer.is_closed());
        TurnView {
            activity: activity.clone(),
            permissions: waiting.map(|(permission, _)| permission.clone()).collect(),
            silent_since: *silent_since,
            sandboxed: *sandboxed,
            ..TurnView::default()
        }
    }

    pub fn begin(&self, log: Log, is_sandboxed: bool) {
        *locked(&self.now) = Now { log: Some(log), sandboxed: Some(is_sandboxed), ..Now::default() };
    }

    pub fn end(&self) {
        *locked(&self.now) = Now::default();
    }

    pub fn take_halt(&self) -> Option<Problem> {
        locked(&self.halt).take()
    }

    /// Returns whether anything changed, as the next three methods do.
    pub fn set_activity(&self, activity: Option<&str>) -> bool {
        let before = std::mem::replace(&mut locked(&self.now).activity, activity.map(str::to_owned));
        before.as_deref() != activity
    }

    /// Marks the turn as silent, unless it is waiting for the person.
    pub fn note_silence(&self, length: Duration) -> bool {
        let mut now = locked(&self.now);
        let is_news = now.silent_since.is_none() && now.questions.is_empty();
        if is_news {
            now.silent_since = Some(muster_store::now() - length.as_millis() as Timestamp);
        }
        is_news
    }

    pub fn break_silence(&self) -> bool {
        locked(&self.now).silent_since.take().is_some()
    }

    /// Drops the requests that the agent no longer waits on.
    pub fn forget_withdrawn(&self) -> bool {
        locked(&self.now).questions.extract_if(.., |(_, answer)| answer.is_closed()).count() > 0
    }

    pub fn ask(&self, id: u32, member: &str, request: PermissionRequest) {
        let prefix = prefix_of(&request);
        let PermissionRequest { title, detail, rule, answer, .. } = request;
        let rule = prefix.as_ref().map_or(rule, |prefix| format!("Run {prefix} …"));
        locked(&self.now)
            .questions
            .push((Permission { id, member: member.to_owned(), title, detail, rule, prefix }, answer));
    }

    /// Removes a pending request, and returns it with the channel for its answer and the log to record that in.
    pub fn take_question(&self, id: u32) -> Option<(Permission, oneshot::Sender<bool>, Log)> {
        let mut now = locked(&self.now);
        let (permission, answer) =
            now.questions.extract_if(.., |(it, answer)| it.id == id && !answer.is_closed()).next()?;
        Some((permission, answer, now.log.clone()?))
    }
}

/// The program and subcommand that "always" would allow, if it would allow more than this one request.
pub(crate) fn prefix_of(request: &PermissionRequest) -> Option<String> {
    match &request.reach {
        Reach::Runs(Some(command)) => command_prefix::of(command),
        _ => None,
    }
}
