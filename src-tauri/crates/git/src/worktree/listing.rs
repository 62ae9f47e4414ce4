//! Lists a worktree's files, sorted by what a snapshot has to do with them.

use std::collections::HashSet;

use bstr::ByteSlice;
use muster_domain::RepoPath;

use super::stat_cache::Staged;
use super::{Uncaptured, Worktree, submodules};
use crate::command::{Git, os_path, parse_id, records};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Listing {
    pub new: Vec<RepoPath>,
    /// The ordinary tracked files, if only some paths were listed.
    pub tracked: Vec<Staged>,
    /// Tracked files that git has been told not to look at.
    pub hidden: Vec<RepoPath>,
    /// Withheld files and nested repositories that the agent has staged.
    pub smuggled: Vec<RepoPath>,
    pub uncaptured: Vec<Uncaptured>,
    pub folders: HashSet<RepoPath>,
    /// Whether there is a submodule or a nested repository.
    pub has_repositories: bool,
    /// Whether a sparse checkout leaves out any file.
    pub is_sparse: bool,
}

impl Worktree {
    /// Lists what is within `paths`, or everything if there are none. The records of `ls-files` are `? PATH` if
    /// untracked, else `TAG MODE OBJECT STAGE\tPATH`.
    pub(super) fn list(&self, git: Git, withheld: &[RepoPath], paths: &[RepoPath]) -> Result<Listing> {
        let output = git
            .args(["ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard"])
            .paths(paths)
            .run()?;
        let withheld: HashSet<_> = withheld.iter().map(RepoPath::as_bytes).collect();
        let mut found_roots = HashSet::new();
        let mut listing = Listing::default();
        for record in records(&output) {
            let (tag, rest) = (record[0], &record[2..]);
            let (entry, name) =
                if tag == b'?' { (&[][..], rest) } else { rest.split_once_str("\t").unwrap_or_default() };
            let bare_name = name.strip_suffix(b"/").unwrap_or(name);
            let path = RepoPath::new(bare_name);
            listing.folders.insert(RepoPath::new(path.folder()));
            listing.is_sparse |= matches!(tag, b'S' | b's');
            if let Some(root) = root_among(&withheld, bare_name) {
                if found_roots.insert(root) {
                    listing.uncaptured.push(Uncaptured::Withheld(RepoPath::new(root)));
                }
                if tag != b'?' {
                    listing.smuggled.push(path);
                }
            } else if name.ends_with(b"/") {
                listing.has_repositories = true;
                listing.uncaptured.push(Uncaptured::NestedRepository(path));
            } else if tag == b'?' {
                listing.new.push(path);
            } else if entry.starts_with(b"160000") {
                listing.has_repositories = true;
                if self.is_nested_repository(&path)? {
                    listing.uncaptured.push(Uncaptured::NestedRepository(path.clone()));
                    listing.smuggled.push(path);
                } else if submodules::is_dirty(
                    &self.repository.root().join(os_path(&path)),
                    &self.file(&path),
                ) {
                    listing.uncaptured.push(Uncaptured::SubmoduleWork(path));
                }
            } else if tag == b'h'
                || (matches!(tag, b'S' | b's') && self.file(&path).symlink_metadata().is_ok())
            {
                listing.hidden.push(path);
            } else if tag == b'H' && !paths.is_empty() {
                listing.tracked.push(staged(path, entry)?);
            }
        }
        Ok(listing)
    }
}

/// The outermost of `roots` that `path` is within.
fn root_among<'a>(roots: &HashSet<&[u8]>, path: &'a [u8]) -> Option<&'a [u8]> {
    path.find_iter("/").map(|slash| &path[..slash]).chain([path]).find(|root| roots.contains(root))
}

/// Reads `MODE OBJECT STAGE`.
fn staged(path: RepoPath, entry: &[u8]) -> Result<Staged> {
    let [mode, object, _] = entry.split_str(" ").collect::<Vec<_>>()[..] else {
        return Err(Error::Unexpected(entry.to_str_lossy().into_owned()));
    };
    Ok(Staged { path, mode: mode.to_str_lossy().into_owned(), object: parse_id(object)? })
}
