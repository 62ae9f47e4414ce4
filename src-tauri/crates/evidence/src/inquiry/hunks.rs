//! Takes each hunk of source out, and then empties the functions of those that can't be taken out.

use muster_domain::aids::LineSpan;
use muster_domain::evidence::{FunctionEvidence, HunkVerdict, NeverRan, UNTRIED};
use muster_domain::takeout::TreeEdit;
use muster_domain::text::LineRange;

use super::{Finding, Inquiry};
use crate::outcome::Outcome;
use crate::plan::Subject;
use crate::{Coverage, Lab, Trial};

const MOST_NAMED_TESTS: usize = 20;
const NEVER_RAN: &str = "No test runs these lines.";

/// What an experiment has shown about a hunk or a function.
struct Judgement {
    verdict: HunkVerdict,
    reason: String,
    tests: Vec<String>,
    experiment: Option<u32>,
}

/// The reason for each outcome.
struct Wording {
    failed: &'static str,
    passed: &'static str,
    not_built: (HunkVerdict, &'static str),
}

const OF_A_HUNK: Wording = Wording {
    failed: "A test fails without it.",
    passed: "The tests pass without it.",
    not_built: (
        HunkVerdict::Structural,
        "The code doesn't build or load without it, which says nothing of its behaviour.",
    ),
};

const OF_A_FUNCTION: Wording = Wording {
    failed: "A test fails when its body is emptied.",
    passed: "The tests pass when its body is emptied.",
    not_built: (HunkVerdict::Unknown, "The code doesn't build or load when its body is emptied."),
};

pub(super) async fn try_all<L: Lab>(
    inquiry: &mut Inquiry<'_, L>,
    subjects: &[Subject<'_>],
) -> Result<(), L::Error> {
    for subject in subjects {
        try_hunk(inquiry, subject).await?;
    }
    for subject in subjects {
        if inquiry.results.hunks[subject.index].verdict == HunkVerdict::Structural {
            try_functions(inquiry, subject).await?;
        }
    }
    Ok(())
}

async fn try_hunk<L: Lab>(inquiry: &mut Inquiry<'_, L>, subject: &Subject<'_>) -> Result<(), L::Error> {
    let Subject { file, hunk, .. } = *subject;
    // Old lines may have run where the new ones don't, and other code may need a function that never runs.
    let only_adds_statements =
        hunk.span.old.is_empty() && subject.functions().is_empty() && file.change.entries.old.is_some();
    let Judgement { verdict, reason, tests, experiment } =
        if only_adds_statements && never_ran(inquiry, subject, hunk.span.new) {
            by_coverage(inquiry)
        } else {
            let title = format!("Without the hunk at {}", subject.place());
            judge(experiment(inquiry, title, file.without_source(&[hunk])).await?, &OF_A_HUNK)
        };
    let result = &mut inquiry.results.hunks[subject.index];
    result.verdict = verdict;
    result.reason = reason;
    result.tests = tests;
    result.experiment = experiment;
    result.untried = false;
    if verdict == HunkVerdict::Structural {
        result.functions.extend(subject.functions().iter().map(|function| FunctionEvidence {
            name: function.name.clone(),
            line: function.lines.start + 1,
            verdict: HunkVerdict::Unknown,
            reason: UNTRIED.to_owned(),
            tests: Vec::new(),
            experiment: None,
        }));
    }
    Ok(())
}

async fn try_functions<L: Lab>(inquiry: &mut Inquiry<'_, L>, subject: &Subject<'_>) -> Result<(), L::Error> {
    for (index, function) in subject.functions().into_iter().enumerate() {
        let Judgement { verdict, reason, tests, experiment } =
            if never_ran(inquiry, subject, function.inner_lines) {
                by_coverage(inquiry)
            } else {
                let title = format!("With the body of {} emptied, in {}", function.name, subject.file.path);
                let edits = subject.file.rewritten(function.emptied_in(&subject.file.change.new_text));
                judge(experiment(inquiry, title, edits).await?, &OF_A_FUNCTION)
            };
        let result = &mut inquiry.results.hunks[subject.index].functions[index];
        *result = FunctionEvidence { verdict, reason, tests, experiment, ..result.clone() };
    }
    Ok(())
}

/// Tries the likeliest tests first. Only a failure of those settles anything.
async fn experiment<L: Lab>(
    inquiry: &mut Inquiry<'_, L>,
    title: String,
    edits: Vec<TreeEdit>,
) -> Result<Finding, L::Error> {
    let trial = inquiry.trial(title, edits);
    if let Some(command) = inquiry.quick_command.clone() {
        let finding = inquiry.confirmed(&Trial { command, ..trial.clone() }).await?;
        if matches!(finding.outcome, Outcome::Failed(_)) {
            return Ok(finding);
        }
    }
    inquiry.confirmed(&trial).await
}

fn judge(Finding { outcome, run }: Finding, wording: &Wording) -> Judgement {
    let mut tests = Vec::new();
    let (verdict, reason) = match &outcome {
        Outcome::Failed(failed) => {
            tests.extend(failed.iter().take(MOST_NAMED_TESTS).cloned());
            (HunkVerdict::Pinned, wording.failed)
        }
        Outcome::Passed => (HunkVerdict::Unpinned, wording.passed),
        Outcome::NotBuilt => wording.not_built,
        Outcome::Unclear(why) => (HunkVerdict::Unknown, why.as_str()),
    };
    Judgement { verdict, reason: reason.to_owned(), tests, experiment: Some(run.id) }
}

fn by_coverage<L>(inquiry: &Inquiry<'_, L>) -> Judgement {
    let experiment = Some(inquiry.intact.id);
    Judgement { verdict: HunkVerdict::Unpinned, reason: NEVER_RAN.to_owned(), tests: Vec::new(), experiment }
}

/// Whether the coverage measured each of `lines` that has more than brackets, and none ran.
fn never_ran<L>(inquiry: &Inquiry<'_, L>, Subject { file, .. }: &Subject, lines: LineRange) -> bool {
    let Some(coverage) = &inquiry.intact.coverage else { return false };
    let mut statements = file.new.statements_in(lines).peekable();
    statements.peek().is_some() && statements.all(|line| coverage.ran(&file.path, line) == Some(false))
}

pub(super) fn mark_lines_that_never_ran<L>(inquiry: &mut Inquiry<'_, L>, subjects: &[Subject]) {
    let Some(coverage) = &inquiry.intact.coverage else { return };
    let mut in_order = subjects.to_vec();
    in_order.sort_by_key(|subject| subject.index);
    for of_file in in_order.chunk_by(|one, other| one.file.path == other.file.path) {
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
