//! Goals: the person sets one, the lead plans its tasks, and the lead is told when they have ended. Their rules are in
//! [`muster_domain::goal`].
//!
//! A goal has no lock. Whatever changes one begins a transaction first and reads its situation then, and since the store
//! has one writer, nothing can change in between.

use muster_api::{Goal, GoalState, Member, NewGoal, Speech};
use muster_domain::actor::{PERSON, Role, SYSTEM};
use muster_domain::goal::{self, GoalSituation, LeadCall};
use muster_domain::history::Happening;
use muster_domain::task::TaskRecord;
use muster_domain::team::Team;
use muster_domain::{GoalId, ProjectId, naming};
use muster_store::{Delivery, GoalWithTasks, OutgoingMessage};

use crate::exec::agents;
use crate::exec::agents::require_runnable;
use crate::project::{config, lookup, mail, roster};
use crate::turns::logs::{self, Words};
use crate::{Caller, Engine, Error, Result, task};

#[tracing::instrument(skip_all)]
pub async fn list(engine: &Engine, caller: &Caller, project: ProjectId) -> Result<Vec<Goal>> {
    lookup::project(engine, caller, project).await?;
    let team = roster::team(engine, project).await?;
    Ok(engine.store.goals(project).await?.into_iter().map(|goal| view(goal, &team)).collect())
}

#[tracing::instrument(skip_all)]
pub async fn find(engine: &Engine, caller: &Caller, project: ProjectId, id: GoalId) -> Result<Goal> {
    lookup::project(engine, caller, project).await?;
    let team = roster::team(engine, project).await?;
    Ok(view(stored(engine, project, id).await?, &team))
}

#[tracing::instrument(skip_all)]
pub async fn ask(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    NewGoal { text, plan_only, target }: NewGoal,
) -> Result<Goal> {
    caller.require_person("set the team a goal")?;
    let text = naming::text("the goal", &text)?;
    let board = lookup::project(engine, caller, project).await?;
    let lead = roster::lead(engine, project).await?.ok_or(Error::NoLead)?;
    require_runnable(engine, &board, &agents::find(engine, &lead.agent).await?, lead.runner.as_deref())
        .await?;

    let target = naming::optional_text("the branch", target.as_deref())?;
    if let Some(branch) = &target {
        let usual = config::usual_target(engine, &board);
        engine.repos.open(&board)?.git(|git| match git.optional_tip(branch)? {
            Some(_) => Ok(()),
            None => git.create_branch(branch, &git.tip(&usual)?),
        })?;
    }

    let mut tx = engine.store.begin().await?;
    let id = tx.add_goal(project, &text, plan_only, target.as_deref()).await?;
    let sent = mail::deliver(engine, &mut tx, project, summons(PERSON, &lead, id, text)).await?;
    tx.record(Some(project), None, PERSON, &Happening::GoalsChanged).await?;
    tx.commit().await?;
    let words = Words { from: PERSON, to: &lead.name, speech: Speech::Message, text: &sent.text };
    words.log_as_heard(&logs::of_desk(engine, project, &lead.name, 0));
    find(engine, caller, project, id).await
}

/// The goal as it is now, with what is around it.
pub(crate) async fn load(
    engine: &Engine,
    project: ProjectId,
    id: GoalId,
) -> Result<(goal::Goal, GoalSituation)> {
    let GoalWithTasks { record, tally, .. } = stored(engine, project, id).await?;
    Ok((goal::Goal::new(record), roster::team(engine, project).await?.around_goal(id, tally)))
}

/// Moves on each goal that is due to move by itself: to its end, or back to the lead.
pub(crate) async fn follow_all(engine: &Engine) -> Result<()> {
    for GoalWithTasks { record, tally, .. } in engine.store.live_goals(None).await? {
        let (project, id) = (record.project, record.id);
        // A goal whose tasks are under way has nothing to do, and the team need not be read for it.
        let is_under_way = record.state != GoalState::Planning && tally.open > 0;
        if !is_under_way && is_due(engine, project, id).await? {
            follow(engine, project, id).await?;
        }
    }
    Ok(())
}

