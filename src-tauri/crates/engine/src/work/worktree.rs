//! Making a task's worktree, making it again when it has gone, and removing it.

use std::path::{Path, PathBuf};

use muster_domain::actor::SYSTEM;
use muster_domain::config::InnerPath;
use muster_domain::lifecycle::Content;
use muster_domain::workflow::{Ending, Outcome};
use muster_domain::{ObjectId, RevisionNumber, naming};
use muster_git::{Repository, Worktree};
use muster_store::{Intent, Location, RevisionRecord};

use crate::home::free_path;
use crate::task::{LockedTask, TaskHandle};
use crate::{Error, Result, config};

/// Where a worktree's branch stands, and the files that it is given.
struct Checkout {
    branch: String,
    head: ObjectId,
    tree: ObjectId,
}

impl<Hold> TaskHandle<'_, Hold> {
    /// The one on record, which may have been deleted by hand.
    pub fn recorded_worktree(&self) -> Result<Option<Worktree>> {
        let Some(Location { path, git_dir }) = self.record.workspace.worktree.clone() else {
            return Ok(None);
        };
        self.git(|git| Ok(Some(git.worktree(path, git_dir))))
    }

    /// A place in the trash that nothing has yet.
    pub(super) fn trash(&self) -> PathBuf {
        free_path(&self.engine.trash_of(&self.project).join(self.slug()))
    }

    fn slug(&self) -> String {
        naming::slug(self.record.number.0, &self.record.title)
    }

    /// The newest revision, unless the branch has gone on from it. A branch that went another way is
    /// left as it is.
    fn checkout(&self, git: &Repository, newest: &RevisionRecord) -> muster_git::Result<Checkout> {
        let of_newest =
            |branch| Checkout { branch, head: newest.head.clone(), tree: newest.content.tree.clone() };
        if let Some(branch) = self.record.workspace.branch.clone() {
            match git.optional_tip(&branch)? {
                Some(tip) if git.is_ancestor(&tip, &newest.head)? => return Ok(of_newest(branch)),
                Some(tip) if git.is_ancestor(&newest.head, &tip)? => {
                    return Ok(Checkout { branch, tree: git.tree_of(&tip)?, head: tip });
                }
                _ => {}
            }
        }
        Ok(of_newest(git.free_branch_name(&self.slug())?))
    }
}

