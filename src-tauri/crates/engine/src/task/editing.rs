//! Writing a task, and changing what it says.

use muster_api::{NewTask, Project, Push, Task, TaskEdit};
use muster_domain::edit::digest;
use muster_domain::history::Happening;
use muster_domain::lifecycle::{State, Status};
use muster_domain::{ObjectId, ProjectId, TaskNumber, naming};
use muster_store::{Assignment, TaskKey};
use uuid::Uuid;

use super::{LockedTask, TaskAddress};
use crate::{Caller, Engine, Error, Result};

/// Work that exists already: a commit, and where it left the target.
pub(super) struct Existing {
    pub head: ObjectId,
    pub base: ObjectId,
}

impl Engine {
    pub async fn add_task(&self, caller: &Caller, project: ProjectId, new: NewTask) -> Result<Task> {
        let project = self.project(caller, project).await?;
        self.create_task(caller, project, new, None).await?.card(caller).await
    }

    pub(super) async fn create_task(
        &self,
        caller: &Caller,
        project: Project,
        new: NewTask,
        existing: Option<Existing>,
    ) -> Result<LockedTask<'_>> {
        let request = digest(&serde_json::to_vec(&new).expect("a request is plain data"));
        let NewTask { title, description, owner, worker, blocked_by, target, from, start, labels, key } = new;
        if worker.permissions.is_some() {
            caller.require_person("set what an agent may do")?;
        }
        let (title, labels) = (naming::title(&title)?, naming::labels(&labels.unwrap_or_default())?);
        let description =
            naming::optional_text("the description", description.as_deref())?.unwrap_or_default();
        let mut assignment = Assignment::default();
        self.reassign(project.id, &mut assignment, owner, worker).await?;
        let blockers = self.keys_of(project.id, &blocked_by).await?;
        let target = self.choose_target(&project, target)?;
        let existing =
            from.map(|from| self.find_existing(caller, &project, &from, &target)).transpose()?.or(existing);

        let goal = match caller.grant().and_then(|grant| grant.goal) {
            Some(id) => self.store.goal(project.id, id).await?.filter(|goal| goal.state.is_live()),
            None => None,
        };
        if start {
            caller.require_lead("have a task started")?;
        }
        if start && goal.is_none() && !assignment.is_delegated() {
            return Err(Error::NoAgent);
        }

        let key = naming::optional_text("the key", key.as_deref())?;
        // A lead may well use the same keys for each goal.
        let key = key.map(|key| goal.as_ref().map_or(key.clone(), |goal| format!("goal {}: {key}", goal.id)));
        let mut tx = self.store.begin().await?;
        if let Some(key) = &key
            && let Some((task, first_request)) = tx.task_with_key(project.id, key).await?
        {
            drop(tx);
            if first_request != request {
                return Err(Error::KeyReused(self.store.task(task).await?.number));
            }
            return self.hold(caller, task, self.locks.take(task).await).await;
        }
        let uuid = Uuid::new_v4().to_string();
        let mut record = tx.add_task(project.id, &uuid, (&title, &description), &target, &assignment).await?;
        if !blockers.is_empty() {
            tx.set_blockers(record.key, &blockers).await?;
        }
        if let Some(key) = &key {
            tx.add_task_key(&record, key, &request).await?;
        }
        if start || goal.is_some() || !labels.is_empty() {
            record.labels = labels;
            // A goal's tasks start together, once the lead has ended its turn.
            (record.teamwork.starts_itself, record.goal) =
                (start && goal.is_none(), goal.map(|goal| goal.id));
            tx.save_task(&record).await?;
        }
        tx.record(Some(project.id), Some(record.number), caller.name(), &Happening::Created).await?;
        // Nobody else can know of the task yet, so this never waits.
        let lock = self.locks.take(record.key).await;
        tx.commit().await?;

