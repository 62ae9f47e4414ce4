//! Sees conflicts coming: of each open task with its target, and with the other open tasks.
//!
//! Nothing here is stored. It is worked out again whenever a worktree or a branch moves, and git is asked
//! only about pairs that touch the same paths and that it hasn't been asked about before.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use muster_api::{Conflict, Project, Push};
use muster_domain::lifecycle::Content;
use muster_domain::{ObjectId, ProjectId, RepoPath, TaskNumber};
use muster_git::{Merge, Repository};
use muster_store::TaskRecord;

use crate::repo::Repo;
use crate::watch::Watch;
use crate::{Caller, Engine, Result, locked};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Forecast {
    pub behind: bool,
    pub conflicts: Vec<Conflict>,
}

/// One project's.
#[derive(Default)]
pub(crate) struct Forecaster {
    work: Mutex<BTreeMap<TaskNumber, Work>>,
    forecasts: Mutex<BTreeMap<TaskNumber, Forecast>>,
    answers: tokio::sync::Mutex<Answers>,
    watch: Mutex<Option<Arc<Watch>>>,
}

#[derive(Clone, PartialEq)]
struct Work {
    target: String,
    content: Content,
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

    /// `None` for a task that no longer has any work to merge.
    pub fn note(&self, task: &TaskRecord, content: Option<&Content>) {
        let work = content.map(|content| Work { target: task.target.clone(), content: content.clone() });
        let before = match work.clone() {
            Some(work) => locked(&self.work).insert(task.number, work),
            None => locked(&self.work).remove(&task.number),
        };
        if let Some(watch) = locked(&self.watch).as_ref().filter(|_| before != work) {
            watch.stir();
        }
    }
}

impl Engine {
    /// Brings the tasks' `conflicts` and `behind` up to date. Left alone, they are a moment later.
    pub async fn forecast(&self, caller: &Caller, project: ProjectId) -> Result<()> {
        let project = self.project(caller, project).await?;
        // A board can be read after its repository has gone.
        let Ok(repo) = self.repos.open(&project) else { return Ok(()) };
        if let Err(error) = repo.forecast().await {
            tracing::debug!(%error, "could not look for conflicts");
        }
        Ok(())
    }

    /// Follows the project's branches from now on.
    pub(crate) fn watch_branches(&self, project: &Project) -> Result<()> {
        let (repo, project) = (self.repos.open(project)?, project.id);
        let (root, folders) = repo.git(|git| Ok(git.ref_folders()))?;
        let watch = self.watches.begin_within(&root, &folders, self.stopping.child_token());
        if let Some(earlier) = locked(&repo.forecaster.watch).replace(watch.clone()) {
            self.watches.end(&earlier);
        }
        self.spawn(|engine| async move {
            while watch.settled().await {
                if engine.forecast(&Caller::Person, project).await.is_ok() {
                    engine.push(Push::Project { project });
                }
                watch.stirred().await;
            }
        });
        Ok(())
    }
}

impl Repo {
    async fn forecast(&self) -> Result<()> {
        let mut answers = self.forecaster.answers.lock().await;
        let work = locked(&self.forecaster.work).clone();
        let earlier = std::mem::take(&mut *answers);
        let forecasts = self.git(|git| Pass { git, earlier, answers: &mut answers }.run(&work))?;
        *locked(&self.forecaster.forecasts) = forecasts;
        Ok(())
    }
}

/// Keeps only the answers that it has used.
struct Pass<'a> {
    git: &'a Repository,
    earlier: Answers,
    answers: &'a mut Answers,
}

impl Pass<'_> {
    fn run(
        &mut self,
        work: &BTreeMap<TaskNumber, Work>,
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
            for (number, Work { content, .. }) in &tasks {
                let upstream = Content { base: content.base.clone(), tree: tip.clone() };
                note(**number, Some(content.base != tip), None, self.combine(content, &upstream, &tip)?);
            }
            for (index, (number, Work { content, .. })) in tasks.iter().enumerate() {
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
    fn combine(&mut self, a: &Content, b: &Content, tip: &ObjectId) -> muster_git::Result<Option<Merge>> {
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

    fn footprint(&mut self, Content { base, tree }: &Content) -> muster_git::Result<Arc<Footprint>> {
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
        let merge = known.map_or_else(|| self.git.merge_trees(base, ours, theirs), Ok)?;
        Ok(self.answers.merges.entry(key).or_insert(merge).clone())
    }
}