impl LockedTask<'_> {
    /// Gives a task that has never had one a worktree at `head`, and saves the task.
    pub async fn begin_work_at(&mut self, head: ObjectId, base: ObjectId) -> Result<()> {
        let start = RevisionRecord {
            number: RevisionNumber::START,
            content: Content { tree: self.git(|git| git.tree_of(&head))?, base },
            head,
            author: SYSTEM.to_owned(),
            turn: None,
            created_at: muster_store::now(),
        };
        self.keep_revision(&start)?;
        self.make_worktree(&start).await.map(drop)
    }

    /// The worktree, made again from `newest` if it is not there.
    pub async fn worktree(&mut self, newest: &RevisionRecord) -> Result<Worktree> {
        match self.recorded_worktree()? {
            Some(worktree) if worktree.exists() => return Ok(worktree),
            Some(remains) if self.git(|git| git.tree_of(&newest.content.tree)).is_err() => {
                return Err(Error::HistoryGone(remains.path().to_owned()));
            }
            Some(remains) => {
                self.notice(
                    "The worktree was gone, and has been made again from the newest revision.".into(),
                );
                let trash = self.trash();
                self.git(|_| remains.remove_remains(&trash))?;
                self.remember_salvage(trash);
            }
            None => {}
        }
        self.make_worktree(newest).await
    }

    /// Comes after the task's ending is saved. A worktree that can't be removed doesn't take that back.
    pub async fn tidy_up(&mut self) -> Result<()> {
        self.end_latest_run(Ending::new(Outcome::Stopped, "The task has ended.")).await?;
        if let Err(error) = self.release_worktree().await {
            self.notice(format!("The worktree could not be removed: {error}"));
            self.save().await?;
        }
        Ok(())
    }

    /// Removes the worktree and its branch, if the newest revision holds all that they do.
    pub async fn release_worktree(&mut self) -> Result<()> {
        let Some(worktree) = self.recorded_worktree()? else { return Ok(()) };
        let newest = self.newest_revision().await?;
        let trash = self.trash();
        self.engine.watches.end_at(worktree.path());
        self.repo()?.forecaster.note(&self.record, None);
        self.record.gates.setup = None;
        self.engine.jobs.stop_in_worktree_of(self.record.key).await;
        if worktree.exists() {
            let snapshot = self.git(|_| worktree.snapshot(&self.record.workspace.withheld))?;
            if snapshot.tree != newest.content.tree {
                self.notice(format!(
                    "The worktree is kept, because it has new edits: {}",
                    worktree.path().display()
                ));
                self.record.workspace.worktree.take_if(|_| self.record.state.ending.is_some());
                return self.save().await;
            }
            self.tear_down(&worktree).await;
            let seeded = config::read(&self.project.path).unwrap_or_default().worktree.seed;
            let seeded: Vec<_> = seeded.iter().map(InnerPath::path).collect();
            self.git(|_| worktree.remove(&snapshot, &seeded, &trash))?;
        } else {
            self.git(|_| worktree.remove_remains(&trash))?;
        }
        self.record.workspace.worktree = None;
        self.engine.ports.release(&mut self.record.workspace.ports);
        self.remember_salvage(trash);

        if let Some(branch) = self.record.workspace.branch.clone() {
            let is_held = |git: &Repository| git.is_ancestor(&git.tip(&branch)?, &newest.head);
            // git refuses if the user has checked the branch out, and then it is theirs.
            if self.git(is_held).unwrap_or(false) && self.git(|git| git.delete_branch(&branch)).is_ok() {
                self.record.workspace.branch = None;
            }
        }
        self.save().await
    }

    async fn make_worktree(&mut self, from: &RevisionRecord) -> Result<Worktree> {
        let path = free_path(&self.engine.worktrees_of(&self.project).join(self.slug()));
        let Checkout { branch, head, tree } = self.git(|git| self.checkout(git, from))?;
        self.intend(&Intent::Checkout { path: path.clone(), branch: branch.clone(), head: head.clone() })
            .await?;
        let worktree = self.git(|git| git.add_worktree(&path, &branch, &head, &tree))?;
        self.record.workspace.branch = Some(branch);
        self.record.workspace.worktree = Some(Location { path, git_dir: worktree.git_dir().to_owned() });

        // With the salvaged files in it, the worktree must no longer be rolled back.
        if self.record.workspace.salvaged.is_some() {
            self.save_without_intent().await?;
        }
        let salvaged = self.record.workspace.salvaged.take();
        let prepared = self.git(|_| {
            salvaged.map_or(Ok(()), |trash| worktree.put_back(&trash))?;
            // The hook runs outside the sandbox, so never on files that an agent has written.
            worktree.prepare((from.number == RevisionNumber::START).then_some(&head))
        });
        for warning in prepared.unwrap_or_else(|error| vec![error.to_string()]) {
            self.notice(warning);
        }
        self.supply(&worktree);
        self.save_without_intent().await?;
        self.watch();
        Ok(worktree)
    }

    pub async fn roll_back_checkout(&mut self, path: &Path, branch: &str, head: &ObjectId) -> Result<()> {
        self.git(|git| git.abandon_worktree(path))?;
        let is_new = self.record.workspace.branch.as_deref() != Some(branch);
        if is_new && self.git(|git| git.optional_tip(branch))?.as_ref() == Some(head) {
            // git refuses if the user has checked the branch out, and then it is theirs.
            let _ = self.git(|git| git.delete_branch(branch));
        }
        self.save_without_intent().await
    }

    fn remember_salvage(&mut self, trash: PathBuf) {
        if trash.exists() {
            self.notice(format!("Files that no revision holds were moved to {}", trash.display()));
            self.record.workspace.salvaged = Some(trash);
        }
    }
}