        let mut task = self.handle(caller, project, record, lock);
        if let Some(existing) = existing {
            task.adopt(existing).await?;
        }
        Ok(task)
    }

    /// The lead may change a task's owner and its blockers.
    pub async fn edit_task(&self, caller: &Caller, address: &TaskAddress, edit: TaskEdit) -> Result<Task> {
        match edit
            == (TaskEdit {
                owner: edit.owner.clone(),
                blocked_by: edit.blocked_by.clone(),
                ..TaskEdit::default()
            }) {
            true => caller.require_lead("assign a task")?,
            false => caller.require_person("edit a task")?,
        }
        let mut task = self.lock(caller, address).await?;
        task.edit(edit).await?;
        task.card(caller).await
    }

    async fn keys_of(&self, project: ProjectId, numbers: &[TaskNumber]) -> Result<Vec<TaskKey>> {
        let mut keys = Vec::new();
        for number in numbers {
            keys.push(self.find_task(project, &number.to_string()).await?.key);
        }
        Ok(keys)
    }

    fn choose_target(&self, project: &Project, named: Option<String>) -> Result<String> {
        let branch = named.unwrap_or_else(|| self.usual_target(project));
        if branch != project.target {
            self.repos.open(project)?.git(|git| git.tip(&branch))?;
        }
        Ok(branch)
    }

    fn find_existing(
        &self,
        caller: &Caller,
        project: &Project,
        from: &str,
        target: &str,
    ) -> Result<Existing> {
        caller.require_person("make a task of existing work")?;
        let repo = self.repos.open(project)?;
        let head = repo.git(|git| git.resolve(from))?;
        match repo.git(|git| git.merge_base(&head, &git.tip(target)?))? {
            Some(base) => Ok(Existing { head, base }),
            None => Err(Error::invalid(
                format!("{from} has no commit in common with {target}"),
                "Name another target. In a shallow clone, fetch more history with `git fetch --deepen`.",
            )),
        }
    }
}

impl LockedTask<'_> {
    pub(super) async fn edit(
        &mut self,
        TaskEdit { title, description, owner, worker, blocked_by, labels, target }: TaskEdit,
    ) -> Result<()> {
        let (engine, project, before) = (self.engine, self.project.id, self.record.clone());
        before.state.require_open()?;
        if let Some(target) = target.filter(|target| *target != before.target) {
            self.retarget(target)?;
        }
        if let Some(title) = title {
            self.record.title = naming::title(&title)?;
        }
        if let Some(labels) = labels {
            self.record.labels = naming::labels(&labels)?;
        }
        if description.is_some() {
            self.record.description =
                naming::optional_text("the description", description.as_deref())?.unwrap_or_default();
        }
        engine.reassign(project, &mut self.record.assignment, owner, worker).await?;
        if self.record.assignment != before.assignment {
            self.require_idle()?;
        }
        if self.record.assignment.owner != before.assignment.owner {
            self.change_hands()?;
        }
        let blockers = match blocked_by {
            Some(numbers) => Some(engine.keys_of(project, &numbers).await?),
            None => None,
        };

        let mut tx = engine.store.begin().await?;
        if let Some(blockers) = blockers {
            tx.set_blockers(before.key, &blockers).await?;
            if tx.waits_for_itself(before.key).await? {
                return Err(Error::invalid(
                    "the task would wait for itself",
                    "Remove a link from that circle.",
                ));
            }
        }
        self.note(Happening::Edited);
        self.commit(tx).await?;
        if self.record.target != before.target {
            self.capture_if_started().await?;
        }
        Ok(())
    }

    pub(super) async fn move_before(&mut self, other: Option<TaskNumber>) -> Result<()> {
        self.require_person("order the board")?;
        let before = self.engine.keys_of(self.project.id, other.as_slice()).await?.pop();
        let mut tx = self.engine.store.begin().await?;
        tx.move_task(self.project.id, self.record.key, before).await?;
        tx.commit().await?;
        self.record.position = self.engine.store.task(self.record.key).await?.position;
        // Making room may have moved every other task too.
        self.engine.push(Push::Project { project: self.project.id });
        Ok(())
    }

    fn retarget(&mut self, target: String) -> Result<()> {
        self.git(|git| git.tip(&target))?;
        if self.record.gates.merging.is_some() || self.record.gates.open_pull_request().is_some() {
            return Err(Error::invalid(
                "the task is on its way to its target",
                "Cancel its merge, or close its pull request.",
            ));
        }
        (self.record.target, self.record.merge_problem) = (target, None);
        Ok(())
    }

    /// Were finished work to change hands, its author could then review it.
    fn change_hands(&mut self) -> Result<()> {
        if self.record.revision.is_some()
            && (self.actor.is_owner() || self.record.state.status() == Status::Completed)
        {
            self.require_person("give this task another owner")?;
        }
        if let Some(owner) = &self.record.assignment.owner {
            self.record.state.lose_reviewer(owner);
        }
        (self.record.assignment.conversation, self.record.teamwork.was_nudged) = (None, false);
        Ok(())
    }

    /// The task gets a branch of its own, so that the one under review is never written to.
    async fn adopt(&mut self, Existing { head, base }: Existing) -> Result<()> {
        self.begin_work_at(head, base).await?;
        let revision = self.capture().await?.revision;
        self.record.state = State::completed(revision.number);
        self.note_move(Happening::Completed { revision: revision.number });
        self.queue_checks(&revision);
        self.expect_announcement();
        self.save().await
    }
}
