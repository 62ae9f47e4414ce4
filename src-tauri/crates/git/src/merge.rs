//! Merging trees. No file is touched.

use bstr::ByteSlice;
use muster_domain::takeout::TreeEdit;
use muster_domain::{ObjectId, RepoPath};

use crate::command::{parse_id, records};
use crate::{Repository, Result};

#[derive(Clone)]
pub enum Merge {
    Clean(ObjectId),
    Conflicts(Vec<RepoPath>),
}

struct Attempt {
    /// With markers in it, if there are conflicts.
    tree: ObjectId,
    conflicts: Option<Vec<RepoPath>>,
    /// What the markers call the base, our side and theirs.
    sides: Vec<ObjectId>,
}

impl Repository {
    /// The changes from `base` to `theirs`, made on `ours`. Each is a tree or a commit.
    pub fn merge_trees(&self, base: &ObjectId, ours: &ObjectId, theirs: &ObjectId) -> Result<Merge> {
        let Attempt { tree, conflicts, .. } = self.attempt(base, ours, theirs)?;
        Ok(conflicts.map_or(Merge::Clean(tree), Merge::Conflicts))
    }

    /// The same, as a tree whatever happens, and the files that conflict. Each side has a name for the markers.
    pub fn merge_with_markers(
        &self,
        base: &ObjectId,
        (ours, our_name): (&ObjectId, &str),
        (theirs, their_name): (&ObjectId, &str),
    ) -> Result<(ObjectId, Vec<RepoPath>)> {
        let Attempt { tree, conflicts, sides } = self.attempt(base, ours, theirs)?;
        let Some(conflicts) = conflicts else { return Ok((tree, Vec::new())) };
        let mut edits = Vec::new();
        for path in &conflicts {
            if let Some(entry) = self.entry(&tree, path)?.filter(|entry| entry.mode.is_file()) {
                let names = sides.iter().zip(["base", our_name, their_name]);
                let text = self.objects()?.blob(&entry.object)?;
                let text = names.fold(text, |text, (side, name)| text.replace(side.as_str(), name));
                edits.push(TreeEdit::Write(path.clone(), entry.mode, text));
            }
        }
        Ok((self.edit_tree(&tree, edits)?, conflicts))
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
        let merge = self.git().args(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"]);
        let (is_clean, output) = merge.args([ours.as_str(), theirs.as_str()]).run_yes_or_no()?;
        let mut fields = records(&output);
        let tree = parse_id(fields.next().unwrap_or_default())?;
        let conflicts = (!is_clean).then(|| fields.map(RepoPath::new).collect());
        Ok(Attempt { tree, conflicts, sides: vec![base, ours, theirs] })
    }
}
