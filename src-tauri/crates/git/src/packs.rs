//! Objects on their way to and from another machine.

use std::fs::{self, File};
use std::io::Seek;

use muster_domain::ObjectId;

use crate::command::parse_id;
use crate::{Error, Repository, Result};

impl Repository {
    /// A pack of all that the commits and trees in `wanted` need, for a repository that has those in `known`.
    pub fn pack(&self, wanted: &[&ObjectId], known: &[ObjectId]) -> Result<File> {
        let objects = self.objects()?;
        let known = known.iter().filter(|id| objects.has(id)).map(|id| format!("^{id}\n"));
        let revisions: String = wanted.iter().map(|id| format!("{id}\n")).chain(known).collect();
        let scratch = || Error::at(std::env::temp_dir());
        let mut pack = tempfile::tempfile().map_err(scratch())?;
        let git = self.git().args([
            "pack-objects",
            "--quiet",
            "--revs",
            "--thin",
            "--delta-base-offset",
            "--stdout",
        ]);
        // A partial clone would otherwise download every old version of every file.
        let git = git.args(["--missing=allow-promisor"]);
        git.input(revisions).output_to(pack.try_clone().map_err(scratch())?).run()?;
        pack.rewind().map_err(scratch())?;
        Ok(pack)
    }

    /// Stores a pack that nobody vouches for. git checks each object's hash and form, and replaces none.
    pub fn unpack(&self, pack: File) -> Result<()> {
        self.git().args(["unpack-objects", "-q", "--strict"]).input_from(pack).run().map(drop)
    }

    /// Refuses unless these are a commit and a tree, with all that they need beyond `known`.
    pub fn require_whole(&self, commit: &ObjectId, tree: &ObjectId, known: &[&ObjectId]) -> Result<()> {
        let objects = self.objects()?;
        if objects.is_commit(commit)
            && objects.is_tree(tree)
            && self.has_objects_of(&[commit, tree], known)?
        {
            return Ok(());
        }
        Err(Error::Unexpected(format!("{commit} and {tree} are not a whole commit and a whole tree")))
    }

    /// The refs that a command on `head` may expect: `target`, here and on the remotes, and the tags in its history.
    pub fn refs_around(&self, head: &ObjectId, target: &str) -> Result<Vec<(String, ObjectId)>> {
        let list = || self.git().args(["for-each-ref", "--format=%(objectname) %(refname)"]);
        let branches =
            list().arg(format!("refs/heads/{target}")).arg(format!("refs/remotes/*/{target}")).run()?;
        let tags = list().args(["--merged", head.as_str(), "refs/tags"]).run()?;
        let listing = String::from_utf8_lossy(&[branches, tags].concat()).into_owned();
        let refs = listing.lines().filter_map(|line| line.split_once(' '));
        refs.map(|(id, name)| Ok((name.to_owned(), parse_id(id.as_bytes())?))).collect()
    }

    pub fn has_lfs_files(&self) -> bool {
        fs::read_dir(self.git_dir().join("lfs/objects")).is_ok_and(|mut files| files.next().is_some())
    }

    pub fn empty_tree(&self) -> Result<ObjectId> {
        self.git().args(["mktree"]).object_id()
    }

    /// The commits at which a shallow clone's history ends, a line each.
    pub fn shallow_commits(&self) -> String {
        fs::read_to_string(self.git_dir().join("shallow")).unwrap_or_default()
    }

    /// The person's ignore rules that no commit holds.
    pub fn own_ignore_rules(&self) -> Result<String> {
        // git prints the default only if it is asked for one, and expands it like a setting.
        let default = match std::env::var("XDG_CONFIG_HOME") {
            Ok(folder) if !folder.is_empty() => format!("--default={folder}/git/ignore"),
            _ => "--default=~/.config/git/ignore".to_owned(),
        };
        let global =
            self.git().args(["config", "--type=path", &default, "--get", "core.excludesFile"]).run()?;
        let global = self.root().join(String::from_utf8_lossy(&global).trim_end());
        let read = |file| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        Ok([global, self.git_dir().join("info/exclude")].map(read).join("\n"))
    }
}
