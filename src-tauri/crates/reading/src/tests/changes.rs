//! Diffs of texts in memory. The tests of `muster-evidence` use this file too.

use std::collections::HashMap;
use std::convert::Infallible;

use muster_domain::change::{EntryChange, FileChange, read_changes};
use muster_domain::edit::{Entry, Mode, digest};
use muster_domain::text::{LineEdit, LineRange, Text};
use muster_domain::{Contents, ObjectId, RepoPath};
use similar::{DiffTag, TextDiff};

#[derive(Default)]
struct Blobs(HashMap<ObjectId, Text>);

impl Contents for Blobs {
    type Error = Infallible;

    fn text(&self, blob: &ObjectId) -> Result<Option<Text>, Infallible> {
        Ok(self.0.get(blob).cloned())
    }

    fn size(&self, blob: &ObjectId) -> u64 {
        self.0[blob].bytes().len() as u64
    }

    fn line_edits(&self, old: &[u8], new: &[u8]) -> Result<Vec<LineEdit>, Infallible> {
        let [old, new] = [old, new].map(|text| str::from_utf8(text).unwrap());
        let diff = TextDiff::configure().algorithm(similar::Algorithm::Patience).diff_lines(old, new);
        let range = |lines: std::ops::Range<usize>| LineRange::new(lines.start as u32, lines.end as u32);
        let changed = diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal);
        Ok(changed.map(|it| LineEdit { old: range(it.old_range()), new: range(it.new_range()) }).collect())
    }
}

pub fn blob_id(text: &str) -> ObjectId {
    ObjectId::try_from(digest(text.as_bytes())[..40].to_owned()).unwrap()
}

/// Each file is its path, its text before and its text after. An empty text is no file.
pub fn changes(files: &[(impl AsRef<str>, impl AsRef<str>, impl AsRef<str>)]) -> Vec<FileChange> {
    let mut blobs = Blobs::default();
    let mut entry = |text: &str| {
        blobs.0.insert(blob_id(text), Text::new(text.as_bytes()));
        (!text.is_empty()).then(|| Entry { object: blob_id(text), mode: Mode::File })
    };
    let entries = Vec::from_iter(files.iter().map(|(path, old, new)| EntryChange {
        path: RepoPath::new(path.as_ref()),
        renamed_from: None,
        old: entry(old.as_ref()),
        new: entry(new.as_ref()),
    }));
    let Ok(files) = read_changes(entries, &blobs);
    files
}
