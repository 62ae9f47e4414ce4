//! Reads a project's standing rules, by the same rule as `muster.toml`: never from a task's worktree.

use muster_api::Project;
use muster_domain::standing_rule::StandingRule;
use muster_domain::standing_rule::file::{PATH, RulesFile};

use super::config;
use crate::{Engine, Error, Result};

pub(crate) fn open(engine: &Engine, project: &Project) -> Result<RulesFile> {
    let misread = |cause: String| Error::BadConfig { path: project.path.join(PATH), cause };
    let bytes = config::read_beside(engine, project, PATH)?.unwrap_or_default();
    let text = str::from_utf8(&bytes).map_err(|_| misread("it is not UTF-8".to_owned()))?;
    RulesFile::parse(text).map_err(|error| misread(error.to_string()))
}

pub(crate) fn read(engine: &Engine, project: &Project) -> Result<Vec<StandingRule>> {
    Ok(open(engine, project)?.rules().cloned().collect())
}
