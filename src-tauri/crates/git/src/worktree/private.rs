//! A repository of the agent's own, which a sandbox mounts in place of the worktree's git directory.
//!
//! It borrows the real repository's objects and has a copy of its refs, so the agent can commit, branch and
//! rebase as it likes, and none of that reaches the real one. Only the commit at its `HEAD` is brought out,
//! onto the task's branch.
//!
//! The agent can put anything in it. So git is never run on it from outside, nothing is written into one that
//! has been used, and no link in it is followed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;
use muster_domain::ObjectId;
use muster_domain::edit::Mode;
use serde::{Deserialize, Serialize};

use super::Worktree;
use super::archive::Tip;
use crate::command::parse_id;
use crate::{Error, Result, SafeSettings};

/// The private repository's folder, within the worktree's real git directory. Work in it is archived on removal.
pub(super) const FOLDER: &str = "muster-private";
/// The agent could replace an object with a named pipe, which git would read forever.
pub(super) const PACKING_DEADLINE: Duration = Duration::from_secs(120);
const SMALL_FILE_BYTES: u64 = 1 << 20;
const STASH: [&str; 2] = ["refs/stash", "logs/refs/stash"];
/// An agent's ref is moved here if it would hide a ref of the real repository.
const SET_ASIDE: &str = "refs/earlier";

/// These settings come last, so they override the user's.
const OWN_SETTINGS: &str = "[core]\nbare = false\nsplitIndex = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n\
                            [commit]\ngpgSign = false\n[tag]\ngpgSign = false\n";
const NOT_INHERITED: [&str; 3] =
    ["[core] worktree ", "[extensions] refstorage ", "[extensions] worktreeconfig "];

