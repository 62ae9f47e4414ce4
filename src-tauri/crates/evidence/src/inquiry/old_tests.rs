//! Tries a change's old tests on the new source, to find those that were weakened.

use muster_domain::evidence::TestEvidence;
use muster_domain::naming::list;

use super::{Finding, Inquiry, MOST_TESTS};
use crate::outcome::Outcome;
use crate::plan::{ChangedTest, PlannedFile};
use crate::{Lab, Trial};

/// `None` if the change only adds tests, since then the old ones have just passed.
pub(super) async fn run<L: Lab>(inquiry: &mut Inquiry<'_, L>) -> Result<Option<Finding>, L::Error> {
    let plan = inquiry.plan;
    // The new cases in a file of data are known only by comparing reports.
    let may_add_cases = inquiry.intact.cases.is_some() && plan.tests.iter().any(|test| test.is_whole_file);
    if !may_add_cases && !plan.files.iter().any(PlannedFile::alters_old_tests) {
        return Ok(None);
    }
    let edits = plan.files.iter().flat_map(PlannedFile::old_tests).collect();
    let trial = inquiry.trial("The old tests on the new source".to_owned(), edits);
    inquiry.confirmed(&Trial { wants_details: true, ..trial }).await.map(Some)
}

/// `all_files` is the result of [`run`].
pub(super) async fn flag_weakened<L: Lab>(
    inquiry: &mut Inquiry<'_, L>,
    all_files: Option<Finding>,
) -> Result<(), L::Error> {
    let Some(all_files) = all_files else { return Ok(()) };
    let altered = Vec::from_iter(inquiry.plan.files.iter().filter(|file| file.alters_old_tests()));
    if all_files.outcome != Outcome::NotBuilt || altered.len() < 2 {
        record(inquiry, &altered, &all_files);
        return Ok(());
    }
    // One file that doesn't build, as after a rename, must not hide what was done to the others.
    for file in altered {
        let trial = inquiry.trial(format!("The old {} on the new source", file.path), file.old_tests());
        let finding = inquiry.confirmed(&trial).await?;
        record(inquiry, &[file], &finding);
    }
    Ok(())
}

/// Records what a run of the old versions of `files` has shown.
fn record<L>(inquiry: &mut Inquiry<'_, L>, files: &[&PlannedFile], Finding { outcome, run }: &Finding) {
    let paths = Vec::from_iter(files.iter().map(|file| &file.path));
    let failed = match outcome {
        Outcome::Failed(failed) => failed,
        Outcome::NotBuilt | Outcome::Unclear(_) if !files.is_empty() => {
            let note = format!(
                "The old tests of {} don't run on the new source, so a weakened one would not show.",
                list(&paths)
            );
            return inquiry.results.notes.push(note);
        }
        _ => return,
    };
    let edited =
        Vec::from_iter(inquiry.plan.tests.iter().filter(|test| !test.is_new && paths.contains(&&test.path)));
    // Each is a name, and the test in the source if that is known.
    let mut weakened: Vec<(String, Option<&ChangedTest>)> = Vec::new();
    for case in run.cases.iter().flatten().filter(|case| failed.contains(&case.full_name())).take(MOST_TESTS)
    {
        let test = edited.iter().copied().find(|test| test.is_named_by(case));
        weakened.push((test.map_or_else(|| case.full_name(), |test| test.name.clone()), test));
    }
    match edited[..] {
        _ if !weakened.is_empty() || files.is_empty() => {}
        [only] => weakened.push((only.name.clone(), Some(only))),
        _ => weakened.push((format!("A test in {}", list(&paths)), None)),
    }

    let tests = &mut inquiry.results.tests;
    for (name, test) in weakened {
        let (path, line) = (test.map(|test| test.path.clone()), test.and_then(|test| test.line));
        let known = tests.iter().position(|it| it.name == name && it.path == path).map(|at| tests.remove(at));
        let fails_on_base = known.and_then(|known| known.fails_on_base);
        let reason = "Its old version fails on the new source.".to_owned();
        tests.push(TestEvidence {
            name,
            path,
            line,
            fails_on_base,
            weakened: true,
            reason,
            experiment: Some(run.id),
        });
    }
}
