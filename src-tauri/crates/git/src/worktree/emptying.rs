//! Empties a check worktree between two uses, so that what ran there before can't change the next result.
//!
//! Only two things are kept, both Cargo's: what it compiled from downloaded crates, which never change, and rustc's
//! incremental cache, which is checked against the content of the sources. Anything that is validated by file times, or
//! not at all, is deleted. That includes `node_modules` and virtual environments, because install scripts and
//! generators write into them. Package managers refill those from their own caches, which are outside the worktree.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::rebuildable::children;
use crate::{Error, Result};

/// Where in its home folder Cargo unpacks the crates that it downloads.
const DOWNLOADS: [&str; 2] = ["/registry/src/", "/git/checkouts/"];
/// How deep a profile folder can be: `target/debug`, `target/TRIPLE/debug`, `target/llvm-cov-target/TRIPLE/debug`.
const DEEPEST_PROFILE: u32 = 3;

/// Removes everything in `folder` but the paths in `kept`. It follows no link.
pub(super) fn remove_all_but(folder: &Path, kept: &HashSet<PathBuf>) -> Result<()> {
    let Some(found) = folder.symlink_metadata().ok().filter(fs::Metadata::is_dir) else { return Ok(()) };
    let mode = found.permissions().mode();
    // Go, and tests of file permissions, leave read-only folders.
    if mode & 0o700 != 0o700 {
        fs::set_permissions(folder, Permissions::from_mode(mode | 0o700)).map_err(Error::at(folder))?;
    }
    for entry in fs::read_dir(folder).map_err(Error::at(folder))? {
        let entry = entry.map_err(Error::at(folder))?;
        let path = entry.path();
        if kept.contains(&path) {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_all_but(&path, kept)?;
            match fs::remove_dir(&path) {
                Err(error) if error.kind() == std::io::ErrorKind::DirectoryNotEmpty => {}
                removed => removed.map_err(Error::at(&path))?,
            }
        } else {
            fs::remove_file(&path).map_err(Error::at(&path))?;
        }
    }
    Ok(())
}

/// The paths in the Cargo target folder `target` that are safe to reuse for a build of `check_worktree`.
pub(super) fn reusable_in(target: &Path, check_worktree: &Path) -> HashSet<PathBuf> {
    // Cargo writes the tag only when it makes the folder.
    let mut kept = HashSet::from([target.join("CACHEDIR.TAG")]);
    for profile in profiles(target, DEEPEST_PROFILE) {
        let outputs = listed(&profile.join("deps"));
        let units = listed(&profile.join(".fingerprint"));
        let downloaded = downloaded_packages(&profile, &units, &outputs, check_worktree);
        let hashes: HashSet<_> = (units.iter().filter_map(|unit| name_and_hash(unit)))
            .filter_map(|(package, hash)| downloaded.contains(package).then_some(hash))
            .collect();
        let is_downloaded = |path: &&PathBuf| name_and_hash(path).is_some_and(|(_, it)| hashes.contains(it));
        let scripts = listed(&profile.join("build"));
        kept.extend(units.iter().chain(&outputs).chain(&scripts).filter(is_downloaded).cloned());
        kept.insert(profile.join("incremental"));
    }
    kept
}

fn profiles(folder: &Path, depth: u32) -> Vec<PathBuf> {
    if folder.join(".fingerprint").is_dir() {
        return vec![folder.to_owned()];
    }
    let inner = children(folder).unwrap_or_default().into_iter().filter(|(_, it)| it.is_dir() && depth > 0);
    inner.flat_map(|(path, _)| profiles(&path, depth - 1)).collect()
}

/// The packages that were compiled only from downloaded sources.
fn downloaded_packages<'u>(
    profile: &Path,
    units: &'u [PathBuf],
    outputs: &[PathBuf],
    check_worktree: &Path,
) -> HashSet<&'u str> {
    let scripts: Vec<_> = listed(&profile.join("build")).iter().flat_map(|folder| listed(folder)).collect();
    let (mut downloaded_hashes, mut local_hashes) = (HashSet::new(), HashSet::new());
    for list in outputs.iter().chain(&scripts).filter(|path| path.extension().is_some_and(|it| it == "d")) {
        let Some((_, hash)) = name_and_hash(list) else { continue };
        if is_of_a_download(list, check_worktree) {
            downloaded_hashes.insert(hash);
        } else {
            local_hashes.insert(hash);
        }
    }
    let packages_of = |hashes: &HashSet<&str>| -> HashSet<&'u str> {
        let units = units.iter().filter_map(|unit| name_and_hash(unit));
        units.filter_map(|(package, hash)| hashes.contains(hash).then_some(package)).collect()
    };
    &packages_of(&downloaded_hashes) - &packages_of(&local_hashes)
}

/// rustc lists a crate's sources in a `.d` file, each on a line that ends with a colon. The first is the crate's root.
fn is_of_a_download(list: &Path, check_worktree: &Path) -> bool {
    let is_file = list.symlink_metadata().is_ok_and(|it| it.is_file());
    let text = if is_file { fs::read_to_string(list).unwrap_or_default() } else { String::new() };
    let root = text.lines().find_map(|line| line.strip_suffix(':')).unwrap_or_default().replace("\\ ", " ");
    root.starts_with('/')
        && !Path::new(&root).starts_with(check_worktree)
        && DOWNLOADS.iter().any(|folder| root.contains(folder))
}

/// Cargo names what it builds `NAME-HASH`, with or without extensions.
fn name_and_hash(path: &Path) -> Option<(&str, &str)> {
    path.file_name()?.to_str()?.split('.').next()?.rsplit_once('-')
}

fn listed(folder: &Path) -> Vec<PathBuf> {
    children(folder).unwrap_or_default().into_iter().map(|(path, _)| path).collect()
}
