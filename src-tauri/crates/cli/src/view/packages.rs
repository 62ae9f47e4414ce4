//! The packages that a task changes.

use muster_domain::packages::changes::{DependencyChange, DependencyGlance, VersionChange};

use super::count;
use crate::page::{Page, Span, bad, bold, dim, good, plain, waiting};

/// Says only how many packages each one brings.
pub fn in_short(changes: &[DependencyChange]) -> Page {
    page(changes, |_| &[])
}

pub fn in_full(changes: &[DependencyChange]) -> Page {
    page(changes, |change| &change.brings)
}

pub fn glance(DependencyGlance { changes, total, odd, .. }: &DependencyGlance) -> Vec<Span> {
    let mut spans = vec![plain(Vec::from_iter(changes.iter().map(ToString::to_string)).join(", "))];
    if let more @ 1.. = total - changes.len() as u32 {
        spans.push(plain(format!(" and {more} more")));
    }
    if *odd > 0 {
        spans.push(waiting(format!("; {odd} to look at")));
    }
    spans
}

fn page(changes: &[DependencyChange], listed_under: fn(&DependencyChange) -> &[VersionChange]) -> Page {
    let mut page = Page::default();
    if !changes.is_empty() {
        page.line([bold("Packages")]);
    }
    for change in changes {
        let file = change.lockfile.as_ref().filter(|_| !change.declared).unwrap_or(&change.manifest);
        let mut line = vec![plain("  "), versions(&change.package), dim(format!("  {file}"))];
        if !change.brings.is_empty() {
            line.push(dim(format!(", with {}", count(change.brings.len() as u32, "other package"))));
        }
        page.line(line);
        for concern in &change.concerns {
            page.line([waiting(format!("      ! {}", concern.message))]);
        }
        for brought in listed_under(change) {
            page.line([plain("      "), versions(brought)]);
        }
    }
    page
}

fn versions(change: &VersionChange) -> Span {
    match (&change.from, &change.to) {
        (None, _) => good(change.to_string()),
        (_, None) => bad(change.to_string()),
        _ => plain(change.to_string()),
    }
}
