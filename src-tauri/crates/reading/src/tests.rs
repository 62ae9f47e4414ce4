mod format;
mod moved;
mod mutation;
mod navigation;
mod repeated;

use std::collections::HashMap;
use std::convert::Infallible;

use muster_domain::aids::GroupKind;
use muster_domain::change::{EntryChange, FileChange, read_changes};
use muster_domain::edit::{Entry, Mode, digest};
use muster_domain::text::{LineEdit, LineRange, Text};
use muster_domain::{Contents, ObjectId, RepoPath};
use similar::{DiffTag, TextDiff};

use crate::{Analysis, Flags, Reader};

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

fn blob_id(text: &str) -> ObjectId {
    ObjectId::try_from(digest(text.as_bytes())[..40].to_owned()).unwrap()
}

/// Each file is its path, its text before and its text after. An empty text is no file.
fn changes(files: &[(impl AsRef<str>, impl AsRef<str>, impl AsRef<str>)]) -> Vec<FileChange> {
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

fn analyse(files: &[(impl AsRef<str>, impl AsRef<str>, impl AsRef<str>)]) -> Analysis {
    Reader::default().analyse(&changes(files), &Flags::default())
}

/// Each group's kind, and how many hunks it has.
fn sizes(analysis: &Analysis) -> Vec<(GroupKind, usize)> {
    analysis.groups.iter().map(|group| (group.kind, group.hunk_ids.len())).collect()
}

#[track_caller]
fn assert_nothing_is_folded(analysis: &Analysis, case: &str) {
    assert_eq!(analysis.reading.lines_to_read, analysis.reading.changed_lines, "{case}");
    assert!(analysis.groups.iter().all(|group| group.hunk_ids.is_empty()), "{case}");
}
