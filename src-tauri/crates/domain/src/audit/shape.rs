//! Rules about the size of a change, and about what changes together, such as code and its tests.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::paths::is_test;
use super::{Rule, RuleMatch, pattern};
use crate::change::{FileChange, Hunk};
use crate::edit::Edit;

const MOST_DELETED_FILES: usize = 20;
const MOST_ADDED_LINES: u32 = 2_000;
const MOST_ADDED_BYTES: usize = 1 << 20;

const SOURCE: &str =
    r"\.(rs|[cm]?[jt]sx?|py|go|java|kt|rb|php|swift|cs|c|cc|cpp|h|hpp|scala|exs?|vue|svelte)$";
const TEST_CASE: &str = r"^\s*(#\[(\w+::)?test\b|(it|test)(\.\w+)?\(|(async )?def test_|func Test|@Test\b)";

static TEST_CASES: LazyLock<Regex> = LazyLock::new(|| pattern(TEST_CASE));

pub(super) fn of_one(file: &FileChange) -> Vec<RuleMatch> {
    let path = &file.entries.path;
    let evidence = file.entries.new.as_ref().map_or("", |entry| entry.object.as_str()).as_bytes();
    let mut findings = Vec::new();
    let mut find = |rule, message: String| findings.push(RuleMatch::new(rule, Some(path), evidence, message));

    if is_only_reformatted(file) {
        find(Rule::Reformatting, "Only white space changes in this file".to_owned());
    }
    let lines: u32 = file.hunks.iter().map(|hunk| hunk.span.new.len()).sum();
    let bytes: usize = file.hunks.iter().map(|hunk| file.added(hunk).len()).sum();
    if (lines > MOST_ADDED_LINES || bytes > MOST_ADDED_BYTES) && !path.looks_generated() {
        find(Rule::LargeAddition, format!("A very large addition: {lines} lines, {} kB", bytes / 1000));
    }
    let lost = test_cases(file, FileChange::removed).saturating_sub(test_cases(file, FileChange::added));
    // A deleted test file is already reported by the path rules.
    if lost > 0 && (file.entries.new.is_some() || !is_test(path)) {
        find(
            Rule::TestDeleted,
            if lost == 1 { "A test is removed".to_owned() } else { format!("{lost} tests are removed") },
        );
    }
    findings
}

pub(crate) fn is_source(path: &[u8]) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(SOURCE));
    PATTERN.is_match(path)
}

pub(super) fn of_the_whole(files: &[FileChange]) -> Vec<RuleMatch> {
    let mut findings = Vec::new();

    let deleted: Vec<_> = files.iter().flat_map(FileChange::members).filter(|it| it.new.is_none()).collect();
    if deleted.len() > MOST_DELETED_FILES {
        let evidence: Vec<_> = deleted.iter().flat_map(|it| [it.path.as_bytes(), b"\0"]).collect();
        let message = format!("{} files are deleted", deleted.len());
        findings.push(RuleMatch::new(Rule::MassDeletion, None, &evidence.concat(), message));
    }

    let tests = |file: &FileChange| is_test(&file.entries.path) || test_cases(file, FileChange::added) > 0;
    let adds_code = |file: &FileChange| {
        let adds = file.hunks.iter().any(|hunk| !hunk.span.new.is_empty());
        adds && is_source(file.entries.path.as_bytes()) && !is_only_reformatted(file)
    };
    if files.iter().any(adds_code) && !files.iter().any(tests) {
        findings.push(RuleMatch::new(Rule::Untested, None, b"", "Source code changes, but no test does"));
    }
    findings
}

fn is_only_reformatted(file: &FileChange) -> bool {
    let visible = |byte: &&u8| !byte.is_ascii_whitespace();
    !file.hunks.is_empty()
        && file.hunks.iter().all(|hunk| matches!(hunk.edit, Edit::Lines { .. }))
        && file.old_text.bytes().iter().filter(visible).eq(file.new_text.bytes().iter().filter(visible))
}

fn test_cases(file: &FileChange, side: for<'f> fn(&'f FileChange, &Hunk) -> &'f [u8]) -> usize {
    file.hunks.iter().map(|hunk| TEST_CASES.find_iter(side(file, hunk)).count()).sum()
}
