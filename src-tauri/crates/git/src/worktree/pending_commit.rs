//! Makes a check worktree look, to a commit hook, like the user's checkout in the middle of `git commit`.
//!
//! While the hooks run, the worktree's `.git` is a throwaway repository with the change staged. Setting `GIT_DIR` would
//! not work: lint-staged and others unset it, and would then find nothing staged and pass. Nothing that a hook stages
//! or stashes reaches the user's repository. Once a hook has run, Muster runs no git in the throwaway one.

mod hook_files;

use std::collections::HashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{fs, io};

use bstr::ByteSlice;
use muster_domain::change::EntryChange;
use muster_domain::commit_message::Author;
use muster_domain::lifecycle::Changeset;
use muster_domain::{ObjectId, RepoPath};

use super::private::inherited_settings;
use super::{CheckWorktree, Worktree, copy_index};
use crate::command::records;
use crate::settings::quoted;
use crate::{Error, Result};

/// Relative to the top of the check worktree, which is how git passes it to a hook.
const MESSAGE_FILE: &str = ".git/COMMIT_EDITMSG";
const GLOBAL_SETTINGS: &str = "global-config";
/// These settings come last, so they override the user's. Muster's messages are always UTF-8.
const OWN_SETTINGS: &str = "[core]\nbare = false\nsplitIndex = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n\
                            [i18n]\ncommitEncoding = UTF-8\n";

pub struct CommitPlan<'a> {
    /// The changeset to commit. Its tree must already be checked out in the check worktree.
    pub content: &'a Changeset,
    pub branch: &'a str,
    pub target: &'a str,
    pub message: &'a str,
    /// `None` means the user.
    pub author: Option<&'a Author>,
    /// If set, secrets are removed from git's settings.
    pub is_sandboxed: bool,
}

/// A commit in progress. Dropping it reconnects the check worktree to the user's repository.
pub struct PendingCommit {
    check_worktree: CheckWorktree,
    staged: ObjectId,
    /// The original content of the check worktree's `.git` file.
    pointer: Option<Vec<u8>>,
    /// Tracked hooks whose task version was replaced with the user's.
    replaced: Vec<RepoPath>,
    /// Untracked files that came from the checkout.
    copied: Vec<RepoPath>,
    /// What `git commit` sets for its hooks.
    pub variables: Vec<(String, String)>,
    /// Files and folders elsewhere that the hooks need. A path may begin with `~/`.
    pub needed: Vec<PathBuf>,
}

impl CheckWorktree {
    pub fn begin_commit(&self, plan: &CommitPlan) -> Result<PendingCommit> {
        let file = self.worktree().path.join(".git");
        let mut pending = PendingCommit {
            check_worktree: self.clone(),
            staged: plan.content.tree.clone(),
            pointer: Some(fs::read(&file).map_err(Error::at(&file))?),
            replaced: Vec::new(),
            copied: Vec::new(),
            variables: Vec::new(),
            needed: Vec::new(),
        };
        pending.make_repository(plan)?;
        let hooks_path = pending.bring_hooks(plan)?;
        pending.write_settings(plan, hooks_path)?;
        pending.hide_replaced_hooks()?;
        pending.set_variables(plan)?;
        Ok(pending)
    }
}

impl PendingCommit {
    pub fn git_dir(&self) -> PathBuf {
        self.worktree().path.join(".git")
    }

