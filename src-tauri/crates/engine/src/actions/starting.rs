//! Setting an agent to work on a task: starting it, sending follow-ups, approving its plan and handing it over.

use muster_api::{CommentKind, HandOver, JobState, NewRun, Speech, Start};
use muster_domain::history::Happening;
use muster_domain::lifecycle::{Action, Status};
use muster_domain::stack::{Stacks, Takeoff};
use muster_domain::task::Assignment;
use muster_domain::{Refusal, TaskNumber, naming};
use muster_store::CommentRecord;

use crate::base::prompts;
use crate::exec::agents::require_runnable;
use crate::exec::workers::{Worker, as_member};
use crate::exec::{agents, workers};
use crate::forge::upstream;
use crate::ledger::required;
use crate::project::stacks::Ties;
use crate::review::inherited;
use crate::task::LockedTask;
use crate::turns::logs;
use crate::workflow::beginning;
use crate::workspace::ground::Ground;
use crate::workspace::{supplies, worktrees};
use crate::{Error, Result};

pub(super) async fn start(task: &mut LockedTask<'_>, Start { manual, worker: choice }: Start) -> Result<()> {
    task.permit(Action::Start)?;
    let is_under_way = task.state.status() == Status::InProgress;
    task.require_goals_leave().await?;
    if task.is_started_already() {
        return Ok(());
    }
    if choice.permissions.is_some() || choice.runner.is_some() || choice.plan_first == Some(false) {
        task.require_person("set what an agent may do")?;
    }

    if manual && choice.agent.is_some() {
        return Err(Error::invalid("a manual start has no agent", "Leave out one of the two."));
    }

    let (stacks, blockers) = take_off(task).await?;
    task.begin_start(manual, blockers)?;
    let mut assignment = task.assignment.clone();
    workers::reassign(task.engine, task.project.id, &mut assignment, None, choice).await?;
    task.choose_worker(assignment);
    let worker = if manual { None } else { Some(installed_worker(task).await?) };

    task.confirm_start(worker.map(|worker| worker.agent.name));
    let builder = required::builder(task).filter(|_| !manual && !is_under_way);
    if builder.is_none() {
        task.wake();
    }
    if task.revision.is_none() {
        let ground = Ground::under(task, &stacks).await?;
        if ground.layers.is_empty() {
            upstream::warn_if_behind(task, &ground.commit)?;
        }
        task.set_footing(ground.footing());
        inherited::record(task, &stacks).await?;
        worktrees::begin_work_at(task, ground.commit.clone(), ground.commit).await?;
    } else if task.checks.setup.as_ref().is_some_and(|setup| setup.state == JobState::Failed) {
        let worktree = worktrees::ensure(task, &task.newest_revision().await?).await?;
        supplies::supply(task, &worktree);
    }
    match builder {
        Some(workflow) => {
            beginning::begin(task, NewRun { workflow: workflow.name.to_owned(), ..NewRun::default() })
                .await
                .map(drop)
        }
        None => task.save().await,
    }
}

/// Builds the task on its blockers, if it may start on their work. Returns its stacks, and the blockers that must end first.
pub(super) async fn take_off(task: &mut LockedTask<'_>) -> Result<(Stacks, Vec<TaskNumber>)> {
    let mut ties = Ties::of_one(task.engine, task).await?;
    ties.rules.is_by_hand = task.actor().is_person();
    let Takeoff { waiting_for, reason, blockers_in_base } = ties.takeoff(task);
    if let Some(reason) = reason {
        return Err(Refusal::NotReadyBelow(reason).into());
    }
    task.start_on_blockers(blockers_in_base);
    Ok((ties.stacks, waiting_for))
}

