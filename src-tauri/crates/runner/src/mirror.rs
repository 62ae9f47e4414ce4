//! Keeps a site's files in step with the folder on this machine, in both directions.
//!
//! The two sides remember the tree that they last had in common. What the site has changed since is merged into the
//! folder, and whatever the folder then has beyond that is sent back.

mod state;
mod transfer;

use muster_agent::RunnerError;
use muster_domain::ObjectId;
use muster_git::Repository;
use tokio::task::block_in_place;

pub(crate) use self::state::State;
use self::state::Synced;
use crate::link::Link;
use crate::script::Script;
use crate::{Incoming, Origin, RepositorySettings, Result, SiteSpec};

/// A sync can fail by chance, as when someone saves a file at that moment.
const ATTEMPTS: u32 = 3;

pub(crate) struct Mirror<'a> {
    pub link: &'a Link,
    pub site: &'a SiteSpec,
    pub origin: &'a dyn Origin,
    pub settings: &'a RepositorySettings,
}

impl Mirror<'_> {
    /// Returns whether the site had no files before.
    pub async fn prepare(&self, state: &mut State) -> Result<bool> {
        let (is_new, stored) = self.open().await?;
        if is_new || !self.origin.receives() {
            state.set(None);
        }
        if state.get().is_some() {
            // A process that is running there must not lose its files.
            let is_in_use = self.link.keeper.has_processes();
            match self.sync(state).await {
                Ok(has_sent_all) if has_sent_all || is_in_use => return Ok(false),
                Err(error) if is_in_use || matches!(error, RunnerError::Lost(_)) => return Err(error),
                Err(error) => {
                    let stash = format!("Its later edits are in the stash of {} there", self.link.work());
                    self.origin
                        .notice(format!("The runner begins again from the files here. {stash}: {error}"))
                        .await;
                }
                Ok(_) => {}
            }
        }
        state.set(None);
        let version = self.origin.read().await?;
        self.fill(&version, &stored).await?;
        state.set(Some(Synced::at(version, None)));
        Ok(is_new)
    }

    /// Fetches the site's changes, and sends the folder's. Returns whether the site has taken those.
    pub async fn sync(&self, state: &mut State) -> Result<bool> {
        let mut outcome = self.try_to_sync(state).await;
        for _ in 1..ATTEMPTS {
            if state.get().is_some() && matches!(outcome, Ok(false) | Err(RunnerError::Unusable { .. })) {
                outcome = self.try_to_sync(state).await;
            }
        }
        outcome
    }

    async fn try_to_sync(&self, state: &mut State) -> Result<bool> {
        let synced = state.require()?;
        let there = match self.fetch(&synced.there).await? {
            Ok(there) => there,
            Err(refusal) => {
                // The site would send the same again, so its next use begins from the folder's files.
                state.set(None);
                return Err(refusal);
            }
        };
        if there != synced.there {
            let has_committed = there.head != synced.there.head && there.head != synced.head_here;
            let incoming = Incoming {
                base: &synced.base,
                tree: &there.tree,
                commits: has_committed.then_some((&synced.head_here, &there.head)),
                has_stashed: there.stash.is_some() && there.stash != synced.there.stash,
            };
            let base = self.origin.receive(incoming).await?;
            state.set(Some(Synced { base, there, ..synced }));
        }
        self.send_changes(state).await
    }

    /// Returns whether the site now has all of the folder's changes.
    pub async fn send_changes(&self, state: &mut State) -> Result<bool> {
        let (mut synced, version) = (state.require()?, self.origin.read().await?);
        if version.head == synced.there.head {
            synced.head_here = version.head.clone();
            state.set(Some(synced.clone()));
        }
        let has_moved = version.head != synced.head_here;
        if version.tree == synced.base && !has_moved {
            return Ok(true);
        }
        match self.update(&synced, &version, has_moved).await {
            Ok(()) => {
                let mut sent = Synced::at(version, synced.there.stash);
                if !has_moved {
                    sent.there.head = synced.there.head;
                }
                state.set(Some(sent));
                Ok(true)
            }
            // One of those files has just been edited there. The next snapshot merges the two edits.
            Err(RunnerError::Unusable { cause, .. }) => {
                tracing::debug!(cause, "could not update a mirror");
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }

    /// Returns whether the site has no files yet, and the commits that its store has.
    async fn open(&self) -> Result<(bool, Vec<ObjectId>)> {
        let script = self.git(|git| {
            let ignored = [git.own_ignore_rules()?, self.settings.ignored.join("\n")].join("\n");
            let mut identity = Vec::new();
            for key in ["user.name", "user.email"] {
                identity.extend(git.setting(key)?.into_iter().flat_map(|value| [key.to_owned(), value]));
            }
            Ok(self
                .script()
                .set("shallow", git.shallow_commits())
                .set("ignored", ignored)
                .arguments(identity))
        })?;
        let answer = self.link.ask(&script.then(include_str!("../scripts/open.sh"))).await?;
        let stored = answer.lines().filter_map(|line| ObjectId::try_from(line.to_owned()).ok());
        Ok((!answer.starts_with("filled"), stored.collect()))
    }

    fn script(&self) -> Script {
        let store = format!("{}/{}-{}.git", self.link.root, self.site.stores(), self.settings.project);
        self.link.script().set("store", store)
    }

    fn git<T>(&self, work: impl FnOnce(&Repository) -> muster_git::Result<T>) -> Result<T> {
        block_in_place(|| work(&self.settings.repository)).map_err(|error| RunnerError::explaining(&error))
    }
}
