//! Which of the waiting agents get to run, within the limits of their project and their member.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use muster_api::{Member, RunState, Timestamp};
use muster_domain::ProjectId;
use muster_store::{TaskKey, TaskRecord};

use crate::run::Seat;
use crate::{Caller, Engine, Result, config};

struct Limits {
    agents: usize,
    members: Vec<Member>,
}

/// Each project's, read once in a pass and only if something of its is waiting.
#[derive(Default)]
struct LimitsByProject(HashMap<ProjectId, Limits>);

impl LimitsByProject {
    async fn of(&mut self, engine: &Engine, project: ProjectId) -> Result<&Limits> {
        Ok(match self.0.entry(project) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let config =
                    config::read(&engine.project(&Caller::Person, project).await?.path).unwrap_or_default();
                slot.insert(Limits {
                    agents: config.limits.agents_at_once.get() as usize,
                    members: engine.store.members(project).await?,
                })
            }
        })
    }
}

impl Limits {
    fn tasks_for(&self, name: &str) -> usize {
        self.members.iter().find(|member| member.name == name).map_or(1, |member| member.max_tasks as usize)
    }
}

impl Engine {
    /// Desks go first and reviewers next, since others wait for them. Returns how long it is until a rate limit ends.
    pub(super) async fn launch_what_fits(&self, due: &[TaskRecord]) -> Result<Option<Duration>> {
        let (now, mut waiting) = (muster_store::now(), Vec::new());
        for (project, name, desk) in self.store.busy_desks().await? {
            let is_queued = desk.standing.state == RunState::Queued;
            waiting.extend(
                is_queued.then(|| {
                    (project, Seat::Desk(project, name.clone()), Some(name), desk.standing.resume_at)
                }),
            );
        }
        for task in due.iter().filter(|task| task.gates.is_in_workflow() && !task.gates.is_setting_up()) {
            self.launch(task.project, Seat::Workflow(task.key), None);
        }
        for task in due.iter().filter(|task| task.is_settled() && !task.teamwork.is_unannounced) {
            for review in
                task.teamwork.reviews.iter().filter(|review| review.standing.state == RunState::Queued)
            {
                let seat = Seat::Reviewer(task.key, review.name.clone());
                waiting.push((task.project, seat, Some(review.name.clone()), review.standing.resume_at));
            }
        }
        for task in due.iter().filter(|task| task.is_ready_to_run(Timestamp::MAX)) {
            waiting.push((
                task.project,
                Seat::Owner(task.key),
                task.assignment.owner.clone(),
                task.assignment.resume_at,
            ));
        }

        let (paused, ready): (Vec<_>, Vec<_>) =
            waiting.into_iter().partition(|(.., resume_at)| *resume_at > Some(now));
        let mut limits = LimitsByProject::default();
        for (project, seat, member, _) in ready {
            let limits = limits.of(self, project).await?;
            let is_free = |name: &String| {
                seat.task().is_none() || self.runs.load_of(project, name) < limits.tasks_for(name)
            };
            if self.runs.working_in(project) < limits.agents && member.as_ref().is_none_or(is_free) {
                self.launch(project, seat, member);
            }
        }
        Ok(paused
            .into_iter()
            .filter_map(|(.., resume_at)| resume_at)
            .min()
            .map(|at| Duration::from_millis(at.abs_diff(now))))
    }

    /// A task starts only when it can be worked on, so that it begins from the target as it is then.
    pub(super) async fn tasks_to_start(&self, due: &[TaskRecord]) -> Result<Vec<TaskKey>> {
        let mut busy: Vec<_> =
            due.iter().filter(|task| task.run_state.is_busy() || task.gates.is_in_workflow()).collect();
        let (mut limits, mut starting) = (LimitsByProject::default(), Vec::new());
        for task in due.iter().filter(|task| task.waits_to_start()) {
            let limits = limits.of(self, task.project).await?;
            let others = || busy.iter().filter(|other| other.project == task.project);
            let is_free = |name: &String| {
                others().filter(|it| it.assignment.owner.as_ref() == Some(name)).count()
                    < limits.tasks_for(name)
            };
            let working =
                others().filter(|other| self.runs.report(&Seat::Owner(other.key)).permissions.is_empty());
            if working.count() >= limits.agents || !task.assignment.owner.as_ref().is_none_or(is_free) {
                continue;
            }
            let links = self.store.dependencies(task.project, Some(task.key)).await?;
            if !links.iter().any(|link| link.task == task.number && link.blocker_is_open) {
                busy.push(task);
                starting.push(task.key);
            }
        }
        Ok(starting)
    }
}
