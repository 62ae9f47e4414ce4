//! A task in hand: loaded to be read, or locked to be changed.

mod actions;
mod assignment;
mod board;
mod editing;
mod ending;
mod links;
mod start;
mod successor;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use muster_api::{Project, Push, RunState};
use muster_domain::ProjectId;
use muster_domain::actor::{Actor, SYSTEM};
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, Column};
use muster_git::Repository;
use muster_store::{Letter, RevisionRecord, TaskKey, TaskRecord, Tx};
use tokio::sync::OwnedMutexGuard;

pub(crate) use self::assignment::Worker;
pub use self::links::Link;
use crate::repo::Repo;
use crate::{Caller, Engine, Error, Result, locked};

/// How a caller names a task.
#[derive(Clone, Debug)]
pub struct TaskAddress {
    pub project: ProjectId,
    /// `12`, `#12` or the UUID.
    pub task: String,
}

/// A task as one actor has it. `Hold` is [`Lock`] when they may change it.
pub(crate) struct TaskHandle<'e, Hold = ()> {
    pub engine: &'e Engine,
    pub project: Project,
    pub record: TaskRecord,
    pub actor: Actor,
    hold: Hold,
}

/// Its changes are in memory until [`LockedTask::save`] or [`LockedTask::commit`].
pub(crate) type LockedTask<'e> = TaskHandle<'e, Lock>;

pub(crate) struct Lock {
    _guard: OwnedMutexGuard<()>,
    events: Vec<(String, Happening)>,
    revisions: Vec<RevisionRecord>,
    prompts: Vec<String>,
    letters: Vec<Letter>,
}

#[derive(Default)]
pub(crate) struct Locks(Mutex<HashMap<TaskKey, Weak<tokio::sync::Mutex<()>>>>);

impl Locks {
    async fn take(&self, key: TaskKey) -> Lock {
        let mutex = {
            let mut locks = locked(&self.0);
            locks.retain(|_, lock| lock.strong_count() > 0);
            let mutex = locks.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(key, Arc::downgrade(&mutex));
            mutex
        };
        Lock {
            _guard: mutex.lock_owned().await,
            events: Vec::new(),
            revisions: Vec::new(),
            prompts: Vec::new(),
            letters: Vec::new(),
        }
    }
}

impl Engine {
    pub(crate) async fn load(&self, caller: &Caller, address: &TaskAddress) -> Result<TaskHandle<'_>> {
        let project = self.project(caller, address.project).await?;
        let record = self.find_task(project.id, &address.task).await?;
        caller.require_in_reach(record.key)?;
        Ok(self.handle(caller, project, record, ()))
    }

    pub(crate) async fn lock(&self, caller: &Caller, address: &TaskAddress) -> Result<LockedTask<'_>> {
        let key = self.load(caller, address).await?.record.key;
        self.hold(caller, key, self.locks.take(key).await).await
    }

    /// For the engine's own work, which carries out what the person has asked for.
    pub(crate) async fn load_own(&self, key: TaskKey) -> Result<TaskHandle<'_>> {
        self.hold(&Caller::Person, key, ()).await
    }

    pub(crate) async fn lock_own(&self, key: TaskKey) -> Result<LockedTask<'_>> {
        self.hold(&Caller::Person, key, self.locks.take(key).await).await
    }

    async fn hold<Hold>(&self, caller: &Caller, key: TaskKey, hold: Hold) -> Result<TaskHandle<'_, Hold>> {
        let record = self.store.task(key).await?;
        let project = self.project(caller, record.project).await?;
        Ok(self.handle(caller, project, record, hold))
    }

    fn handle<Hold>(
        &self,
        caller: &Caller,
        project: Project,
        record: TaskRecord,
        hold: Hold,
    ) -> TaskHandle<'_, Hold> {
        TaskHandle { engine: self, project, actor: caller.actor_on(&record), record, hold }
    }

    pub(crate) async fn find_task(&self, project: ProjectId, name: &str) -> Result<TaskRecord> {
        self.store.find_task(project, name).await?.ok_or_else(|| Error::UnknownTask(name.to_owned()))
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    pub fn repo(&self) -> Result<Arc<Repo>> {
        self.engine.repos.open(&self.project)
    }

    pub fn git<T>(&self, work: impl FnOnce(&Repository) -> muster_git::Result<T>) -> Result<T> {
        self.repo()?.git(work)
    }

    pub fn permit(&self, action: Action) -> Result<()> {
        Ok(self.record.state.permits(action, &self.actor)?)
    }

    pub fn require_person(&self, what: &'static str) -> Result<()> {
        if self.actor.is_person() { Ok(()) } else { Err(Error::PersonOnly(what)) }
    }

    pub fn require_idle(&self) -> Result<()> {
        match () {
            () if self.record.gates.is_in_workflow() => Err(Error::InWorkflow),
            () if self.record.run_state.is_busy() => Err(Error::AgentBusy),
            () => Ok(()),
        }
    }
}