/// Whether the scheduler is about to move the goal on.
pub(crate) async fn is_due(engine: &Engine, project: ProjectId, id: GoalId) -> Result<bool> {
    let (goal, around) = load(engine, project, id).await?;
    let mut followed = goal.clone();
    Ok(followed.follow(&around).is_some() || followed != goal)
}

async fn follow(engine: &Engine, project: ProjectId, id: GoalId) -> Result<()> {
    let mut tx = engine.store.begin().await?;
    let (_, around) = load(engine, project, id).await?;
    let call = tx.change_goal(id, SYSTEM, |goal| goal.follow(&around)).await?;
    if let Some((call, lead)) = call.zip(roster::lead(engine, project).await?) {
        let text = match call {
            LeadCall::Plan => format!("Goal {id} has no finished plan. Go on with it."),
            LeadCall::Report => format!("Every task of goal {id} has ended."),
        };
        mail::deliver(engine, &mut tx, project, summons(SYSTEM, &lead, id, text)).await?;
    }
    Ok(tx.commit().await?)
}

/// Lets each pending task start itself. Call it before the goal is stored as started, so that none of them is seen
/// standing still in between.
pub(crate) async fn release_tasks(engine: &Engine, project: ProjectId, id: GoalId) -> Result<()> {
    let members = engine.store.members(project).await?;
    let mut tasks = engine.store.tasks_of(id).await?;
    tasks.retain(|task| task.state.is_open());
    for index in 0..tasks.len() {
        let mut task = task::lock_own(engine, tasks[index].key).await?;
        if task.join_started_goal(least_loaded(&members, &tasks)) {
            task.save().await?;
            tasks[index] = task.record().clone();
        }
    }
    Ok(())
}

/// For a task that had ended, and is open again.
pub(crate) async fn task_has_returned(engine: &Engine, task: &TaskRecord) -> Result<()> {
    let Some(id) = task.goal.filter(|_| task.state.is_open()) else { return Ok(()) };
    let mut tx = engine.store.begin().await?;
    tx.change_goal(id, SYSTEM, goal::Goal::task_has_returned).await?;
    Ok(tx.commit().await?)
}

pub(crate) fn view(GoalWithTasks { record, tasks, tally }: GoalWithTasks, team: &Team) -> Goal {
    Goal {
        activity: record.activity(&team.around_goal(record.id, tally)),
        report: if record.state == GoalState::Done { record.report } else { record.plan.clone() },
        id: record.id,
        project: record.project,
        text: record.text,
        state: record.state,
        plan_only: record.plan_only,
        target: record.target,
        tasks,
        plan: record.plan,
        created_at: record.created_at,
    }
}

async fn stored(engine: &Engine, project: ProjectId, id: GoalId) -> Result<GoalWithTasks> {
    engine.store.goal(project, id).await?.ok_or(Error::UnknownGoal(id))
}

/// A message that wakes the lead for a turn about the goal.
fn summons(from: &str, lead: &Member, goal: GoalId, text: String) -> OutgoingMessage {
    OutgoingMessage {
        from: from.to_owned(),
        to: lead.name.clone(),
        text,
        goal: Some(goal),
        delivery: Delivery::Wake,
        ..OutgoingMessage::default()
    }
}

/// The developer with the fewest of `tasks`, or the lead if the team has no developer.
fn least_loaded(members: &[Member], tasks: &[TaskRecord]) -> Option<String> {
    let load = |member: &Member| {
        tasks.iter().filter(|task| task.assignment.owner.as_ref() == Some(&member.name)).count()
    };
    let writers = members.iter().filter(|member| member.role != Role::Reviewer);
    writers.min_by_key(|member| (member.role == Role::Lead, load(member))).map(|member| member.name.clone())
}
