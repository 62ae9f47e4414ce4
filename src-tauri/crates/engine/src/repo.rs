//! A project's repository, as the engine holds it between calls.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use muster_api::Project;
use muster_domain::audit::{self, Finding};
use muster_domain::change::{FileChange, read_changes};
use muster_domain::{ObjectId, ProjectId};
use muster_git::Repository;
use tokio::task::block_in_place;

use crate::gate::Benches;
use crate::merge::Forecaster;
use crate::{Error, Result, locked};

/// Each decision reads its diff again, and a verdict or "since my last review" reads two.
const KEPT_DIFFS: usize = 6;
const MOST_FILES: usize = 50_000;

#[derive(Default)]
pub(crate) struct Repos(Mutex<HashMap<ProjectId, Arc<Repo>>>);

impl Repos {
    /// If it has been opened.
    pub fn get(&self, project: ProjectId) -> Option<Arc<Repo>> {
        locked(&self.0).get(&project).cloned()
    }

    pub fn open(&self, project: &Project) -> Result<Arc<Repo>> {
        let is_current = |repo: &Arc<Repo>| repo.opened_at == project.path;
        if let Some(repo) = self.get(project.id).filter(|repo| is_current(repo) && project.path.is_dir()) {
            return Ok(repo);
        }
        let repository = block_in_place(|| Repository::discover(&project.path))?;
        let repo = Repo {
            repository,
            opened_at: project.path.clone(),
            diffs: Default::default(),
            benches: Default::default(),
            forecaster: Default::default(),
        };
        let mut repos = locked(&self.0);
        let repo = repos.remove(&project.id).filter(is_current).unwrap_or_else(|| repo.into());
        repos.insert(project.id, repo.clone());
        Ok(repo)
    }
}

pub(crate) struct Repo {
    repository: Repository,
    /// The project may since have been relocated.
    opened_at: PathBuf,
    /// Newest first.
    diffs: Mutex<VecDeque<Arc<KeptDiff>>>,
    pub benches: Benches,
    pub forecaster: Forecaster,
}

struct KeptDiff {
    old: ObjectId,
    new: ObjectId,
    files: Arc<[FileChange]>,
    findings: OnceLock<Arc<[Finding]>>,
}

impl Repo {
    /// Runs `work` on this thread, while the runtime moves its other tasks elsewhere.
    pub fn git<T>(&self, work: impl FnOnce(&Repository) -> muster_git::Result<T>) -> Result<T> {
        Ok(block_in_place(|| work(&self.repository))?)
    }

    /// The files and hunks between two trees or commits.
    pub fn diff(&self, old: &ObjectId, new: &ObjectId) -> Result<Arc<[FileChange]>> {
        Ok(self.kept(old, new)?.files.clone())
    }

    pub fn audit(&self, old: &ObjectId, new: &ObjectId) -> Result<Arc<[Finding]>> {
        let kept = self.kept(old, new)?;
        if let Some(findings) = kept.findings.get() {
            return Ok(findings.clone());
        }
        let findings = self.git(|git| audit::audit(&kept.files, &git.objects()?))?;
        Ok(kept.findings.get_or_init(|| findings.into()).clone())
    }

    fn kept(&self, old: &ObjectId, new: &ObjectId) -> Result<Arc<KeptDiff>> {
        if let Some(kept) = locked(&self.diffs).iter().find(|kept| kept.old == *old && kept.new == *new) {
            return Ok(kept.clone());
        }
        let entries = self.git(|git| git.compare(old, new))?;
        if entries.len() > MOST_FILES {
            return Err(Error::DiffTooLarge { files: entries.len(), limit: MOST_FILES });
        }
        let files = self.git(|git| read_changes(entries, &git.objects()?))?.into();
        let kept =
            Arc::new(KeptDiff { old: old.clone(), new: new.clone(), files, findings: OnceLock::new() });
        let mut diffs = locked(&self.diffs);
        diffs.push_front(kept.clone());
        diffs.truncate(KEPT_DIFFS);
        Ok(kept)
    }
}
