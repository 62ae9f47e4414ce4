//! Showing and changing a project's `muster.toml`, and trusting its commands.

use muster_api::{Problem, Project, SaveSettings, Settings, Trust};
use muster_domain::ProjectId;
use muster_domain::actor::PERSON;
use muster_domain::config::{Config, TrustDigest};
use muster_domain::history::Happening;
use muster_domain::lifecycle::Status;

use crate::exec::programs::missing_programs;
use crate::exec::suggestion::{suggested_reports, suggestion};
use crate::project::config::file::ConfigFile;
use crate::project::{config, lookup};
use crate::workspace::supplies;
use crate::{Caller, Engine, Error, Result, task};

#[tracing::instrument(skip_all)]
pub async fn read(engine: &Engine, caller: &Caller, project: ProjectId) -> Result<Settings> {
    let project = lookup::project(engine, caller, project).await?;
    let (file, read) = match config::open(engine, &project) {
        Ok(file) => {
            let read = file.parse();
            (Some(file), read)
        }
        Err(error) => (None, Err(error)),
    };
    let problem = read.as_ref().err().map(Problem::of);
    let config = read.ok();
    let untrusted = config.as_ref().filter(|config| !config.is_trusted(&project.trusted));

    let mut suggested = None;
    let mut suggested_evidence = None;
    let mut missing = None;
    if let Some(config) = &config {
        // The settings must open even when the repository or its target is gone, so that the person can fix them.
        suggested = suggestion(engine, &project, config).await.unwrap_or_default();
        suggested_evidence = suggested_reports(engine, &project, config).await.unwrap_or_default();
        let commands = suggested.as_ref().unwrap_or(config).commands();
        missing = missing_programs(engine, &commands, suggested.is_some()).await;
    }
    Ok(Settings {
        path: ConfigFile::path_in(&project.path),
        problem,
        branch: file.as_ref().and_then(ConfigFile::other_branch).map(str::to_owned),
        version: file.as_ref().map(ConfigFile::version).unwrap_or_default(),
        untrusted: untrusted.map(|config| config.trust_digest().to_string()),
        commands_trusted: untrusted.is_none_or(|config| config.are_commands_trusted(&project.trusted)),
        untrusted_settings: untrusted.map(|it| it.untrusted_settings(&project.trusted)).unwrap_or_default(),
        suggestion: suggested.as_ref().and_then(Config::commands_digest),
        suggested,
        suggested_evidence,
        missing_programs: missing,
        config,
    })
}

#[tracing::instrument(skip_all)]
pub async fn save(engine: &Engine, caller: &Caller, id: ProjectId, save: SaveSettings) -> Result<Settings> {
    caller.require_person("change the settings")?;
    let project = lookup::project(engine, caller, id).await?;
    let file = config::open(engine, &project)?;
    if file.version() != save.version {
        return Err(Error::StaleSettings);
    }
    let before = file.parse()?;
    let target = if before.target == save.config.target {
        project.target.clone()
    } else {
        engine.repos.open(&project)?.git(|git| git.choose_target(save.config.target.as_deref()))?
    };
    let was_trusted = before.is_trusted(&project.trusted);
    file.save(&save.config)?;
    record_change(engine, &Project { target, ..project }, was_trusted.then(|| save.config.trust_digest()))
        .await?;
    read(engine, caller, id).await
}

#[tracing::instrument(skip_all)]
pub async fn trust(
    engine: &Engine,
    caller: &Caller,
    id: ProjectId,
    Trust { commands }: Trust,
) -> Result<Settings> {
    caller.require_person("trust a project's commands")?;
    let project = lookup::project(engine, caller, id).await?;
    let digest = config::as_written(engine, &project)?.trust_digest();
    if digest.to_string() != commands {
        return Err(Error::StaleSettings);
    }
    record_change(engine, &project, Some(digest)).await?;
    read(engine, caller, id).await
}

/// Records the project's target and what is now trusted, and applies newly trusted settings to the open tasks.
pub(super) async fn record_change(
    engine: &Engine,
    project: &Project,
    trusted: Option<TrustDigest>,
) -> Result<()> {
    let before = engine.store.trusted(project.id).await?;
    let mut tx = engine.store.begin().await?;
    tx.add_project(&project.name, &project.path, &project.target, project.demo).await?;
    if let Some(digest) = &trusted {
        tx.trust(project.id, digest).await?;
    }
    tx.record(Some(project.id), None, PERSON, &Happening::SettingsChanged).await?;
    tx.commit().await?;

    let Some(trusted) = trusted else { return Ok(()) };
    let started = lookup::started_tasks(engine, project.id).await?.into_iter();
    for record in started.filter(|record| record.state.is_open()) {
        let mut task = task::lock_own(engine, record.key).await?;
        task.requeue_untrusted();
        if trusted.settings != before.settings
            && let Err(error) = supplies::bring_files_again(&mut task)
        {
            task.notice(format!("The files that muster.toml names could not be copied: {error}"));
        }
        if trusted.commands != before.commands
            && task.discard_checks()
            && task.state.status() == Status::Completed
        {
            let revision = task.newest_revision().await?;
            let policy = task.policy();
            task.queue_checks(&revision, &policy);
        }
        task.save().await?;
    }
    Ok(())
}
