mod changes;
mod format;
mod moved;
mod mutation;
mod navigation;
mod repeated;

use muster_domain::RepoPath;
use muster_domain::aids::GroupKind;
use muster_domain::text::Text;

use self::changes::{blob_id, changes};
use crate::{Analysis, Flags, Reader};

fn analyse(files: &[(impl AsRef<str>, impl AsRef<str>, impl AsRef<str>)]) -> Analysis {
    Reader::default().analyse(&changes(files), &Flags::default())
}

/// Each group's kind, and how many hunks it has.
fn sizes(analysis: &Analysis) -> Vec<(GroupKind, usize)> {
    analysis.groups.iter().map(|group| (group.kind, group.hunk_ids.len())).collect()
}

#[track_caller]
fn assert_nothing_is_folded(analysis: &Analysis, case: &str) {
    assert_eq!(analysis.reading.lines_to_read, analysis.reading.changed_lines, "{case}");
    assert!(analysis.groups.iter().all(|group| group.hunk_ids.is_empty()), "{case}");
}
