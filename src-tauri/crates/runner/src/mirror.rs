//! Keeps a site's files in step with the folder on this machine, in both directions.
//!
//! The two sides remember the tree that they last had in common. What the site has changed since is merged into the
//! folder, and whatever the folder then has beyond that is sent back.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::FileExt;

use async_trait::async_trait;
use muster_agent::RunnerError;
use muster_domain::ObjectId;
use muster_git::Repository;
use tokio::io::{empty, sink};
use tokio::task::block_in_place;

use crate::Result;
use crate::link::Link;
use crate::script::Script;

const ON_A_COPY_OF_THE_INDEX: &str = include_str!("../scripts/index.sh");
/// As in git's `transfer.unpackLimit`: fewer objects than this are stored loose, or packs would pile up.
const UNPACK_LIMIT: u32 = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub head: ObjectId,
    pub tree: ObjectId,
    /// The branch that the work is for, and the commit of it that the work began from.
    pub target: Option<(String, ObjectId)>,
}

/// What a site has changed.
pub struct Incoming<'a> {
    pub base: &'a ObjectId,
    /// The site's tree at the last snapshot, and now.
    pub earlier: &'a ObjectId,
    pub tree: &'a ObjectId,
    /// The folder's commit as the site knew it, and the one that the site has moved to.
    pub commits: Option<(&'a ObjectId, &'a ObjectId)>,
}

/// The folder on this machine that a site mirrors.
#[async_trait]
pub trait Origin: Send + Sync {
    async fn read(&self) -> Result<Version>;

    /// Whether the site's changes come back. If not, they are overwritten at its next use.
    fn receives(&self) -> bool;

    /// Merges the changes into the folder, and returns the tree from which the next merge begins.
    async fn receive(&self, incoming: Incoming<'_>) -> Result<ObjectId>;

    /// Shows why the site is not ready yet, or that the wait is over.
    fn show_wait(&self, reason: Option<&str>);

    async fn notice(&self, text: String);
}

/// What the site's repository takes over from the person's.
#[derive(Clone)]
pub struct RepositorySettings {
    pub repository: Repository,
    /// Sites with the same name here share their history, on a machine that keeps files.
    pub store: String,
    pub branch: String,
    /// Ignore rules, besides the person's own.
    pub ignored: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Synced {
    base: ObjectId,
    /// The commit of the folder, and the site's commit and tree, when they were last compared.
    head_here: ObjectId,
    head_there: ObjectId,
    tree_there: ObjectId,
}

pub(crate) struct Mirror<'a> {
    pub link: &'a Link,
    pub origin: &'a dyn Origin,
    pub settings: &'a RepositorySettings,
}

impl Mirror<'_> {
    /// Returns whether the site had no files before.
    pub async fn prepare(&self, synced: &mut Option<Synced>) -> Result<bool> {
        let repository = &self.settings.repository;
        let (ignored, identity) = self.git(|git| {
            let ignored = [git.own_ignore_rules()?, self.settings.ignored.join("\n")].join("\n");
            let mut identity = Vec::new();
            for key in ["user.name", "user.email"] {
                identity.extend(git.setting(key)?.into_iter().flat_map(|value| [key.to_owned(), value]));
            }
            Ok((ignored, identity))
        })?;
        let open = self.script().set("shallow", repository.shallow_commits()).set("ignored", ignored);
        let answer =
            self.link.ask(&open.arguments(identity).then(include_str!("../scripts/open.sh"))).await?;
        let is_new = !answer.starts_with("filled");
        if is_new || !self.origin.receives() {
            *synced = None;
        }
        if synced.is_some() {
            self.sync(synced).await?;
        }
        // Work must not begin on files that lack an edit made here.
        let version = self.origin.read().await?;
        if synced.as_ref().is_none_or(|synced| synced.lacks(&version)) {
            *synced = None;
            let stored = answer.lines().filter_map(|line| ObjectId::try_from(line.to_owned()).ok());
            *synced = Some(self.fill(version, &Vec::from_iter(stored)).await?);
        }
        Ok(is_new)
    }

    /// Fetches the site's changes, and sends the folder's.
    pub async fn sync(&self, state: &mut Option<Synced>) -> Result<()> {
        let Some(synced) = state else { return Ok(()) };
        let (head, tree) = match self.fetch(synced).await? {
            Ok(fetched) => fetched,
            Err(refusal) => {
                // The site would send the same again, so its next use begins from the folder's files.
                *state = None;
                return Err(refusal);
            }
        };
        if (&head, &tree) != (&synced.head_there, &synced.tree_there) {
            let commits =
                (head != synced.head_there && head != synced.head_here).then_some((&synced.head_here, &head));
            synced.base = self
                .origin
                .receive(Incoming { base: &synced.base, earlier: &synced.tree_there, tree: &tree, commits })
                .await?;
            (synced.head_there, synced.tree_there) = (head, tree);
        }
        self.send_changes(synced).await
    }

