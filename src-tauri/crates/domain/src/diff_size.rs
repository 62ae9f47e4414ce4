//! The limits on a diff's size, and what to leave out of one that is past them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{RepoPath, naming};

/// A larger file is not read by line, and is one hunk.
pub const MOST_TEXT_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub struct SizedFile {
    pub path: RepoPath,
    pub bytes: u64,
    /// Only a new file can be left out of a diff.
    pub is_new: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Files in folders such as `node_modules`.
    BuiltFiles,
    Files,
    Bytes,
}

impl Limit {
    /// For the files that git doesn't track, before any is stored.
    pub const ON_UNTRACKED: [Self; 3] = [Self::BuiltFiles, Self::Files, Self::Bytes];
    /// For a diff, before any of it is read. Built files that someone has added to git are meant to be there.
    pub const ON_DIFF: [Self; 2] = [Self::Files, Self::Bytes];

    pub fn first_exceeded(limits: &[Self], files: &[SizedFile]) -> Option<Self> {
        limits.iter().copied().find(|limit| limit.total(files) > limit.most())
    }

    fn most(self) -> u64 {
        match self {
            Self::BuiltFiles => 2_000,
            Self::Files => 50_000,
            Self::Bytes => 256 << 20,
        }
    }

    fn weight(self, file: &SizedFile) -> u64 {
        match self {
            Self::BuiltFiles => file.path.built_folder().is_some().into(),
            Self::Files => 1,
            Self::Bytes => file.bytes,
        }
    }

    fn total<'a>(self, files: impl IntoIterator<Item = &'a SizedFile>) -> u64 {
        files.into_iter().map(|file| self.weight(file)).sum()
    }

    fn words_for(self, amount: u64) -> String {
        match self {
            Self::BuiltFiles => format!("{amount} built or installed files"),
            Self::Files => format!("{amount} files"),
            Self::Bytes => format!("{} MiB", amount.div_ceil(1 << 20)),
        }
    }
}

/// How a diff is past a limit.
#[derive(Clone, Debug)]
pub struct Excess {
    limit: Limit,
    total: u64,
    /// The new folders and files without which it fits, the largest first. Empty if that is not enough.
    pub to_leave_out: Vec<RepoPath>,
}

/// A task's files are past a limit, so its diff can't be read, and its counts are from before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TooLarge {
    /// Names the limit.
    pub message: String,
    /// The folders or files that the `leaveOut` action would withhold. `null` if it can't help.
    pub leave_out: Option<String>,
}

impl Excess {
    /// `old_folders` are those that were there before. One of them can't be left out, since that would delete it.
    pub fn new(limit: Limit, files: &[SizedFile], old_folders: &HashSet<RepoPath>) -> Self {
        let total = limit.total(files);
        // A new folder may hold files that were moved there.
        let moved_to: HashSet<_> =
            files.iter().filter(|it| !it.is_new).flat_map(|it| it.path.ancestors()).collect();
        let is_all_new = |folder: &RepoPath| !old_folders.contains(folder) && !moved_to.contains(folder);
        let mut by_root = BTreeMap::<RepoPath, Vec<&SizedFile>>::new();
        for file in files.iter().filter(|file| file.is_new && limit.weight(file) > 0) {
            let mut roots = file.path.built_folder().into_iter().chain(file.path.ancestors());
            let is_huge = limit == Limit::Bytes && file.bytes > MOST_TEXT_BYTES;
            let root = roots.find(is_all_new).filter(|_| !is_huge).unwrap_or_else(|| file.path.clone());
            by_root.entry(root).or_default().push(file);
        }
        let new_total = limit.total(by_root.values().flatten().copied());
        let mut parts = Vec::from_iter(by_root.into_iter().map(|(root, files)| narrowed(limit, root, files)));
        parts.sort_by_key(|(_, weight)| Reverse(*weight));

        let mut to_leave_out = Vec::new();
        let mut left = total;
        for (path, weight) in parts {
            // Built files all go, since nobody wants just some of them.
            if left > limit.most() || limit == Limit::BuiltFiles {
                to_leave_out.push(path);
                left -= weight;
            }
        }
        if total - new_total > limit.most() {
            to_leave_out.clear();
        }
        Self { limit, total, to_leave_out }
    }

