//! One computation of a project's forecasts.
//!
//! git merges each task with its target, if the two touch the same paths. Pairs of tasks are far more, so their lines
//! are compared instead, and git is asked only where that can't tell.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use muster_api::Conflict;
use muster_domain::lifecycle::Changeset;
use muster_domain::packages::is_package_file;
use muster_domain::packages::settle::{self, Plan};
use muster_domain::takeout::TreeEdit;
use muster_domain::{ObjectId, RepoPath, TaskNumber};
use muster_git::{Merge, Objects, Repository, Result};

use super::footprint::Footprint;
use super::lines::{LineAnswers, Outcome};
use super::memo::Memo;
use super::{Forecast, OpenWork};

/// What one pass leaves for the next. None of it names a merged tree, since those are thrown away.
#[derive(Default)]
pub(super) struct Answers {
    footprints: Memo<[ObjectId; 2], Arc<Footprint>>,
    lines: LineAnswers,
    /// The conflicts that git found, by the trees and commits that decide them.
    conflicts: Memo<Vec<ObjectId>, Vec<RepoPath>>,
}

impl Answers {
    pub fn forget_unused(&mut self) {
        self.footprints.forget_unused();
        self.lines.forget_unused();
        self.conflicts.forget_unused();
    }
}

pub(super) struct Pass<'a> {
    merger: Merger<'a>,
    objects: Objects<'a>,
    answers: &'a mut Answers,
}

/// A task, beside the tip of its target.
struct Contender<'a> {
    number: TaskNumber,
    content: &'a Changeset,
    footprint: Arc<Footprint>,
    /// What the target has done since the task's base.
    upstream: Arc<Footprint>,
    conflicts_with_tip: Vec<RepoPath>,
}

/// The `merge` attribute of each file that has one.
type Drivers = HashMap<RepoPath, String>;

impl<'a> Pass<'a> {
    pub fn new(git: &'a Repository, answers: &'a mut Answers) -> Result<Self> {
        Ok(Self { merger: Merger { git, merges: Memo::default() }, objects: git.objects()?, answers })
    }

    pub fn run(mut self, work: &BTreeMap<TaskNumber, OpenWork>) -> Result<BTreeMap<TaskNumber, Forecast>> {
        let mut forecasts = BTreeMap::<TaskNumber, Forecast>::new();
        for target in work.values().map(|work| &work.target).collect::<BTreeSet<_>>() {
            let Some(tip) = self.merger.git.optional_tip(target)? else { continue };
            let tasks = work.iter().filter(|(_, work)| work.target == *target);
            let tasks = tasks.map(|(number, work)| self.contender(*number, &work.content, &tip));
            let tasks = tasks.collect::<Result<Vec<_>>>()?;
            let drivers = self.drivers_of_shared_files(&tasks, &tip)?;

            let mut note = |task: &Contender, other: Option<TaskNumber>, files: &[RepoPath]| {
                let forecast = forecasts.entry(task.number).or_default();
                forecast.behind = task.content.base != tip;
                if !files.is_empty() {
                    let files = files.iter().map(RepoPath::to_string).collect();
                    forecast.conflicts.push(Conflict { task: other, files });
                }
            };
            for (index, task) in tasks.iter().enumerate() {
                note(task, None, &task.conflicts_with_tip);
                for other in &tasks[..index] {
                    let files = self.conflicts_between(task, other, &tip, &drivers)?;
                    note(task, Some(other.number), &files);
                    note(other, Some(task.number), &files);
                }
            }
        }
        Ok(forecasts)
    }

