//! Finds out whether agents are ready. No prompt is sent, so nothing is spent.

use futures::future::join_all;
use muster_api::{Agent, AgentHealth, Doctor, Offer, Problem};
use tokio::task::{JoinSet, block_in_place};

use super::{runners, sandboxing};
use crate::exec::{agents, handshake, programs};
use crate::{Caller, Engine, Error, Result};

/// Probes the machine again, and starts each agent that is installed, and tries each runner.
#[tracing::instrument(skip_all)]
pub async fn examine(engine: &Engine, caller: &Caller) -> Result<Doctor> {
    caller.require_person("start an agent")?;
    engine.machine.forget().await;
    let mut trials = JoinSet::new();
    for (place, agent) in agents::list(engine).await?.into_iter().enumerate() {
        let engine = engine.this.upgrade().ok_or(Error::Stopping)?;
        trials.spawn(async move { (place, health_of(&engine, agent).await) });
    }
    let all_runners = engine.store.runners().await?;
    let runners = join_all(all_runners.iter().map(|runner| runners::health_of(engine, runner))).await;
    let mut agents = trials.join_all().await;
    agents.sort_by_key(|(place, _)| *place);
    let sandbox_status = sandboxing::status(engine, caller).await?;
    Ok(Doctor {
        sandbox: sandbox_status.problem.clone(),
        sandbox_status,
        git: block_in_place(|| muster_git::check_version(engine.home.root())).err().map(Problem::from),
        agents: agents.into_iter().map(|(_, health)| health).collect(),
        runners,
        projects: programs::unready_projects(engine).await?,
    })
}

#[tracing::instrument(skip_all)]
pub async fn offer(engine: &Engine, caller: &Caller, agent: &str, model: Option<String>) -> Result<Offer> {
    caller.require_person("start an agent")?;
    handshake::try_out(engine, &agents::find(engine, agent).await?, model, false).await
}

#[tracing::instrument(skip_all)]
pub async fn health(engine: &Engine, caller: &Caller, agent: &str) -> Result<AgentHealth> {
    caller.require_person("start an agent")?;
    Ok(health_of(engine, agents::find(engine, agent).await?).await)
}

async fn health_of(engine: &Engine, agent: Agent) -> AgentHealth {
    let problem = handshake::try_out(engine, &agent, None, true).await.err().map(Problem::from);
    AgentHealth { agent, problem }
}
