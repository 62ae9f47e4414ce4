//! Finds runners by name, and their sites.

use std::sync::Arc;

use muster_api::Runner;
use muster_domain::runner::LOCAL;
use muster_runner::Site;

use super::{host, workers};
use crate::live::sites::SiteFor;
use crate::task::TaskHandle;
use crate::{Engine, Error, Result};

/// Names ignore case.
pub(crate) async fn find(engine: &Engine, name: &str) -> Result<Runner> {
    let found = engine.store.runners().await?.into_iter().find(|it| it.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| Error::UnknownRunner(name.to_owned()))
}

/// A choice as it is stored: a runner's own name, `local`, or `None` for blank text.
pub(crate) async fn choose(engine: &Engine, typed: &str) -> Result<Option<String>> {
    Ok(match typed.trim() {
        "" => None,
        name if name.eq_ignore_ascii_case(LOCAL) => Some(LOCAL.to_owned()),
        name => Some(find(engine, name).await?.name),
    })
}

/// `None` for this machine.
pub(crate) async fn name_for_task(task: &TaskHandle<'_>) -> Result<Option<String>> {
    let members = task.engine.store.members(task.project.id).await?;
    Ok(workers::as_member(&task.assignment, &members).runner)
}

/// The runner for the task's setup, checks and previews.
pub(crate) async fn for_commands(task: &TaskHandle<'_>) -> Result<Option<Runner>> {
    let Some(name) = name_for_task(task).await? else { return Ok(None) };
    let runner = find(task.engine, &name).await?;
    // An agent's code has had the runner's keys all along. A stranger's has not.
    Ok(Some(if task.forge.imported.is_some() { runner.without_keys() } else { runner }))
}

pub(crate) async fn site(engine: &Engine, runner: &Runner, purpose: SiteFor<'_>) -> Result<Arc<Site>> {
    engine.sites.get(runner, &purpose, &host::probe(engine).await.host)
}