    /// What git passes to `hook` when the message is given with `-m`.
    pub fn arguments(hook: &str) -> &'static [&'static str] {
        match hook {
            "prepare-commit-msg" => &[MESSAGE_FILE, "message"],
            "commit-msg" => &[MESSAGE_FILE],
            _ => &[],
        }
    }

    /// The message as the hooks left it. A symlink is refused, or a hook could get any of the user's files committed.
    pub fn message(&self) -> Option<String> {
        let file = self.worktree().path.join(MESSAGE_FILE);
        file.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned())
    }

    /// The tracked files as the hooks have left them, with the new files that they have staged.
    pub fn tree(&self) -> Result<ObjectId> {
        let added = self.added_by_hooks()?;
        if !added.is_empty() {
            let add = ["update-index", "--add", "--replace", "-z", "--stdin"];
            self.worktree().git().args(add).input_paths(&added).run()?;
        }
        let is_ours = |change: &EntryChange| self.replaced.contains(&change.path);
        self.worktree().repository.tree_without(&self.check_worktree.tree()?, &self.staged, is_ours)
    }

    /// Like dropping it, but reports a failure.
    pub fn end(mut self) -> Result<()> {
        self.take_back()
    }

    /// Only the throwaway repository's index is read, and none of its settings.
    fn added_by_hooks(&self) -> Result<Vec<RepoPath>> {
        let worktree = self.worktree();
        let index = self.git_dir().join("index");
        if !index.symlink_metadata().is_ok_and(|it| it.is_file()) {
            return Ok(Vec::new());
        }
        let listing = worktree.git().env("GIT_INDEX_FILE", index).args(["ls-files", "-z"]).run()?;
        let before: HashSet<_> =
            worktree.repository.entries(&self.staged)?.into_iter().map(|(path, _)| path).collect();
        let is_new_file = |path: &RepoPath| {
            !before.contains(path)
                && worktree.has_room_for(path)
                && worktree.file(path).symlink_metadata().is_ok_and(|it| !it.is_dir())
        };
        Ok(records(&listing).map(RepoPath::new).filter(is_new_file).collect())
    }

    fn take_back(&mut self) -> Result<()> {
        let Some(pointer) = self.pointer.take() else { return Ok(()) };
        let git_dir = self.git_dir();
        let removed = fs::remove_dir_all(&git_dir).or_else(|_| fs::remove_file(&git_dir));
        removed.and_then(|()| fs::write(&git_dir, pointer)).map_err(Error::at(&git_dir))?;
        // The next checkout brings the task's versions back.
        for path in self.copied.iter().chain(&self.replaced).filter(|it| self.worktree().has_room_for(it)) {
            let file = self.worktree().file(path);
            let _ = fs::remove_file(&file).or_else(|_| fs::remove_dir_all(&file));
        }
        Ok(())
    }

    fn worktree(&self) -> &Worktree {
        self.check_worktree.worktree()
    }

    /// Creates the throwaway repository. It borrows the real objects, and copies the refs and the worktree's index.
    fn make_repository(&self, CommitPlan { content, branch, message, .. }: &CommitPlan) -> Result<()> {
        let git_dir = self.git_dir();
        let Worktree { repository, git_dir: own, .. } = self.worktree();
        let common = &repository.common_dir;
        let list =
            ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"];
        let refs = repository.git().args(list).run()?;
        let write = |name: &str, content: &[u8]| {
            let file = git_dir.join(name);
            fs::create_dir_all(file.parent().unwrap_or(&git_dir)).and_then(|()| fs::write(file, content))
        };
        let make = || -> io::Result<()> {
            fs::remove_file(&git_dir)?;
            write("objects/info/alternates", common.join("objects").as_os_str().as_bytes())?;
            write("packed-refs", &refs)?;
            write("HEAD", format!("ref: refs/heads/{branch}\n").as_bytes())?;
            write(&format!("refs/heads/{branch}"), format!("{}\n", content.base).as_bytes())?;
            write("COMMIT_EDITMSG", format!("{}\n", message.trim()).as_bytes())?;

            fs::create_dir(git_dir.join("info"))?;
            let names_in =
                |folder| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.file_name());
            // Hook managers keep their state in `info`, beside git's own.
            let shared = names_in(common.join("info")).map(|name| PathBuf::from("info").join(name));
            let shared = shared.chain(["shallow".into()]).map(|name| (common, name));
            let indexes = names_in(own.clone())
                .filter(|name| name == "index" || name.as_bytes().starts_with(b"sharedindex."));
            let private = indexes.map(|name| (own, PathBuf::from(name)));
            for (from, name) in shared.chain(private).filter(|(from, name)| from.join(name).is_file()) {
                copy_index(fs::File::open(from.join(&name))?, &mut fs::File::create(git_dir.join(name))?)?;
            }
            Ok(())
        };
        make().map_err(Error::at(&git_dir))?;
        repository.share_keys_with(&git_dir)
    }

    /// The settings are read in the user's checkout, since an `includeIf` would not match this folder.
    fn write_settings(&mut self, plan: &CommitPlan, hooks_path: Option<PathBuf>) -> Result<()> {
        let settings = self.worktree().repository.settings_for_hooks(plan.is_sandboxed)?;
        let mut local = inherited_settings(&settings) + OWN_SETTINGS;
        if let Some(folder) = hooks_path {
            local += &format!("[core]\nhooksPath = {}\n", quoted(&folder.to_string_lossy()));
        }
        let git_dir = self.git_dir();
        fs::write(git_dir.join("config"), local).map_err(Error::at(&git_dir))?;
        fs::write(git_dir.join(GLOBAL_SETTINGS), &settings.global).map_err(Error::at(&git_dir))?;
        self.needed.extend(settings.files);
        Ok(())
    }

    /// Marks the replaced hooks as unchanged. Otherwise a hook manager would stash them as unstaged edits.
    fn hide_replaced_hooks(&self) -> Result<()> {
        for path in &self.replaced {
            if self.worktree().repository.entry(&self.staged, path)?.is_some() {
                let git = self.worktree().git().env("GIT_DIR", self.git_dir());
                git.args(["update-index", "--assume-unchanged"]).paths([path]).run()?;
            }
        }
        Ok(())
    }

    fn set_variables(&mut self, plan: &CommitPlan) -> Result<()> {
        let author = match plan.author {
            Some(author) => author.clone(),
            None => {
                let identity = self.worktree().repository.git().args(["var", "GIT_AUTHOR_IDENT"]).run()?;
                let identity = identity.trim().to_str_lossy();
                parse_identity(&identity).ok_or_else(|| Error::Unexpected(identity.to_string()))?
            }
        };
        let variables = [
            ("GIT_AUTHOR_NAME", author.name),
            ("GIT_AUTHOR_EMAIL", author.email),
            ("GIT_AUTHOR_DATE", format!("@{}", author.date)),
            ("GIT_INDEX_FILE", ".git/index".to_owned()),
            ("GIT_EDITOR", ":".to_owned()),
            ("GIT_CONFIG_GLOBAL", self.git_dir().join(GLOBAL_SETTINGS).display().to_string()),
        ];
        self.variables = variables.map(|(name, value)| (name.to_owned(), value)).into();
        Ok(())
    }
}

impl Drop for PendingCommit {
    fn drop(&mut self) {
        // If this fails, `.git` is not a file, so the check worktree is recreated at its next use.
        let _ = self.take_back();
    }
}

/// From `NAME <EMAIL> DATE`.
fn parse_identity(identity: &str) -> Option<Author> {
    let (name, rest) = identity.split_once(" <")?;
    let (email, date) = rest.split_once("> ")?;
    Some(Author { name: name.to_owned(), email: email.to_owned(), date: date.to_owned() })
}
