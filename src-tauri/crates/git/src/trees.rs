//! Comparing, reading and building trees. Wherever a tree is asked for, a commit will do.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Component;

use bstr::ByteSlice;
use muster_domain::change::EntryChange;
use muster_domain::edit::{Entry, Mode};
use muster_domain::takeout::TreeEdit;
use muster_domain::{ObjectId, RepoPath};

use crate::command::{Git, os_path, parse_id, records};
use crate::{Error, Repository, Result};

const NO_OBJECT: &str = "0000000000000000000000000000000000000000";

const PATCH: [&str; 6] = ["diff-tree", "-p", "-M", "--no-color", "--no-ext-diff", "--no-textconv"];
/// More than any file has, and little enough that git's own arithmetic doesn't overflow.
const MOST_CONTEXT: u32 = 100_000_000;

impl Repository {
    /// The paths on which two trees differ, with renames paired up.
    pub fn compare(&self, old: &ObjectId, new: &ObjectId) -> Result<Vec<EntryChange>> {
        parse_changes(&self.diff_tree(old, new).args(["--find-renames", "-l2000"]).run()?)
    }

    /// Like [`Self::compare`], but without rename detection, and limited to `paths` if any are given.
    pub fn compare_paths(
        &self,
        old: &ObjectId,
        new: &ObjectId,
        paths: &[&RepoPath],
    ) -> Result<Vec<EntryChange>> {
        parse_changes(&self.diff_tree(old, new).args(["--no-renames"]).paths(paths.iter().copied()).run()?)
    }

    /// The patch between two trees, in `git diff` format and unaffected by the user's settings.
    pub fn patch(&self, old: &ObjectId, new: &ObjectId) -> Result<Vec<u8>> {
        self.git().args(PATCH).args([old.as_str(), new.as_str()]).run()
    }

    /// Like [`Self::patch`], with binary files in full, as `git apply` needs. It is limited to `paths` if any are given.
    pub fn patch_to_apply(
        &self,
        old: &ObjectId,
        new: &ObjectId,
        context: u32,
        paths: &[&RepoPath],
    ) -> Result<Vec<u8>> {
        let context = format!("--unified={}", context.min(MOST_CONTEXT));
        let patch = self.git().args(PATCH).args(["--binary", &context, old.as_str(), new.as_str()]);
        patch.paths(paths.iter().copied()).run()
    }

    /// What `tree` holds at `path`, unless that is nothing or a folder.
    pub fn entry(&self, tree: &ObjectId, path: &RepoPath) -> Result<Option<Entry>> {
        let plain = os_path(path).components().all(|part| matches!(part, Component::Normal(_)));
        if !plain || path.as_bytes().is_empty() || path.as_bytes().contains(&0) {
            return Ok(None);
        }
        let listing = self.git().args(["ls-tree", "-z", "--full-tree", tree.as_str()]).paths([path]).run()?;
        Ok(parse_listing(&listing)?.into_iter().find(|(listed, _)| listed == path).map(|(_, entry)| entry))
    }

    /// Every file of `tree`, at any depth.
    pub fn entries(&self, tree: &ObjectId) -> Result<Vec<(RepoPath, Entry)>> {
        parse_listing(&self.git().args(["ls-tree", "-r", "-z", "--full-tree", tree.as_str()]).run()?)
    }

    /// Every folder of `tree`, at any depth.
    pub fn folders(&self, tree: &ObjectId) -> Result<HashSet<RepoPath>> {
        let list = ["ls-tree", "-r", "-d", "-z", "--name-only", "--full-tree", tree.as_str()];
        Ok(records(&self.git().args(list).run()?).map(RepoPath::new).collect())
    }

    /// For each of `paths`, the file there or every file below it.
    pub fn entries_within(&self, tree: &ObjectId, paths: &[RepoPath]) -> Result<Vec<(RepoPath, Entry)>> {
        // Given no path, git would list the whole tree.
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let list = ["ls-tree", "-r", "-z", "--full-tree", tree.as_str()];
        parse_listing(&self.git().args(list).paths(paths).run()?)
    }

