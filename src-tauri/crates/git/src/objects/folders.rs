//! Reads and edits trees one folder at a time. git's own commands load a whole tree for these jobs, so their time
//! follows the size of the repository. Here it follows the number of paths.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;
use git2::{ObjectType, Oid};
use muster_domain::edit::{Entry, Mode};
use muster_domain::{ObjectId, RepoPath};

use super::{Objects, object_id, oid};
use crate::command::parse_id;
use crate::{Error, Result};

const ID_BYTES: usize = 20;
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/// One tree object, by name. The name of a folder in it ends with a slash, which gives the order that git requires.
type Folder = BTreeMap<Vec<u8>, Item>;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Item {
    /// `None` for a folder.
    mode: Option<Mode>,
    id: Oid,
}

/// A path, from the folder that is being edited, and what it is to hold.
type PathEdit<'a> = (&'a [u8], Option<&'a Entry>);

impl Objects<'_> {
    /// A commit's tree. A tree is returned as it is.
    pub(crate) fn top_folder(&self, id: &ObjectId) -> Result<ObjectId> {
        let commit = self.odb.read(oid(id)?).ok().filter(|object| object.kind() == ObjectType::Commit);
        // A commit's first line is `tree ID`.
        match commit.as_ref().and_then(|commit| commit.data().lines().next()?.strip_prefix(b"tree ")) {
            Some(tree) => parse_id(tree),
            None => Ok(id.clone()),
        }
    }

    /// The files of `tree` that are at one of `paths`, or below one.
    pub(crate) fn files_within(
        &self,
        tree: &ObjectId,
        paths: &[RepoPath],
    ) -> Result<BTreeMap<RepoPath, Entry>> {
        let wanted: HashSet<_> = paths.iter().collect();
        let on_the_way: HashSet<_> = paths.iter().flat_map(RepoPath::ancestors).collect();
        let mut files = BTreeMap::new();
        let mut unread = vec![(Vec::new(), oid(tree)?, false)];
        while let Some((prefix, id, is_all_wanted)) = unread.pop() {
            for (name, Item { mode, id }) in self.folder(id)? {
                let path = RepoPath::new([&prefix, without_slash(&name)].concat());
                let is_wanted = is_all_wanted || wanted.contains(&path);
                match mode {
                    Some(mode) if is_wanted => {
                        files.insert(path, Entry { mode, object: object_id(id) });
                    }
                    None if is_wanted || on_the_way.contains(&path) => {
                        unread.push(([&prefix[..], &name].concat(), id, is_wanted));
                    }
                    _ => {}
                }
            }
        }
        Ok(files)
    }

    /// Whether all of the objects of `trees` are on this disk. Those of the `known` commits are assumed to be.
    /// It is false for a commit, whose history only git follows.
    pub(crate) fn has_trees(&self, trees: &[&ObjectId], known: &[&ObjectId]) -> Result<bool> {
        let known =
            HashSet::<_>::from_iter(known).into_iter().map(|commit| Ok(oid(&self.top_folder(commit)?)?));
        let known = known.collect::<Result<Vec<_>>>()?;
        let mut seen: HashSet<_> = known.iter().copied().collect();
        let mut unread = Vec::new();
        for tree in trees {
            unread.push((oid(tree)?, known.clone()));
        }
        while let Some((id, counterparts)) = unread.pop() {
            if !seen.insert(id) {
                continue;
            }
            if !self.odb.read_header(id).is_ok_and(|(_, kind)| kind == ObjectType::Tree) {
                return Ok(false);
            }
            let counterparts =
                counterparts.into_iter().map(|id| self.folder(id)).collect::<Result<Vec<_>>>()?;
            for (name, item) in self.folder(id)? {
                let namesakes = Vec::from_iter(counterparts.iter().filter_map(|it| Some(it.get(&name)?.id)));
                match item.mode {
                    _ if namesakes.contains(&item.id) => {}
                    None => unread.push((item.id, namesakes)),
                    Some(Mode::Submodule) => {}
                    Some(_) if seen.insert(item.id) && !self.odb.exists(item.id) => return Ok(false),
                    Some(_) => {}
                }
            }
        }
        Ok(true)
    }

    /// Writes a tree that is `tree` with each path set to its entry, or removed. The paths are not checked, so they
    /// must come from git.
    pub(crate) fn tree_with(
        &self,
        tree: &ObjectId,
        edits: &BTreeMap<RepoPath, Option<Entry>>,
    ) -> Result<ObjectId> {
        let edits = Vec::from_iter(edits.iter().map(|(path, entry)| (path.as_bytes(), entry.as_ref())));
        let mut new_trees = Vec::new();
        let top = self.edit(self.folder(oid(&self.top_folder(tree)?)?)?, &edits, &mut new_trees)?;
        new_trees.push(serialised(&top));
        let written = self.repository.write_objects("tree", new_trees.iter().map(Vec::as_slice))?;
        written.into_iter().next_back().ok_or_else(|| Error::Unexpected("no id for a tree".to_owned()))
    }

    /// `edits` are in the order of their paths. The folders below that change are added to `new_trees`.
    fn edit(&self, mut folder: Folder, edits: &[PathEdit], new_trees: &mut Vec<Vec<u8>>) -> Result<Folder> {
        for group in edits.chunk_by(|a, b| first_name(a.0) == first_name(b.0)) {
            let (name, entry) = (first_name(group[0].0), group[0].1);
            let item = if name.ends_with(b"/") {
                let inner =
                    folder.get(name).map(|item| self.folder(item.id)).transpose()?.unwrap_or_default();
                let edits = Vec::from_iter(group.iter().map(|(path, entry)| (&path[name.len()..], *entry)));
                folder_item(&self.edit(inner, &edits, new_trees)?, new_trees)?
            } else {
                entry
                    .map(|entry| oid(&entry.object).map(|id| Item { mode: Some(entry.mode), id }))
                    .transpose()?
            };
            folder.remove(name);
            if let Some(item) = item {
                // A file takes the place of a folder of its name, and a folder that of a file.
                folder.remove(without_slash(name));
                folder.remove(&[name, b"/"].concat());
                folder.insert(name.to_vec(), item);
            }
        }
        Ok(folder)
    }

    fn folder(&self, id: Oid) -> Result<Folder> {
        self.read("tree", id, parsed)?.ok_or_else(|| Error::Unexpected(format!("{id} is not a tree")))
    }
}

