//! The added lines that the coverage shows never to have run.

use muster_domain::aids::LineSpan;
use muster_domain::evidence::NeverRan;
use muster_domain::text::LineRange;

use super::Inquiry;
use crate::Coverage;
use crate::plan::Subject;

/// Whether the coverage measured each of `lines` that has more than brackets, and none ran.
pub(super) fn never_ran<L>(
    inquiry: &Inquiry<'_, L>,
    Subject { file, .. }: &Subject,
    lines: LineRange,
) -> bool {
    let Some(coverage) = &inquiry.intact.coverage else { return false };
    let mut statements = file.new.statements_in(lines).peekable();
    statements.peek().is_some() && statements.all(|line| coverage.ran(&file.path, line) == Some(false))
}

pub(super) fn mark_lines<L>(inquiry: &mut Inquiry<'_, L>, subjects: &[Subject]) {
    let Some(coverage) = &inquiry.intact.coverage else { return };
    for of_file in Subject::by_file(subjects) {
        let lines =
            Vec::from_iter(of_file.iter().flat_map(|subject| spans_that_never_ran(coverage, subject)));
        if !lines.is_empty() {
            inquiry.results.never_ran.push(NeverRan { path: of_file[0].file.path.clone(), lines });
        }
    }
}

fn spans_that_never_ran(coverage: &Coverage, Subject { file, hunk, .. }: &Subject) -> Vec<LineSpan> {
    let lines =
        Vec::from_iter(hunk.span.new.lines().filter(|line| coverage.ran(&file.path, *line) == Some(false)));
    let runs = lines.chunk_by(|line, next| line + 1 == *next);
    runs.map(|run| LineSpan { first: run[0] + 1, last: run[run.len() - 1] + 1 }).collect()
}