    /// A new tree: `tree` with `edits` made. git checks their paths, and leaves out one such as `.git/config`.
    pub fn edit_tree(&self, tree: &ObjectId, edits: Vec<TreeEdit>) -> Result<ObjectId> {
        let (mut removals, mut additions) = (Vec::new(), Vec::new());
        let record = |mode: &str, object: &str, path: RepoPath| {
            [format!("{mode} {object}\t").as_bytes(), path.as_bytes(), b"\0"].concat()
        };
        for (path, entry) in self.store_edits(edits)? {
            match entry {
                None => removals.extend(record("0", NO_OBJECT, path)),
                Some(entry) => additions.extend(record(entry.mode.octal(), entry.object.as_str(), path)),
            }
        }
        let scratch = tempfile::tempdir().map_err(Error::at(std::env::temp_dir()))?;
        let git = || {
            let git = self.git().env("GIT_INDEX_FILE", scratch.path().join("index"));
            git.setting("core.splitIndex=false").setting("core.sparseCheckout=false")
        };
        git().args(["read-tree", tree.as_str()]).run()?;
        // Removals go first, so that a file can take a folder's place.
        git().args(["update-index", "-z", "--index-info"]).input([removals, additions].concat()).run()?;
        git().args(["write-tree", "--missing-ok"]).object_id()
    }

    /// Like [`Self::edit_tree`], for paths that come from a diff and so need no check. Its time doesn't grow with the tree.
    pub fn edit_known_paths(&self, tree: &ObjectId, edits: Vec<TreeEdit>) -> Result<ObjectId> {
        self.objects()?.tree_with(tree, &self.store_edits(edits)?)
    }

    /// Returns `tree` after reverting each change since `earlier` for which `is_unwanted` is true.
    pub fn tree_without(
        &self,
        tree: &ObjectId,
        earlier: &ObjectId,
        is_unwanted: impl Fn(&EntryChange) -> bool,
    ) -> Result<ObjectId> {
        let unwanted = self.compare_paths(earlier, tree, &[])?.into_iter().filter(is_unwanted);
        let edits = Vec::from_iter(unwanted.map(|change| TreeEdit::set(change.path, change.old)));
        if edits.is_empty() { Ok(tree.clone()) } else { self.edit_tree(tree, edits) }
    }

    /// Those of `paths` that the user's own checkout marks `linguist-generated`. An agent can't mark one.
    pub fn marked_generated<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<HashSet<RepoPath>> {
        // A sparse checkout has some of its attributes only in the index.
        let is_sparse = self.own_dir.join("info/sparse-checkout").exists();
        let git = if is_sparse { self.git() } else { self.git_without_index() };
        let values = attribute(git, "linguist-generated", paths)?.into_iter();
        Ok(values.filter(|(_, value)| value == "set" || value == "true").map(|(path, _)| path).collect())
    }

    /// Stores the blobs that `edits` write, and gives what each path is to hold.
    fn store_edits(&self, edits: Vec<TreeEdit>) -> Result<BTreeMap<RepoPath, Option<Entry>>> {
        let written = edits.iter().filter_map(|edit| match edit {
            TreeEdit::Write(_, _, bytes) => Some(bytes.as_slice()),
            TreeEdit::Remove(_) | TreeEdit::Put(..) => None,
        });
        let mut blobs = self.write_objects("blob", written)?.into_iter();
        let mut entries = BTreeMap::new();
        for edit in edits {
            match edit {
                // A removal never undoes another of the edits.
                TreeEdit::Remove(path) => _ = entries.entry(path).or_insert(None),
                TreeEdit::Put(path, entry) => _ = entries.insert(path, Some(entry)),
                TreeEdit::Write(path, mode, _) => {
                    let object =
                        blobs.next().ok_or_else(|| Error::Unexpected(format!("no id for {path}")))?;
                    entries.insert(path, Some(Entry { mode, object }));
                }
            }
        }
        Ok(entries)
    }