    pub fn hint(&self) -> &'static str {
        if self.to_leave_out.is_empty() {
            "Undo some of the changes in the worktree, and make them in another task."
        } else {
            "Add that to the worktree's .gitignore, remove it, or leave it out with `muster task leave-out`."
        }
    }

    pub fn summary(&self) -> TooLarge {
        let leave_out = (!self.to_leave_out.is_empty()).then(|| naming::list(&self.to_leave_out));
        TooLarge { message: self.to_string(), leave_out }
    }
}

impl fmt::Display for Excess {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the diff has {}", self.limit.words_for(self.total))?;
        if !self.to_leave_out.is_empty() {
            write!(out, " with {}", naming::list(&self.to_leave_out))?;
        }
        write!(out, ", and the limit is {}", self.limit.words_for(self.limit.most()))
    }
}

/// The deepest path within `root` that holds nearly all of its weight, and that weight. So real work beside a huge
/// file stays in the diff.
fn narrowed(limit: Limit, mut root: RepoPath, mut files: Vec<&SizedFile>) -> (RepoPath, u64) {
    let nearly_all = limit.total(files.iter().copied()) * 9 / 10;
    while files.first().is_some_and(|it| it.path != root && it.path.built_folder().as_ref() != Some(&root)) {
        let mut by_child = BTreeMap::<RepoPath, Vec<&SizedFile>>::new();
        for file in &files {
            let child = file.path.ancestors().find(|it| it.as_bytes().len() > root.as_bytes().len());
            by_child.entry(child.unwrap_or_else(|| file.path.clone())).or_default().push(file);
        }
        match by_child.into_iter().find(|(_, files)| limit.total(files.iter().copied()) > nearly_all) {
            Some(child) => (root, files) = child,
            None => break,
        }
    }
    (root, limit.total(files))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `count` new files of `mib` MiB each, named by `pattern` with a number for its `#`.
    fn files(pattern: &str, count: u32, mib: u64) -> Vec<SizedFile> {
        let path = |number: u32| RepoPath::new(pattern.replace('#', &number.to_string()));
        (0..count).map(|number| SizedFile { path: path(number), bytes: mib << 20, is_new: true }).collect()
    }

    /// The repository has had a folder `src`.
    fn excess<const N: usize>(groups: [Vec<SizedFile>; N]) -> Option<Excess> {
        let files = Vec::from_iter(groups.into_iter().flatten());
        let limit = Limit::first_exceeded(&Limit::ON_UNTRACKED, &files)?;
        Some(Excess::new(limit, &files, &HashSet::from([RepoPath::new("src")])))
    }

    fn left_out<const N: usize>(groups: [Vec<SizedFile>; N]) -> Option<String> {
        excess(groups).expect("past a limit").summary().leave_out
    }

    #[test]
    fn a_diff_at_a_limit_is_not_past_it() {
        assert!(excess([files("data/#", 8, 32)]).is_none());
        assert!(excess([files("node_modules/#", 2_000, 0)]).is_none());
    }

    #[test]
    fn a_refusal_names_the_limit_and_the_cause() {
        let excess = excess([files("logs/#.log", 12, 31), files("src/#.rs", 3, 0)]).unwrap();
        assert_eq!(excess.to_string(), "the diff has 372 MiB with logs, and the limit is 256 MiB");
    }

    #[test]
    fn work_beside_the_bulk_stays_in() {
        assert_eq!(
            left_out([files("app/dump.bin", 1, 1024), files("app/#.rs", 3, 1)]).unwrap(),
            "app/dump.bin"
        );
        let installed = files("app/node_modules/only/#.js", 2_001, 0);
        assert_eq!(left_out([installed, files("app/#.js", 3, 0)]).unwrap(), "app/node_modules");
    }

    #[test]
    fn a_folder_that_was_there_before_is_never_left_out() {
        assert_eq!(left_out([files("src/#.log", 4, 100)]).unwrap(), "src/0.log, src/1.log");
    }

    #[test]
    fn work_that_was_moved_to_a_new_folder_stays_in() {
        assert_eq!(left_out([files("app/#/dump", 2, 150), files("app/#.rs", 3, 0)]).unwrap(), "app/0/dump");
        let moved = SizedFile { path: RepoPath::new("app/main.rs"), bytes: 1, is_new: false };
        assert_eq!(left_out([files("app/#/log", 9, 30), vec![moved]]).unwrap(), "app/0/log");
    }

    #[test]
    fn nothing_is_offered_when_the_edits_alone_are_too_many() {
        let edited = files("src/#", 10, 30).into_iter().map(|file| SizedFile { is_new: false, ..file });
        assert_eq!(left_out([edited.collect(), files("logs/#", 2, 1)]), None);
    }
}
