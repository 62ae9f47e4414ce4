//! The tests that a diff adds, edits or removes, and which entries of a report are theirs.

use muster_domain::test_report::TestCase;

use muster_reading::{Outline, TestDefinition};

use super::{PlannedFile, Role};

#[derive(Clone, Debug)]
pub(crate) struct ChangedTest {
    pub name: String,
    class: Option<String>,
    pub path: String,
    /// `None` once it is removed.
    pub line: Option<u32>,
    pub is_new: bool,
    /// Muster found no test in the file, so this stands for all of it.
    pub is_whole_file: bool,
    /// It is in a new file of source, which the old source can't have.
    pub is_in_new_source: bool,
}

impl ChangedTest {
    pub(super) fn all_in(file: &PlannedFile) -> Vec<Self> {
        let entries = &file.change.entries;
        let is_test_file = file.roles.iter().all(|role| *role == Role::Test);
        let whole_file = Self {
            name: file.path.clone(),
            class: None,
            path: file.path.clone(),
            line: entries.new.as_ref().map(|_| 1),
            is_new: entries.old.is_none(),
            is_whole_file: true,
            is_in_new_source: entries.old.is_none() && !is_test_file,
        };
        let changed = |test: &TestDefinition, is_new, is_removed: bool| Self {
            name: test.name.clone(),
            class: test.class.clone(),
            line: (!is_removed).then_some(test.first_line + 1),
            is_new,
            is_whole_file: false,
            ..whole_file.clone()
        };

        let mut tests = Vec::new();
        // Source may have a function whose name merely begins with "test".
        let may_hold_tests =
            is_test_file || !file.new.inline_tests.is_empty() || !file.old.inline_tests.is_empty();
        if may_hold_tests {
            for test in &file.new.tests {
                let old_versions = Vec::from_iter(versions_of(test, &file.old));
                if !old_versions.contains(&code_of(test, &file.new)) {
                    tests.push(changed(test, old_versions.is_empty(), false));
                }
            }
            let removed = file.old.tests.iter().filter(|test| versions_of(test, &file.new).next().is_none());
            tests.extend(removed.map(|test| changed(test, false, true)));
        }
        if tests.is_empty() && is_test_file && (!file.is_parsed || !file.old.has_same_code(&file.new)) {
            tests.push(whole_file);
        }
        tests
    }

    /// Its entries among `cases`. Several tests may share a name, so those of its class and file are preferred.
    pub fn cases_among<'c>(&self, cases: &'c [TestCase]) -> Vec<&'c TestCase> {
        let mut found = Vec::from_iter(cases.iter().filter(|case| self.is_named_by(case)));
        // "works" is also the end of another test's title, such as "it still works".
        let has_this_title = |case: &&TestCase| case.name.rsplit(" > ").next() == Some(&self.name);
        if found.iter().any(has_this_title) {
            found.retain(has_this_title);
        }
        for hint in self.class.as_deref().into_iter().chain([self.file_stem()]) {
            let mentions =
                |case: &&TestCase| case.full_name().split(['.', '/', ':']).any(|part| part == hint);
            if found.iter().any(mentions) {
                found.retain(mentions);
            }
        }
        found
    }

    /// Runners put modules and titles before a test's name, and parameters and subtests after it.
    pub fn is_named_by(&self, case: &TestCase) -> bool {
        let full_name = case.full_name();
        let is_whole_name = |(start, name): (usize, &str)| {
            let (before, after) = (&full_name[..start], &full_name[start + name.len()..]);
            (before.is_empty() || before.ends_with([':', ' ']))
                && (after.is_empty() || after.starts_with(['[', '(', '/', ':']))
        };
        full_name.match_indices(&self.name).any(is_whole_name)
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn file_stem(&self) -> &str {
        self.file_name().split('.').next().unwrap_or_default()
    }
}

/// The code of each test in `outline` that has this one's name. Several suites of a file may each have one.
fn versions_of<'o>(test: &TestDefinition, outline: &'o Outline) -> impl Iterator<Item = Vec<&'o [u8]>> {
    let namesakes = outline.tests.iter().filter(|other| other.name == test.name && other.class == test.class);
    namesakes.map(|other| code_of(other, outline))
}

fn code_of<'o>(test: &TestDefinition, outline: &'o Outline) -> Vec<&'o [u8]> {
    outline.code_in(test.lines).map(|(_, code)| code).collect()
}
