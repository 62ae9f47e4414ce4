//! Merging trees. No file is touched.

mod conflicts;

use std::collections::{BTreeMap, HashMap};

use bstr::ByteSlice;
use muster_domain::edit::Entry;
use muster_domain::{ObjectId, RepoPath};

use crate::command::{Git, parse_id};
use crate::trees::{attribute, parse_entry};
use crate::version::{self, Version};
use crate::{Error, Repository, Result};

/// Git 2.41 and 2.42 know `GIT_ATTR_SOURCE` too, but `merge-tree` crashes on it there.
const MERGES_WITH_ATTRIBUTE_SOURCE: Version = (2, 43);

#[derive(Clone)]
pub enum Merge {
    Clean(ObjectId),
    Conflicts(Vec<RepoPath>),
}

/// What the base, our side and theirs have at a conflicted path.
type Stages = [Option<Entry>; 3];

struct Attempt {
    /// With markers in it, if there are conflicts.
    tree: ObjectId,
    /// Empty if the merge is clean.
    conflicts: BTreeMap<RepoPath, Stages>,
    messages: Vec<Message>,
    /// git's labels for the three sides, which appear in conflict markers and in the names of files it sets aside.
    sides: Vec<ObjectId>,
}

/// One of git's reports of a conflict.
struct Message {
    /// Such as `CONFLICT (rename/delete)`. git keeps these the same in every version and language.
    kind: String,
    paths: Vec<RepoPath>,
}

impl Attempt {
    /// `path` without the suffix that git gives to a file which it sets aside.
    fn own_name(&self, path: &RepoPath) -> RepoPath {
        let without = |path: Vec<u8>, side| path.replace(format!("~{side}"), "");
        RepoPath::new(self.sides.iter().fold(path.as_bytes().to_vec(), without))
    }

    /// Reads the tree, then `MODE OBJECT STAGE\tPATH` for each stage, an empty field, and
    /// `COUNT PATH… KIND TEXT` for each message.
    fn parse(output: &[u8], is_clean: bool, sides: Vec<ObjectId>) -> Result<Self> {
        let unexpected = |field: &[u8]| Error::Unexpected(field.to_str_lossy().into_owned());
        let mut fields = output.split_str("\0");
        let tree = parse_id(fields.next().unwrap_or_default())?;
        let mut conflicts = BTreeMap::<_, Stages>::new();
        for record in fields.by_ref().take_while(|field| !field.is_empty()) {
            let parts: Vec<_> = record.splitn(4, |byte| b" \t".contains(byte)).collect();
            let [mode, object, &[stage @ b'1'..=b'3'], path] = parts[..] else {
                return Err(unexpected(record));
            };
            conflicts.entry(RepoPath::new(path)).or_default()[usize::from(stage - b'1')] =
                parse_entry(mode, object)?;
        }
        let mut messages = Vec::new();
        // Advice about submodules may follow the last message.
        while let Some(count) = fields.next().and_then(|count| count.to_str().ok()?.parse().ok()) {
            let paths = fields.by_ref().take(count).map(RepoPath::new).collect();
            let kind = fields.next().unwrap_or_default().to_str_lossy().into_owned();
            let _text = fields.next();
            if !is_clean && kind.starts_with("CONFLICT") {
                messages.push(Message { kind, paths });
            }
        }
        // Some conflicts over a moved folder have a message and no stages.
        for Message { paths, .. } in messages.iter().filter(|it| it.is_about_a_moved_folder()) {
            if !paths.iter().any(|path| conflicts.contains_key(path)) {
                conflicts.extend(paths.first().map(|path| (path.clone(), Stages::default())));
            }
        }
        if !is_clean && conflicts.is_empty() {
            return Err(unexpected(output));
        }
        Ok(Self { tree, conflicts, messages, sides })
    }
}

impl Message {
    fn is_about_a_moved_folder(&self) -> bool {
        self.kind.contains("directory rename") || self.kind.contains("dir rename")
    }
}

impl Repository {
    /// The changes from `base` to `theirs`, made on `ours`, whose `.gitattributes` choose the merge drivers.
    /// Each is a tree or a commit.
    pub fn merge_trees(&self, base: &ObjectId, ours: &ObjectId, theirs: &ObjectId) -> Result<Merge> {
        let attempt = self.attempt([base, ours, theirs], ours)?;
        let mut paths: Vec<_> = attempt.conflicts.keys().map(|path| attempt.own_name(path)).collect();
        paths.sort();
        paths.dedup();
        Ok(if paths.is_empty() { Merge::Clean(attempt.tree) } else { Merge::Conflicts(paths) })
    }

    /// The `merge` attribute in `tree` of each of `paths` that has one.
    pub fn merge_drivers<'a>(
        &self,
        tree: &ObjectId,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<HashMap<RepoPath, String>> {
        attribute(self.git_with_attributes_of(tree), "merge", paths)
    }

    /// Otherwise git reads the attributes of whichever branch is checked out.
    fn git_with_attributes_of(&self, tree: &ObjectId) -> Git {
        if version::installed() >= Some(MERGES_WITH_ATTRIBUTE_SOURCE) {
            self.git().env("GIT_ATTR_SOURCE", tree.as_str())
        } else {
            self.git()
        }
    }

    fn attempt(&self, [base, ours, theirs]: [&ObjectId; 3], attributes: &ObjectId) -> Result<Attempt> {
        let clean =
            |tree| Attempt { tree, conflicts: BTreeMap::new(), messages: Vec::new(), sides: Vec::new() };
        if base == ours {
            return self.tree_of(theirs).map(clean);
        }
        let (base, ours, theirs) = (self.tree_of(base)?, self.tree_of(ours)?, self.tree_of(theirs)?);
        if base == ours {
            return Ok(clean(theirs));
        }
        // Three throwaway commits give the merge its base in any git version, even in a shallow clone.
        let base = self.private_commit(&base, &[], "Base")?;
        let ours = self.private_commit(&ours, &[&base], "Ours")?;
        let theirs = self.private_commit(&theirs, &[&base], "Theirs")?;
        let merge = self.git_with_attributes_of(attributes).args(["merge-tree", "--write-tree", "-z"]);
        let (is_clean, output) = merge.args([ours.as_str(), theirs.as_str()]).run_yes_or_no()?;
        // If git can't read one of the commits, it prints nothing and exits with the code for a conflict.
        if output.is_empty() {
            return Err(Error::Collected);
        }
        Attempt::parse(&output, is_clean, vec![base, ours, theirs])
    }
}
