//! The three versions of one of the project's own files, from which the one in force is worked out.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

use bstr::ByteSlice;
use muster_git::Repository;

const PAUSE: Duration = Duration::from_millis(20);

/// Each is `None` where there is no such file.
pub(crate) struct Versions {
    /// As the branch that holds the settings has committed it.
    pub committed: Option<Vec<u8>>,
    /// As the checkout's `HEAD` has it. It counts only to tell what the person has edited.
    pub head: Option<Vec<u8>>,
    pub working: io::Result<Option<Vec<u8>>>,
}

impl Versions {
    pub fn read(git: &Repository, branch: &str, name: &str) -> muster_git::Result<Self> {
        let path = git.root().join(name);
        loop {
            let working = read_if_there(&path);
            let may_be_switching = git.may_be_switching(&path);
            let head = git.file_at_head(name)?;
            let versions = Self { working, head, committed: git.committed_file(branch, name)? };
            // In the middle of a branch switch, the other branch's file would look like an edit.
            if !(may_be_switching && versions.is_edited()) {
                return Ok(versions);
            }
            thread::sleep(PAUSE);
        }
    }

    /// Line ends don't count, since git may have converted them.
    pub fn is_edited(&self) -> bool {
        let plain = |text: &Option<Vec<u8>>| text.as_ref().map(|text| text.replace("\r\n", "\n"));
        !self.working.as_ref().is_ok_and(|working| plain(working) == plain(&self.head))
    }
}

/// A dangling symlink is an error, and not a missing file.
fn read_if_there(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => Ok(None),
        read => read.map(Some),
    }
}
