//! A project's repository, as the engine holds it between calls.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use muster_api::Project;
use muster_domain::audit::RuleMatch;
use muster_domain::change::{FileChange, read_changes};
use muster_domain::lifecycle::Changeset;
use muster_domain::packages::{Listing, PackageFiles, is_package_file};
use muster_domain::{ObjectId, ProjectId, audit};
use muster_git::Repository;
use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};
use tokio::task::block_in_place;

use super::check_worktrees::CheckWorktrees;
use super::forecast::Forecaster;
use crate::base::locked;
use crate::{Error, Result};

/// How much text the cached diffs may hold. Each decision reads its diff again, and a verdict reads two.
const CACHED_BYTES: u64 = 64 << 20;
/// A larger diff counts as this much, so that the one being reviewed is cached however large it is.
const HEAVIEST_DIFF: u64 = CACHED_BYTES / 4;
/// A smaller one counts as this much, which keeps the number of entries down.
const LIGHTEST_DIFF: u64 = CACHED_BYTES / 64;
const MOST_FILES: usize = 50_000;

#[derive(Default)]
pub(crate) struct Repos(Mutex<HashMap<ProjectId, Arc<Repo>>>);

impl Repos {
    /// The project's repository, if it has been opened.
    pub fn get(&self, project: ProjectId) -> Option<Arc<Repo>> {
        locked(&self.0).get(&project).cloned()
    }

    pub fn open(&self, project: &Project) -> Result<Arc<Repo>> {
        let is_current = |repo: &Arc<Repo>| repo.opened_at == project.path;
        if let Some(repo) = self.get(project.id).filter(|repo| is_current(repo) && project.path.is_dir()) {
            return Ok(repo);
        }
        let repository = block_in_place(|| Repository::discover(&project.path))?;
        if let Err(error) = block_in_place(|| repository.carry_over_pinned_refs()) {
            tracing::warn!(%error, "could not carry over the refs of old revisions");
        }
        let repo = Repo {
            repository,
            opened_at: project.path.clone(),
            diffs: diff_cache(),
            check_worktrees: Default::default(),
            forecaster: Default::default(),
            editing_rules: Default::default(),
            running_baseline: Default::default(),
            adding_target_fix: Default::default(),
        };
        let mut repos = locked(&self.0);
        let repo = repos.remove(&project.id).filter(is_current).unwrap_or_else(|| repo.into());
        repos.insert(project.id, repo.clone());
        Ok(repo)
    }
}

/// Counts the retries of work that writes objects, which `git gc --prune=now` may delete before a ref holds them.
#[derive(Default)]
pub(crate) struct CollectionRetries(u32);

impl CollectionRetries {
    const MOST: u32 = 5;

    /// Whether to start over after `error`.
    pub fn allow(&mut self, error: &Error) -> bool {
        self.0 += 1;
        self.0 <= Self::MOST && matches!(error, Error::Git(error) if error.may_be_from_collection())
    }
}

pub(crate) struct Repo {
    repository: Repository,
    /// The project's path when this was opened, to detect a relocation.
    opened_at: PathBuf,
    diffs: DiffCache,
    pub check_worktrees: CheckWorktrees,
    pub forecaster: Forecaster,
    /// Held from reading the file of standing rules until it is written.
    pub editing_rules: tokio::sync::Mutex<()>,
    /// Held while failed checks are tried on a target, so that tasks which fail together share one run.
    pub running_baseline: tokio::sync::Mutex<()>,
    /// Held from looking for a task that fixes the target until one is added.
    pub adding_target_fix: tokio::sync::Mutex<()>,
}

/// Diffs by their old and new sides.
type DiffCache = Cache<(ObjectId, ObjectId), Arc<KeptDiff>, ByTextSize>;

fn diff_cache() -> DiffCache {
    // One shard, because a diff has to fit in its shard's share of the capacity.
    let options =
        OptionsBuilder::new().shards(1).weight_capacity(CACHED_BYTES).estimated_items_capacity(64).build();
    Cache::with_options(
        options.expect("the options are constants"),
        ByTextSize,
        Default::default(),
        Default::default(),
    )
}

#[derive(Clone)]
struct ByTextSize;

impl<Key> Weighter<Key, Arc<KeptDiff>> for ByTextSize {
    fn weight(&self, _: &Key, diff: &Arc<KeptDiff>) -> u64 {
        let sizes = diff.files.iter().map(|file| file.old_text.bytes().len() + file.new_text.bytes().len());
        (sizes.sum::<usize>() as u64).clamp(LIGHTEST_DIFF, HEAVIEST_DIFF)
    }
}

struct KeptDiff {
    files: Arc<[FileChange]>,
    findings: OnceLock<Arc<[RuleMatch]>>,
    dependencies: OnceLock<Arc<Listing>>,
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

    pub fn audit(&self, old: &ObjectId, new: &ObjectId) -> Result<Arc<[RuleMatch]>> {
        let kept = self.kept(old, new)?;
        if let Some(findings) = kept.findings.get() {
            return Ok(findings.clone());
        }
        let findings = self.git(|git| audit::audit(&kept.files, &git.objects()?))?;
        Ok(kept.findings.get_or_init(|| findings.into()).clone())
    }

    /// The packages that differ between two trees or commits.
    pub fn dependencies(&self, old: &ObjectId, new: &ObjectId) -> Result<Arc<Listing>> {
        let kept = self.kept(old, new)?;
        if let Some(listing) = kept.dependencies.get() {
            return Ok(listing.clone());
        }
        let mut changed = kept.files.iter().flat_map(FileChange::members);
        let mut listing = Listing::default();
        if changed.any(|file| is_package_file(&file.path) || is_package_file(file.base_path())) {
            let (old, new) = (self.package_files(old)?, self.package_files(new)?);
            listing = self.git(|git| Listing::between(&old, &new, &git.objects()?))?;
        }
        Ok(kept.dependencies.get_or_init(|| listing.into()).clone())
    }

    pub fn package_files(&self, tree: &ObjectId) -> Result<PackageFiles> {
        self.git(|git| git.entries(tree).map(PackageFiles::new))
    }

    /// Runs `work` while another thread reads and audits a diff into the cache. If that fails, its next reader is told.
    pub fn while_reading<T>(&self, Changeset { base, tree }: &Changeset, work: impl FnOnce() -> T) -> T {
        block_in_place(|| {
            std::thread::scope(|scope| {
                scope.spawn(|| self.audit(base, tree));
                work()
            })
        })
    }

    fn kept(&self, old: &ObjectId, new: &ObjectId) -> Result<Arc<KeptDiff>> {
        let sides = (old.clone(), new.clone());
        if let Some(kept) = self.diffs.get(&sides) {
            return Ok(kept);
        }
        let entries = self.git(|git| git.compare(old, new))?;
        if entries.len() > MOST_FILES {
            return Err(Error::DiffTooLarge { files: entries.len(), limit: MOST_FILES });
        }
        let files = self.git(|git| read_changes(entries, &git.objects()?))?.into();
        let kept = Arc::new(KeptDiff { files, findings: OnceLock::new(), dependencies: OnceLock::new() });
        self.diffs.insert(sides, kept.clone());
        Ok(kept)
    }
}
