//! Turns what git reports of a conflicted merge into a tree to work in, and a record of each conflict.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use muster_domain::conflict::{Conflict, ConflictKind, Markers};
use muster_domain::edit::{Entry, Mode};
use muster_domain::takeout::TreeEdit;
use muster_domain::{ObjectId, RepoPath};

use super::{Attempt, Message};
use crate::{Repository, Result};

impl Repository {
    /// Like [`Self::merge_trees`], but returns a tree even if there are conflicts. The names label the markers.
    pub fn merge_with_markers(
        &self,
        base: &ObjectId,
        (mine, my_name): (&ObjectId, &str),
        (target, target_name): (&ObjectId, &str),
    ) -> Result<(ObjectId, Vec<Conflict>)> {
        let attempt = self.attempt([base, mine, target], target)?;
        if attempt.conflicts.is_empty() {
            return Ok((attempt.tree, Vec::new()));
        }
        let mut files = BTreeMap::from_iter(self.entries(&attempt.tree)?);
        let mut edits = Vec::new();
        let mut conflicts = BTreeMap::new();
        for (staged_path, stages) in &attempt.conflicts {
            let path = attempt.own_name(staged_path);
            let conflict = conflicts.entry(path.clone()).or_insert_with(|| blank(&path, &attempt.tree));
            for (own, stage) in
                [&mut conflict.base, &mut conflict.mine, &mut conflict.target].into_iter().zip(stages)
            {
                *own = stage.clone().or(own.take());
            }
            let Some(entry) = files.get(staged_path).cloned() else { continue };
            let mut place = path.clone();
            if *staged_path != path {
                place = free_name(&path, &files);
                files.insert(place.clone(), entry.clone());
                conflict.set_aside.push(place.clone());
                edits.push(TreeEdit::Remove(staged_path.clone()));
            }
            if !entry.mode.is_file() {
                edits.push(TreeEdit::Put(place, entry));
                continue;
            }
            let raw = self.objects()?.blob(&entry.object)?;
            if let Some(size) = attempt.marker_size(&raw).filter(|_| place == path) {
                conflict.markers = Some(Markers { size, mine: my_name.into(), target: target_name.into() });
            }
            let names = attempt.sides.iter().zip(["base", my_name, target_name]);
            let named = names.fold(raw, |text, (side, name)| text.replace(side.as_str(), name));
            edits.push(TreeEdit::Write(place, entry.mode, named));
        }

        let tree = self.edit_tree(&attempt.tree, edits)?;
        let mut files = BTreeMap::from_iter(self.entries(&tree)?);
        let mut conflicts: Vec<_> = conflicts.into_values().collect();
        for conflict in &mut conflicts {
            conflict.merged_tree = tree.clone();
            conflict.merged = files.remove(&conflict.path);
            conflict.kind = attempt.kind_of(conflict);
            if let Some(message) = attempt.message("rename/rename", &conflict.path) {
                conflict.group = message.paths[0].clone();
                // The stages of a file that both sides renamed hold its merged text, markers and all.
                if conflict.markers.is_some() {
                    conflict.mine = self.entry(mine, &conflict.path)?;
                    conflict.target = self.entry(target, &conflict.path)?;
                }
            } else if let Some(message) = attempt.message("directory rename suggested", &conflict.path)
                && conflict.mine.is_some() != conflict.target.is_some()
            {
                conflict.moved_from = message.paths.iter().find(|path| **path != conflict.path).cloned();
            }
        }
        group_by_folder(&mut conflicts);
        Ok((tree, conflicts))
    }
}

impl Attempt {
    fn message(&self, kind: &str, path: &RepoPath) -> Option<&Message> {
        self.messages.iter().find(|message| message.kind.contains(kind) && message.paths.contains(path))
    }

    /// The length of the outermost conflict markers that git wrote in `text`, which are the shortest.
    fn marker_size(&self, text: &[u8]) -> Option<usize> {
        let label = format!(" {}", self.sides.get(1)?);
        let size = |line: &[u8]| {
            let size = line.iter().take_while(|byte| **byte == b'<').count();
            (size > 0 && line[size..].starts_with_str(&label)).then_some(size)
        };
        text.lines().filter_map(size).min()
    }

    fn kind_of(&self, conflict: &Conflict) -> ConflictKind {
        let is_reported = |kind| self.message(kind, &conflict.path).is_some();
        if is_reported("file/directory") {
            return ConflictKind::FileDirectory;
        }
        if is_reported("rename/rename") {
            return ConflictKind::Rename;
        }
        match (&conflict.mine, &conflict.target) {
            (Some(mine), Some(target)) => {
                let either_is = |mode| mine.mode == mode || target.mode == mode;
                if either_is(Mode::Submodule) {
                    ConflictKind::Submodule
                } else if either_is(Mode::Symlink) {
                    ConflictKind::Symlink
                } else if conflict.markers.is_some() {
                    if conflict.base.is_some() { ConflictKind::Content } else { ConflictKind::AddAdd }
                } else if mine.object == target.object {
                    ConflictKind::Mode
                } else {
                    ConflictKind::Binary
                }
            }
            _ if is_reported("rename") => ConflictKind::Rename,
            (None, _) => ConflictKind::DeletedByTask,
            (_, None) => ConflictKind::DeletedByTarget,
        }
    }
}

fn blank(path: &RepoPath, tree: &ObjectId) -> Conflict {
    Conflict {
        path: path.clone(),
        kind: ConflictKind::Content,
        base: None,
        mine: None,
        target: None,
        merged_tree: tree.clone(),
        merged: None,
        markers: None,
        set_aside: Vec::new(),
        moved_from: None,
        group: path.clone(),
        resolution: None,
    }
}

/// `PATH~conflict`, with a number if something has that name.
fn free_name(path: &RepoPath, files: &BTreeMap<RepoPath, Entry>) -> RepoPath {
    let with = |suffix: &str| RepoPath::new([path.as_bytes(), suffix.as_bytes()].concat());
    let mut name = with("~conflict");
    let mut number = 1;
    while files.keys().any(|file| file.is_within(&name)) {
        number += 1;
        name = with(&format!("~conflict-{number}"));
    }
    name
}

/// Groups the conflicts inside a folder with that folder's own conflict, whose resolution decides them too.
fn group_by_folder(conflicts: &mut [Conflict]) {
    let folders = conflicts.iter().filter(|conflict| conflict.kind == ConflictKind::FileDirectory);
    for folder in Vec::from_iter(folders.map(|conflict| conflict.path.clone())) {
        for conflict in conflicts.iter_mut().filter(|conflict| conflict.path.is_within(&folder)) {
            conflict.group = folder.clone();
        }
    }
}
