//! Takes each hunk of source out, and then empties the functions of those that can't be taken out.

use muster_domain::evidence::{FunctionEvidence, HunkEvidence, HunkVerdict, UNTRIED};
use muster_domain::takeout::TreeEdit;
use muster_reading::Function;

use super::uncovered::never_ran;
use super::{Finding, Inquiry};
use crate::outcome::Outcome;
use crate::plan::Subject;
use crate::{Lab, Trial};

const MOST_NAMED_TESTS: usize = 20;

/// What an experiment has shown about a hunk or a function.
#[derive(Clone)]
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

pub(super) async fn try_hunks<L: Lab>(
    inquiry: &mut Inquiry<'_, L>,
    subjects: &[Subject<'_>],
) -> Result<(), L::Error> {
    // Old lines may have run where the new ones don't, and other code may need a function that never runs.
    let only_adds_statements = |it: &Subject| {
        it.hunk.span.old.is_empty() && it.file.change.entries.old.is_some() && it.functions().is_empty()
    };
    let idle = Vec::from_iter(
        subjects
            .iter()
            .copied()
            .filter(|it| only_adds_statements(it) && never_ran(inquiry, it, it.hunk.span.new)),
    );
    let by_file = Subject::by_file(&idle).into_iter();
    let edits =
        by_file.flat_map(|same| same[0].file.without_source(&Vec::from_iter(same.iter().map(|it| it.hunk))));
    let together = try_together(inquiry, "Without the hunks that never ran", edits.collect()).await?;

    for subject in subjects {
        let judgement = match together.clone().filter(|_| idle.iter().any(|it| it.index == subject.index)) {
            Some(judgement) => judgement,
            None => {
                let title = format!("Without the hunk at {}", subject.place());
                judge(
                    experiment(inquiry, title, subject.file.without_source(&[subject.hunk])).await?,
                    &OF_A_HUNK,
                )
            }
        };
        record_hunk(&mut inquiry.results.hunks[subject.index], subject, judgement);
    }
    Ok(())
}

fn record_hunk(
    result: &mut HunkEvidence,
    subject: &Subject,
    Judgement { verdict, reason, tests, experiment }: Judgement,
) {
    *result = HunkEvidence { verdict, reason, tests, experiment, untried: false, ..result.clone() };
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
}

pub(super) async fn try_functions<L: Lab>(
    inquiry: &mut Inquiry<'_, L>,
    subject: &Subject<'_>,
) -> Result<(), L::Error> {
    if inquiry.results.hunks[subject.index].verdict != HunkVerdict::Structural {
        return Ok(());
    }
    let (file, functions) = (subject.file, subject.functions());
    let emptied =
        |functions: &[&Function]| file.rewritten(Function::emptied_in(functions, &file.change.new_text));
    let idle =
        Vec::from_iter(functions.iter().copied().filter(|it| never_ran(inquiry, subject, it.inner_lines)));
    let title = format!("With the functions that never ran emptied, in {}", file.path);
    let together =
        try_together(inquiry, &title, if idle.is_empty() { Vec::new() } else { emptied(&idle) }).await?;

    for (index, function) in functions.into_iter().enumerate() {
        let Judgement { verdict, reason, tests, experiment } =
            match together.clone().filter(|_| idle.iter().any(|it| it.lines == function.lines)) {
                Some(judgement) => judgement,
                None => {
                    let title = format!("With the body of {} emptied, in {}", function.name, file.path);
                    judge(experiment(inquiry, title, emptied(&[function])).await?, &OF_A_FUNCTION)
                }
            };
        let result = &mut inquiry.results.hunks[subject.index].functions[index];
        *result = FunctionEvidence { verdict, reason, tests, experiment, ..result.clone() };
    }
    Ok(())
}

/// Takes out, in one run, all the code that never ran. Coverage alone is no proof, since it may miss a subprocess.
/// `None` if the tests notice, and so each piece needs a run of its own.
async fn try_together<L: Lab>(
    inquiry: &mut Inquiry<'_, L>,
    title: &str,
    edits: Vec<TreeEdit>,
) -> Result<Option<Judgement>, L::Error> {
    if edits.is_empty() {
        return Ok(None);
    }
    let run = inquiry.run(&inquiry.trial(title.to_owned(), edits)).await?;
    Ok((inquiry.outcome_of(&run) == Outcome::Passed).then(|| Judgement {
        verdict: HunkVerdict::Unpinned,
        reason: "No test runs these lines.".to_owned(),
        tests: Vec::new(),
        experiment: Some(run.id),
    }))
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
