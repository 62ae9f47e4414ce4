//! Reads single files as committed on a branch or at the checkout's `HEAD`.
//!
//! Settings are read for nearly every request, so each result is cached until the files that store the ref change.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;

use crate::{Repository, Result};

/// The longest chain of symbolic refs that git follows.
const MOST_SYMBOLIC_REFS: usize = 5;
/// How long a branch switch may still hold the index lock after it has written a file.
const LONGEST_SWITCH: Duration = Duration::from_secs(5);
/// How long a branch switch may take to move `HEAD` after it has written the index.
const END_OF_SWITCH: Duration = Duration::from_millis(250);

/// The cache of file contents, keyed by `REF:PATH`.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeptFiles(Arc<Mutex<HashMap<String, Kept>>>);

#[derive(Clone, Debug)]
struct Kept {
    ref_state: Vec<u8>,
    content: Option<Vec<u8>>,
}

impl Repository {
    /// `None` if there is no such branch or file. A link is followed within the tree.
    pub fn committed_file(&self, branch: &str, path: &str) -> Result<Option<Vec<u8>>> {
        // None of these is legal in a branch's name, and each would name something else.
        if branch.contains(['~', '^', ':', '\0', '\n']) || branch.contains("@{") || branch.contains("..") {
            return Ok(None);
        }
        self.file_at(&format!("refs/heads/{branch}"), path)
    }

    pub fn file_at_head(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.file_at("HEAD", path)
    }

    /// Whether git may just have written the checkout's `file` for another branch, and not yet have moved `HEAD`.
    pub fn may_be_switching(&self, file: &Path) -> bool {
        let written = |path: &Path| path.symlink_metadata().and_then(|it| it.modified()).ok();
        let is_within = |time: SystemTime, limit| time.elapsed().is_ok_and(|age| age < limit);
        let Some(file) = written(file).filter(|time| is_within(*time, LONGEST_SWITCH)) else { return false };
        self.own_dir.join("index.lock").exists()
            || written(&self.own_dir.join("index"))
                .is_some_and(|index| index >= file && is_within(index, END_OF_SWITCH))
    }

    fn file_at(&self, reference: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let kept_files = || self.kept_files.0.lock().unwrap_or_else(PoisonError::into_inner);
        let name = format!("{reference}:{path}");
        let ref_state = self.state_of(reference);
        if let Some(kept) = kept_files().get(&name).filter(|kept| kept.ref_state == ref_state) {
            return Ok(kept.content.clone());
        }
        let read = self.git().args(["cat-file", "--batch", "--follow-symlinks"]);
        let answer = read.input(format!("{name}\n")).run()?;
        // The answer is `ID blob SIZE`, the content and a line end, or else says why there is none.
        let content = answer
            .split_once_str("\n")
            .filter(|(header, _)| header.split_str(" ").nth(1) == Some(b"blob"))
            .and_then(|(_, rest)| rest.strip_suffix(b"\n"))
            .map(<[u8]>::to_vec);
        // The ref may have moved while git ran, and may move back.
        if self.state_of(reference) == ref_state {
            kept_files().insert(name, Kept { ref_state, content: content.clone() });
        }
        Ok(content)
    }

    /// Bytes that change whenever `reference` moves, be it loose, packed or in a reftable.
    pub(crate) fn state_of(&self, reference: &str) -> Vec<u8> {
        let folder = if reference == "HEAD" { &self.own_dir } else { &self.common_dir };
        let mut state = Vec::new();
        let mut file = folder.join(reference);
        for _ in 0..MOST_SYMBOLIC_REFS {
            let content = fs::read(&file).unwrap_or_default();
            state.extend(&content);
            let Some(next) = content.trim().strip_prefix(b"ref: ") else { break };
            file = self.common_dir.join(next.to_path_lossy());
        }
        for folder in [&self.own_dir, &self.common_dir] {
            state.extend(fs::read(folder.join("reftable/tables.list")).unwrap_or_default());
        }
        state.extend(version_of(&self.common_dir.join("packed-refs")));
        state
    }
}

/// Bytes that change whenever the file is replaced or written to.
pub(crate) fn version_of(file: &Path) -> Vec<u8> {
    let version = file.metadata().ok().map(|it| (it.ino(), it.len(), it.mtime(), it.mtime_nsec()));
    format!("{version:?}").into_bytes()
}
