//! Predicts conflicts: of each open task with its target, and with the other open tasks.
//!
//! Nothing here is stored. It is worked out again whenever a worktree or a branch moves, and git is asked
//! only about pairs that touch the same paths and that it hasn't been asked about before.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use muster_api::{Conflict, OpenConflict};
use muster_domain::lifecycle::Changeset;
use muster_domain::packages::is_package_file;
use muster_domain::packages::settle::{self, Plan};
use muster_domain::takeout::TreeEdit;
use muster_domain::task::TaskRecord;
use muster_domain::{ObjectId, RepoPath, TaskNumber};
use muster_git::{Merge, Repository};

use super::repo::Repo;
use super::watch::Watch;
use crate::Result;
use crate::base::locked;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Forecast {
    pub behind: bool,
    pub conflicts: Vec<Conflict>,
}

impl Forecast {
    /// Adds an update's open conflicts as conflicts with the target, although git would now merge the task cleanly.
    pub fn with_open(mut self, open: &[OpenConflict]) -> Self {
        if !open.is_empty() {
            let foreseen = self.conflicts.extract_if(.., |it| it.task.is_none()).flat_map(|it| it.files);
            let files: BTreeSet<_> = foreseen.chain(open.iter().map(|it| it.path.clone())).collect();
            self.conflicts.insert(0, Conflict { task: None, files: files.into_iter().collect() });
        }
        self
    }
}

/// The forecasts of one project.
#[derive(Default)]
pub(crate) struct Forecaster {
    work: Mutex<BTreeMap<TaskNumber, OpenWork>>,
    forecasts: Mutex<BTreeMap<TaskNumber, Forecast>>,
    answers: tokio::sync::Mutex<Answers>,
    pub watch: Mutex<Option<Arc<Watch>>>,
}

#[derive(Clone, PartialEq)]
struct OpenWork {
    target: String,
    content: Changeset,
}

#[derive(Default)]
struct Answers {
    paths: HashMap<[ObjectId; 2], Arc<Footprint>>,
    merges: HashMap<[ObjectId; 3], Merge>,
}

/// The files that a change touches, and the folders above them.
#[derive(Default)]
struct Footprint {
    files: BTreeSet<RepoPath>,
    folders: BTreeSet<RepoPath>,
    /// Folders that have lost a file, and so may have been renamed.
    thinned: BTreeSet<RepoPath>,
}

impl Footprint {
    fn may_collide_with(&self, other: &Self) -> bool {
        let one_way =
            |a: &Self, b: &Self| !a.files.is_disjoint(&b.folders) || !a.thinned.is_disjoint(&b.folders);
        !self.files.is_disjoint(&other.files) || one_way(self, other) || one_way(other, self)
    }
}

impl Forecaster {
    pub fn of(&self, task: TaskNumber) -> Forecast {
        locked(&self.forecasts).get(&task).cloned().unwrap_or_default()
    }

    pub fn in_conflict_with_target(&self) -> Vec<TaskNumber> {
        let forecasts = locked(&self.forecasts);
        let in_conflict = forecasts.iter().filter(|(_, it)| it.conflicts.iter().any(|it| it.task.is_none()));
        in_conflict.map(|(task, _)| *task).collect()
    }

    /// Records a task's current work. `content` is `None` for a task that no longer has any to merge.
    pub fn note(&self, task: &TaskRecord, content: Option<&Changeset>) {
        let work = content.map(|content| OpenWork { target: task.target.clone(), content: content.clone() });
        let before = match work.clone() {
            Some(work) => locked(&self.work).insert(task.number, work),
            None => locked(&self.work).remove(&task.number),
        };
        if let Some(watch) = locked(&self.watch).as_ref().filter(|_| before != work) {
            watch.stir();
        }
    }
}

impl Repo {
    pub async fn forecast(&self) -> Result<()> {
        let mut answers = self.forecaster.answers.lock().await;
        let work = locked(&self.forecaster.work).clone();
        let earlier = std::mem::take(&mut *answers);
        let forecasts = self.git(|git| Pass { git, earlier, answers: &mut answers }.run(&work))?;
        *locked(&self.forecaster.forecasts) = forecasts;
        Ok(())
    }
}

/// One computation of the forecasts. It carries over only the cached answers that it uses.
struct Pass<'a> {
    git: &'a Repository,
    earlier: Answers,
    answers: &'a mut Answers,
}

