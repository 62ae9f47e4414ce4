//! What there is to try in a diff: its hunks of source, the functions that they add, and its tests.

mod changed_tests;
mod role;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use muster_domain::RepoPath;
use muster_domain::change::{FileChange, Hunk};
use muster_domain::config::{EvidenceConfig, ShellCommand};
use muster_domain::evidence::{EvidenceResults, HunkEvidence, HunkVerdict, UNTRIED};
use muster_domain::takeout::{self, TreeEdit};
use muster_domain::text::LineRange;
use muster_reading::{Function, Outline, Reader};

pub(crate) use self::changed_tests::ChangedTest;
pub(crate) use self::role::Role;

/// What is known of a diff apart from its text.
pub struct Surroundings<'a> {
    pub config: &'a EvidenceConfig,
    pub reader: &'a Reader,
    pub generated: &'a BTreeSet<RepoPath>,
    /// Files that are protected or have findings.
    pub risky: &'a BTreeSet<RepoPath>,
    /// The test command has passed on these very files, as a check.
    pub has_passed: bool,
}

pub struct Plan<'d> {
    pub(crate) command: ShellCommand,
    pub(crate) has_passed: bool,
    pub(crate) files: Vec<PlannedFile<'d>>,
    pub(crate) tests: Vec<ChangedTest>,
}

pub(crate) struct PlannedFile<'d> {
    pub change: &'d FileChange,
    pub path: String,
    /// One for each hunk.
    pub roles: Vec<Role>,
    /// Empty for what is not code, like `new`.
    pub old: Outline,
    pub new: Outline,
    pub is_parsed: bool,
    is_risky: bool,
}

/// A hunk of source.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'p> {
    /// Its place among all the diff's hunks.
    pub index: usize,
    pub file: &'p PlannedFile<'p>,
    pub hunk: &'p Hunk,
}

impl<'d> Plan<'d> {
    pub fn new(changes: &'d [FileChange], command: ShellCommand, around: &Surroundings) -> Self {
        let files = Vec::from_iter(changes.iter().map(|change| PlannedFile::new(change, around)));
        let tests = files.iter().flat_map(ChangedTest::all_in).collect();
        Self { command, has_passed: around.has_passed, files, tests }
    }

    /// The results before anything has run.
    pub fn untried(&self) -> EvidenceResults {
        let entry = |(file, hunk, role): (&PlannedFile, &Hunk, Role)| HunkEvidence {
            id: hunk.id.clone(),
            path: file.path.clone(),
            line: hunk.span.new.start + 1,
            verdict: if role == Role::Source { HunkVerdict::Unknown } else { HunkVerdict::Skipped },
            reason: role.why_skipped().unwrap_or(UNTRIED).to_owned(),
            tests: Vec::new(),
            functions: Vec::new(),
            experiment: None,
            untried: role == Role::Source,
        };
        EvidenceResults { hunks: self.hunks().map(entry).collect(), ..EvidenceResults::default() }
    }

    /// The riskiest first: flagged files, then code before other files, edits before additions, and large before small.
    pub(crate) fn subjects(&self) -> Vec<Subject<'_>> {
        let of_source = self.hunks().enumerate().filter(|(_, (.., role))| *role == Role::Source);
        let mut subjects =
            Vec::from_iter(of_source.map(|(index, (file, hunk, _))| Subject { index, file, hunk }));
        subjects.sort_by_key(|Subject { file, hunk, .. }| {
            let (removed, added) = (hunk.span.old.len(), hunk.span.new.len());
            Reverse((file.is_risky, file.is_parsed, removed > 0, removed + added))
        });
        subjects
    }

    /// The edits that leave the new tests on the old source.
    pub(crate) fn old_source(&self) -> Vec<TreeEdit> {
        // A test may read a document, but hardly a comment.
        let is_out = |role| !matches!(role, Role::Test | Role::Comment | Role::Format);
        self.files.iter().flat_map(|file| file.without_source(&file.hunks_where(is_out))).collect()
    }

    /// The edits that leave the old tests on the old source.
    pub(crate) fn base(&self) -> Vec<TreeEdit> {
        self.files
            .iter()
            .flat_map(|file| takeout::edits_without(file.change, &file.hunks_where(|_| true)))
            .collect()
    }

    fn hunks(&self) -> impl Iterator<Item = (&PlannedFile<'d>, &'d Hunk, Role)> {
        self.files.iter().flat_map(|file| file.hunks().map(move |(hunk, role)| (file, hunk, role)))
    }
}

