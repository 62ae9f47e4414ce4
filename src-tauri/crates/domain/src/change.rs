//! Cuts the difference between two trees into files and hunks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::edit::{Edit, Entry, Mode};
use crate::text::{LineEdit, LineRange, Text};
use crate::{HunkId, ObjectId, RepoPath};

/// What the rules need from a repository.
pub trait Contents: Sync {
    type Error: Send;

    /// A blob as text; `None` if it is binary or too large to read by line.
    fn text(&self, blob: &ObjectId) -> Result<Option<Text>, Self::Error>;

    /// A blob's size in bytes, without reading it. 0 if a partial clone lacks it.
    fn size(&self, blob: &ObjectId) -> u64;

    /// The edits of `git diff -U0`, in order.
    fn line_edits(&self, old: &[u8], new: &[u8]) -> Result<Vec<LineEdit>, Self::Error>;
}

/// One path on which two trees differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryChange {
    pub path: RepoPath,
    pub renamed_from: Option<RepoPath>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl EntryChange {
    pub fn base_path(&self) -> &RepoPath {
        self.renamed_from.as_ref().unwrap_or(&self.path)
    }

    fn as_delete_and_add(&self) -> [Self; 2] {
        let unrenamed = |path: &RepoPath, old, new| Self { path: path.clone(), renamed_from: None, old, new };
        [unrenamed(self.base_path(), self.old.clone(), None), unrenamed(&self.path, None, self.new.clone())]
    }
}

#[derive(Clone, Debug)]
pub struct Hunk {
    pub id: HunkId,
    pub edit: Edit,
    /// Its lines in the file's old and new text; empty for a rename or a mode change.
    pub span: LineEdit,
    pub removed: Arc<[u8]>,
}

impl Hunk {
    fn new(edit: Edit, span: LineEdit, old_text: &Text) -> Self {
        Self { id: edit.id(), edit, span, removed: old_text.slice(span.old).into() }
    }
}

#[derive(Clone, Debug)]
pub struct FileChange {
    pub entries: EntryChange,
    /// Both sides are empty when either is binary, unless the file has been [`decrypted`](Self::decrypted).
    pub new_text: Text,
    /// Few files need it, so it is put together on first use. That halves a diff's memory.
    old_text: OnceLock<Text>,
    pub binary: bool,
    /// Whether either side is a pointer to a file in LFS.
    pub is_in_lfs: bool,
    pub hunks: Arc<[Hunk]>,
}

impl FileChange {
    pub fn old_text(&self) -> &Text {
        self.old_text.get_or_init(|| Text::new(&Vec::from_iter(self.old_pieces()).concat()))
    }

    /// The old text in order, for reading it once without keeping it.
    pub fn old_pieces(&self) -> impl Iterator<Item = &[u8]> {
        let mut next = 0;
        let up_to_last_hunk = self.hunks.iter().flat_map(move |Hunk { span, removed, .. }| {
            let unchanged = LineRange::new(std::mem::replace(&mut next, span.new.end), span.new.start);
            [self.new_text.slice(unchanged), removed]
        });
        let end_of_hunks = self.hunks.last().map_or(0, |hunk| hunk.span.new.end);
        up_to_last_hunk.chain([self.new_text.slice(LineRange::new(end_of_hunks, self.new_text.line_count()))])
    }

    pub fn added(&self, hunk: &Hunk) -> &[u8] {
        self.new_text.slice(hunk.span.new)
    }

    /// Whether one of its hunks is this very edit.
    pub fn has_edit(&self, edit: &Edit) -> bool {
        let first = self.hunks.partition_point(|hunk| hunk.edit.range() < edit.range());
        let mut at_range = self.hunks[first..].iter().take_while(|hunk| hunk.edit.range() == edit.range());
        at_range.any(|hunk| hunk.edit == *edit)
    }