    pub async fn send_changes(&self, synced: &mut Synced) -> Result<()> {
        let version = self.origin.read().await?;
        if version.head == synced.head_there {
            synced.head_here = version.head.clone();
        }
        if !synced.lacks(&version) {
            return Ok(());
        }
        let has_moved = version.head != synced.head_here;
        let known = [synced.head_there.clone(), synced.tree_there.clone()];
        let script = self.script().set("from", synced.base.as_str());
        let script =
            with_version(script, &version).set("head", if has_moved { version.head.as_str() } else { "" });
        let code = [ON_A_COPY_OF_THE_INDEX, include_str!("../scripts/update.sh")].concat();
        match self.send(script, &code, (&version, &[&synced.base]), &known).await {
            // One of those files has just been edited there. The next snapshot merges the two edits.
            Err(RunnerError::Unusable { cause, .. }) => tracing::debug!(cause, "could not update a mirror"),
            Err(error) => return Err(error),
            Ok(()) => {
                let head_there = if has_moved { version.head.clone() } else { synced.head_there.clone() };
                *synced = Synced { head_there, ..Synced::at(version) };
            }
        }
        Ok(())
    }

    async fn fill(&self, version: Version, stored: &[ObjectId]) -> Result<Synced> {
        let script = with_version(self.script(), &version).set("branch", &self.settings.branch);
        self.send(script, include_str!("../scripts/fill.sh"), (&version, &[]), stored).await?;
        Ok(Synced::at(version))
    }

    /// Runs `code` on a pack of the version and the other trees. Its arguments are git's for storing that.
    async fn send(
        &self,
        script: Script,
        code: &str,
        (version, trees): (&Version, &[&ObjectId]),
        known: &[ObjectId],
    ) -> Result<()> {
        let base = version.target.iter().map(|(_, base)| base);
        let wanted = Vec::from_iter(
            [&version.head, &version.tree].into_iter().chain(base).chain(trees.iter().copied()),
        );
        let pack = self.git(|git| git.pack(&wanted, known))?;
        let storing: &[&str] = if object_count(&pack)? < UNPACK_LIMIT {
            &["unpack-objects", "-q"]
        } else {
            &["index-pack", "--stdin", "--fix-thin"]
        };
        self.link
            .run(&script.arguments(storing).then(code), tokio::fs::File::from_std(pack), &mut sink())
            .await
    }

    /// The site's commit and tree, with their objects stored. The inner error refuses what the site has sent.
    async fn fetch(&self, synced: &Synced) -> Result<Result<(ObjectId, ObjectId)>> {
        let script = self
            .link
            .script()
            .set("head", synced.head_there.as_str())
            .set("tree", synced.tree_there.as_str());
        let script = script.then(ON_A_COPY_OF_THE_INDEX).then(include_str!("../scripts/snapshot.sh"));
        let mut answer = tokio::fs::File::from_std(tempfile::tempfile()?);
        self.link.run(&script, empty(), &mut answer).await?;
        let answer = answer.into_std().await;
        Ok(block_in_place(|| self.store(answer, synced)).map_err(|flaw| {
            RunnerError::unusable(
                format!("what the runner sent back was refused: {flaw}"),
                "Try again. The work goes on from its last good snapshot.",
            )
        }))
    }

    fn store(
        &self,
        mut answer: File,
        synced: &Synced,
    ) -> std::result::Result<(ObjectId, ObjectId), Box<dyn std::error::Error>> {
        let mut header = String::new();
        answer.rewind()?;
        BufReader::new(std::io::Read::take(&answer, 200)).read_line(&mut header)?;
        let id = |text: &str| ObjectId::try_from(text.to_owned()).ok();
        let ids = header.trim_end().split_once(' ').and_then(|(head, tree)| id(head).zip(id(tree)));
        let (head, tree) = ids.ok_or("it names no commit and tree")?;
        if (&head, &tree) != (&synced.head_there, &synced.tree_there) {
            answer.seek(SeekFrom::Start(header.len() as u64))?;
            let repository = &self.settings.repository;
            repository.unpack(answer)?;
            repository.require_whole(&head, &tree, &[&synced.head_there, &synced.tree_there])?;
        }
        Ok((head, tree))
    }

    fn script(&self) -> Script {
        self.link.script().set("store", format!("{}/{}.git", self.link.root, self.settings.store))
    }

    fn git<T>(&self, work: impl FnOnce(&Repository) -> muster_git::Result<T>) -> Result<T> {
        block_in_place(|| work(&self.settings.repository)).map_err(|error| RunnerError::explaining(&error))
    }
}

impl Synced {
    fn at(Version { head, tree, .. }: Version) -> Self {
        Self { base: tree.clone(), head_here: head.clone(), head_there: head, tree_there: tree }
    }

    fn lacks(&self, version: &Version) -> bool {
        version.tree != self.base || version.head != self.head_here
    }
}

fn with_version(script: Script, Version { head, tree, target }: &Version) -> Script {
    let (target, base) = target.as_ref().map_or(("", ""), |(name, base)| (name, base.as_str()));
    script.set("head", head.as_str()).set("tree", tree.as_str()).set("target", target).set("base", base)
}

/// A pack begins with its signature, its version and this number.
fn object_count(pack: &File) -> std::io::Result<u32> {
    let mut count = [0; 4];
    pack.read_exact_at(&mut count, 8).map(|()| u32::from_be_bytes(count))
}