/// What to mount: each source, with its place within the worktree's git directory.
pub struct PrivateRepository {
    pub writable: Vec<(PathBuf, &'static str)>,
    pub read_only: Vec<(PathBuf, &'static str)>,
}

/// The branch and commit at which the private and the real repository were last in sync.
#[derive(PartialEq, Serialize, Deserialize)]
struct Agreement {
    branch: String,
    head: ObjectId,
}

impl Worktree {
    /// Prepares the private repository for a turn. It is reused unless the worktree's `HEAD` was moved from outside.
    pub fn private_repository(&self, branch: &str, settings: &SafeSettings) -> Result<PrivateRepository> {
        // A failure here was already reported when the last turn ended.
        let _ = self.take_private_commits();
        let _private = self.repository.private.lock();
        let folder = self.git_dir.join(FOLDER);
        let common = &self.repository.common_dir;
        let head = self.head()?;
        let now = Agreement {
            branch: branch.to_owned(),
            head: head.map_or_else(|| self.repository.tip(branch), Ok)?,
        };
        let list =
            ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"];
        let refs = self.git().args(list).run()?;

        let write = || -> io::Result<()> {
            for name in ["objects/pack", "objects/info", "objects-info", "no-hooks"] {
                fs::create_dir_all(folder.join(name))?;
            }
            fs::write(folder.join("objects-info/alternates"), common.join("objects").as_os_str().as_bytes())?;
            fs::write(folder.join("packed-refs"), refs)?;
            fs::write(folder.join("config"), inherited_settings(settings) + OWN_SETTINGS)?;
            if self.agreement().as_ref() != Some(&now) {
                self.begin_afresh(&now)?;
            }
            // The last turn may have been stopped while git held the index lock.
            let _ = fs::remove_file(folder.join("git/index.lock"));
            Ok(())
        };
        write().map_err(Error::at(&folder))?;

        let own = |(source, place)| (folder.join(source), place);
        let hooks = Some(common.join("hooks")).filter(|it| it.is_dir()).unwrap_or(folder.join("no-hooks"));
        let read_only =
            [("config", "config"), ("packed-refs", "packed-refs"), ("objects-info", "objects/info")];
        let borrowed = [(hooks, "hooks"), (self.git_dir.join("git-crypt"), "git-crypt")];
        Ok(PrivateRepository {
            // Mounting each folder separately keeps the agent from replacing it with a link.
            writable: [("git", ""), ("objects", "objects"), ("objects/pack", "objects/pack")].map(own).into(),
            read_only: read_only.map(own).into_iter().chain(borrowed).collect(),
        })
    }

    /// Moves the task's branch to the commit that the agent is at. The files are the agent's work whether or
    /// not this succeeds.
    pub fn take_private_commits(&self) -> Result<()> {
        let _private = self.repository.private.lock();
        let Some(Agreement { branch, head: last }) = self.agreement() else { return Ok(()) };
        let Some(new) = self.private_head().filter(|new| *new != last && !self.is_rebasing_privately())
        else {
            return Ok(());
        };
        let real = self.head()?;
        if real.as_ref() != Some(&new) {
            if real.as_ref() != Some(&last) {
                return Err(Error::CommitsLeftOut("the branch was also moved outside the sandbox"));
            }
            self.copy_private_objects(&new)?;
            self.move_head(&branch, &last, &new)?;
        }
        self.git().args(["reset", "--quiet", "--mixed"]).run()?;
        self.agree(&Agreement { branch, head: new }).map_err(Error::at(self.git_dir.join(FOLDER)))
    }

    /// Moves the worktree from `last` to an agent's commit.
    pub(super) fn move_head(&self, branch: &str, last: &ObjectId, new: &ObjectId) -> Result<()> {
        self.refuse_new_submodules(last, new)?;
        let is_on_branch =
            self.git().args(["branch", "--show-current"]).run()?.trim_end() == branch.as_bytes();
        // If the person has switched the worktree to another branch, that one must not move.
        let update = self.git().args(["update-ref"]).args((!is_on_branch).then_some("--no-deref"));
        let update = update.args(["HEAD", new.as_str(), last.as_str()]);
        self.repository.with_objects_of(new, &[last], || update.run().map(drop))
    }

    pub(super) fn is_rebasing_privately(&self) -> bool {
        super::rewrite::is_rebasing(&self.private_git_dir())
    }

    /// Copies through a pack, so that git verifies each object's hash and form and never replaces an existing one.
    fn copy_private_objects(&self, commit: &ObjectId) -> Result<()> {
        let objects = crate::settings::quoted(&self.git_dir.join(FOLDER).join("objects").to_string_lossy());
        let git = || self.git().env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &objects).deadline(PACKING_DEADLINE);
        let list = ["rev-list", "--objects", "--missing=allow-promisor", commit.as_str(), "--not", "--all"];
        let missing = git().args(list).run()?;
        let pack = git().args(["pack-objects", "--quiet", "--stdout"]).input(missing).run()?;
        self.git().args(["unpack-objects", "-q", "--strict"]).input(pack).run().map(drop)
    }

    /// git outside the sandbox would enter a new submodule, and obey the settings that the agent gave it.
    fn refuse_new_submodules(&self, from: &ObjectId, to: &ObjectId) -> Result<()> {
        let is_submodule = |entry: &Option<muster_domain::edit::Entry>| {
            entry.as_ref().is_some_and(|entry| entry.mode == Mode::Submodule)
        };
        let changes = self.repository.compare_paths(from, to, &[])?;
        if changes.iter().any(|change| is_submodule(&change.new) && !is_submodule(&change.old)) {
            return Err(Error::CommitsLeftOut("they add a submodule"));
        }
        Ok(())
    }

    /// Recreates the private git directory at `now`, with the worktree's index. It keeps the stash, the agent's other
    /// refs and the LFS files that these may need.
    fn begin_afresh(&self, now: &Agreement) -> io::Result<()> {
        let private = self.private_git_dir();
        let common = &self.repository.common_dir;
        let mut files: Vec<_> =
            STASH.iter().filter_map(|name| Some((name.to_string(), self.read_private(name)?))).collect();
        let own_ref = format!("refs/heads/{}", now.branch);
        let real_refs = fs::read(self.git_dir.join(FOLDER).join("packed-refs"))?;
        for (name, commit) in self.private_refs().into_iter().filter(|(name, _)| *name != own_ref) {
            let hides_one = real_refs.contains_str(format!(" {name}\n"));
            let name = if hides_one { format!("{SET_ASIDE}/{commit}") } else { name };
            files.push((name, format!("{commit}\n").into()));
        }
        // Keep a ref to commits that could not be copied to the real repository.
        let last = self.agreement().map(|it| it.head);
        if let Some(head) =
            self.private_head().filter(|head| Some(head) != last.as_ref() && *head != now.head)
        {
            files.push((format!("{SET_ASIDE}/{head}"), format!("{head}\n").into()));
        }
        files.push(("HEAD".to_owned(), format!("ref: {own_ref}\n").into()));
        files.push((own_ref, format!("{}\n", now.head).into()));

        // Without the agreement file, no commits are taken from the half-built directory.
        let _ = fs::remove_file(self.agreement_file());
        for entry in fs::read_dir(&private).into_iter().flatten() {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                fs::remove_file(entry.path())?;
            } else if entry.file_name() != "lfs" {
                fs::remove_dir_all(entry.path())?;
            }
        }
        for folder in ["info", "logs/refs"] {
            fs::create_dir_all(private.join(folder))?;
        }
        for (name, content) in files {
            let file = private.join(name);
            fs::create_dir_all(file.parent().unwrap_or(&private))?;
            fs::write(file, content)?;
        }
        let names = fs::read_dir(&self.git_dir)?.flatten().map(|entry| PathBuf::from(entry.file_name()));
        let indexes = names
            .filter(|name| name == Path::new("index") || name.to_string_lossy().starts_with("sharedindex."));
        let own = indexes.chain(["info/sparse-checkout".into()]).map(|name| (&self.git_dir, name));
        let shared = ["shallow", "info/exclude", "info/attributes"].map(|name| (common, name.into()));
        for (from, name) in own.chain(shared).filter(|(from, name)| from.join(name).exists()) {
            super::stat_cache::copy_index(
                File::open(from.join(&name))?,
                &mut File::create(private.join(name))?,
            )?;
        }
        self.agree(now)
    }

