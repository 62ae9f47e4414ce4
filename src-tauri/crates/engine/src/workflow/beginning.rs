//! Beginning a run: what it is told, and who plays its roles.

use jiff::Zoned;
use muster_api::{Member, NewRun, RunGlance};
use muster_domain::actor::Role;
use muster_domain::lifecycle::Status;
use muster_domain::workflow::{Outcome, Progress, RunBrief, RunEnding, Workflow, WorkflowConfig};
use muster_domain::{RunId, naming};
use muster_store::{Casting, Player};
use muster_system::physical_memory;

use crate::base::prompts;
use crate::exec::agents::require_runnable;
use crate::exec::{agents, runners, workers};
use crate::ledger::progress;
use crate::ledger::runs::named;
use crate::task::{LockedTask, TaskHandle};
use crate::{Error, Result};

/// Records a new run and saves the task. The scheduler then starts the run.
pub(crate) async fn begin(task: &mut LockedTask<'_>, new: NewRun) -> Result<RunId> {
    let workflow = named(&new.workflow)?;
    let config = task.config()?.workflow;
    let casting = cast(task, workflow, &new).await?;
    if task.workflows.latest.as_ref().is_some_and(|run| run.asks) {
        progress::end_latest_run(task, RunEnding::new(Outcome::Stopped, "Another run took its place."))
            .await?;
    }
    let brief = RunBrief {
        config: WorkflowConfig {
            max_rounds: new.max_rounds.unwrap_or(config.max_rounds),
            max_iterations: new.max_iterations.unwrap_or(config.max_iterations),
            confidence_threshold: new.confidence_threshold.unwrap_or(config.confidence_threshold),
            fix_impact_limit: new.fix_impact_limit.unwrap_or(config.fix_impact_limit),
            ..config
        },
        request: format!("{}\n\n{}", prompts::title_of(task), prompts::description_of(task))
            .trim_end()
            .to_owned(),
        is_built: task.state.status() == Status::Completed,
        is_hotfix: new.hotfix,
        whole_project: new.whole_project,
        memory: tokio::task::block_in_place(physical_memory),
    };
    let mut tx = task.engine.store.begin().await?;
    let day = Zoned::now().strftime("%Y/%m/%d").to_string();
    let run = tx.add_run(task.key, &day, task.actor().name(), &brief, &casting).await?;
    task.workflow_started(run, workflow.name);
    progress::keep(task, RunGlance::starting(run, workflow.name), &Progress::default(), tx).await?;
    Ok(run)
}

/// Each role gets the agent that `new` names, else the one in its settings, else the task's, else a member's.
pub(crate) async fn cast(task: &TaskHandle<'_>, workflow: &Workflow, new: &NewRun) -> Result<Casting> {
    let mut members = task.engine.store.members(task.project.id).await?;
    members.sort_by_key(|member| (member.role == Role::Reviewer) == workflow.builds);
    let Member { agent, model, effort, permissions, .. } = match workers::of_task(task).await {
        Ok(worker) => worker.member,
        Err(_) => members.into_iter().next().unwrap_or_default(),
    };
    let usual = Player { agent, model, effort, permissions: new.permissions.unwrap_or(permissions) };
    let roles = task.config()?.workflow.roles;
    let runner = runners::name_for_task(task).await?;
    let mut casting = Casting::new();
    for role in workflow.roles {
        let mut player = usual.clone();
        let own =
            roles.get(*role).filter(|_| new.agent.is_none()).map(|it| (&it.agent, &it.model, &it.effort));
        for (agent, model, effort) in own.into_iter().chain([(&new.agent, &new.model, &new.effort)]) {
            // One agent's model and effort mean nothing to another.
            if let Some(agent) = agent.clone().filter(|agent| *agent != player.agent) {
                player = Player { agent, model: None, effort: None, ..player };
            }
            naming::edit_text("the model", &mut player.model, model.as_deref())?;
            naming::edit_text("the effort", &mut player.effort, effort.as_deref())?;
        }
        if player.agent.is_empty() {
            return Err(Error::invalid(
                format!("there is no agent for the role {role}"),
                "Name one with `--agent`.",
            ));
        }
        require_runnable(
            task.engine,
            &task.project,
            &agents::find(task.engine, &player.agent).await?,
            runner.as_deref(),
        )
        .await?;
        casting.insert((*role).to_owned(), player);
    }
    Ok(casting)
}
