//! The diffs that were read lately. A new one takes over the files that an earlier one has read and audited.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock};

use muster_domain::audit::{self, FileAudit, RuleMatch};
use muster_domain::change::{EntryChange, FileChange, read_changes_reusing};
use muster_domain::diff_size::{Excess, Limit, MOST_TEXT_BYTES, SizedFile};
use muster_domain::packages::Listing;
use muster_domain::{Contents, ObjectId, RepoPath};
use muster_git::{Error, Objects, Repository, Result};

use crate::base::locked;

/// How much a project's diffs may hold, besides the newest and the one that the person is reading.
const MOST_BYTES: u64 = 32 << 20;
/// What a diff counts as for its bookkeeping, and each of its files again.
const OVERHEAD_BYTES: u64 = 16 << 10;
const FILE_OVERHEAD_BYTES: u64 = 1 << 10;

/// A diff's old and new tree or commit.
type Sides = (ObjectId, ObjectId);

#[derive(Default)]
pub(super) struct DiffCache(Mutex<Shelf>);

#[derive(Default)]
struct Shelf {
    /// The one that was used last comes first.
    diffs: VecDeque<Arc<KeptDiff>>,
    being_read: Option<Sides>,
}

pub(super) struct KeptDiff {
    sides: Sides,
    pub files: Arc<[FileChange]>,
    facts: HashMap<RepoPath, Arc<FileFacts>>,
    findings: OnceLock<Arc<[RuleMatch]>>,
    pub dependencies: OnceLock<Arc<Listing>>,
    bytes: u64,
}

/// What holds for a change to one file, in any diff.
struct FileFacts {
    entries: EntryChange,
    /// Of the old and the new side. A side that is too large to read counts as nothing.
    bytes: [u64; 2],
    audit: OnceLock<FileAudit>,
}

impl DiffCache {
    pub fn get(&self, old: &ObjectId, new: &ObjectId) -> Option<Arc<KeptDiff>> {
        let diffs = &mut locked(&self.0).diffs;
        let diff = diffs.remove(diffs.iter().position(|it| it.sides.0 == *old && it.sides.1 == *new)?)?;
        diffs.push_front(diff.clone());
        Some(diff)
    }

    /// Keeps this diff, whatever else is read, until another is named.
    pub fn keep_for_reader(&self, old: &ObjectId, new: &ObjectId) {
        locked(&self.0).being_read = Some((old.clone(), new.clone()));
    }

    pub fn read(&self, git: &Repository, old: &ObjectId, new: &ObjectId) -> Result<Arc<KeptDiff>> {
        let objects = git.objects()?;
        let entries = git.compare(old, new)?;
        let earlier = Vec::from_iter(locked(&self.0).diffs.iter().filter(|it| it.sides.0 == *old).cloned());
        let (mut facts, mut known) = (HashMap::new(), HashMap::new());
        for change in &entries {
            let found = earlier.iter().find_map(|diff| diff.file(change));
            let own = found.map_or_else(|| FileFacts::new(change, &objects).into(), |(_, own)| own.clone());
            facts.insert(change.path.clone(), own);
            known.extend(found.map(|(file, _)| (change.path.clone(), file.clone())));
        }
        drop(earlier);
        require_within_limits(git, old, &facts)?;

        let of_files = facts.values().map(|it| it.bytes.iter().sum::<u64>() + FILE_OVERHEAD_BYTES);
        let bytes = OVERHEAD_BYTES + of_files.sum::<u64>();
        locked(&self.0).make_room_for(bytes);
        let known = Mutex::new(known);
        let take =
            |change: &EntryChange| locked(&known).remove(&change.path).filter(|it| it.entries == *change);
        let diff = Arc::new(KeptDiff {
            sides: (old.clone(), new.clone()),
            files: read_changes_reusing(entries, &objects, take)?.into(),
            facts,
            findings: OnceLock::new(),
            dependencies: OnceLock::new(),
            bytes,
        });
        let mut shelf = locked(&self.0);
        // Other diffs may have come meanwhile.
        shelf.make_room_for(bytes);
        shelf.diffs.push_front(diff.clone());
        Ok(diff)
    }
}

impl Shelf {
    /// Drops the diffs that have gone unused the longest.
    fn make_room_for(&mut self, mut bytes: u64) {
        self.diffs.retain(|diff| {
            if self.being_read.as_ref() == Some(&diff.sides) {
                return true;
            }
            bytes += diff.bytes;
            bytes <= MOST_BYTES
        });
    }
}

impl KeptDiff {
    pub fn audit(&self, git: &Repository) -> Result<Arc<[RuleMatch]>> {
        if let Some(findings) = self.findings.get() {
            return Ok(findings.clone());
        }
        let objects = git.objects()?;
        let findings = audit::audit_by(&self.files, |file| {
            let Some(facts) = self.facts_of(&file.entries) else { return audit::audit_file(file, &objects) };
            if let Some(known) = facts.audit.get() {
                return Ok(known.clone());
            }
            let found = audit::audit_file(file, &objects)?;
            Ok(facts.audit.get_or_init(|| found).clone())
        })?;
        Ok(self.findings.get_or_init(|| findings.into()).clone())
    }

    fn file(&self, change: &EntryChange) -> Option<(&FileChange, &Arc<FileFacts>)> {
        let facts = self.facts_of(change)?;
        let file = &self.files[self.files.binary_search_by(|it| it.entries.path.cmp(&change.path)).ok()?];
        (file.entries == *change).then_some((file, facts))
    }

    /// A file that became a folder has none, since it stands for several changes.
    fn facts_of(&self, change: &EntryChange) -> Option<&Arc<FileFacts>> {
        self.facts.get(&change.path).filter(|facts| facts.entries == *change)
    }
}

impl FileFacts {
    fn new(change: &EntryChange, objects: &Objects) -> Self {
        let blobs = [&change.old, &change.new].map(|side| side.as_ref().map(|it| it.object.clone()));
        let is_read = |size: &u64| *size <= MOST_TEXT_BYTES && blobs[0] != blobs[1];
        let bytes = blobs
            .each_ref()
            .map(|blob| blob.as_ref().map(|it| objects.size(it)).filter(is_read).unwrap_or(0));
        Self { entries: change.clone(), bytes, audit: OnceLock::new() }
    }
}

fn require_within_limits(
    git: &Repository,
    old: &ObjectId,
    facts: &HashMap<RepoPath, Arc<FileFacts>>,
) -> Result<()> {
    let files = Vec::from_iter(facts.values().map(|it| SizedFile {
        path: it.entries.path.clone(),
        bytes: it.bytes[0].max(it.bytes[1]),
        is_new: it.entries.old.is_none(),
    }));
    match Limit::first_exceeded(&Limit::ON_DIFF, &files) {
        Some(limit) => Err(Error::TooLarge(Excess::new(limit, &files, &git.folders(old)?))),
        None => Ok(()),
    }
}
