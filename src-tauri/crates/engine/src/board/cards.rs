//! Tasks as callers see them.

use std::collections::HashMap;

use muster_api::{Event, Member, Move, ReviewerView, TargetFailure, Task, TaskDetail, TaskQuery, TurnView};
use muster_domain::actor::PERSON;
use muster_domain::lifecycle::{Column, Ending, Status};
use muster_domain::stack::Takeoff;
use muster_domain::task::{Situation, TaskRecord};
use muster_domain::{ProjectId, RevisionNumber};

use super::surroundings::Surroundings;
use super::target_failures;
use super::ties::{attempts_of, request_of, stack_of, waits_for_its_stack};
use crate::exec::workers::as_member;
use crate::ledger::required;
use crate::live::forecast::Forecast;
use crate::live::slot::AgentSlot;
use crate::project::lookup;
use crate::review::comments;
use crate::review::conflict_view::open_conflicts;
use crate::task::TaskHandle;
use crate::verdict::history;
use crate::workspace::attachments;
use crate::{Caller, Engine, Result, TaskAddress, task};

#[tracing::instrument(skip_all)]
pub async fn list(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    query: &TaskQuery,
) -> Result<Vec<Task>> {
    let (store, project) = (&engine.store, lookup::project(engine, caller, project).await?.id);
    let on_the_board = |mut records: Vec<TaskRecord>| {
        records.retain(|record| record.project == project && record.is_card() && !record.state.deleted);
        records.sort_by(|a, b| a.position.total_cmp(&b.position));
        records
    };
    let records = if !query.id.is_empty() {
        store.numbered_tasks(project, &query.id).await?
    } else if let Some(goal) = query.goal {
        on_the_board(store.tasks_of(goal).await?)
    } else if query.unfinished {
        on_the_board(store.unfinished_tasks(project).await?)
    } else if query.deleted {
        store.deleted_tasks(project).await?
    } else {
        on_the_board(store.tasks(project).await?)
    };
    of_records(engine, caller, project, records).await
}

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn show(engine: &Engine, caller: &Caller, address: &TaskAddress) -> Result<Task> {
    of(&task::load(engine, caller, address).await?, caller).await
}

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn detail(engine: &Engine, caller: &Caller, address: &TaskAddress) -> Result<TaskDetail> {
    let task = task::load(engine, caller, address).await?;
    let (undo, redo) = history::undo_and_redo_labels(&task).await?;
    Ok(TaskDetail {
        task: of(&task, caller).await?,
        comments: comments::list(&task).await?,
        related: engine.store.related(task.key).await?,
        attachments: attachments::list(&task, false).await?,
        commands: engine.store.slash_commands(task.key).await?,
        undo,
        redo,
    })
}

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn timeline(engine: &Engine, caller: &Caller, address: &TaskAddress) -> Result<Vec<Event>> {
    let task = task::load(engine, caller, address).await?;
    Ok(engine.store.timeline(task.project.id, task.number).await?)
}

/// What moving the task's card to `to` would do, or why it can't go there. Nothing is changed.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn check_move(engine: &Engine, caller: &Caller, address: &TaskAddress, to: Column) -> Result<Move> {
    let task = task::load(engine, caller, address).await?;
    let waiting_for = of(&task, caller).await?.waiting_for;
    Ok(Move { to, action: task.action_for_move(to, task.actor(), &waiting_for)? })
}

pub(crate) async fn of_records(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    records: Vec<TaskRecord>,
) -> Result<Vec<Task>> {
    if records.is_empty() {
        return Ok(Vec::new());
    }
    let around = Surroundings::of_several(engine, project, &records).await?;
    let project = lookup::project(engine, caller, project).await?;
    let mut cards = Vec::new();
    // The settings are read once for each target, and most projects require nothing.
    let mut requiring = HashMap::new();
    for record in records {
        let task = TaskHandle::new(engine, project.clone(), caller.actor_on(&record), record);
        let may_owe = task.state.is_handed_in()
            && *requiring
                .entry(task.target.clone())
                .or_insert_with(|| task.config().is_ok_and(|config| !config.workflow.required.is_empty()));
        let owed_workflows = if may_owe { required::owed(&task).await } else { Vec::new() };
        let target_failures = target_failures::of(&task).await?;
        cards.push(build(engine, caller, task.record(), &around, owed_workflows, target_failures));
    }
    Ok(cards)
}

