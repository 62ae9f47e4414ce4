//! Diffs of texts in memory, for tests.

use std::collections::HashMap;
use std::convert::Infallible;

use crate::change::{EntryChange, FileChange, read_changes};
use crate::edit::{Entry, Mode, digest};
use crate::text::{LineEdit, LineRange, Text};
use crate::{Contents, ObjectId, RepoPath};

#[derive(Default)]
pub struct Blobs(HashMap<ObjectId, String>);

impl Blobs {
    /// An empty text is no file, and `-> TARGET` is a symlink.
    pub fn entry(&mut self, text: &str) -> Option<Entry> {
        let (mode, text) =
            text.strip_prefix("-> ").map_or((Mode::File, text), |target| (Mode::Symlink, target));
        let object = object_id(text);
        self.0.insert(object.clone(), text.to_owned());
        (!text.is_empty()).then_some(Entry { object, mode })
    }
}

impl Contents for Blobs {
    type Error = Infallible;

    fn text(&self, blob: &ObjectId) -> Result<Option<Text>, Infallible> {
        let text = &self.0[blob];
        Ok((!text.contains('\0')).then(|| Text::new(text.as_bytes())))
    }

    fn size(&self, blob: &ObjectId) -> u64 {
        self.0[blob].len() as u64
    }

    /// One edit, from the first line that differs.
    fn line_edits(&self, old: &[u8], new: &[u8]) -> Result<Vec<LineEdit>, Infallible> {
        let (old, new) = (Text::new(old), Text::new(new));
        let same = (0..old.line_count().min(new.line_count()))
            .take_while(|at| old.line(*at) == new.line(*at))
            .count();
        let rest = |text: &Text| LineRange::new(same as u32, text.line_count());
        Ok(vec![LineEdit { old: rest(&old), new: rest(&new) }])
    }
}

pub fn object_id(text: &str) -> ObjectId {
    ObjectId::try_from(digest(text.as_bytes())[..40].to_owned()).unwrap()
}

/// Each file is its path, its text before and its text after.
pub fn changes(files: &[(&str, &str, &str)]) -> (Vec<FileChange>, Blobs) {
    let mut blobs = Blobs::default();
    let change = |(path, old, new): &(&str, &str, &str)| EntryChange {
        path: RepoPath::new(*path),
        renamed_from: None,
        old: blobs.entry(old),
        new: blobs.entry(new),
    };
    let Ok(changes) = read_changes(files.iter().map(change).collect(), &blobs);
    (changes, blobs)
}
