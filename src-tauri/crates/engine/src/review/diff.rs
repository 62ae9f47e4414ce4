//! Showing a diff: the task's own, or the one between two of its revisions.

use std::path::Path;

use muster_api::{Diff, DiffFile, DiffQuery, Warning, WarningKind};
use muster_domain::change::FileChange;
use muster_domain::{ObjectId, RevisionNumber};
use muster_git::{Merge, Uncaptured};
use muster_store::RevisionRecord;

use super::view;
use crate::task::{LockedTask, TaskHandle};
use crate::{Caller, Engine, Error, Result, TaskAddress};

impl Engine {
    pub async fn diff(&self, caller: &Caller, address: &TaskAddress, query: DiffQuery) -> Result<Diff> {
        if query.since_review && query.from.is_some() {
            return Err(Error::invalid("the diff has two starting points", "Ask for one of them."));
        }
        self.lock(caller, address).await?.diff(query).await
    }

    pub async fn blob(&self, caller: &Caller, address: &TaskAddress, blob: &ObjectId) -> Result<Vec<u8>> {
        self.load(caller, address).await?.git(|git| git.objects()?.blob(blob))
    }
}

impl LockedTask<'_> {
    pub async fn diff(&mut self, query: DiffQuery) -> Result<Diff> {
        let (newest, review, uncaptured) = match self.capture_if_started().await? {
            Some(captured) => (captured.revision, captured.review, captured.snapshot.uncaptured),
            None => {
                let newest = self.newest_revision().await?;
                let review = self.review_of(&newest.content).await?;
                (newest, review, Vec::new())
            }
        };
        let last_review = self.engine.store.last_review(self.record.key, self.actor.name()).await?;
        let from = if query.since_review { last_review } else { query.from };
        let to = self.revision(query.to.unwrap_or(newest.number)).await?;
        let (old_side, includes_upstream) = match from {
            Some(from) => self.rebased(from, &to.content.base).await?,
            None => (to.content.base.clone(), false),
        };

        let changes = self.repo()?.diff(&old_side, &to.content.tree)?;
        let is_wanted = |file: &&FileChange| {
            query.path.as_ref().is_none_or(|path| Path::new(&file.entries.path.to_string()).starts_with(path))
        };
        let changes = Vec::from_iter(changes.iter().filter(is_wanted));
        if let Some(path) = query.path.as_ref().filter(|_| changes.is_empty()) {
            return Err(Error::invalid(
                format!("nothing has changed in {path}"),
                "Leave the path out to see all.",
            ));
        }
        let marked = self.git(|git| git.marked_generated(changes.iter().map(|file| &file.entries.path)))?;
        // A broken muster.toml stops an agent's approval, but is no reason to hide a diff.
        let protection = self.gate_config().unwrap_or_default().protection();
        let files = view::files(&changes, &review, &marked, &protection);

        if to.number == newest.number && query.from.is_none() && !query.glance {
            self.remember_shown(to.number, &files, from.is_none() && query.path.is_none()).await?;
        }
        Ok(Diff {
            revision: to.number,
            findings: self.findings(&to.content).await?,
            base: to.content.base,
            tree: to.content.tree,
            from,
            includes_upstream,
            last_review,
            counts: review.counts(),
            warnings: uncaptured.iter().map(warning).collect(),
            files,
        })
    }

    /// A revision's tree on `base`, so that the target's own changes cancel out. If that conflicts,
    /// the tree as it was, and `true`.
    async fn rebased(&self, revision: RevisionNumber, base: &ObjectId) -> Result<(ObjectId, bool)> {
        let content = self.revision(revision).await?.content;
        if content.base == *base {
            return Ok((content.tree, false));
        }
        Ok(match self.git(|git| git.merge_trees(&content.base, base, &content.tree))? {
            Merge::Clean(tree) => (tree, false),
            Merge::Conflicts(_) => (content.tree, true),
        })
    }

    /// A view that isn't `whole` adds to what was shown before.
    async fn remember_shown(&self, revision: RevisionNumber, files: &[DiffFile], whole: bool) -> Result<()> {
        let (store, key, reader) = (&self.engine.store, self.record.key, self.actor.name());
        let before = store.shown_hunks(key, reader).await?;
        let mut hunks = before.clone().filter(|_| !whole).unwrap_or_default();
        hunks.extend(
            files.iter().flat_map(|file| &file.hunks).filter(|it| it.decidable).map(|it| it.id.clone()),
        );
        if before.as_ref() != Some(&hunks) || store.last_shown(key, reader).await? != Some(revision) {
            let mut tx = store.begin().await?;
            tx.set_last_shown(key, reader, revision).await?;
            tx.set_shown_hunks(key, reader, &hunks).await?;
            tx.commit().await?;
        }
        Ok(())
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    pub async fn last_shown(&self) -> Result<Option<RevisionRecord>> {
        match self.engine.store.last_shown(self.record.key, self.actor.name()).await? {
            Some(number) => self.revision(number).await.map(Some),
            None => Ok(None),
        }
    }
}

fn warning(uncaptured: &Uncaptured) -> Warning {
    let (kind, path, state) = match uncaptured {
        Uncaptured::NestedRepository(path) => (
            WarningKind::NestedRepository,
            path,
            "is a git repository of its own, so its files are not in the diff",
        ),
        Uncaptured::SubmoduleWork(path) => {
            (WarningKind::Submodule, path, "has uncommitted work, which is not in the diff")
        }
        Uncaptured::Withheld(path) => {
            (WarningKind::Withheld, path, "was ignored, or was copied from your checkout, so it is withheld")
        }
    };
    Warning { kind, path: path.to_string(), message: format!("{path} {state}.") }
}
