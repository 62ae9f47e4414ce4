//! Proves that hunks only reformat, by making those edits and comparing the syntax trees.

use muster_domain::HunkId;
use muster_domain::change::{FileChange, Hunk};

use crate::language::Language;
use crate::syntax::fingerprint;

/// Each attempt parses the file twice.
const MOST_ATTEMPTS: usize = 24;

pub(crate) fn candidates(file: &FileChange) -> Vec<&Hunk> {
    file.hunks.iter().filter(|hunk| file.differs_only_in_white_space(hunk)).collect()
}

/// Hunks that change no tree when they are applied together: neither with the file's other hunks, nor without them.
/// They are proven as a set, since one hunk of a reindented Python block is not harmless alone.
pub(crate) fn proven(language: Language, file: &FileChange, candidates: &[&Hunk]) -> Vec<HunkId> {
    let (old, new) = (file.old_text(), &file.new_text);
    let tree_of = |text: &[u8]| fingerprint::of(language, text);
    let Some((old_tree, new_tree)) = tree_of(old.bytes()).zip(tree_of(new.bytes())) else {
        return Vec::new();
    };
    let is_harmless = |hunks: &[&Hunk]| {
        if hunks.len() == file.hunks.len() {
            return old_tree == new_tree;
        }
        let applied = Vec::from_iter(hunks.iter().map(|hunk| (hunk.span.old, file.added(hunk))));
        let reverted = Vec::from_iter(hunks.iter().map(|hunk| (hunk.span.new, &hunk.removed)));
        tree_of(&old.splice(old.all_lines(), &applied)) == Some(old_tree)
            && tree_of(&new.splice(new.all_lines(), &reverted)) == Some(new_tree)
    };

    // A set that fails is halved, so that one changed string doesn't spoil a whole file.
    let mut proven = Vec::new();
    let mut untried = vec![candidates];
    for _ in 0..MOST_ATTEMPTS {
        let Some(next) = untried.pop() else { break };
        let together = [&proven, next].concat();
        if is_harmless(&together) {
            proven = together;
        } else if next.len() > 1 {
            let (first, second) = next.split_at(next.len() / 2);
            untried.extend([second, first]);
        }
    }
    proven.iter().map(|hunk| hunk.id.clone()).collect()
}
