//! Tasks as callers see them.

use muster_api::{
    Attention, Event, GoalState, Member, NeedsYou, PlanState, Project, ProjectMember, ReviewerRun, Run,
    RunState, Task, TaskDetail,
};
use muster_domain::actor::PERSON;
use muster_domain::lifecycle::{Action, Column, Ending};
use muster_domain::{ProjectId, RevisionNumber, TaskNumber};
use muster_store::{Dependency, TaskKey, TaskRecord};

use super::assignment::as_member;
use super::{TaskAddress, TaskHandle};
use crate::merge::Forecast;
use crate::run::Seat;
use crate::{Caller, Engine, Result};

/// What a card says that its task's record doesn't hold.
struct Surroundings {
    members: Vec<Member>,
    /// Ordered by task.
    links: Vec<Dependency>,
    before_the_lead: Vec<TaskNumber>,
}

impl Engine {
    /// Those on the board, or with `deleted` only those that are not.
    pub async fn tasks(&self, caller: &Caller, project: ProjectId, deleted: bool) -> Result<Vec<Task>> {
        let project = self.project(caller, project).await?.id;
        let mut records = if deleted {
            self.store.deleted_tasks(project).await?
        } else {
            self.store.tasks(project).await?
        };
        records.retain(|record| record.state.deleted == deleted);
        self.cards(caller, project, records).await
    }

    pub async fn attention(&self, caller: &Caller) -> Result<NeedsYou> {
        caller.require_person("see what waits for the person")?;
        let mut all = NeedsYou::default();
        for Project { id: project, .. } in self.projects(caller).await? {
            let cards = self.cards(caller, project, self.store.tasks_under_way(project).await?).await?;
            all.tasks.extend(cards.into_iter().filter(|task| task.attention.is_some()));
            all.questions
                .extend(self.store.open_questions(project).await?.into_iter().filter(|it| it.to == PERSON));
            all.goals.extend(
                self.store.goals(project).await?.into_iter().filter(|it| it.state == GoalState::Proposed),
            );
            let members = self.members(caller, project).await?.into_iter();
            let waiting = members.filter(|it| it.run.needs_the_person() || it.run.state == RunState::Failed);
            all.desks.extend(waiting.map(|member| ProjectMember { project, member }));
        }
        all.tasks.sort_by_key(|task| (task.attention != Some(Attention::Permission), task.updated_at));
        Ok(all)
    }

    pub async fn task(&self, caller: &Caller, address: &TaskAddress) -> Result<Task> {
        self.load(caller, address).await?.card(caller).await
    }

    pub async fn task_detail(&self, caller: &Caller, address: &TaskAddress) -> Result<TaskDetail> {
        let task = self.load(caller, address).await?;
        let (undo, redo) = task.undo_and_redo_labels().await?;
        Ok(TaskDetail {
            task: task.card(caller).await?,
            comments: task.comments().await?,
            related: self.store.related(task.record.key).await?,
            attachments: task.attachments(false).await?,
            commands: self.store.slash_commands(task.record.key).await?,
            undo,
            redo,
        })
    }

    pub async fn timeline(&self, caller: &Caller, address: &TaskAddress) -> Result<Vec<Event>> {
        let TaskRecord { project, number, .. } = self.load(caller, address).await?.record;
        Ok(self.store.timeline(project, number).await?)
    }

    async fn cards(
        &self,
        caller: &Caller,
        project: ProjectId,
        records: Vec<TaskRecord>,
    ) -> Result<Vec<Task>> {
        let around = self.surroundings(project, None).await?;
        Ok(records.into_iter().map(|record| self.card(caller, record, &around)).collect())
    }

    /// Of one task, or of them all.
    async fn surroundings(&self, project: ProjectId, task: Option<TaskKey>) -> Result<Surroundings> {
        Ok(Surroundings {
            members: self.store.members(project).await?,
            links: self.store.dependencies(project, task).await?,
            before_the_lead: self.store.tasks_before_the_lead(project).await?,
        })
    }

