//! A project's repository, as the engine holds it between calls.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use muster_api::Project;
use muster_domain::change::{FileChange, read_changes};
use muster_domain::{ObjectId, ProjectId};
use muster_git::Repository;
use tokio::task::block_in_place;

use crate::{Result, locked};

/// Each decision reads its diff again, and a verdict or "since my last review" reads two.
const KEPT_DIFFS: usize = 6;

#[derive(Default)]
pub(crate) struct Repos(Mutex<HashMap<ProjectId, Arc<Repo>>>);

impl Repos {
    pub fn open(&self, project: &Project) -> Result<Arc<Repo>> {
        if let Some(repo) = locked(&self.0).get(&project.id).filter(|_| project.path.is_dir()) {
            return Ok(repo.clone());
        }
        let repository = block_in_place(|| Repository::discover(&project.path))?;
        let repo = Repo { repository, diffs: Default::default(), merging: Default::default() };
        Ok(locked(&self.0).entry(project.id).or_insert_with(|| repo.into()).clone())
    }
}

pub(crate) struct Repo {
    repository: Repository,
    /// Newest first.
    diffs: Mutex<VecDeque<KeptDiff>>,
    pub merging: tokio::sync::Mutex<()>,
}

struct KeptDiff {
    old: ObjectId,
    new: ObjectId,
    files: Arc<[FileChange]>,
}

impl Repo {
    /// Runs `work` on this thread, while the runtime moves its other tasks elsewhere.
    pub fn git<T>(&self, work: impl FnOnce(&Repository) -> muster_git::Result<T>) -> Result<T> {
        Ok(block_in_place(|| work(&self.repository))?)
    }

    /// The files and hunks between two trees or commits.
    pub fn diff(&self, old: &ObjectId, new: &ObjectId) -> Result<Arc<[FileChange]>> {
        if let Some(kept) = locked(&self.diffs).iter().find(|kept| kept.old == *old && kept.new == *new) {
            return Ok(kept.files.clone());
        }
        let files: Arc<[_]> = self.git(|git| read_changes(git.compare(old, new)?, &git.objects()?))?.into();
        let mut diffs = locked(&self.diffs);
        diffs.push_front(KeptDiff { old: old.clone(), new: new.clone(), files: files.clone() });
        diffs.truncate(KEPT_DIFFS);
        Ok(files)
    }
}
