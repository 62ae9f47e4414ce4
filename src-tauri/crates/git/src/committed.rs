//! Reads single files as committed on a branch or at the checkout's `HEAD`.
//!
//! Settings are read for nearly every request, so each result is cached until the files that store the ref change.

use std::path::Path;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;

use crate::refs::is_ref_name;
use crate::{Repository, Result};

/// How long a branch switch may still hold the index lock after it has written a file.
const LONGEST_SWITCH: Duration = Duration::from_secs(5);
/// How long a branch switch may take to move `HEAD` after it has written the index.
const END_OF_SWITCH: Duration = Duration::from_millis(250);

impl Repository {
    /// `None` if there is no such branch or file. A link is followed within the tree.
    pub fn committed_file(&self, branch: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let reference = format!("refs/heads/{branch}");
        if is_ref_name(&reference) { self.file_at(&reference, path) } else { Ok(None) }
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
        let name = format!("{reference}:{path}");
        self.cached_until_moved(reference, &name, || {
            let read = self.git().args(["cat-file", "--batch", "--follow-symlinks"]);
            let answer = read.input(format!("{name}\n")).run()?;
            // The answer is `ID blob SIZE`, the content and a line end, or else says why there is none.
            Ok(answer
                .split_once_str("\n")
                .filter(|(header, _)| header.split_str(" ").nth(1) == Some(b"blob"))
                .and_then(|(_, rest)| rest.strip_suffix(b"\n"))
                .map(<[u8]>::to_vec))
        })
    }
}