impl Pass<'_> {
    fn run(
        &mut self,
        work: &BTreeMap<TaskNumber, OpenWork>,
    ) -> muster_git::Result<BTreeMap<TaskNumber, Forecast>> {
        let mut forecasts = BTreeMap::<TaskNumber, Forecast>::new();
        let mut note = |task, behind: Option<bool>, other, merge: Option<Merge>| {
            let forecast = forecasts.entry(task).or_default();
            forecast.behind = behind.unwrap_or(forecast.behind);
            if let Some(Merge::Conflicts(files)) = merge {
                forecast
                    .conflicts
                    .push(Conflict { task: other, files: files.iter().map(RepoPath::to_string).collect() });
            }
        };
        for target in work.values().map(|work| &work.target).collect::<BTreeSet<_>>() {
            let Some(tip) = self.git.optional_tip(target)? else { continue };
            let tasks: Vec<_> = work.iter().filter(|(_, work)| work.target == *target).collect();
            for (number, OpenWork { content, .. }) in &tasks {
                let upstream = Changeset { base: content.base.clone(), tree: tip.clone() };
                note(**number, Some(content.base != tip), None, self.combine(content, &upstream, &tip)?);
            }
            for (index, (number, OpenWork { content, .. })) in tasks.iter().enumerate() {
                for (other_number, other) in &tasks[..index] {
                    let merge = self.combine(content, &other.content, &tip)?;
                    note(**number, None, Some(**other_number), merge.clone());
                    note(**other_number, None, Some(**number), merge);
                }
            }
        }
        Ok(forecasts)
    }

    /// `None` if the two can't conflict, or have different bases and one conflicts with `tip` already.
    fn combine(&mut self, a: &Changeset, b: &Changeset, tip: &ObjectId) -> muster_git::Result<Option<Merge>> {
        if !self.footprint(a)?.may_collide_with(&*self.footprint(b)?) {
            return Ok(None);
        }
        if a.base == b.base {
            return self.merge([&a.base, &b.tree, &a.tree]).map(Some);
        }
        match (self.merge([&a.base, tip, &a.tree])?, self.merge([&b.base, tip, &b.tree])?) {
            (Merge::Clean(a), Merge::Clean(b)) => self.merge([tip, &b, &a]).map(Some),
            _ => Ok(None),
        }
    }

    fn footprint(&mut self, Changeset { base, tree }: &Changeset) -> muster_git::Result<Arc<Footprint>> {
        let key = [base.clone(), tree.clone()];
        let known = self.answers.paths.get(&key).cloned().or_else(|| self.earlier.paths.remove(&key));
        let footprint = match known {
            Some(footprint) => footprint,
            None => {
                let mut footprint = Footprint::default();
                for change in self.git.compare_paths(base, tree, &[])? {
                    footprint.folders.extend(change.path.ancestors());
                    footprint.thinned.extend(change.path.ancestors().last().filter(|_| change.new.is_none()));
                    footprint.files.insert(change.path);
                }
                footprint.into()
            }
        };
        Ok(self.answers.paths.entry(key).or_insert(footprint).clone())
    }

    fn merge(&mut self, [base, ours, theirs]: [&ObjectId; 3]) -> muster_git::Result<Merge> {
        let key = [base, ours, theirs].map(ObjectId::clone);
        let known = self.answers.merges.get(&key).cloned().or_else(|| self.earlier.merges.remove(&key));
        let merge = known.map_or_else(|| self.try_merge(base, ours, theirs), Ok)?;
        Ok(self.answers.merges.entry(key).or_insert(merge).clone())
    }

    /// Leaves out the conflicts in manifests and lockfiles that Muster would settle itself. Only the paths of later
    /// conflicts are wanted of a clean tree, so there it has our lockfiles.
    fn try_merge(&self, base: &ObjectId, ours: &ObjectId, theirs: &ObjectId) -> muster_git::Result<Merge> {
        let merge = self.git.merge_trees(base, ours, theirs)?;
        if !matches!(&merge, Merge::Conflicts(files) if files.iter().any(is_package_file)) {
            return Ok(merge);
        }
        let (tree, conflicts) = self.git.merge_with_markers(base, (theirs, "theirs"), (ours, "ours"))?;
        let Plan { mut manifests, lockfiles, left } = settle::plan(&conflicts, &self.git.objects()?)?;
        if !left.is_empty() {
            return Ok(Merge::Conflicts(left.into_iter().map(|conflict| conflict.path).collect()));
        }
        let is_settled = |path: &RepoPath| lockfiles.iter().any(|it| it.lockfile == *path);
        let settled = conflicts.into_iter().filter(|conflict| is_settled(&conflict.path));
        manifests.extend(settled.map(|conflict| TreeEdit::set(conflict.path, conflict.target)));
        self.git.edit_tree(&tree, manifests).map(Merge::Clean)
    }
}
