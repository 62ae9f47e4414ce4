//! Which checks a change can't affect, by the paths that they name.

use muster_domain::change::FileChange;
use muster_domain::config::Config;
use muster_domain::lifecycle::Changeset;

use crate::Result;
use crate::task::TaskHandle;

/// The names of the checks to skip for `content`.
pub(crate) fn skipped(task: &TaskHandle<'_>, config: &Config, content: &Changeset) -> Result<Vec<String>> {
    if config.checks.values().all(|check| check.paths().is_empty()) {
        return Ok(Vec::new());
    }
    let files = task.repo()?.diff(&content.base, &content.tree)?;
    let entries = files.iter().flat_map(FileChange::members);
    let changed = Vec::from_iter(entries.flat_map(|entry| [entry.base_path().clone(), entry.path]));
    let all_files =
        Vec::from_iter(task.git(|git| git.entries(&content.tree))?.into_iter().map(|(path, _)| path));
    let skipped = (config.checks.iter())
        .filter(|(name, check)| !task.is_meant_to_fix(name) && check.can_be_skipped(&changed, &all_files));
    Ok(skipped.map(|(name, _)| name.clone()).collect())
}

pub(crate) fn skips_all(task: &TaskHandle<'_>, config: &Config, content: &Changeset) -> Result<bool> {
    Ok(skipped(task, config, content)?.len() == config.checks.len())
}