    fn card(&self, caller: &Caller, record: TaskRecord, around: &Surroundings) -> Task {
        let Surroundings { members, links, before_the_lead } = around;
        let actor = caller.actor_on(&record);
        let state = &record.state;
        let Member { agent, model, effort, permissions, .. } = as_member(&record.assignment, members);
        let links = &links[links.partition_point(|link| link.task < record.number)..];
        let blockers = || links.iter().take_while(|link| link.task == record.number);
        let mut run = Run {
            state: record.run_state,
            problem: record.run_problem.clone(),
            resume_at: record.assignment.resume_at,
            ..self.runs.report(&Seat::Owner(record.key))
        };
        let reviewer_runs: Vec<_> = (record.teamwork.reviews.iter())
            .map(|it| ReviewerRun {
                name: it.name.clone(),
                run: it.standing.run(self.runs.report(&Seat::Reviewer(record.key, it.name.clone()))),
            })
            .collect();
        let steps = if record.gates.is_in_workflow() { self.runs.steps_of(record.key) } else { Vec::new() };
        for theirs in reviewer_runs.iter().map(|it| &it.run).chain(steps.iter().map(|it| &it.run)) {
            run.permissions.extend(theirs.permissions.iter().cloned());
            run.silent_since = run.silent_since.or(theirs.silent_since);
        }
        let starts_itself = record.waits_to_start();
        let gates = &record.gates;
        let Forecast { behind, conflicts } = self
            .repos
            .get(record.project)
            .filter(|_| state.is_open())
            .map(|it| it.forecaster.of(record.number))
            .unwrap_or_default();
        let attention = attention(&record, &run, before_the_lead.contains(&record.number));
        let is_offered = |action: &Action| {
            let waits_for_the_turn = matches!(action, Action::Start | Action::Complete)
                && (run.state.is_busy() || gates.is_in_workflow())
                && !(*action == Action::Start && run.resume_at.is_some());
            state.permits(*action, &actor).is_ok() && (actor.is_owner() || !waits_for_the_turn)
        };
        Task {
            id: record.number,
            uuid: record.uuid,
            project: record.project,
            title: record.title,
            description: record.description,
            labels: record.labels,
            position: record.position,
            status: state.status(),
            review_state: state.review,
            column: state.column(),
            owner: record.assignment.owner,
            agent: Some(agent).filter(|agent| !agent.is_empty()),
            model,
            effort,
            permissions,
            plan: record.assignment.plan,
            usage: record.usage,
            reviewers: state.reviewers.clone(),
            reviewer_runs,
            review_rounds: record.teamwork.review_rounds,
            approved_by: state.approvals.clone(),
            waits_for_person: state.waits_for_person.clone(),
            blocked_by: blockers().map(|link| link.blocker).collect(),
            waiting_for: blockers().filter(|link| link.blocker_is_open).map(|link| link.blocker).collect(),
            goal: record.goal,
            starts_itself,
            needs_clarification: record.teamwork.clarification,
            target: record.target,
            branch: record.workspace.branch,
            worktree: record.workspace.worktree.map(|location| location.path),
            revision: record.revision.filter(|number| *number != RevisionNumber::START),
            merged_commit: state.merged_commit().cloned(),
            closed: state.ending == Some(Ending::Closed),
            counts: record.counts,
            sent_back: record.sent_back,
            setup: gates.setup.clone(),
            ports: record.workspace.ports,
            checks: gates.checks.as_ref().map(|run| run.result.clone()),
            audit: gates.audit,
            workflow: gates.workflow.clone(),
            behind,
            conflicts,
            merging: gates.merging.as_ref().map(|request| request.status.clone()),
            pull_request: gates.open_pull_request().cloned(),
            landed: gates.landed.clone(),
            merge_problem: record.merge_problem,
            attention,
            actions: Action::ALL.into_iter().filter(is_offered).collect(),
            run,
            created_at: record.created_at,
            updated_at: record.updated_at,
        }
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    pub async fn card(&self, caller: &Caller) -> Result<Task> {
        let around = self.engine.surroundings(self.project.id, Some(self.record.key)).await?;
        Ok(self.engine.card(caller, self.record.clone(), &around))
    }

    /// The links that this task is at either end of.
    pub async fn dependencies(&self) -> Result<Vec<Dependency>> {
        Ok(self.engine.store.dependencies(self.project.id, Some(self.record.key)).await?)
    }
}

fn attention(record: &TaskRecord, run: &Run, is_before_the_lead: bool) -> Option<Attention> {
    let TaskRecord { state, gates, assignment, merge_problem, .. } = record;
    let is_proposed = gates.pull_request.as_ref().is_some_and(|proposal| {
        proposal.opened.is_some()
            && state.approved.as_ref() == Some(&proposal.content)
            && merge_problem.is_none()
    });
    // If they fail, the agent hears of it before the person has to.
    let waits_for_checks =
        gates.is_checking() && assignment.is_delegated() && state.column() != Column::Approved;
    match (run.state, state.column()) {
        _ if !state.is_open() => None,
        _ if !run.permissions.is_empty() => Some(Attention::Permission),
        _ if run.silent_since.is_some() => Some(Attention::Agent),
        _ if gates.merging.is_some() || is_proposed || waits_for_checks || record.teamwork.is_busy() => None,
        _ if gates.is_in_workflow() => None,
        (RunState::Queued | RunState::Running, _) => None,
        (_, column) if gates.workflow.as_ref().is_some_and(|run| run.needs_the_person(column)) => {
            Some(Attention::Workflow)
        }
        _ if is_before_the_lead => None,
        _ if assignment.is_planning() && assignment.plan == Some(PlanState::Proposed) => {
            Some(Attention::Plan)
        }
        (RunState::Idle, Column::NeedsFix) if merge_problem.is_some() => Some(Attention::Merge),
        (_, Column::Completed | Column::Review) => Some(Attention::Review),
        (_, Column::Approved) => Some(Attention::Merge),
        (RunState::Failed | RunState::Interrupted | RunState::Unfinished, _) => Some(Attention::Agent),
        (RunState::Idle | RunState::Stopped, _) => None,
    }
}