    /// The agent's refs, `HEAD` and stashes, except the commit that was last copied to the real repository.
    pub(super) fn private_tips(&self) -> Vec<Tip> {
        let refs = self.private_refs().into_iter();
        let mut tips: Vec<Tip> =
            refs.map(|(name, commit)| (name.replacen("refs/", "agent/", 1), commit)).collect();
        tips.extend(self.private_head().map(|head| ("agent/head".to_owned(), head)));
        let stashes = self.read_private(STASH[1]).unwrap_or_default();
        let stashes = stashes.lines().rev().filter_map(|line| parse_id(line.fields().nth(1)?).ok());
        tips.extend(stashes.enumerate().map(|(index, commit)| (format!("agent/stash-{index}"), commit)));
        let last = self.agreement().map(|it| it.head);
        tips.retain(|(_, commit)| Some(commit) != last.as_ref());
        tips
    }

    /// The refs that the agent made or moved, except the stash. All are loose, since `packed-refs` is read-only.
    fn private_refs(&self) -> Vec<(String, ObjectId)> {
        let mut refs = Vec::new();
        let mut unread = vec!["refs".to_owned()];
        while let Some(name) = unread.pop() {
            let path = self.private_git_dir().join(&name);
            if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                let entries = fs::read_dir(path).into_iter().flatten().flatten();
                unread.extend(entries.map(|entry| format!("{name}/{}", entry.file_name().to_string_lossy())));
            } else if name.starts_with("refs/")
                && name != STASH[0]
                && !name.ends_with(".lock")
                && let Some(commit) = self.read_private(&name).and_then(|text| parse_id(&text).ok())
            {
                refs.push((name, commit));
            }
        }
        refs
    }

    /// `None` on a branch with no commit, or if the agent has broken its repository.
    pub(super) fn private_head(&self) -> Option<ObjectId> {
        let head = self.read_private("HEAD")?;
        let Some(name) = head.trim_end().strip_prefix(b"ref: ") else { return parse_id(&head).ok() };
        if let Some(loose) = self.read_private(name.to_str().ok()?) {
            return parse_id(&loose).ok();
        }
        let packed = fs::read(self.git_dir.join(FOLDER).join("packed-refs")).ok()?;
        let mut refs = packed.lines().filter_map(|line| line.split_once_str(" "));
        parse_id(refs.find(|(_, other)| *other == name)?.0).ok()
    }

    fn read_private(&self, name: &str) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        File::open(self.plain_private_file(name)?)
            .ok()?
            .take(SMALL_FILE_BYTES)
            .read_to_end(&mut content)
            .ok()?;
        Some(content)
    }

    /// The path of `name` in the private git directory, if it is a regular file with no symlink on the way.
    pub(super) fn plain_private_file(&self, name: &str) -> Option<PathBuf> {
        let private = self.private_git_dir();
        let path = private.join(name);
        let is_plain = path.starts_with(&private) && path.canonicalize().ok()? == path && path.is_file();
        is_plain.then_some(path)
    }

    fn private_git_dir(&self) -> PathBuf {
        self.git_dir.join(FOLDER).join("git")
    }

    fn agreement_file(&self) -> PathBuf {
        self.git_dir.join(FOLDER).join("agreement.json")
    }

    fn agreement(&self) -> Option<Agreement> {
        serde_json::from_slice(&fs::read(self.agreement_file()).ok()?).ok()
    }

    fn agree(&self, agreement: &Agreement) -> io::Result<()> {
        fs::write(self.agreement_file(), serde_json::to_vec(agreement)?)
    }
}

/// The real repository's settings, for a private or throwaway repository that stands in for it.
pub(super) fn inherited_settings(settings: &SafeSettings) -> String {
    let lines = settings.local.split_inclusive('\n').chain(settings.worktree.split_inclusive('\n'));
    lines.filter(|line| !NOT_INHERITED.iter().any(|start| line.starts_with(start))).collect()
}
