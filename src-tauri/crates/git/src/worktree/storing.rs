//! Stores some of a worktree's files as `git add` would, on an index that has only those files.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::Path;
use std::thread;

use git2::{Index, IndexEntry, IndexTime};
use muster_domain::RepoPath;
use muster_domain::edit::Entry;

use super::Worktree;
use crate::objects::{object_id, oid};
use crate::trees::parse_entry;
use crate::{Error, Result};

/// From this many files on, git is told to write a pack and not a loose object for each, as it does for a fetch.
/// That is quicker to write, and a revision's own pack copies from it without compressing anything again.
const FEWEST_TO_PACK: usize = 100;
/// Those packs stay until the next `git gc`, and every git command opens them. So past this many, none is added.
const MOST_PACKS: usize = 40;

/// What each path holds, if anything.
type Entries = BTreeMap<RepoPath, Option<Entry>>;

impl Worktree {
    /// Returns what the paths of `before` hold now. Their earlier entries decide on line endings and modes.
    pub(super) fn store_files(&self, before: &Entries) -> Result<Entries> {
        let files = Vec::from_iter(before);
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let processes = (files.len() / FEWEST_TO_PACK).clamp(1, cores);
        let shares = files.chunks(files.len().div_ceil(processes).max(1));
        thread::scope(|scope| {
            let threads = Vec::from_iter(shares.map(|share| scope.spawn(|| self.store_share(share))));
            let mut after = Entries::new();
            for thread in threads {
                after.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            Ok(after)
        })
    }

    fn store_share(&self, files: &[(&RepoPath, &Option<Entry>)]) -> Result<Entries> {
        let scratch = tempfile::tempdir().map_err(Error::at(std::env::temp_dir()))?;
        let index = scratch.path().join("index");
        write_index(&index, files.iter().filter_map(|(path, entry)| Some((*path, entry.as_ref()?))))?;

        let mut git = self.git_with_index(&index).setting("index.sparse=false");
        if files.len() >= FEWEST_TO_PACK && self.repository.pack_count() < MOST_PACKS {
            git = git.setting("core.bigFileThreshold=1").setting("pack.compression=1");
        }
        self.update_entries(git, files.iter().map(|(path, _)| *path))?;

        let mut after = Entries::from_iter(files.iter().map(|(path, _)| ((*path).clone(), None)));
        for IndexEntry { path, mode, id, .. } in Index::open(&index)?.iter() {
            let entry = parse_entry(format!("{mode:o}").as_bytes(), object_id(id).as_str().as_bytes())?;
            after.insert(RepoPath::new(path), entry);
        }
        Ok(after)
    }
}

/// The entries have no times, so git reads each file again.
fn write_index<'a>(file: &Path, entries: impl Iterator<Item = (&'a RepoPath, &'a Entry)>) -> Result<()> {
    let mut index = Index::open(file)?;
    for (path, Entry { object, mode }) in entries {
        index.add(&IndexEntry {
            path: path.as_bytes().to_vec(),
            id: oid(object)?,
            mode: u32::from_str_radix(mode.octal(), 8).expect("a mode is an octal number"),
            ctime: IndexTime::new(0, 0),
            mtime: IndexTime::new(0, 0),
            dev: 0,
            ino: 0,
            uid: 0,
            gid: 0,
            file_size: 0,
            flags: 0,
            flags_extended: 0,
        })?;
    }
    Ok(index.write()?)
}
