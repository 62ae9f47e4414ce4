//! Whether a task has changed the files that decide what the project's commands run.

use muster_domain::RepoPath;
use muster_domain::change::FileChange;
use muster_domain::check_inputs::ReadBase;
use muster_domain::config::Config;
use muster_domain::lifecycle::Changeset;

use crate::Result;
use crate::task::TaskHandle;

/// One of the rules in [`muster_domain::check_inputs`].
type Rule = fn(&Config, &[FileChange], ReadBase) -> Option<RepoPath>;

/// Gives `rule` the diff of `content`, and a way to read the files of its base.
pub(crate) fn find_changed(
    task: &TaskHandle<'_>,
    content: &Changeset,
    config: &Config,
    rule: Rule,
) -> Result<Option<RepoPath>> {
    let files = task.repo()?.diff(&content.base, &content.tree)?;
    task.git(|git| {
        let objects = git.objects()?;
        let read = |path: &RepoPath| {
            let entry = git.entry(&content.base, path).ok()??;
            objects.blob(&entry.object).ok()
        };
        Ok(rule(config, &files, &read))
    })
}
