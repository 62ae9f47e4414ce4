//! Where a project's files are in the data folder.

use std::path::PathBuf;

use muster_api::Project;
use muster_domain::naming;

use crate::Engine;

pub(crate) fn worktrees(engine: &Engine, project: &Project) -> PathBuf {
    engine.home.worktrees().join(folder_name(project))
}

pub(crate) fn checks(engine: &Engine, project: &Project) -> PathBuf {
    engine.home.check_worktrees().join(folder_name(project))
}

pub(crate) fn caches(engine: &Engine, project: &Project) -> PathBuf {
    engine.home.caches().join(folder_name(project))
}

/// The file that names the branch with `muster.toml`, while the target has none.
pub(super) fn settings_branch_record(engine: &Engine, project: &Project) -> PathBuf {
    engine.home.root().join("settings-branches").join(project.id.to_string())
}

pub(crate) fn desks(engine: &Engine, project: &Project) -> PathBuf {
    engine.home.desks().join(folder_name(project))
}

pub(crate) fn trash(engine: &Engine, project: &Project) -> PathBuf {
    engine.home.trash().join(folder_name(project))
}

fn folder_name(project: &Project) -> String {
    naming::slug(project.id.0, &project.name)
}