    /// This file's entry change or, for a swap, the change of each file in the swap.
    pub fn members(&self) -> Vec<EntryChange> {
        let Some(Edit::Swap { members, .. }) = self.hunks.first().map(|hunk| &hunk.edit) else {
            return vec![self.entries.clone()];
        };
        let change = |member: &Edit| match member.clone() {
            Edit::Content { path, old, new } => Some(EntryChange { path, renamed_from: None, old, new }),
            _ => None,
        };
        members.iter().filter_map(change).collect()
    }

    /// An encrypted file with its plain text, for showing. Its hunks stay the same, so it is still decided whole.
    pub fn decrypted(&self, old_text: &Text, new_text: Text) -> Self {
        let whole = whole_span(old_text, &new_text);
        let hunks = self.hunks.iter().map(|hunk| match hunk.edit {
            Edit::Content { .. } => Hunk::new(hunk.edit.clone(), whole, old_text),
            _ => hunk.clone(),
        });
        Self { new_text, old_text: OnceLock::new(), binary: true, hunks: hunks.collect(), ..self.clone() }
    }

    pub fn is_decrypted(&self) -> bool {
        self.binary && self.hunks.iter().any(|hunk| hunk.span != LineEdit::default())
    }

    /// That alone doesn't make the hunk harmless, as in a string or in Python.
    pub fn differs_only_in_white_space(&self, hunk: &Hunk) -> bool {
        let visible = |byte: &&u8| !byte.is_ascii_whitespace();
        matches!(hunk.edit, Edit::Lines { .. })
            && hunk.removed.iter().filter(visible).eq(self.added(hunk).iter().filter(visible))
    }

    fn read<C: Contents>(entries: EntryChange, contents: &C) -> Result<Self, C::Error> {
        let object = |entry: &Option<Entry>| entry.as_ref().map(|entry| entry.object.clone());
        let texts = if object(&entries.old) == object(&entries.new) {
            Some(Default::default())
        } else {
            entry_text(entries.old.as_ref(), contents)?.zip(entry_text(entries.new.as_ref(), contents)?)
        };
        let binary = texts.is_none();
        let (old_text, new_text) = texts.unwrap_or_default();
        let is_in_lfs = is_lfs_pointer(&old_text) || is_lfs_pointer(&new_text);
        let mut file =
            Self { entries, new_text, old_text: OnceLock::new(), binary, is_in_lfs, hunks: Arc::default() };
        file.hunks = file.cut(&old_text, contents)?.into();
        Ok(file)
    }

    fn cut<C: Contents>(&self, old_text: &Text, contents: &C) -> Result<Vec<Hunk>, C::Error> {
        let path = || self.entries.base_path().clone();
        let hunk = |edit, span| Hunk::new(edit, span, old_text);
        let whole =
            |old, new| hunk(Edit::Content { path: path(), old, new }, whole_span(old_text, &self.new_text));
        let mut hunks = Vec::new();
        if self.entries.renamed_from.is_some() {
            hunks.push(hunk(
                Edit::Rename { path: path(), to: self.entries.path.clone() },
                LineEdit::default(),
            ));
        }
        match (&self.entries.old, &self.entries.new) {
            (Some(old), Some(new)) if old.mode.is_file() && new.mode.is_file() => {
                if old.mode != new.mode {
                    hunks.push(hunk(Edit::Mode { path: path(), new: new.mode }, LineEdit::default()));
                }
                if self.binary || self.is_in_lfs {
                    // The mode has its own hunk, so this one must not depend on it.
                    hunks.push(whole(Some(old.clone()), Some(Entry { mode: old.mode, ..new.clone() })));
                } else if old.object != new.object {
                    for span in contents.line_edits(old_text.bytes(), self.new_text.bytes())? {
                        let added = self.new_text.slice(span.new).to_vec();
                        let edit =
                            Edit::Lines { path: path(), blob: old.object.clone(), range: span.old, added };
                        hunks.push(hunk(edit, span));
                    }
                }
            }
            (old, new) if old != new => hunks.push(whole(old.clone(), new.clone())),
            _ => {}
        }
        Ok(hunks)
    }

