//! The packs that go to a mirror and come back from it.

use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;

use muster_agent::RunnerError;
use muster_domain::ObjectId;
use tokio::io::{empty, sink};
use tokio::task::block_in_place;

use super::Mirror;
use super::state::{Snapshot, Synced};
use crate::script::Script;
use crate::{Result, Version};

const ON_A_COPY_OF_THE_INDEX: &str = include_str!("../../scripts/index.sh");
/// As in git's `transfer.unpackLimit`: fewer objects than this are stored loose, or packs would pile up.
const UNPACK_LIMIT: u32 = 100;
const HEADER_BYTES: u64 = 200;

impl Mirror<'_> {
    pub(super) async fn fill(&self, version: &Version, stored: &[ObjectId]) -> Result<()> {
        let script = self.script().set("branch", &self.settings.branch).set("head", version.head.as_str());
        let script = script.set("keeps_edits", if self.origin.receives() { "yes" } else { "" });
        let (script, pack) = self.pack(script, version, &self.refs_around(version)?, None, stored)?;
        self.link.run(&script.then(include_str!("../../scripts/fill.sh")), pack, &mut sink()).await
    }

    pub(super) async fn update(&self, synced: &Synced, version: &Version, has_moved: bool) -> Result<()> {
        let (head, refs) =
            if has_moved { (version.head.as_str(), self.refs_around(version)?) } else { ("", Vec::new()) };
        let script = self.script().set("from", synced.base.as_str()).set("head", head);
        let known = [synced.there.head.clone(), synced.there.tree.clone()];
        let (script, pack) = self.pack(script, version, &refs, Some(&synced.base), &known)?;
        let script = script.then(ON_A_COPY_OF_THE_INDEX).then(include_str!("../../scripts/update.sh"));
        self.link.run(&script, pack, &mut sink()).await
    }

    /// The site as it is now, with its objects stored. The inner error refuses what the site has sent.
    pub(super) async fn fetch(&self, last: &Snapshot) -> Result<Result<Snapshot>> {
        let script = self.link.script().set("head", last.head.as_str()).set("tree", last.tree.as_str());
        let script = script.then(ON_A_COPY_OF_THE_INDEX).then(include_str!("../../scripts/snapshot.sh"));
        let mut answer = tokio::fs::File::from_std(tempfile::tempfile()?);
        self.link.run(&script, empty(), &mut answer).await?;
        let answer = answer.into_std().await;
        Ok(block_in_place(|| self.store(answer, last)).map_err(|flaw| {
            RunnerError::unusable(
                format!("what the runner sent back was refused: {flaw}"),
                "Try again. The work goes on from its last good snapshot.",
            )
        }))
    }

    fn store(&self, mut answer: File, last: &Snapshot) -> std::result::Result<Snapshot, Box<dyn Error>> {
        let mut header = String::new();
        answer.rewind()?;
        BufReader::new((&answer).take(HEADER_BYTES)).read_line(&mut header)?;
        let mut ids = header.split_whitespace().map(|text| ObjectId::try_from(text.to_owned()).ok());
        let (Some(Some(head)), Some(Some(tree))) = (ids.next(), ids.next()) else {
            return Err("it names no commit and tree".into());
        };
        if (&head, &tree) != (&last.head, &last.tree) {
            answer.seek(SeekFrom::Start(header.len() as u64))?;
            self.settings.repository.unpack(answer)?;
            self.settings.repository.require_whole(&head, &tree, &[&last.head, &last.tree])?;
        }
        Ok(Snapshot { head, tree, stash: ids.next().flatten() })
    }

    fn refs_around(&self, version: &Version) -> Result<Vec<(String, ObjectId)>> {
        match &self.settings.target {
            Some(target) => self.git(|git| git.refs_around(&version.head, target)),
            None => Ok(Vec::new()),
        }
    }

    /// Gives the script `$tree` and `$refs`, and as its arguments those with which git stores the pack.
    fn pack(
        &self,
        script: Script,
        version: &Version,
        refs: &[(String, ObjectId)],
        base: Option<&ObjectId>,
        known: &[ObjectId],
    ) -> Result<(Script, tokio::fs::File)> {
        let wanted =
            [&version.head, &version.tree].into_iter().chain(base).chain(refs.iter().map(|(_, id)| id));
        let pack = self.git(|git| git.pack(&Vec::from_iter(wanted), known))?;
        let storing: &[&str] = if object_count(&pack)? < UNPACK_LIMIT {
            &["unpack-objects", "-q"]
        } else {
            &["index-pack", "--stdin", "--fix-thin"]
        };
        let updates = String::from_iter(refs.iter().map(|(name, id)| format!("update {name} {id}\n")));
        let script = script.set("tree", version.tree.as_str()).set("refs", updates).arguments(storing);
        Ok((script, tokio::fs::File::from_std(pack)))
    }
}

/// A pack begins with its signature, its version and this number.
fn object_count(pack: &File) -> std::io::Result<u32> {
    let mut count = [0; 4];
    pack.read_exact_at(&mut count, 8).map(|()| u32::from_be_bytes(count))
}
