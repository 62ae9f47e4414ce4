//! Rules about the size of a change, and about what changes together, such as code and its tests.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::paths::is_test;
use super::{Rule, RuleMatch, pattern};
use crate::change::FileChange;
use crate::edit::Edit;
use crate::{Contents, RepoPath, naming};

const MOST_DELETED_FILES: usize = 20;
const MOST_ADDED_LINES: u32 = 2_000;
const MOST_ADDED_BYTES: usize = 1 << 20;

const SOURCE: &str =
    r"\.(rs|[cm]?[jt]sx?|py|go|java|kt|rb|php|swift|cs|c|cc|cpp|h|hpp|scala|exs?|vue|svelte)$";
const TEST_CASE: &str = r"^\s*(#\[(\w+::)?test\b|(it|test)(\.\w+)?\(|(async )?def test_|func Test|@Test\b)";

static TEST_CASES: LazyLock<Regex> = LazyLock::new(|| pattern(TEST_CASE));

pub(super) fn of_one(file: &FileChange, contents: &impl Contents) -> Vec<RuleMatch> {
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
    if let Some(new) = file.entries.new.as_ref().filter(|_| file.binary) {
        let bytes = contents.size(&new.object);
        if bytes > MOST_ADDED_BYTES as u64 {
            find(Rule::LargeAddition, format!("A very large file: {} kB", bytes / 1000));
        }
    }
    let removed: usize = file.hunks.iter().map(|hunk| TEST_CASES.find_iter(&hunk.removed).count()).sum();
    let lost = if removed == 0 { 0 } else { removed.saturating_sub(added_test_cases(file)) };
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

/// The folder of built or installed files to which this file is added.
pub(super) fn built_folder_of(file: &FileChange) -> Option<RepoPath> {
    file.entries.path.built_folder().filter(|_| file.entries.old.is_none() && file.entries.new.is_some())
}

/// A warning for each built folder, on the first file that it gains.
fn built_folders(files: &[FileChange]) -> Vec<RuleMatch> {
    let mut folders = BTreeMap::<RepoPath, (&RepoPath, u32)>::new();
    for file in files {
        if let Some(folder) = built_folder_of(file) {
            folders.entry(folder).or_insert((&file.entries.path, 0)).1 += 1;
        }
    }
    let warning = |(folder, (first, count))| {
        let message = format!("{folder} is built or installed, and gains {}", naming::count(count, "file"));
        RuleMatch::new(Rule::JunkFile, Some(first), message.as_bytes(), &message)
    };
    folders.into_iter().map(warning).collect()
}

/// What a file's change adds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Additions {
    code: bool,
    tests: bool,
}

impl Additions {
    pub(super) fn of(file: &FileChange) -> Self {
        let path = &file.entries.path;
        let adds_lines = file.hunks.iter().any(|hunk| !hunk.span.new.is_empty());
        Self {
            code: adds_lines && is_source(path.as_bytes()) && !is_only_reformatted(file),
            tests: is_test(path) || added_test_cases(file) > 0,
        }
    }
}

pub(super) fn of_the_whole(files: &[FileChange], additions: &[Additions]) -> Vec<RuleMatch> {
    let mut findings = built_folders(files);

    let deleted: Vec<_> = files.iter().flat_map(FileChange::members).filter(|it| it.new.is_none()).collect();
    if deleted.len() > MOST_DELETED_FILES {
        let evidence: Vec<_> = deleted.iter().flat_map(|it| [it.path.as_bytes(), b"\0"]).collect();
        let message = format!("{} files are deleted", deleted.len());
        findings.push(RuleMatch::new(Rule::MassDeletion, None, &evidence.concat(), message));
    }

    if additions.iter().any(|it| it.code) && !additions.iter().any(|it| it.tests) {
        findings.push(RuleMatch::new(Rule::Untested, None, b"", "Source code changes, but no test does"));
    }
    findings
}

fn is_only_reformatted(file: &FileChange) -> bool {
    let visible = |byte: &&u8| !byte.is_ascii_whitespace();
    !file.hunks.is_empty()
        && file.hunks.iter().all(|hunk| matches!(hunk.edit, Edit::Lines { .. }))
        && file.old_pieces().flatten().filter(visible).eq(file.new_text.bytes().iter().filter(visible))
}

fn added_test_cases(file: &FileChange) -> usize {
    file.hunks.iter().map(|hunk| TEST_CASES.find_iter(file.added(hunk)).count()).sum()
}