fn build(
    engine: &Engine,
    caller: &Caller,
    record: &TaskRecord,
    around: &Surroundings,
    owed_workflows: Vec<String>,
    target_failures: Vec<TargetFailure>,
) -> Task {
    let Surroundings { members, team, ties, attempts, awaited, raised_budgets } = around;
    let actor = caller.actor_on(record);
    let state = &record.state;
    let Member { agent, model, effort, runner, permissions, .. } = as_member(&record.assignment, members);
    let Takeoff { waiting_for, reason: waits_because, .. } = ties.takeoff(record);
    let attempts = attempts.get(&record.card_number()).map_or(&[][..], Vec::as_slice);
    let rivals = || attempts.iter().filter(|other| record.is_card() && other.key != record.key);
    let mut run = TurnView::new(&record.turn, engine.turns.report(&AgentSlot::Owner(record.key)));
    let runner_wait = engine.sites.wait_of(record.key);
    if run.activity.is_some() && runner_wait.is_some() {
        run.activity.clone_from(&runner_wait);
    }
    let reviewer_runs: Vec<_> = (record.teamwork.reviews.iter())
        .map(|it| ReviewerView {
            name: it.name.clone(),
            run: TurnView::new(
                &it.status,
                engine.turns.report(&AgentSlot::Reviewer(record.key, it.name.clone())),
            ),
        })
        .collect();
    let steps = if record.workflows.is_running() { engine.turns.steps_of(record.key) } else { Vec::new() };
    let answer = engine.turns.report(&AgentSlot::Answer(record.key));
    for theirs in
        reviewer_runs.iter().map(|it| &it.run).chain(steps.iter().map(|it| &it.run)).chain([&answer])
    {
        run.permissions.extend(theirs.permissions.iter().cloned());
        run.silent_since = run.silent_since.or(theirs.silent_since);
    }
    let starts_itself = record.waits_to_start();

    let open_conflicts = open_conflicts(record);
    let Forecast { behind, conflicts } = engine
        .repos
        .get(record.project)
        .filter(|_| state.is_open())
        .map(|it| it.forecaster.of(record.number))
        .unwrap_or_default()
        .with_open(&open_conflicts);
    let question = team.question_about(record).filter(|_| state.is_open());
    let situation = Situation {
        asks_permission: !run.permissions.is_empty(),
        is_silent: run.silent_since.is_some(),
        is_before_the_lead: team.is_before_the_lead(record.number),
        has_question: question.is_some(),
        asks_the_person: state.status() == Status::InProgress && team.asked_by_owner(record) == Some(PERSON),
        is_awaited: awaited.contains(&record.number),
        has_open_blockers: !waiting_for.is_empty(),
        has_conflicts: !conflicts.is_empty(),
        lacks_required_workflow: !owed_workflows.is_empty(),
        target_needs_a_fix: target_failures.iter().any(TargetFailure::needs_a_fix),
        is_following: record.revision.is_some() && ties.stacks.is_moving(record),
        waits_for_its_stack: waits_for_its_stack(record, &ties.stacks),
        has_attempts_under_way: record.is_card()
            && record.is_contending()
            && rivals().chain([record]).any(|it| it.is_busy() || it.waits_to_start()),
    };
    let moves = (Column::ALL.into_iter().filter(|to| *to != state.column()))
        .filter_map(|to| Some(Move { to, action: record.action_for_move(to, &actor, &waiting_for).ok()? }))
        .collect();
    Task {
        id: record.number,
        uuid: record.uuid.clone(),
        project: record.project,
        title: record.title.clone(),
        description: record.description.clone(),
        labels: record.labels.clone(),
        position: record.position,
        status: state.status(),
        review_state: state.review,
        column: state.column(),
        owner: record.assignment.owner.clone(),
        agent: Some(agent).filter(|agent| !agent.is_empty()),
        model,
        effort,
        runner,
        runner_wait,
        permissions,
        own_permissions: record.assignment.permissions,
        plan: record.assignment.plan,
        usage: rivals().fold(record.usage, |sum, other| sum.and(other.usage)),
        raised_budget: raised_budgets.get(&record.card_number().to_string()).copied().unwrap_or_default(),
        reviewers: state.reviewers.clone(),
        reviewer_runs,
        review_rounds: record.teamwork.review_rounds,
        approved_by: state.approvals.clone(),
        waits_for_person: state.waits_for_person.clone(),
        blocked_by: ties
            .links_of(record)
            .map(|link| link.blocker)
            .filter(|it| Some(*it) != record.stack.on)
            .collect(),
        waiting_for,
        waits_because,
        on: ties.stacks.supports(record).first().map(|lower| lower.number).filter(|_| state.is_open()),
        stack: stack_of(record, &ties.stacks),
        attempts: attempts_of(record, attempts),
        goal: record.goal,
        starts_itself,
        needs_clarification: question.map(|question| question.to.clone()),
        target: record.target.clone(),
        branch: record.workspace.branch.clone(),
        worktree: record.workspace.worktree.as_ref().map(|location| location.path.clone()),
        revision: record.revision.filter(|number| *number != RevisionNumber::START),
        merged_commit: state.merged_commit().cloned(),
        closed: state.ending == Some(Ending::Closed),
        counts: record.counts,
        lines_to_read: (record.workspace.to_read.as_ref().map(|known| known.lines))
            .filter(|lines| *lines < record.counts.additions + record.counts.deletions),
        sent_back: record.sent_back,
        missing: record.workspace.missing.clone(),
        too_large: record.workspace.too_large.clone().filter(|_| state.is_open()),
        setup: record.checks.setup.clone(),
        ports: record.workspace.ports.clone(),
        checks: record.checks.run.as_ref().map(|run| run.result.clone()),
        target_failures,
        audit: record.checks.audit,
        evidence: record.checks.evidence.as_ref().map(|run| run.glance.clone()),
        dependencies: record.checks.dependencies.clone(),
        workflow: record.workflows.latest.clone(),
        owed_workflows,
        workflow_risks: record.workflows.unfixed_findings(),
        behind,
        started_behind: record.merge.started_behind.clone().filter(|_| state.status() == Status::InProgress),
        conflicts,
        open_conflicts,
        merging: record.merge.request.as_ref().map(|request| request.status.clone()),
        pull_request: record.merge.open_pull_request().cloned(),
        request: request_of(record),
        issue: record.forge.issue.clone(),
        landed: record.merge.landed.clone(),
        refused_merge: record.merge.refused_merge.clone().filter(|_| record.merge.problem.is_some()),
        merge_problem: record.merge.problem.clone(),
        activity: record.activity(&situation),
        attention: record.attention(&situation),
        remedy: record.remedy(&situation),
        actions: record.offered_actions(&actor, &situation),
        moves,
        run,
        created_at: record.created_at,
        updated_at: record.updated_at,
    }
}

pub(crate) async fn of(task: &TaskHandle<'_>, caller: &Caller) -> Result<Task> {
    let around = Surroundings::of_one(task.engine, task).await?;
    Ok(build(
        task.engine,
        caller,
        task,
        &around,
        required::owed(task).await,
        target_failures::of(task).await?,
    ))
}

/// The card of a task that was just added, with no owner, goal, blocker or work. Nothing else bears on it yet.
pub(super) fn of_new_and_unlinked(task: &TaskHandle<'_>, caller: &Caller) -> Task {
    build(task.engine, caller, task, &Surroundings::default(), Vec::new(), Vec::new())
}
