//! Adding, removing and trying runners.

use std::time::Duration;

use muster_api::{Problem, Runner, RunnerHealth, RunnerTarget};
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_domain::runner::is_devcontainer;
use muster_domain::secrets::is_named;

use crate::exec::{agents, host, runners};
use crate::live::sites::SiteFor;
use crate::{Caller, Engine, Error, Result};

#[tracing::instrument(skip_all)]
pub async fn list(engine: &Engine, caller: &Caller) -> Result<Vec<Runner>> {
    caller.require_person("see the runners")?;
    Ok(engine.store.runners().await?)
}

/// Adds a runner, replacing any of the same name. A turn that is under way keeps the settings that it began with.
#[tracing::instrument(skip_all)]
pub async fn add(engine: &Engine, caller: &Caller, mut runner: Runner) -> Result<Runner> {
    caller.require_person("add a runner")?;
    runner.validate()?;
    if let RunnerTarget::Container { image } = &runner.target
        && is_devcontainer(image)
    {
        muster_runner::image_in(image)?;
    }
    if let Ok(earlier) = runners::find(engine, &runner.name).await {
        // Members and tasks name it in this spelling.
        runner.name = earlier.name;
    }
    // Otherwise `kubectl config use-context` would send agents to another cluster.
    if let RunnerTarget::Kubernetes(cluster) = &mut runner.target
        && cluster.context.is_none()
    {
        cluster.context = Some(muster_runner::current_context(&host::probe(engine).await.host.environment)?);
    }
    let mut tx = engine.store.begin().await?;
    tx.put_runner(&runner).await?;
    tx.record(None, None, PERSON, &Happening::AgentsChanged).await?;
    tx.commit().await?;
    Ok(runner)
}

#[tracing::instrument(skip_all)]
pub async fn remove(engine: &Engine, caller: &Caller, name: &str) -> Result<()> {
    caller.require_person("remove a runner")?;
    let runner = runners::find(engine, name).await?;
    let name = runner.name.clone();
    let is_it = |runner: &Option<String>| runner.as_ref() == Some(&name);
    for project in engine.store.projects().await? {
        let (members, tasks) =
            (engine.store.members(project.id).await?, engine.store.tasks(project.id).await?);
        let member = members.into_iter().find(|member| is_it(&member.runner)).map(|member| member.name);
        let task = tasks.iter().find(|task| task.state.is_open() && is_it(&task.assignment.runner));
        if let Some(user) = member.or(task.map(|task| format!("#{}", task.card_number()))) {
            return Err(Error::InUse { name, user: format!("{user} of {}", project.name) });
        }
    }
    let mut tx = engine.store.begin().await?;
    tx.remove_runner(&name).await?;
    tx.record(None, None, PERSON, &Happening::AgentsChanged).await?;
    tx.commit().await?;
    engine.sites.retire(|entry| entry.site.spec.runner.name == name);
    if runner.keeps_files() {
        let site = runners::site(engine, &runner, SiteFor::OneUse).await?;
        // The host may be gone for good, which is one reason to remove its runner.
        let outcome = tokio::time::timeout(Duration::from_secs(5), site.remove_history()).await;
        tracing::debug!(?outcome, "removed a runner's history");
    }
    Ok(())
}

#[tracing::instrument(skip_all)]
pub async fn health(engine: &Engine, caller: &Caller, name: &str) -> Result<RunnerHealth> {
    caller.require_person("try a runner")?;
    Ok(health_of(engine, &runners::find(engine, name).await?).await)
}

pub(super) async fn health_of(engine: &Engine, runner: &Runner) -> RunnerHealth {
    let name = runner.name.clone();
    match try_out(engine, runner).await {
        Ok((agents, lacks)) => RunnerHealth { name, problem: None, lacks, agents },
        Err(error) => RunnerHealth { name, problem: Some(Problem::from(error)), ..RunnerHealth::default() },
    }
}

/// Returns the agents that it has, and what it lacks.
async fn try_out(engine: &Engine, runner: &Runner) -> Result<(Vec<String>, Vec<String>)> {
    const BASH: &str = "bash";
    let mut agents = agents::list(engine).await?;
    let programs =
        Vec::from_iter(agents.iter().map(|agent| agent.command[0].clone()).chain([BASH.to_owned()]));
    let site = runners::site(engine, runner, SiteFor::OneUse).await?;
    let found = muster_runner::inspect(&site, &programs).await?;
    site.remove().await?;

    agents.retain(|agent| found.contains(&agent.command[0]));
    let mut lacks = Vec::new();
    if agents.is_empty() {
        lacks.push("It has none of your agents' programs, so it can only run commands.".to_owned());
    }
    if !runner.keeps_files() && !found.iter().any(|program| program == BASH) {
        lacks.push("It has no bash, so a preview's ports can't be forwarded.".to_owned());
    }
    let environment = &site.spec.here.environment;
    let sent = site.spec.variables_to_send();
    for name in runner.env.iter().filter(|name| !sent.iter().any(|(sent, _)| is_named(sent, &[name]))) {
        lacks.push(format!("{name} is not set on this machine, so it is not sent."));
    }
    let home = environment.path_in("HOME").unwrap_or_default();
    for file in
        runner.files.iter().filter(|it| it.strip_prefix("~/").is_some_and(|it| !home.join(it).exists()))
    {
        lacks.push(format!("{file} is not on this machine, so no turn can begin."));
    }
    Ok((agents.into_iter().map(|agent| agent.name).collect(), lacks))
}