    /// Shows a swap as one text, with each member under a heading.
    fn read_swap<C: Contents>(
        path: RepoPath,
        members: Vec<EntryChange>,
        contents: &C,
    ) -> Result<Self, C::Error> {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for member in &members {
            let side = if member.old.is_some() { &mut old } else { &mut new };
            let text = entry_text(member.old.as_ref().or(member.new.as_ref()), contents)?;
            crate::text::append_lines(side, format!("==> {} <==\n", member.path).as_bytes());
            side.extend_from_slice(text.as_ref().map_or(b"(binary)\n", Text::bytes));
        }
        let members = members
            .into_iter()
            .map(|EntryChange { path, old, new, .. }| Edit::Content { path, old, new })
            .collect();
        let (old_text, new_text) = (Text::new(&old), Text::new(&new));
        let span = whole_span(&old_text, &new_text);
        Ok(Self {
            entries: EntryChange { path: path.clone(), renamed_from: None, old: None, new: None },
            new_text,
            old_text: OnceLock::new(),
            binary: false,
            is_in_lfs: false,
            hunks: [Hunk::new(Edit::Swap { path, members }, span, &old_text)].into(),
        })
    }
}

fn whole_span(old: &Text, new: &Text) -> LineEdit {
    LineEdit { old: old.all_lines(), new: new.all_lines() }
}

/// The files of a diff, ordered by path.
pub fn read_changes<C: Contents>(
    entries: Vec<EntryChange>,
    contents: &C,
) -> Result<Vec<FileChange>, C::Error> {
    read_changes_reusing(entries, contents, |_| None)
}

/// Like [`read_changes`], but a file that `known` has is not read again.
pub fn read_changes_reusing<C: Contents>(
    entries: Vec<EntryChange>,
    contents: &C,
    known: impl Fn(&EntryChange) -> Option<FileChange> + Sync,
) -> Result<Vec<FileChange>, C::Error> {
    let swapped = swapped_paths(&entries);
    let swap_of = |path: &RepoPath| path.ancestors().chain([path.clone()]).find_map(|it| swapped.get(&it));
    let mut swaps = BTreeMap::<RepoPath, Vec<EntryChange>>::new();
    let mut plain = Vec::new();
    for entry in entries {
        let renamed_across_a_swap =
            entry.renamed_from.is_some() && swap_of(entry.base_path()).or(swap_of(&entry.path)).is_some();
        let parts = if renamed_across_a_swap { entry.as_delete_and_add().into() } else { vec![entry] };
        for part in parts {
            match swap_of(&part.path) {
                Some(swap) => swaps.entry(swap.clone()).or_default().push(part),
                None => plain.push(part),
            }
        }
    }
    let read = |entry| known(&entry).map_or_else(|| FileChange::read(entry, contents), Ok);
    let mut files: Vec<_> = plain.into_par_iter().map(read).collect::<Result<_, _>>()?;
    for (path, members) in swaps {
        files.push(FileChange::read_swap(path, members, contents)?);
    }
    files.sort_by(|a, b| a.entries.path.cmp(&b.entries.path));
    Ok(files)
}

/// Paths that are a file in one tree and a folder in the other.
fn swapped_paths(entries: &[EntryChange]) -> BTreeSet<RepoPath> {
    let paths: BTreeSet<&RepoPath> =
        entries.iter().flat_map(|entry| [&entry.path, entry.base_path()]).collect();
    paths.iter().flat_map(|path| path.ancestors()).filter(|folder| paths.contains(folder)).collect()
}

/// The text that a reviewer is shown for an entry. An absent entry is empty, and a binary is `None`.
pub fn entry_text<C: Contents>(entry: Option<&Entry>, contents: &C) -> Result<Option<Text>, C::Error> {
    match entry {
        None => Ok(Some(Text::default())),
        Some(Entry { object, mode: Mode::Submodule }) => {
            Ok(Some(Text::new(format!("Subproject commit {object}\n").as_bytes())))
        }
        Some(entry) => contents.text(&entry.object),
    }
}

fn is_lfs_pointer(text: &Text) -> bool {
    text.bytes().starts_with(b"version https://git-lfs.github.com/spec/")
}
