//! Which git is installed.

use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;

use crate::command::Git;
use crate::environment::git_command;
use crate::{Error, Result};

/// Major and minor.
pub(crate) type Version = (u32, u32);

/// `git merge-tree --write-tree` came with this version.
const OLDEST: Version = (2, 38);

/// Fails if git is too old. The version is not cached, so an upgrade takes effect at once.
pub fn check_version(folder: &Path) -> Result<()> {
    let banner = Git::within(folder).args(["version"]).run()?.trim().to_str_lossy().into_owned();
    match parse(&banner) {
        Some(version) if version < OLDEST => Err(Error::GitTooOld(banner)),
        _ => Ok(()),
    }
}

/// The installed version, cached on the first call.
pub(crate) fn installed() -> Option<Version> {
    static INSTALLED: LazyLock<Option<Version>> =
        LazyLock::new(|| parse(&git_command().arg("version").output().ok()?.stdout.to_str_lossy()));
    *INSTALLED
}

/// Parses a banner such as `git version 2.39.5 (Apple Git-154)`.
fn parse(banner: &str) -> Option<Version> {
    let mut numbers = banner.split([' ', '.']).filter_map(|part| part.parse().ok());
    numbers.next().zip(numbers.next())
}
