//! The owner's tour of its change. It is the agent's claim, so it orders the diff and folds nothing.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::HunkId;
use crate::aids::FileHunks;
use crate::change::FileChange;

pub const MOST_CHAPTERS: usize = 50;

/// A chapter as the owner handed it in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimedChapter {
    pub title: String,
    pub reason: String,
    pub hunks: Vec<HunkId>,
}

/// The chapters, laid over the diff as it is now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tour {
    pub author: String,
    /// The hunks that no chapter has, such as those edited since.
    pub not_mentioned: Vec<FileHunks>,
    /// Only those that still have a hunk.
    pub chapters: Vec<Chapter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Chapter {
    pub title: String,
    pub reason: String,
    pub files: Vec<FileHunks>,
}

impl Tour {
    /// A hunk that two chapters name belongs to the first.
    pub fn of(author: String, claimed: Vec<ClaimedChapter>, files: &[FileChange]) -> Self {
        let mut chapter_of = HashMap::new();
        for (index, chapter) in claimed.iter().enumerate().rev() {
            chapter_of.extend(chapter.hunks.iter().map(|id| (id.clone(), index)));
        }
        let hunks_of = |chapter: Option<usize>| {
            let hunks = files.iter().flat_map(|file| file.hunks.iter().map(move |hunk| (file, hunk)));
            let own = hunks.filter(|(_, hunk)| chapter_of.get(&hunk.id).copied() == chapter);
            FileHunks::gather(own.map(|(file, hunk)| (file.entries.path.to_string(), hunk.id.clone())))
        };
        let chapters =
            claimed.into_iter().enumerate().map(|(index, ClaimedChapter { title, reason, .. })| Chapter {
                title,
                reason,
                files: hunks_of(Some(index)),
            });
        let chapters = chapters.filter(|chapter| !chapter.files.is_empty()).collect();
        Self { author, not_mentioned: hunks_of(None), chapters }
    }

    /// Where each file comes: 0 if it has a hunk that is not mentioned, and otherwise its first chapter's number.
    /// The `grouped` hunks don't count, and a file that has no others has no rank.
    pub fn ranks(&self, grouped: &HashSet<&HunkId>) -> HashMap<&str, usize> {
        let parts = [&self.not_mentioned].into_iter().chain(self.chapters.iter().map(|it| &it.files));
        let mut ranks = HashMap::new();
        for (rank, files) in parts.enumerate() {
            for file in files.iter().filter(|file| file.hunk_ids.iter().any(|id| !grouped.contains(id))) {
                ranks.entry(file.path.as_str()).or_insert(rank);
            }
        }
        ranks
    }
}

#[test]
fn what_the_owner_leaves_out_comes_first() {
    let (files, _) = crate::test_changes::changes(&[("a", "", "1\n"), ("b", "", "2\n"), ("c", "", "3\n")]);
    let chapter = |title: &str, hunk: &HunkId| ClaimedChapter {
        title: title.to_owned(),
        reason: String::new(),
        hunks: vec![hunk.clone()],
    };
    let [a, b] = [0, 1].map(|index| &files[index].hunks[0].id);
    let claimed = vec![
        chapter("edited since", &HunkId("gone".into())),
        chapter("one", b),
        chapter("again", b),
        chapter("two", a),
    ];

    let tour = Tour::of("dev".to_owned(), claimed, &files);
    assert_eq!(Vec::from_iter(tour.chapters.iter().map(|it| &it.title)), ["one", "two"]);
    assert_eq!(tour.ranks(&HashSet::new()), HashMap::from([("c", 0), ("b", 1), ("a", 2)]));
}
