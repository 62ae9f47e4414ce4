//! Commands for a project that has none. They are guessed from the target, since that is what a task starts from.

use std::collections::BTreeMap;

use muster_api::Project;
use muster_domain::config::{Config, Survey};

use super::host;
use crate::{Engine, Result};

/// `config` with the suggested commands. `None` if there are none, or if it has commands, or settings that wait
/// for trust: saving the suggestion must not trust those too.
pub(crate) async fn suggestion(
    engine: &Engine,
    project: &Project,
    config: &Config,
) -> Result<Option<Config>> {
    if config.is_set_up() || !config.is_trusted(&project.trusted) {
        return Ok(None);
    }
    let suggested =
        with_survey(engine, project, config, |survey| Some(config.clone().with_suggestions(survey))).await?;
    Ok(suggested.filter(Config::is_set_up))
}

/// `config` with a test command that writes reports, if it names none. Like [`suggestion`], it needs trusted settings.
pub(crate) async fn suggested_reports(
    engine: &Engine,
    project: &Project,
    config: &Config,
) -> Result<Option<Config>> {
    if !config.lacks_test_reports() || !config.is_trusted(&project.trusted) {
        return Ok(None);
    }
    with_survey(engine, project, config, |survey| config.clone().with_suggested_reports(survey)).await
}

async fn with_survey(
    engine: &Engine,
    project: &Project,
    config: &Config,
    suggest: impl FnOnce(&Survey) -> Option<Config>,
) -> Result<Option<Config>> {
    let repo = engine.repos.open(project)?;
    let target = config.target.as_ref().unwrap_or(&project.target);
    let entries = repo.git(|git| git.entries(&git.tip(target)?))?;
    let files: BTreeMap<_, _> = entries
        .iter()
        .filter_map(|(path, entry)| Some((str::from_utf8(path.as_bytes()).ok()?, entry)))
        .collect();
    // Probing the machine starts the login shell, so skip it when there is no manifest to suggest from.
    if !files.keys().any(|path| Survey::is_manifest(path)) {
        return Ok(None);
    }
    let found = host::probe(engine).await;
    repo.git(|git| {
        let objects = git.objects()?;
        let read = |path: &str| {
            let bytes = objects.blob(&files.get(path)?.object).ok()?;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok(suggest(&Survey {
            paths: files.keys().copied().collect(),
            read: &read,
            is_installed: &|program| found.host.locate(program).is_some(),
        }))
    })
}