impl<'e> LockedTask<'e> {
    /// Anything that is not saved is dropped.
    pub fn unlock(self) -> TaskHandle<'e> {
        let Self { engine, project, record, actor, .. } = self;
        TaskHandle { engine, project, record, actor, hold: () }
    }

    pub fn note(&mut self, what: Happening) {
        self.hold.events.push((self.actor.name().to_owned(), what));
    }

    pub fn note_by(&mut self, actor: &str, what: Happening) {
        self.hold.events.push((actor.to_owned(), what));
    }

    pub fn notice(&mut self, message: String) {
        self.note_by(SYSTEM, Happening::Notice { message });
    }

    /// Notes a change of state, after which earlier trouble is history.
    pub fn note_move(&mut self, what: Happening) {
        self.note(what);
        self.clear_trouble();
    }

    pub fn clear_trouble(&mut self) {
        self.record.merge_problem = None;
        if !self.record.run_state.is_busy() {
            self.set_run_state(RunState::Idle);
        }
    }

    pub fn set_run_state(&mut self, state: RunState) {
        self.record.run_state = state;
        self.record.run_problem = None;
        self.record.assignment.resume_at = None;
    }

    pub fn tell_owner(&mut self, prompt: String) {
        self.hold.prompts.push(prompt);
        self.wake();
    }

    pub fn post(&mut self, letter: Letter) {
        self.hold.letters.push(letter);
    }

    /// Makes `revision` the newest.
    pub fn put_revision(&mut self, revision: RevisionRecord) {
        self.record.revision = Some(revision.number);
        self.hold.revisions.push(revision);
    }

    pub async fn save(&mut self) -> Result<()> {
        self.commit(self.engine.store.begin().await?).await
    }

    /// Stores the task, its new revisions, prompts, messages and events, together with what `tx` already holds.
    pub async fn commit(&mut self, mut tx: Tx<'_>) -> Result<()> {
        let TaskRecord { key, project, number, .. } = self.record;
        self.leave_queue_if_unfit();
        if !self.record.state.is_open() {
            self.call_off_checks();
            tx.settle_questions_about(project, number).await?;
        }
        if !self.record.state.is_open() || self.record.state.column() != Column::Review {
            self.dismiss_reviewers();
        }
        let has_events = !self.hold.events.is_empty();
        if has_events {
            self.record.updated_at = muster_store::now();
        }
        tx.save_task(&self.record).await?;
        for revision in std::mem::take(&mut self.hold.revisions) {
            tx.put_revision(key, &revision).await?;
        }
        for prompt in std::mem::take(&mut self.hold.prompts) {
            tx.add_prompt(key, None, &prompt).await?;
        }
        for letter in std::mem::take(&mut self.hold.letters) {
            tx.send(project, &letter).await?;
        }
        for (actor, what) in std::mem::take(&mut self.hold.events) {
            tx.record(Some(project), Some(number), &actor, &what).await?;
        }
        tx.commit().await?;
        if !has_events {
            self.engine.push(Push::Run { project, task: number });
        }
        Ok(())
    }
}
