//! Which of the waiting agents get to run, within the limits of their project, their member and their runner.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use muster_api::{Member, Timestamp, TurnState};
use muster_domain::ProjectId;
use muster_domain::task::{TaskKey, TaskRecord};

use crate::exec::workers::as_member;
use crate::live::slot::AgentSlot;
use crate::project::stacks::Ties;
use crate::project::{config, lookup};
use crate::startup::recovery;
use crate::team::desk;
use crate::turns::ending::LONGEST_SLEEP;
use crate::turns::{answer, owner, reviewer};
use crate::workflow::driver;
use crate::{Engine, Result};

struct Limits {
    agents: usize,
    members: Vec<Member>,
}

/// Each project's limits, read once in a pass and only if the project has something waiting.
#[derive(Default)]
struct LimitsByProject(HashMap<ProjectId, Limits>);

impl LimitsByProject {
    async fn of(&mut self, engine: &Engine, project: ProjectId) -> Result<&Limits> {
        Ok(match self.0.entry(project) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let config =
                    config::read(engine, &lookup::project_by_id(engine, project).await?).unwrap_or_default();
                slot.insert(Limits {
                    agents: config.limits.agents_at_once.get() as usize,
                    members: engine.store.members(project).await?,
                })
            }
        })
    }
}

impl Limits {
    fn runner_for(&self, slot: &AgentSlot, member: Option<&str>, due: &[TaskRecord]) -> Option<String> {
        match slot {
            AgentSlot::Owner(key) | AgentSlot::Answer(key) => {
                as_member(&due.iter().find(|task| task.key == *key)?.assignment, &self.members).runner
            }
            _ => self.members.iter().find(|it| Some(it.name.as_str()) == member)?.runner.clone(),
        }
    }

    fn tasks_for(&self, name: &str) -> usize {
        self.members.iter().find(|member| member.name == name).map_or(1, |member| member.max_tasks as usize)
    }
}

/// Desks go first and reviewers next, since others wait for them. Returns how long it is until a rate limit ends.
pub(super) async fn launch_what_fits(engine: &Engine, due: &[TaskRecord]) -> Result<Option<Duration>> {
    let now = muster_store::now();
    let mut waiting = Vec::new();
    for (project, name, desk) in engine.store.busy_desks().await? {
        if desk.status.state == TurnState::Queued {
            waiting.push((
                project,
                AgentSlot::Desk(project, name.clone()),
                Some(name),
                desk.status.resume_at,
            ));
        }
    }
    for task in due.iter().filter(|task| task.workflows.is_running() && !task.checks.is_setting_up()) {
        launch(engine, task.project, AgentSlot::Workflow(task.key), None, None);
    }
    // The person is waiting for an answer, so it doesn't queue behind its member's other tasks.
    for task in due.iter().filter(|task| !task.teamwork.unanswered.is_empty()) {
        waiting.push((task.project, AgentSlot::Answer(task.key), None, None));
    }
    // Reviewers are given the evidence, so they wait for it.
    let is_ready_for_review = |task: &&TaskRecord| {
        task.is_settled() && !task.teamwork.is_unannounced && task.checks.active_evidence().is_none()
    };
    for task in due.iter().filter(is_ready_for_review) {
        for review in task.teamwork.reviews.iter().filter(|review| review.status.state == TurnState::Queued) {
            let slot = AgentSlot::Reviewer(task.key, review.name.clone());
            waiting.push((task.project, slot, Some(review.name.clone()), review.status.resume_at));
        }
    }
    for task in due.iter().filter(|task| task.is_ready_to_run(Timestamp::MAX)) {
        waiting.push((
            task.project,
            AgentSlot::Owner(task.key),
            task.assignment.owner.clone(),
            task.turn.resume_at,
        ));
    }

    let (paused, ready): (Vec<_>, Vec<_>) =
        waiting.into_iter().partition(|(.., resume_at)| *resume_at > Some(now));
    let mut limits = LimitsByProject::default();
    let runners = if ready.is_empty() { Vec::new() } else { engine.store.runners().await? };
    for (project, slot, member, _) in ready {
        let limits = limits.of(engine, project).await?;
        let runner = limits.runner_for(&slot, member.as_deref(), due);
        let settings = runners.iter().find(|it| Some(&it.name) == runner.as_ref());
        if settings.is_some_and(|it| engine.turns.load_on(&it.name) >= it.agents_at_once()) {
            continue;
        }
        let is_free = |name: &String| {
            slot.task().is_none() || engine.turns.load_of(project, name) < limits.tasks_for(name)
        };
        if engine.turns.working_in(project) < limits.agents && member.as_ref().is_none_or(is_free) {
            launch(engine, project, slot, member, runner);
        }
    }
    Ok(paused
        .into_iter()
        .filter_map(|(.., resume_at)| resume_at)
        .min()
        .map(|at| Duration::from_millis(at.abs_diff(now)).min(LONGEST_SLEEP)))
}

/// A task starts only when it can be worked on, so that it begins from the target as it is then.
pub(super) async fn tasks_to_start(engine: &Engine, due: &[TaskRecord]) -> Result<Vec<TaskKey>> {
    let mut busy: Vec<_> =
        due.iter().filter(|task| task.turn.state.is_busy() || task.workflows.is_running()).collect();
    let mut limits = LimitsByProject::default();
    let waiting = Vec::from_iter(due.iter().filter(|task| task.waits_to_start()));
    let mut ties = HashMap::new();
    let mut starting = Vec::new();
    for &task in &waiting {
        let limits = limits.of(engine, task.project).await?;
        let others = || busy.iter().filter(|other| other.project == task.project);
        let is_free = |name: &String| {
            others().filter(|it| it.assignment.owner.as_ref() == Some(name)).count() < limits.tasks_for(name)
        };
        let working =
            others().filter(|other| engine.turns.report(&AgentSlot::Owner(other.key)).permissions.is_empty());
        if working.count() >= limits.agents || !task.assignment.owner.as_ref().is_none_or(is_free) {
            continue;
        }
        if let Entry::Vacant(slot) = ties.entry(task.project) {
            let of_project =
                waiting.iter().filter(|other| other.project == task.project).map(|&other| other.clone());
            slot.insert(Ties::of_several(engine, task.project, &Vec::from_iter(of_project)).await?);
        }
        if ties[&task.project].takeoff(task).waiting_for.is_empty() {
            busy.push(task);
            starting.push(task.key);
        }
    }
    Ok(starting)
}

/// Does nothing if the slot is taken.
fn launch(
    engine: &Engine,
    project: ProjectId,
    slot: AgentSlot,
    member: Option<String>,
    runner: Option<String>,
) {
    let Some(run) = engine.turns.begin(project, &slot, member, runner, engine.stopping.child_token()) else {
        return;
    };
    engine.spawn(|engine| async move {
        let _ending = engine.turns.end_on_drop(&slot);
        let work = async {
            match &slot {
                AgentSlot::Owner(task) => owner::run(&engine, *task, &run).await,
                AgentSlot::Reviewer(task, name) => reviewer::run(&engine, *task, name, &run).await,
                AgentSlot::Answer(task) => answer::run(&engine, *task, &run).await,
                AgentSlot::Desk(project, name) => desk::run(&engine, *project, name, &run).await,
                AgentSlot::Workflow(task) => driver::drive(&engine, *task, &run).await,
                AgentSlot::Step(..) => unreachable!("a step is started by its workflow"),
            }
        };
        if let Err(error) = recovery::catch_panic(work).await {
            tracing::error!(?slot, %error, "could not record an agent's run");
            recovery::recover_slot(&engine, &slot, &run.cancel).await;
        }
    });
}
