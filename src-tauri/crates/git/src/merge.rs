//! Merging trees. No file is touched.

use std::collections::BTreeMap;
use std::fmt;

use bstr::ByteSlice;
use muster_domain::edit::Mode;
use muster_domain::takeout::TreeEdit;
use muster_domain::{ObjectId, RepoPath};

use crate::command::{parse_id, records};
use crate::{Repository, Result};

#[derive(Clone)]
pub enum Merge {
    Clean(ObjectId),
    Conflicts(Vec<RepoPath>),
}

/// A file that a merge has left for someone to settle.
pub struct Conflicted {
    pub path: RepoPath,
    /// Why, where no marker can show it.
    pub note: Option<String>,
}

impl fmt::Display for Conflicted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.note {
            Some(note) => write!(out, "{} ({note})", self.path),
            None => self.path.fmt(out),
        }
    }
}

struct Attempt {
    /// With markers in it, if there are conflicts.
    tree: ObjectId,
    /// Each with whether the base, our side and theirs have the file.
    conflicts: Option<BTreeMap<RepoPath, [bool; 3]>>,
    /// What git calls those three, in markers and in the name of a file that had to make way for a folder.
    sides: Vec<ObjectId>,
}

impl Repository {
    /// The changes from `base` to `theirs`, made on `ours`. Each is a tree or a commit.
    pub fn merge_trees(&self, base: &ObjectId, ours: &ObjectId, theirs: &ObjectId) -> Result<Merge> {
        let Attempt { tree, conflicts, sides } = self.attempt(base, ours, theirs)?;
        let own_name = |path: RepoPath| {
            let plain = sides
                .iter()
                .fold(path.as_bytes().to_vec(), |path, side| path.replace(format!("~{side}"), ""));
            RepoPath::new(plain)
        };
        Ok(conflicts
            .map_or(Merge::Clean(tree), |all| Merge::Conflicts(all.into_keys().map(own_name).collect())))
    }

    /// The same, as a tree whatever happens. Each side has a name for the markers.
    pub fn merge_with_markers(
        &self,
        base: &ObjectId,
        (ours, our_name): (&ObjectId, &str),
        (theirs, their_name): (&ObjectId, &str),
    ) -> Result<(ObjectId, Vec<Conflicted>)> {
        let Attempt { tree, conflicts, sides } = self.attempt(base, ours, theirs)?;
        let Some(conflicts) = conflicts else { return Ok((tree, Vec::new())) };
        let named = |bytes: &[u8], names: [&str; 3]| {
            sides
                .iter()
                .zip(names)
                .fold(bytes.to_vec(), |bytes, (side, name)| bytes.replace(side.as_str(), name))
        };
        let kept = |deleter, changer| {
            Some(format!("{deleter} deleted or moved it, and it is here as {changer} changed it"))
        };
        let (mut edits, mut conflicted) = (Vec::new(), Vec::new());
        for (raw_path, stages) in conflicts {
            let path = RepoPath::new(named(raw_path.as_bytes(), ["conflict"; 3]));
            let mut has_markers = false;
            if let Some(entry) = self.entry(&tree, &raw_path)?.filter(|entry| entry.mode != Mode::Submodule) {
                let raw = self.objects()?.blob(&entry.object)?;
                let text = named(&raw, ["base", our_name, their_name]);
                has_markers = text != raw;
                edits.extend([
                    TreeEdit::Remove(raw_path.clone()),
                    TreeEdit::Write(path.clone(), entry.mode, text),
                ]);
            }
            let note = match stages {
                _ if path != raw_path => {
                    Some("renamed, because the other side has a folder of that name".to_owned())
                }
                _ if has_markers => None,
                [true, false, true] => kept(our_name, their_name),
                [true, true, false] => kept(their_name, our_name),
                [_, true, true] => Some(format!("both changed it, and it is here as {our_name} has it")),
                _ => Some("the two sides put it in different places".to_owned()),
            };
            conflicted.push(Conflicted { path, note });
        }
        Ok((self.edit_tree(&tree, edits)?, conflicted))
    }

    fn attempt(&self, base: &ObjectId, ours: &ObjectId, theirs: &ObjectId) -> Result<Attempt> {
        let clean = |tree| Attempt { tree, conflicts: None, sides: Vec::new() };
        if base == ours {
            return self.tree_of(theirs).map(clean);
        }
        let (base, ours, theirs) = (self.tree_of(base)?, self.tree_of(ours)?, self.tree_of(theirs)?);
        if base == ours {
            return Ok(clean(theirs));
        }
        // Three throwaway commits name the base to any git, whatever history a shallow clone lacks.
        let base = self.private_commit(&base, &[], "Base")?;
        let ours = self.private_commit(&ours, &[&base], "Ours")?;
        let theirs = self.private_commit(&theirs, &[&base], "Theirs")?;
        let merge = self.git().args(["merge-tree", "--write-tree", "--no-messages", "-z"]);
        let (is_clean, output) = merge.args([ours.as_str(), theirs.as_str()]).run_yes_or_no()?;
        let mut fields = records(&output);
        let tree = parse_id(fields.next().unwrap_or_default())?;
        let mut conflicts = BTreeMap::<_, [bool; 3]>::new();
        // Each is `MODE OBJECT STAGE\tPATH`.
        for (header, path) in fields.filter_map(|record| record.split_once_str("\t")) {
            let stages = conflicts.entry(RepoPath::new(path)).or_default();
            stages
                .iter_mut()
                .zip([b"1", b"2", b"3"])
                .for_each(|(has, stage)| *has |= header.ends_with(stage));
        }
        let conflicts = (!is_clean).then_some(conflicts);
        Ok(Attempt { tree, conflicts, sides: vec![base, ours, theirs] })
    }
}