    fn contender<'c>(
        &mut self,
        number: TaskNumber,
        content: &'c Changeset,
        tip: &ObjectId,
    ) -> Result<Contender<'c>> {
        let Changeset { base, tree } = content;
        let (footprint, upstream) = (self.footprint(base, tree)?, self.footprint(base, tip)?);
        let mut conflicts_with_tip = Vec::new();
        if footprint.may_collide_with(&upstream) {
            let merge = || self.merger.conflicts([base, tip, tree]);
            conflicts_with_tip =
                self.answers.conflicts.get_or(vec![base.clone(), tip.clone(), tree.clone()], merge)?;
        }
        Ok(Contender { number, content, footprint, upstream, conflicts_with_tip })
    }

    fn footprint(&mut self, base: &ObjectId, tree: &ObjectId) -> Result<Arc<Footprint>> {
        let find = || Footprint::between(self.merger.git, base, tree).map(Arc::new);
        self.answers.footprints.get_or([base.clone(), tree.clone()], find)
    }

    fn drivers_of_shared_files(&self, tasks: &[Contender], tip: &ObjectId) -> Result<Drivers> {
        let mut seen = HashSet::new();
        let paths = tasks.iter().flat_map(|task| task.footprint.files.keys());
        let shared: HashSet<_> = paths.filter(|path| !seen.insert(*path)).collect();
        if shared.is_empty() { Ok(Drivers::new()) } else { self.merger.git.merge_drivers(tip, shared) }
    }

    /// Tasks on different bases can be compared only on the tip, so none is found if one conflicts with that.
    fn conflicts_between(
        &mut self,
        a: &Contender,
        b: &Contender,
        tip: &ObjectId,
        drivers: &Drivers,
    ) -> Result<Vec<RepoPath>> {
        let shares_base = a.content.base == b.content.base;
        let are_comparable =
            shares_base || (a.conflicts_with_tip.is_empty() && b.conflicts_with_tip.is_empty());
        if !are_comparable || !a.footprint.may_collide_with(&b.footprint) {
            return Ok(Vec::new());
        }
        if let Some(conflicts) = self.conflicts_by_lines(a, b, drivers)? {
            return Ok(conflicts);
        }
        let (a, b, merger) = (a.content, b.content, &mut self.merger);
        if shares_base {
            let sides = [&a.base, &b.tree, &a.tree];
            return self
                .answers
                .conflicts
                .get_or(sides.map(ObjectId::clone).into(), || merger.conflicts(sides));
        }
        let question = [&a.base, &a.tree, &b.base, &b.tree, tip].map(ObjectId::clone);
        self.answers.conflicts.get_or(question.into(), || {
            match (merger.merge([&a.base, tip, &a.tree])?, merger.merge([&b.base, tip, &b.tree])?) {
                (Merge::Clean(a), Merge::Clean(b)) => merger.conflicts([tip, &b, &a]),
                _ => Ok(Vec::new()),
            }
        })
    }

    /// `None` if only git can tell.
    fn conflicts_by_lines(
        &mut self,
        a: &Contender,
        b: &Contender,
        drivers: &Drivers,
    ) -> Result<Option<Vec<RepoPath>>> {
        if a.footprint.differs_on_a_folder(&b.footprint) {
            return Ok(None);
        }
        let mut conflicts = Vec::new();
        for changes @ [own, _] in a.footprint.shared_with(&b.footprint) {
            let at_tip = a.upstream.files.get(&own.path).map_or(&own.old, |upstream| &upstream.new);
            let outcome = self.answers.lines.compare(&self.objects, changes, at_tip.as_ref())?;
            match (outcome, drivers.get(&own.path).map(String::as_str)) {
                (Outcome::Clean, None | Some("set" | "text" | "union"))
                | (Outcome::Conflict, Some("union")) => {}
                (Outcome::Conflict, None | Some("set" | "text")) => conflicts.push(own.path.clone()),
                _ => return Ok(None),
            }
        }
        Ok(Some(conflicts.iter().filter(|path| !settle::is_relocked(path, &conflicts)).cloned().collect()))
    }
}

/// Has git merge trees, each triple of base, ours and theirs once.
struct Merger<'a> {
    git: &'a Repository,
    merges: Memo<[ObjectId; 3], Merge>,
}

impl Merger<'_> {
    fn conflicts(&mut self, sides: [&ObjectId; 3]) -> Result<Vec<RepoPath>> {
        Ok(match self.merge(sides)? {
            Merge::Clean(_) => Vec::new(),
            Merge::Conflicts(files) => files,
        })
    }

    fn merge(&mut self, sides: [&ObjectId; 3]) -> Result<Merge> {
        self.merges.get_or(sides.map(ObjectId::clone), || merge_settling_packages(self.git, sides))
    }
}

/// Leaves out the conflicts in manifests and lockfiles that Muster would settle itself. Only the paths of later
/// conflicts are wanted of a clean tree, so there it has our lockfiles.
fn merge_settling_packages(git: &Repository, [base, ours, theirs]: [&ObjectId; 3]) -> Result<Merge> {
    let merge = git.merge_trees(base, ours, theirs)?;
    if !matches!(&merge, Merge::Conflicts(files) if files.iter().any(is_package_file)) {
        return Ok(merge);
    }
    let (tree, conflicts) = git.merge_with_markers(base, (theirs, "theirs"), (ours, "ours"))?;
    let Plan { mut manifests, lockfiles, left } = settle::plan(&conflicts, &git.objects()?)?;
    if !left.is_empty() {
        return Ok(Merge::Conflicts(left.into_iter().map(|conflict| conflict.path).collect()));
    }
    let is_settled = |path: &RepoPath| lockfiles.iter().any(|it| it.lockfile == *path);
    let settled = conflicts.into_iter().filter(|conflict| is_settled(&conflict.path));
    manifests.extend(settled.map(|conflict| TreeEdit::set(conflict.path, conflict.target)));
    git.edit_tree(&tree, manifests).map(Merge::Clean)
}
