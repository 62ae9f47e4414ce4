mod changed_tests;
#[path = "../../reading/src/tests/changes.rs"]
mod changes;
mod planning;
mod verdicts;

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::time::Duration;

use muster_domain::config::EvidenceConfig;
use muster_domain::evidence::{EvidenceResults, HunkVerdict};
use muster_domain::takeout::TreeEdit;
use muster_domain::test_report::{CaseStatus, TestCase};
use muster_reading::Reader;

use self::changes::{blob_id, changes};
use crate::{Ending, Lab, Observation, Plan, Surroundings, Trial, inquire};

/// A path, its text before and its text after.
type File<'a> = (&'a str, &'a str, &'a str);

const TWO_EDITS: File = ("a.py", "a = 1\nkeep()\nb = 1\n", "a = 2\nkeep()\nb = 2\n");
const NEW_TEST: File = ("test_a.py", "", "def test_a():\n    assert a == 2\n");

/// What a scripted suite is run on.
struct Run<'a> {
    files: BTreeMap<String, String>,
    trial: &'a Trial,
    /// From 1.
    number: u32,
}

impl Run<'_> {
    fn has(&self, text: &str) -> bool {
        self.files.values().any(|file| file.contains(text))
    }
}

struct ScriptedLab<'a, Suite> {
    files: &'a [File<'a>],
    suite: Suite,
    runs: u32,
}

impl<Suite: FnMut(&Run) -> Observation + Send> Lab for ScriptedLab<'_, Suite> {
    type Error = Infallible;

    async fn run(&mut self, trial: &Trial, _: &EvidenceResults) -> Result<Observation, Infallible> {
        let mut files =
            BTreeMap::from_iter(self.files.iter().map(|(path, _, new)| (path.to_string(), new.to_string())));
        let texts = || self.files.iter().flat_map(|(_, old, new)| [*old, *new]);
        for edit in &trial.edits {
            let text = match edit {
                TreeEdit::Remove(_) => "",
                TreeEdit::Write(_, _, bytes) => str::from_utf8(bytes).unwrap(),
                TreeEdit::Put(_, entry) => texts().find(|text| blob_id(text) == entry.object).unwrap(),
            };
            files.insert(edit.path().to_string(), text.to_owned());
        }
        self.runs += 1;
        Ok(Observation { id: self.runs, ..(self.suite)(&Run { files, trial, number: self.runs }) })
    }
}

fn inquiry(files: &[File], suite: impl FnMut(&Run) -> Observation + Send) -> EvidenceResults {
    let (config, reader, none) = (EvidenceConfig::default(), Reader::default(), BTreeSet::new());
    let around =
        Surroundings { config: &config, reader: &reader, generated: &none, risky: &none, has_passed: false };
    let changes = changes(files);
    let plan = Plan::new(&changes, "pytest".to_owned().try_into().unwrap(), &around);
    let mut results = plan.untried();
    let Ok(()) =
        futures::executor::block_on(inquire(&plan, &mut ScriptedLab { files, suite, runs: 0 }, &mut results));
    results
}

fn verdicts(results: &EvidenceResults) -> Vec<HunkVerdict> {
    results.hunks.iter().map(|hunk| hunk.verdict).collect()
}

/// A run with no report.
fn exits(passes: bool, output: &str) -> Observation {
    let ending = if passes { Ending::Passed } else { Ending::Exited(1) };
    Observation {
        ending,
        output: output.to_owned(),
        took: Duration::from_millis(1),
        ..Observation::default()
    }
}

/// A run that reports each test, and whether it passed.
fn reports(tests: &[(&str, bool)]) -> Observation {
    let case = |(name, passed): &(&str, bool)| TestCase {
        suite: String::new(),
        name: name.to_string(),
        status: if *passed { CaseStatus::Passed } else { CaseStatus::Failed },
        message: String::new(),
    };
    Observation {
        cases: Some(tests.iter().map(case).collect()),
        ..exits(tests.iter().all(|(_, passed)| *passed), "")
    }
}