pub(super) async fn follow_up(task: &mut LockedTask<'_>, text: &str, attachments: &[u32]) -> Result<()> {
    let text = accept_follow_up(task, text).await?;
    let (store, key) = (&task.engine.store, task.key);
    let typed = text.trim().strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
    let is_command =
        store.slash_commands(key).await?.iter().any(|command| Some(command.name.as_str()) == typed);

    let mut tx = store.begin().await?;
    if is_command {
        tx.add_slash_command(key, text.trim()).await?;
        task.receive_slash_command();
    } else {
        tx.settle_questions_about(task.project.id, task.number).await?;
        task.receive_follow_up(prompts::follow_up(&text));
    }
    let comment = CommentRecord::new(CommentKind::FollowUp, task.actor().name(), text.clone(), task.revision);
    let comment = tx.add_comment(key, &comment).await?;
    for id in attachments {
        if !tx.show_with(key, *id, comment).await? {
            return Err(Error::UnknownAttachment(*id));
        }
    }
    task.note(Happening::Commented { comment });
    task.commit(tx).await?;
    logs::said_to_owner(task, Speech::Message, &text);
    Ok(())
}

/// Checks that a follow-up may be sent, and returns its validated text.
pub(super) async fn accept_follow_up(task: &LockedTask<'_>, text: &str) -> Result<String> {
    task.permit_follow_up()?;
    installed_worker(task).await?;
    Ok(naming::text("the message", text)?)
}

pub(super) async fn approve_plan(task: &mut LockedTask<'_>) -> Result<()> {
    let comments = task.engine.store.comments(task.key).await?;
    let plan = comments.iter().rfind(|(_, comment)| comment.kind == CommentKind::Plan);
    task.accept_plan(prompts::plan_approved(plan.map_or("", |(_, plan)| &plan.text)))?;
    task.save().await
}

pub(super) async fn hand_over(task: &mut LockedTask<'_>, to: HandOver) -> Result<()> {
    let assignment = assignment_after(task, &to).await?;
    let message = naming::optional_text("the message", to.message.as_deref())?;
    task.hand_over_to(assignment)?;
    let agent = workers::of_task(task).await?.member.name;
    task.note_move(Happening::HandedOver { agent });
    logs::said_to_owner(task, Speech::HandOver, "");
    match message {
        Some(message) => follow_up(task, &message, &[]).await,
        None => {
            task.wake();
            let mut tx = task.engine.store.begin().await?;
            tx.settle_questions_about(task.project.id, task.number).await?;
            task.commit(tx).await
        }
    }
}

/// The task's assignment after a hand-over. The new agent begins its own conversation, even on the same program.
pub(super) async fn assignment_after(
    task: &LockedTask<'_>,
    HandOver { owner, worker, .. }: &HandOver,
) -> Result<Assignment> {
    task.permit_handing_over()?;
    if owner.is_none() && worker.agent.is_none() {
        return Err(Error::invalid("nobody is named to take the task", "Name a member or an agent."));
    }
    let Assignment { permissions, plan, .. } = task.assignment;
    let runner = task.assignment.runner.clone().filter(|_| owner.is_none());
    let mut assignment = Assignment {
        permissions: permissions.filter(|_| owner.is_none()),
        runner,
        plan,
        ..Assignment::default()
    };
    workers::reassign(task.engine, task.project.id, &mut assignment, owner.clone(), worker.clone()).await?;
    let members = task.engine.store.members(task.project.id).await?;
    let member = as_member(&assignment, &members);
    let agent = agents::find(task.engine, &member.agent).await?;
    require_runnable(task.engine, &task.project, &agent, member.runner.as_deref()).await?;
    Ok(assignment)
}

async fn installed_worker(task: &LockedTask<'_>) -> Result<Worker> {
    let worker = workers::of_task(task).await?;
    require_runnable(task.engine, &task.project, &worker.agent, worker.member.runner.as_deref()).await?;
    Ok(worker)
}

pub(super) async fn start_when_ready(task: &mut LockedTask<'_>) -> Result<()> {
    if !task.is_delegated() {
        return Err(Error::NoAgent);
    }
    task.start_when_ready()?;
    task.save().await
}