    /// Returns their ids, in order. Temporary files let a single git process store them all.
    pub(crate) fn write_objects<'a>(
        &self,
        kind: &str,
        objects: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Vec<ObjectId>> {
        let scratch = tempfile::tempdir().map_err(Error::at(std::env::temp_dir()))?;
        let mut files = Vec::new();
        for (index, bytes) in objects.enumerate() {
            let file = scratch.path().join(index.to_string());
            fs::write(&file, bytes).map_err(Error::at(&file))?;
            files.extend([file.as_os_str().as_encoded_bytes(), b"\n"].concat());
        }
        if files.is_empty() {
            return Ok(Vec::new());
        }
        // Without `--literally`, git refuses a folder over anything that `git fsck` would only warn about.
        let write = ["hash-object", "-w", "-t", kind, "--literally", "--no-filters", "--stdin-paths"];
        self.git().args(write).input(files).run()?.lines().map(parse_id).collect()
    }

    fn diff_tree(&self, old: &ObjectId, new: &ObjectId) -> Git {
        self.git_without_index().args([
            "diff-tree",
            "-r",
            "-z",
            "--raw",
            "--ignore-submodules=none",
            old.as_str(),
            new.as_str(),
        ])
    }
}

/// The value of the attribute `name` for each of `paths` that specifies it: `set`, `unset`, or its text.
pub(crate) fn attribute<'a>(
    git: Git,
    name: &str,
    paths: impl IntoIterator<Item = &'a RepoPath>,
) -> Result<HashMap<RepoPath, String>> {
    let output = git.args(["check-attr", "-z", "--stdin", name]).input_paths(paths).run()?;
    let fields: Vec<&[u8]> = output.split_str("\0").collect();
    let specified = fields.chunks_exact(3).filter(|answer| answer[2] != b"unspecified");
    Ok(specified.map(|answer| (RepoPath::new(answer[0]), answer[2].to_str_lossy().into_owned())).collect())
}

/// Reads `:MODE MODE OBJECT OBJECT STATUS\0PATH\0`, which has a second path for a rename.
pub(crate) fn parse_changes(output: &[u8]) -> Result<Vec<EntryChange>> {
    let mut fields = records(output);
    let mut changes = Vec::new();
    while let Some(header) = fields.next() {
        let unexpected = || Error::Unexpected(header.to_str_lossy().into_owned());
        let mut next_path = || fields.next().map(RepoPath::new).ok_or_else(unexpected);
        let [old_mode, new_mode, old, new, status] = header[1..].split_str(" ").collect::<Vec<_>>()[..]
        else {
            return Err(unexpected());
        };
        changes.push(EntryChange {
            renamed_from: status.starts_with(b"R").then(&mut next_path).transpose()?,
            path: next_path()?,
            old: parse_entry(old_mode, old)?,
            new: parse_entry(new_mode, new)?,
        });
    }
    Ok(changes)
}

/// Reads `MODE TYPE OBJECT\tPATH\0`, leaving out folders.
fn parse_listing(output: &[u8]) -> Result<Vec<(RepoPath, Entry)>> {
    let mut entries = Vec::new();
    for record in records(output) {
        let [mode, _, object, path] = record.splitn(4, |byte| b" \t".contains(byte)).collect::<Vec<_>>()[..]
        else {
            return Err(Error::Unexpected(record.to_str_lossy().into_owned()));
        };
        entries.extend(parse_entry(mode, object)?.map(|entry| (RepoPath::new(path), entry)));
    }
    Ok(entries)
}

pub(crate) fn parse_entry(mode: &[u8], object: &[u8]) -> Result<Option<Entry>> {
    let modes = [Mode::File, Mode::Executable, Mode::Symlink, Mode::Submodule];
    let mode = modes.into_iter().find(|known| known.octal().as_bytes() == mode);
    mode.map(|mode| Ok(Entry { mode, object: parse_id(object)? })).transpose()
}
