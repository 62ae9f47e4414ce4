//! Follows open tasks' worktrees, so that cards and open diffs keep up with the files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use muster_api::Push;
use muster_domain::lifecycle::Content;
use muster_store::TaskKey;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;
use tokio::task::block_in_place;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::task::LockedTask;
use crate::{Engine, Result, locked};

/// The files are read once they have been still for this long, or have kept changing for `PATIENCE`.
const STILLNESS: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(2);

type ByRoot = Arc<Mutex<HashMap<PathBuf, Arc<Watch>>>>;

/// One watcher serves every worktree, because Linux gives a user few of them.
pub(crate) struct Watches {
    watcher: Mutex<Option<RecommendedWatcher>>,
    by_root: ByRoot,
}

struct Watch {
    root: PathBuf,
    changed: Notify,
    /// A folder has appeared, or what is ignored has changed.
    reshaped: AtomicBool,
    ended: CancellationToken,
}

impl Watches {
    pub fn new() -> Self {
        let by_root = ByRoot::default();
        let watches = by_root.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Reading the files must not count as a change to them.
            if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
                locked(&watches).values().for_each(|watch| watch.hear(&event));
            }
        });
        let watcher = watcher.inspect_err(|error| tracing::warn!(%error, "worktrees can't be watched"));
        Self { watcher: Mutex::new(watcher.ok()), by_root }
    }

    pub fn end(&self, root: &Path) {
        if let Some(watch) = locked(&self.by_root).remove(root) {
            watch.ended.cancel();
        }
    }

    /// inotify spends a watch on each folder, so there the ignored ones are left out.
    fn cover(&self, root: &Path) {
        let (folders, mode) = if cfg!(target_os = "linux") {
            (unignored_folders(root), RecursiveMode::NonRecursive)
        } else {
            (vec![root.to_owned()], RecursiveMode::Recursive)
        };
        if let Some(watcher) = locked(&self.watcher).as_mut() {
            let failure = folders.iter().filter_map(|folder| watcher.watch(folder, mode).err()).last();
            failure.inspect(|error| tracing::warn!(%error, ?root, "part of a worktree is not watched"));
        }
    }
}

impl Watch {
    fn hear(&self, event: &Event) {
        let own: Vec<_> = event.paths.iter().filter(|path| path.starts_with(&self.root)).collect();
        if event.need_rescan() || own.iter().any(|path| path.ends_with(".gitignore") || path.is_dir()) {
            self.reshaped.store(true, Ordering::Relaxed);
        }
        if event.need_rescan() || !own.is_empty() {
            self.changed.notify_one();
        }
    }

    async fn stillness(&self) {
        let still = async { while timeout(STILLNESS, self.changed.notified()).await.is_ok() {} };
        // Running out of patience is as good a time to look as any.
        let _ = timeout(PATIENCE, still).await;
    }
}

impl LockedTask<'_> {
    pub fn watch(&self) {
        let Some(root) = self.record.workspace.worktree.as_ref().map(|it| it.path.clone()) else { return };
        let (key, ended) = (self.record.key, self.engine.stopping.child_token());
        let watch =
            Arc::new(Watch { root: root.clone(), changed: Notify::new(), reshaped: true.into(), ended });
        self.engine.watches.end(&root);
        locked(&self.engine.watches.by_root).insert(root, watch.clone());
        self.engine.spawn(|engine| follow(engine, key, watch));
    }
}

async fn follow(engine: Arc<Engine>, key: TaskKey, watch: Arc<Watch>) {
    let mut seen = None;
    while watch.ended.run_until_cancelled(watch.stillness()).await.is_some() {
        if watch.reshaped.swap(false, Ordering::Relaxed) {
            block_in_place(|| engine.watches.cover(&watch.root));
        }
        if let Err(error) = engine.refresh(key, &mut seen).await {
            tracing::debug!(%error, root = ?watch.root, "could not read a changing worktree");
        }
        watch.ended.run_until_cancelled(watch.changed.notified()).await;
    }
}

impl Engine {
    /// Updates the card. It takes no revision, unless there is an approval that the edit may void.
    async fn refresh(&self, key: TaskKey, seen: &mut Option<Content>) -> Result<()> {
        let before = self.load_own(key).await?;
        let content = before.peek().await?;
        if seen.as_ref() == Some(&content) {
            return Ok(());
        }
        let mut task = self.lock_own(key).await?;
        let is_there = task.recorded_worktree()?.is_some_and(|worktree| worktree.exists());
        // A revision taken meanwhile is newer than `content`.
        if is_there && task.record.state.is_open() && task.record.revision == before.record.revision {
            if task.record.state.approved.is_some() {
                task.capture().await?;
            } else {
                let counts = task.review_of(&content).await?.counts();
                if std::mem::replace(&mut task.record.counts, counts) != counts {
                    task.save().await?;
                }
            }
            *seen = Some(content);
        }
        self.push(Push::Worktree { project: task.record.project, task: task.record.number });
        Ok(())
    }
}

fn unignored_folders(root: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).ignore(false).parents(false).require_git(false);
    walk.filter_entry(|entry| {
        entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.file_name() != ".git"
    });
    walk.build().flatten().map(ignore::DirEntry::into_path).collect()
}
