//! Starting a task with several agents at once.

use muster_api::{NewAttempts, Task, WorkerChoice};
use muster_domain::Refusal;
use muster_domain::actor::Actor;
use muster_domain::history::Happening;
use muster_domain::runner::LOCAL;
use muster_domain::task::{self as rules, Assignment};
use uuid::Uuid;

use crate::actions::{automatic, starting};
use crate::board::cards;
use crate::exec::{agents, workers};
use crate::task::{LockedTask, TaskHandle};
use crate::workspace::attachments;
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

/// All the attempts are stored at once, and marked to start by themselves, so a crash here loses none.
#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn start(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    NewAttempts { workers }: NewAttempts,
) -> Result<Task> {
    let mut card = task::lock(engine, caller, address).await?;
    card.permit_attempts(workers.len())?;
    let mut assignments = Vec::new();
    for worker in workers {
        assignments.push(assignment_for(&card, worker).await?);
    }
    let (_, blockers) = starting::take_off(&mut card).await?;
    if !blockers.is_empty() {
        return Err(Refusal::Blocked(blockers).into());
    }
    let attached = attachments::list(&card, false).await?;

    let (before, since) = (card.record().clone(), muster_store::now());
    let mut keys = vec![card.key];
    let mut tx = engine.store.begin().await?;
    for (number, assignment) in (1..).zip(assignments) {
        if number == 1 {
            card.become_attempt(&before, number, assignment, since);
            continue;
        }
        let (uuid, text) = (Uuid::new_v4().to_string(), (before.title.as_str(), before.description.as_str()));
        let mut attempt = rules::Task::new(
            tx.add_task(before.project, &uuid, text, &before.target, &assignment).await?,
            Actor::Person,
        );
        attempt.become_attempt(&before, number, assignment, since);
        tx.save_task(&attempt).await?;
        tx.record(Some(before.project), Some(attempt.number), caller.name(), &Happening::Created).await?;
        keys.push(attempt.key);
        let attempt = TaskHandle::new(engine, card.project.clone(), Actor::Person, attempt.record().clone());
        attachments::copy_to(&attempt, &mut tx, &attached).await?;
    }
    card.commit(tx).await?;
    drop(card);

    for key in keys {
        automatic::start_as(task::lock_by_key(engine, caller, key).await?).await?;
    }
    cards::show(engine, caller, address).await
}

/// An attempt has no owner, since a member's messages could not tell the attempts apart. It may do what the task may.
async fn assignment_for(card: &LockedTask<'_>, worker: WorkerChoice) -> Result<Assignment> {
    let (engine, project) = (card.engine, card.project.id);
    let usual = workers::as_member(&card.assignment, &engine.store.members(project).await?);
    let mut assignment = Assignment {
        permissions: Some(usual.permissions),
        plan: card.assignment.plan,
        runner: usual.runner,
        ..Assignment::default()
    };
    workers::reassign(engine, project, &mut assignment, None, worker).await?;
    let Some(agent) = &assignment.agent else {
        return Err(Error::invalid(
            "an attempt has no agent",
            "Name one for each, from `muster agent list`.",
        ));
    };
    let runner = assignment.runner.as_deref().filter(|name| *name != LOCAL);
    agents::require_runnable(engine, &card.project, &agents::find(engine, agent).await?, runner).await?;
    Ok(assignment)
}
