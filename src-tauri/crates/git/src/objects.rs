//! Blobs, and the line diff between two of them.

mod folders;

use bstr::ByteSlice;
use git2::{DiffOptions, Odb, Oid, Patch};
use muster_domain::diff_size::MOST_TEXT_BYTES;
use muster_domain::text::{LineEdit, LineRange, Text};
use muster_domain::{Contents, ObjectId};

use crate::{Error, Repository, Result};

/// How far git looks for a NUL before it calls a file text.
const BINARY_PROBE: usize = 8_000;
/// The block size in which git compares the ends of two files.
const TAIL_BLOCK: usize = 1_024;

/// Reads blobs and ignores git attributes, so an agent can't hide a change by adding one.
pub struct Objects<'r> {
    repository: &'r Repository,
    odb: Odb<'static>,
}

impl Repository {
    pub fn objects(&self) -> Result<Objects<'_>> {
        // git doesn't verify hashes on reading either, and doing so would take half of a diff's time.
        git2::opts::strict_hash_verification(false);
        let odb = Odb::new()?;
        if let Some(folder) = self.objects_folder().to_str() {
            odb.add_disk_alternate(folder)?;
        }
        Ok(Objects { repository: self, odb })
    }
}

impl Objects<'_> {
    pub fn blob(&self, id: &ObjectId) -> Result<Vec<u8>> {
        self.read("blob", oid(id)?, <[u8]>::to_vec)
    }

    pub(crate) fn has(&self, id: &ObjectId) -> bool {
        self.kind(id).is_some()
    }

    pub(crate) fn is_commit(&self, id: &ObjectId) -> bool {
        self.kind(id) == Some(git2::ObjectType::Commit)
    }

    pub(crate) fn is_tree(&self, id: &ObjectId) -> bool {
        self.kind(id) == Some(git2::ObjectType::Tree)
    }

    fn kind(&self, id: &ObjectId) -> Option<git2::ObjectType> {
        oid(id).and_then(|id| self.odb.read_header(id)).ok().map(|(_, kind)| kind)
    }

    fn read<T>(&self, kind: &str, id: Oid, parse: impl FnOnce(&[u8]) -> T) -> Result<T> {
        match self.odb.read(id) {
            Ok(object) => Ok(parse(object.data())),
            // In a partial clone the git command fetches what is missing.
            Err(_) => Ok(parse(&self.repository.git().args(["cat-file", kind, &id.to_string()]).run()?)),
        }
    }
}

impl Contents for Objects<'_> {
    type Error = Error;

    fn text(&self, blob: &ObjectId) -> Result<Option<Text>> {
        if self.size(blob) > MOST_TEXT_BYTES {
            return Ok(None);
        }
        self.read("blob", oid(blob)?, as_text)
    }

    fn size(&self, blob: &ObjectId) -> u64 {
        oid(blob).and_then(|id| self.odb.read_header(id)).map_or(0, |(size, _)| size as u64)
    }

    fn line_edits(&self, old: &[u8], new: &[u8]) -> Result<Vec<LineEdit>> {
        // The options are fixed, because a hunk's identity must not depend on anyone's settings.
        let mut options = DiffOptions::new();
        options.context_lines(0).interhunk_lines(0).force_text(true).indent_heuristic(true);
        let tail = skipped_tail(old, new);
        let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
        let patch = Patch::from_buffers(old, None, new, None, Some(&mut options))?;
        let edit = |index| {
            let (hunk, _) = patch.hunk(index)?;
            Ok(LineEdit {
                old: from_header(hunk.old_start(), hunk.old_lines()),
                new: from_header(hunk.new_start(), hunk.new_lines()),
            })
        };
        (0..patch.num_hunks()).map(edit).collect()
    }
}

pub(crate) fn oid(id: &ObjectId) -> Result<Oid, git2::Error> {
    Oid::from_str(id.as_str())
}

pub(crate) fn object_id(id: Oid) -> ObjectId {
    ObjectId::try_from(id.to_string()).expect("libgit2 writes an id as git does")
}

/// `None` if it is binary, or too large to read by line.
pub(crate) fn as_text(bytes: &[u8]) -> Option<Text> {
    let is_binary =
        bytes.len() as u64 > MOST_TEXT_BYTES || bytes[..bytes.len().min(BINARY_PROBE)].contains(&0);
    (!is_binary).then(|| Text::new(bytes))
}

/// How many trailing bytes `git diff -U0` skips: the whole lines within the equal blocks at the end. libgit2 doesn't
/// skip them, so it would sometimes place an ambiguous hunk differently from git.
fn skipped_tail(old: &[u8], new: &[u8]) -> usize {
    let blocks = old.rchunks_exact(TAIL_BLOCK).zip(new.rchunks_exact(TAIL_BLOCK));
    let equal = blocks.take_while(|(old, new)| old == new).count() * TAIL_BLOCK;
    old[old.len() - equal..].split_once_str("\n").map_or(0, |(_, lines)| lines.len())
}

fn from_header(start: u32, lines: u32) -> LineRange {
    let start = start - u32::from(lines > 0);
    LineRange::new(start, start + lines)
}
