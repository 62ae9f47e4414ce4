//! Detects unfinished git operations, such as a rebase, that moving a branch would disturb.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;

use super::Checkout;
use crate::{Repository, Result};

/// The marker files in a git directory that `git status` checks. The first one present names the operation.
const MARKERS: [(&str, &str); 5] = [
    ("rebase-apply/applying", "`git am`"),
    ("rebase-apply", "a rebase"),
    ("rebase-merge", "a rebase"),
    ("MERGE_HEAD", "a merge"),
    ("sequencer", "a cherry-pick or a revert of several commits"),
];
/// Markers that must be looked up as refs, because with reftable they are not files.
const MARKING_REFS: [(&str, &str); 2] = [("CHERRY_PICK_HEAD", "a cherry-pick"), ("REVERT_HEAD", "a revert")];
/// Files that name the branches to which a detached checkout will come back.
const CLAIMS: [(&str, &str); 4] = [
    ("rebase-merge/head-name", "a rebase of it"),
    ("rebase-merge/update-refs", "a rebase of it"),
    ("rebase-apply/head-name", "a rebase of it"),
    ("BISECT_START", "a bisection of it"),
];

impl Repository {
    /// The unfinished operation on `branch`, worded to follow "in the middle of". `checkout` has the branch.
    pub(super) fn operation_on(
        &self,
        branch: &str,
        checkout: Option<&Checkout>,
    ) -> Result<Option<&'static str>> {
        let linked = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let mut git_dirs = linked.map(|entry| entry.path()).chain([self.common_dir.clone()]);
        match git_dirs.find_map(|git_dir| claim_on(branch, &git_dir)) {
            Some(operation) => Ok(Some(operation)),
            None => checkout.map_or(Ok(None), operation_in),
        }
    }
}

fn claim_on(branch: &str, git_dir: &Path) -> Option<&'static str> {
    let is_branch = |line: &[u8]| line.strip_prefix(b"refs/heads/").unwrap_or(line) == branch.as_bytes();
    let names_it = |file| fs::read(git_dir.join(file)).is_ok_and(|text| text.lines().any(is_branch));
    CLAIMS.into_iter().find(|(file, _)| names_it(*file)).map(|(_, operation)| operation)
}

fn operation_in(checkout: &Checkout) -> Result<Option<&'static str>> {
    if let Some((_, operation)) = MARKERS.iter().find(|(file, _)| checkout.git_dir().join(file).exists()) {
        return Ok(Some(operation));
    }
    let names = MARKING_REFS.map(|(name, _)| format!("{name}\n")).concat();
    let answers = checkout.git().args(["cat-file", "--batch-check"]).input(names).run()?;
    let found = answers.lines().zip(MARKING_REFS).find(|(answer, _)| !answer.ends_with(b" missing"));
    Ok(found.map(|(_, (_, operation))| operation))
}