impl<'d> PlannedFile<'d> {
    fn new(change: &'d FileChange, around: &Surroundings) -> Self {
        let path = &change.entries.path;
        let role_of_file = Role::of_file(change, around);
        let outlines = matches!(role_of_file, Role::Source | Role::Test)
            .then(|| {
                Outline::of(change.entries.base_path(), change.old_text())
                    .zip(Outline::of(path, &change.new_text))
            })
            .flatten();
        let mut file = Self {
            change,
            path: path.to_string(),
            roles: vec![role_of_file; change.hunks.len()],
            is_parsed: outlines.is_some(),
            is_risky: around.risky.contains(path),
            old: Outline::default(),
            new: Outline::default(),
        };
        (file.old, file.new) = outlines.unwrap_or_default();
        if role_of_file == Role::Source {
            let reformatting = around.reader.whitespace_only(change);
            file.roles = change.hunks.iter().map(|hunk| Role::of_hunk(&file, hunk, &reformatting)).collect();
        }
        file
    }

    pub fn hunks(&self) -> impl Iterator<Item = (&'d Hunk, Role)> {
        self.change.hunks.iter().zip(self.roles.iter().copied())
    }

    pub fn hunks_where(&self, is_wanted: impl Fn(Role) -> bool) -> Vec<&'d Hunk> {
        self.hunks().filter(|(_, role)| is_wanted(*role)).map(|(hunk, _)| hunk).collect()
    }

    /// The edits that bring back its old tests.
    pub fn old_tests(&self) -> Vec<TreeEdit> {
        takeout::edits_without(self.change, &self.hunks_where(|role| role == Role::Test))
    }

    /// Whether it does more to tests that were there than to add new ones beside them. A helper counts too.
    pub fn alters_old_tests(&self) -> bool {
        let only_adds_tests = |hunk: &Hunk| {
            let added = Vec::from_iter(
                self.new.tests.iter().filter(|it| hunk.span.new.lines().contains(&it.first_line)),
            );
            let is_in_one = |line| added.iter().any(|test| test.lines.lines().contains(&line));
            self.is_parsed && hunk.span.old.is_empty() && self.new.statements_in(hunk.span.new).all(is_in_one)
        };
        self.change.entries.old.is_some()
            && !self.hunks_where(|role| role == Role::Test).into_iter().all(only_adds_tests)
    }

    /// Takes `hunks` out, but leaves the tests that they add beside their source. Without those, nothing could fail.
    pub fn without_source(&self, hunks: &[&Hunk]) -> Vec<TreeEdit> {
        let text = &self.change.new_text;
        let mut replacements = Vec::new();
        for hunk in hunks {
            replacements.push((hunk.span.new, &hunk.removed[..]));
            // The diff may have paired a test's last bracket with an old one, so the test can end after the hunk.
            for tests in self.inline_tests_added_by(hunk) {
                let ends_in = hunks.iter().find(|it| it.span.new.lines().contains(&(tests.end - 1)));
                let after = ends_in.map_or(tests.end, |hunk| hunk.span.new.end);
                replacements.push((LineRange::new(after, after), text.slice(*tests)));
            }
        }
        if replacements.len() == hunks.len() {
            return takeout::edits_without(self.change, hunks);
        }
        replacements.sort_by_key(|(lines, _)| *lines);
        self.rewritten(text.splice(text.all_lines(), &replacements))
    }

    fn inline_tests_added_by(&self, hunk: &Hunk) -> impl Iterator<Item = &LineRange> {
        let brings_back_old_ones =
            self.old.inline_tests.iter().any(|tests| hunk.span.old.lines().contains(&tests.start));
        let added = hunk.span.new.lines();
        self.new
            .inline_tests
            .iter()
            .filter(move |tests| !brings_back_old_ones && added.contains(&tests.start))
    }

    pub fn rewritten(&self, bytes: Vec<u8>) -> Vec<TreeEdit> {
        let entries = &self.change.entries;
        Vec::from_iter(entries.new.as_ref().map(|new| TreeEdit::Write(entries.path.clone(), new.mode, bytes)))
    }
}

impl<'p> Subject<'p> {
    /// `subjects` in the diff's order, in one group for each file.
    pub fn by_file(subjects: &[Self]) -> Vec<Vec<Self>> {
        let mut in_order = subjects.to_vec();
        in_order.sort_by_key(|subject| subject.index);
        in_order.chunk_by(|one, other| one.file.path == other.file.path).map(<[Self]>::to_vec).collect()
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.file.path, self.hunk.span.new.start + 1)
    }

    /// The functions that it adds. The diff may have paired a closing bracket with an old one, so the end is not compared.
    pub fn functions(&self) -> Vec<&'p Function> {
        let added = self.hunk.span.new;
        let is_added = |it: &&Function| {
            added.contains(LineRange::new(it.lines.start, (it.lines.start + 1).max(it.lines.end - 1)))
        };
        self.file.new.functions.iter().filter(is_added).collect()
    }
}
