//! Beginning a run: what it is told, and who plays its roles.

use jiff::Zoned;
use muster_api::{Member, NewRun, Start, WorkflowRun};
use muster_domain::actor::Role;
use muster_domain::history::Happening;
use muster_domain::lifecycle::Status;
use muster_domain::workflow::{ALL, Brief, Ending, Outcome, Progress, Workflow, WorkflowConfig};
use muster_domain::{RunId, naming};
use muster_store::{Casting, Player};
use serde_json::json;

use super::named;
use crate::agents::require_installed;
use crate::task::{LockedTask, TaskHandle};
use crate::{Caller, Engine, Error, Result, TaskAddress};

impl Engine {
    pub async fn start_run(
        &self,
        caller: &Caller,
        address: &TaskAddress,
        new: NewRun,
    ) -> Result<WorkflowRun> {
        caller.require_lead("run a workflow")?;
        if new != (NewRun { workflow: new.workflow.clone(), ..NewRun::default() }) {
            caller.require_person("choose how a workflow runs")?;
        }
        let (workflow, mut task) = (named(&new.workflow)?, self.lock(caller, address).await?);
        require_own_options(workflow, &new)?;
        task.record.state.require_open()?;
        task.require_idle()?;
        if task.record.gates.merging.is_some() || task.record.teamwork.is_under_review() {
            return Err(Error::invalid(
                "the task is being reviewed or merged",
                "Wait for that to end, or stop it.",
            ));
        }
        let casting = task.cast(workflow, &new).await?;
        if task.record.state.status() == Status::Pending && workflow.builds {
            task.start(caller.name(), Start { manual: true, ..Start::default() }).await?;
            // Feedback on the result should wake an agent, as for any task that one has done.
            let assignment = &mut task.record.assignment;
            assignment.manual = false;
            if !assignment.is_delegated() {
                assignment.agent = casting.get("implement").map(|player| player.agent.clone());
            }
        } else if task.capture().await?.review.counts().total == 0 && !(workflow.builds || new.whole_project)
        {
            return Err(Error::invalid(
                "the task has no change to review",
                "Run it once the task has a diff.",
            ));
        }
        let id = task.begin_run(caller.name(), new).await?;
        drop(task);
        self.run(caller, address.project, id).await
    }
}

impl LockedTask<'_> {
    /// Saves the task. The scheduler takes the run from there.
    pub async fn begin_run(&mut self, by: &str, new: NewRun) -> Result<RunId> {
        let (workflow, config) = (named(&new.workflow)?, self.gate_config()?.workflow);
        let casting = self.cast(workflow, &new).await?;
        if self.record.gates.workflow.as_ref().is_some_and(|run| run.asks) {
            self.end_latest_run(Ending::new(Outcome::Stopped, "Another run took its place.")).await?;
        }
        let brief = Brief {
            config: WorkflowConfig {
                max_iterations: new.max_iterations.unwrap_or(config.max_iterations),
                confidence_threshold: new.confidence_threshold.unwrap_or(config.confidence_threshold),
                fix_impact_limit: new.fix_impact_limit.unwrap_or(config.fix_impact_limit),
                ..config
            },
            request: format!("{}\n\n{}", self.record.title, self.record.description).trim_end().to_owned(),
            is_built: self.record.state.status() == Status::Completed,
            is_hotfix: new.hotfix,
            whole_project: new.whole_project,
            memory: tokio::task::block_in_place(physical_memory).unwrap_or_default(),
        };
        let mut tx = self.engine.store.begin().await?;
        let day = Zoned::now().strftime("%Y/%m/%d").to_string();
        let run = tx.add_run(self.record.key, &day, by, &brief, &casting).await?;
        self.note_by(by, Happening::WorkflowStarted { run, workflow: new.workflow });
        self.clear_trouble();
        self.keep_progress((run, workflow.name), &Progress::default(), tx).await?;
        Ok(run)
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    /// Each role gets the agent that was named, else its own, else the task's, else one of the team's.
    async fn cast(&self, workflow: &Workflow, new: &NewRun) -> Result<Casting> {
        let mut members = self.engine.store.members(self.project.id).await?;
        members.sort_by_key(|member| (member.role == Role::Reviewer) == workflow.builds);
        let Member { agent, model, effort, permissions, .. } = match self.worker().await {
            Ok(worker) => worker.member,
            Err(_) => members.into_iter().next().unwrap_or_default(),
        };
        let usual = Player { agent, model, effort, permissions: new.permissions.unwrap_or(permissions) };
        let (roles, mut casting) = (self.gate_config()?.workflow.roles, Casting::new());
        for role in workflow.roles {
            let mut player = usual.clone();
            let own =
                roles.get(*role).filter(|_| new.agent.is_none()).map(|it| (&it.agent, &it.model, &it.effort));
            for (agent, model, effort) in own.into_iter().chain([(&new.agent, &new.model, &new.effort)]) {
                // One agent's choices mean nothing to another.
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
            require_installed(&self.engine.agent(&player.agent).await?)?;
            casting.insert((*role).to_owned(), player);
        }
        Ok(casting)
    }
}

/// Whoever meant to cap a run's cost must not be left to think that they have.
fn require_own_options(workflow: &Workflow, new: &NewRun) -> Result<()> {
    let (given, unset) = (json!(new), json!(NewRun::default()));
    let others = ALL.iter().filter(|other| other.name != workflow.name);
    let mut options = others.flat_map(|other| other.options.iter().map(|option| (*option, other.name)));
    match options.find(|(option, _)| given[option] != unset[option] && !workflow.options.contains(option)) {
        Some((option, other)) => {
            Err(Error::invalid(format!("{option} is an option of {other}"), "Leave it out."))
        }
        None => Ok(()),
    }
}

#[cfg(target_os = "linux")]
fn physical_memory() -> Option<u64> {
    let facts = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kilobytes: u64 = facts.strip_prefix("MemTotal:")?.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes * 1024)
}

#[cfg(not(target_os = "linux"))]
fn physical_memory() -> Option<u64> {
    let output = std::process::Command::new("/usr/sbin/sysctl").args(["-n", "hw.memsize"]).output().ok()?;
    str::from_utf8(&output.stdout).ok()?.trim().parse().ok()
}