/// Adds the folder to `new_trees`. `None` if it is empty, as git stores no empty folder.
fn folder_item(folder: &Folder, new_trees: &mut Vec<Vec<u8>>) -> Result<Option<Item>> {
    if folder.is_empty() {
        return Ok(None);
    }
    let bytes = serialised(folder);
    let id = Oid::hash_object(ObjectType::Tree, &bytes)?;
    new_trees.push(bytes);
    Ok(Some(Item { mode: None, id }))
}

/// Reads records of `MODE NAME\0` and a binary id. Like an index, it drops empty folders and old modes such as 100664.
fn parsed(mut bytes: &[u8]) -> Option<Folder> {
    let empty_tree = Oid::from_str(EMPTY_TREE).ok()?;
    let mut items = Vec::new();
    while !bytes.is_empty() {
        let (mode, rest) = bytes.split_once_str(" ")?;
        let (name, rest) = rest.split_once_str("\0")?;
        let (id, rest) = rest.split_at_checked(ID_BYTES)?;
        let mode = match u32::from_str_radix(mode.to_str().ok()?, 8).ok()? {
            0o040_000..0o050_000 => None,
            0o120_000..0o130_000 => Some(Mode::Symlink),
            0o160_000..0o170_000 => Some(Mode::Submodule),
            mode if mode & 0o100 != 0 => Some(Mode::Executable),
            _ => Some(Mode::File),
        };
        let item = Item { mode, id: Oid::from_bytes(id).ok()? };
        if item.id != empty_tree {
            items.push((if mode.is_some() { name.to_vec() } else { [name, b"/"].concat() }, item));
        }
        bytes = rest;
    }
    Some(Folder::from_iter(items))
}

fn serialised(folder: &Folder) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (name, item) in folder {
        let mode = item.mode.map_or("40000", Mode::octal);
        bytes.extend([mode.as_bytes(), b" ", without_slash(name), b"\0", item.id.as_bytes()].concat());
    }
    bytes
}

/// With its slash, if it is a folder's.
fn first_name(path: &[u8]) -> &[u8] {
    path.find_byte(b'/').map_or(path, |slash| &path[..=slash])
}

fn without_slash(name: &[u8]) -> &[u8] {
    name.strip_suffix(b"/").unwrap_or(name)
}
