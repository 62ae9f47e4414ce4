//! The notes on a hunk's lines that the person has rejected in other tasks.

use muster_api::RejectedElsewhere;

use crate::page::{Page, dim, waiting};

pub(super) fn write(page: &mut Page, rejections: &[RejectedElsewhere]) {
    for RejectedElsewhere { line, last_line, task, title, reason } in rejections {
        let lines =
            if line == last_line { format!("line {line}") } else { format!("lines {line} to {last_line}") };
        page.line([waiting(format!("   You rejected {lines} in #{task}")), dim(format!("  {title}"))]);
        page.quote(5, waiting, reason.as_deref().unwrap_or_default());
    }
}
