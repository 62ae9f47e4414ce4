//! A diff's groups and tour, its files in reading order, and the places that have a name.

use std::collections::{HashMap, HashSet};

use muster_api::{Aids, DiffFile, Group, Hunk, NameUses, Occurrence, Tour};
use muster_domain::aids::{FileHunks, GroupKind, NameRole};

use super::count;
use super::diff::{Style, write_file};
use crate::page::{Page, accent, bad, bold, dim, good, plain, waiting};

const MOST_REMAINING: usize = 20;
pub const BY_NAME: &str = "This goes by name, so it includes other things that are called the same.";

pub fn overview(Aids { groups, reading, tour, .. }: &Aids) -> Page {
    let mut page = Page::of([bold(format!(
        "{} of {} to read",
        reading.lines_to_read,
        count(reading.changed_lines, "line")
    ))]);
    for group in groups {
        page.gap();
        write_group(&mut page, group);
    }
    if let Some(tour) = tour {
        page.gap();
        write_tour(&mut page, tour);
    }
    page
}

/// Each repeat keeps its first hunk, as its example.
pub fn files(files: &[DiffFile], aids: &Aids, style: Style) -> Page {
    let folded = aids
        .groups
        .iter()
        .flat_map(|it| it.hunk_ids.iter().skip(usize::from(it.kind == GroupKind::Repeated)));
    let folded: HashSet<_> = folded.collect();
    let by_path: HashMap<_, _> = files.iter().map(|file| (&file.path, file)).collect();
    let (mut page, mut left_out) = (Page::default(), 0);
    for file in aids.reading.order.iter().filter_map(|path| by_path.get(path)) {
        let mut file = DiffFile::clone(file);
        let is_folded = |hunk: &mut Hunk| folded.contains(&hunk.id);
        left_out += file.hunks.extract_if(.., is_folded).count() as u32;
        if !file.hunks.is_empty() {
            page.gap();
            write_file(&mut page, &file, style);
        }
    }
    if left_out > 0 {
        page.gap();
        page.line([dim(format!("Folded: {}. Leave out `--aids` to see all.", count(left_out, "hunk")))]);
    }
    page
}

fn write_group(page: &mut Page, group: &Group) {
    let kind = match group.kind {
        GroupKind::Repeated => "repeated",
        GroupKind::Moved => "moved",
        GroupKind::Format => "format",
    };
    let size = format!("  {kind}, {}", count(group.hunk_ids.len() as u32, "hunk"));
    page.line([accent(format!("group {}", group.id)), dim(size)]);
    page.quote(2, plain, &group.label);
    for found in group.moves.iter().filter(|it| !it.edits.is_empty() || !it.notes.is_empty()) {
        page.line([
            plain(format!("  {} to {}", found.from.place(), found.to.place())),
            dim(format!("  {}", found.notes.join(". "))),
        ]);
        for edit in &found.edits {
            page.line([waiting(format!("    edited on the way, at line {}:", edit.line))]);
            edit.removed.lines().for_each(|line| page.line([bad(format!("    - {line}"))]));
            edit.added.lines().for_each(|line| page.line([good(format!("    + {line}"))]));
        }
    }
    match group.remaining.as_deref() {
        None => {}
        Some([]) => page.line([dim("  The old name remains nowhere.")]),
        Some(remaining) => {
            page.line([waiting(format!(
                "  The old name remains in {}:",
                count(remaining.len() as u32, "place")
            ))]);
            remaining.iter().take(MOST_REMAINING).for_each(|it| write_occurrence(page, 4, it));
            if remaining.len() > MOST_REMAINING {
                page.line([dim("    `muster name find` lists the rest.")]);
            }
        }
    }
}

fn write_tour(page: &mut Page, Tour { author, not_mentioned, chapters }: &Tour) {
    let write_files = |page: &mut Page, files: &[FileHunks]| {
        for FileHunks { path, hunk_ids } in files {
            let ids = Vec::from_iter(hunk_ids.iter().map(|id| id.0.as_str())).join(" ");
            page.line([plain(format!("     {path}  ")), dim(ids)]);
        }
    };
    page.line([bold(format!("The tour, as {author} tells it"))]);
    if !not_mentioned.is_empty() {
        page.line([waiting("  Not mentioned")]);
        write_files(page, not_mentioned);
    }
    for (number, chapter) in (1..).zip(chapters) {
        page.line([plain(format!("  {number}. ")), bold(&chapter.title)]);
        page.quote(5, dim, &chapter.reason);
        write_files(page, &chapter.files);
    }
}

pub fn name_uses(uses: &NameUses) -> Page {
    let mut page = Page::default();
    for (role, heading) in [
        (NameRole::Definition, "Defined"),
        (NameRole::Call, "Called"),
        (NameRole::Use, "Used"),
        (NameRole::Mention, "Mentioned"),
    ] {
        let mut found = uses.occurrences.iter().filter(|it| it.role == role).peekable();
        if found.peek().is_some() {
            page.line([bold(heading)]);
            found.for_each(|it| write_occurrence(&mut page, 2, it));
        }
    }
    if page.is_empty() {
        return Page::of([plain(format!("No file has {}.", uses.name))]);
    }
    if uses.truncated {
        page.line([waiting("There are more than these.")]);
    }
    page.line([dim(BY_NAME)]);
    page
}

pub fn write_occurrence(
    page: &mut Page,
    indent: usize,
    Occurrence { path, line, text, changed, .. }: &Occurrence,
) {
    let mark = if *changed { good(" + ") } else { plain("   ") };
    page.line([accent(format!("{:indent$}{path}:{line}", "")), mark, plain(text)]);
}
