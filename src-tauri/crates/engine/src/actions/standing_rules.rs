//! Listing, adding and removing a project's standing rules.

use muster_api::{NewStandingRule, Project, Push};
use muster_domain::ProjectId;
use muster_domain::history::Happening;
use muster_domain::standing_rule::StandingRule;
use muster_domain::standing_rule::file::{PATH, RulesFile};

use super::events;
use crate::project::{config, lookup, rules};
use crate::review::waivers;
use crate::{Caller, Engine, Error, Result, task};

#[tracing::instrument(skip_all)]
pub async fn list(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
) -> Result<Vec<muster_api::StandingRule>> {
    let project = lookup::project(engine, caller, project).await?;
    Ok(rules::open(engine, &project)?.rules().map(Into::into).collect())
}

#[tracing::instrument(skip_all)]
pub async fn add(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    new: NewStandingRule,
) -> Result<muster_api::StandingRule> {
    caller.require_person("add a rule")?;
    let project = lookup::project(engine, caller, project).await?;
    let rule = StandingRule::new(&new.text, new.pattern.as_deref(), &new.paths)?;
    edit(engine, &project, |file| Ok(file.adding(&rule)?)).await?;
    Ok((&rule).into())
}

#[tracing::instrument(skip_all)]
pub async fn remove(engine: &Engine, caller: &Caller, project: ProjectId, id: &str) -> Result<()> {
    caller.require_person("remove a rule")?;
    let project = lookup::project(engine, caller, project).await?;
    edit(engine, &project, |file| file.removing(id).ok_or_else(|| Error::UnknownStandingRule(id.to_owned())))
        .await
}

async fn edit(
    engine: &Engine,
    project: &Project,
    change: impl FnOnce(&RulesFile) -> Result<String>,
) -> Result<()> {
    let repo = engine.repos.open(project)?;
    let editing = repo.editing_rules.lock().await;
    config::write_beside(engine, project, PATH, &change(&rules::open(engine, project)?)?)?;
    drop(editing);
    events::announce(engine, Some(project.id), Happening::SettingsChanged).await?;
    audit_again(engine, project).await
}

/// Brings the cards and any open diffs in step with the rules.
async fn audit_again(engine: &Engine, project: &Project) -> Result<()> {
    for record in lookup::started_tasks(engine, project.id).await? {
        let mut task = task::lock_own(engine, record.key).await?;
        if let Err(error) = waivers::audit_again(&mut task).await {
            tracing::warn!(%error, "could not audit a task under the new rules");
        }
        engine.push(Push::Worktree { project: project.id, task: record.number });
    }
    Ok(())
}
