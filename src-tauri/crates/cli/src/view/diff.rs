//! A diff, with the ids and line numbers that `muster hunk` and `muster comment` take.

use std::collections::BTreeSet;
use std::ops::Range;

use muster_api::{ChangedLines, Diff, DiffFile, FileStatus, Hunk};
use muster_domain::RevisionNumber;
use muster_domain::actor::PERSON;
use muster_domain::mark::Decision;
use muster_domain::review::Counts;

use super::count;
use crate::page::{Page, Span, accent, bad, bold, dim, good, plain, waiting};

pub fn page(diff: &Diff) -> Page {
    let mut page = Page::default();
    for file in &diff.files {
        page.gap();
        write_file(&mut page, file);
    }
    page.append(super::audit::findings(&diff.findings));
    page.gap();
    match (diff.from, diff.files.is_empty()) {
        (Some(from), true) => page.line([plain(format!("No changes since revision {from}."))]),
        (Some(from), false) => page.line([plain(format!("Shown: the changes since revision {from}."))]),
        (None, true) => page.line([plain("No changes.")]),
        (None, false) => {}
    }
    if diff.files.iter().flat_map(|file| &file.hunks).any(|hunk| !hunk.decidable) {
        page.line([dim("A change with no id is not a hunk of its own: decide it in the task's whole diff.")]);
    }
    if diff.counts.total > 0 {
        page.line(
            size(diff.revision, diff.counts).into_iter().chain([dim(" · ")]).chain(decisions(diff.counts)),
        );
    }
    if diff.includes_upstream {
        page.line([waiting("warning: "), plain("this includes changes that came from the target branch")]);
    }
    for warning in &diff.warnings {
        page.line([waiting("warning: "), bold(&warning.path), plain(format!(": {}", warning.message))]);
    }
    page
}

pub fn stat(diff: &Diff) -> Page {
    let rows = diff.files.iter().map(|file| {
        let sum =
            |lines: fn(&ChangedLines) -> u32| file.hunks.iter().map(|hunk| lines(&hunk.lines)).sum::<u32>();
        let decided = file.hunks.iter().filter(|hunk| hunk.decision != Decision::Pending).count();
        [
            good(format!("+{}", sum(|lines| lines.new_lines))),
            bad(format!("-{}", sum(|lines| lines.old_lines))),
            plain(format!("{decided}/{}", file.hunks.len())),
            bold(&file.path),
        ]
    });
    Page::table(["ADDED", "REMOVED", "DECIDED", "FILE"], rows, "No changes.")
}

pub fn size(revision: RevisionNumber, counts: Counts) -> [Span; 3] {
    [
        plain(format!("revision {revision}, {}", count(counts.files, "file"))),
        good(format!(" +{}", counts.additions)),
        bad(format!(" -{}", counts.deletions)),
    ]
}

pub fn decisions(counts: Counts) -> [Span; 5] {
    [
        good(format!("{} accepted", counts.accepted)),
        plain(", "),
        bad(format!("{} rejected", counts.rejected)),
        plain(", "),
        waiting(format!("{} pending", counts.pending)),
    ]
}

fn write_file(page: &mut Page, file: &DiffFile) {
    let status = match (&file.old_path, file.status) {
        (Some(old), FileStatus::Renamed) => Some(format!("renamed from {old}")),
        (_, FileStatus::Added) => Some("added".to_owned()),
        (_, FileStatus::Deleted) => Some("deleted".to_owned()),
        _ => None,
    };
    let traits = [(file.binary, "binary"), (file.generated, "generated"), (file.protected, "protected")];
    let traits = traits.into_iter().filter(|(applies, _)| *applies).map(|(_, name)| name.to_owned());
    let notes = status.into_iter().chain(traits).map(|note| dim(format!("  {note}")));
    page.line([bold(&file.path)].into_iter().chain(notes));

    // Context stops at the neighbouring changes, so no line is printed twice or shown as unchanged.
    let mut starts = file.hunks.iter().flat_map(shown).map(|change| new_range(change).start).skip(1);
    let mut printed = 0;
    for hunk in &file.hunks {
        write_heading(page, hunk);
        for change in shown(hunk) {
            let range = new_range(change);
            let before = change.context_before.lines().count() as u32;
            write_context(
                page,
                &change.context_before,
                range.start.saturating_sub(before),
                printed..range.start,
            );
            let rejected = hunk.rejected_lines.as_ref();
            write_side(page, '-', &change.removed, change.old_start, rejected.map(|lines| &lines.removed));
            write_side(page, '+', &change.added, change.new_start, rejected.map(|lines| &lines.added));
            let next = starts.next().unwrap_or(u32::MAX);
            write_context(page, &change.context_after, range.end, range.end..next);
            printed = range.end + change.context_after.lines().count() as u32;
        }
    }
}

/// What there is to read of a hunk: only its latest edits, if an earlier version was accepted.
fn shown(hunk: &Hunk) -> &[ChangedLines] {
    hunk.since_accepted.as_ref().map_or(std::slice::from_ref(&hunk.lines), |since| &since.changes)
}

/// A header numbers an empty range by the line before it.
fn new_range(change: &ChangedLines) -> Range<u32> {
    let start = change.new_start + u32::from(change.new_lines == 0);
    start..start + change.new_lines
}

fn write_heading(page: &mut Page, hunk: &Hunk) {
    let mut heading = vec![accent("@@")];
    if hunk.decidable {
        let by = hunk.decided_by.as_ref().filter(|actor| *actor != PERSON);
        let by = by.map(|actor| format!(" by {actor}")).unwrap_or_default();
        heading.push(accent(format!(" {}", hunk.id)));
        heading.push(match hunk.decision {
            Decision::Pending => waiting("  pending"),
            Decision::Accepted => good(format!("  accepted{by}")),
            Decision::Rejected if hunk.rejected_lines.is_some() => bad(format!("  partly rejected{by}")),
            Decision::Rejected => bad(format!("  rejected{by}")),
        });
    }
    heading.extend(hunk.returned.then(|| bad("  returned after it was taken out")));
    let since = hunk.since_accepted.as_ref().map(|since| since.revision);
    heading.extend(since.map(|revision| waiting(format!("  edits since you accepted revision {revision}"))));
    heading.extend(hunk.whitespace_only.then(|| dim("  whitespace only")));
    heading.extend(hunk.label.as_ref().or(hunk.lines.heading.as_ref()).map(|text| dim(format!("  {text}"))));
    page.line(heading);
    page.quote(3, waiting, hunk.reason.as_deref().unwrap_or_default());
}

fn write_context(page: &mut Page, text: &str, first: u32, visible: Range<u32>) {
    for (number, line) in (first..).zip(text.lines()).filter(|(number, _)| visible.contains(number)) {
        page.line([dim(format!("{number:>6}   ")), plain(line)]);
    }
}

fn write_side(page: &mut Page, sign: char, text: &str, first: u32, rejected: Option<&BTreeSet<u32>>) {
    let tone = if sign == '+' { good } else { bad };
    // A carriage return stays in, and shows: it may be the whole change.
    for (number, line) in (first..).zip(text.split_terminator('\n')) {
        let is_rejected = rejected.is_some_and(|lines| lines.contains(&number));
        let mark = if is_rejected { bad("✗") } else { plain(" ") };
        page.line([mark, dim(format!("{number:>5} ")), tone(format!("{sign} {line}"))]);
    }
    if !text.is_empty() && !text.ends_with('\n') {
        page.line([dim("       \\ No newline at end of file")]);
    }
}
