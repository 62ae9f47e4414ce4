//! Tells the hunks of source from those that no test could be expected to notice.

use std::sync::LazyLock;

use bstr::ByteSlice;
use muster_domain::HunkId;
use muster_domain::change::{FileChange, Hunk};
use muster_domain::edit::Edit;
use muster_domain::text::{LineRange, Text};
use muster_reading::{Outline, is_prose};
use regex::bytes::Regex;

use super::{PlannedFile, Surroundings};

const DOCUMENT: &str =
    r"^docs?/|(^|/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|NEWS)(-[A-Z]+)?$";
const TOOL_SETTINGS: &str = r"(^|/)\.[^/]|^muster\.toml$";
const HAS_HASH_COMMENTS: &str = r"\.(sh|bash|rb|pl|toml|ya?ml|ini|cfg)$|(^|/)(Makefile|Dockerfile)$";

static PATHS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [DOCUMENT, TOOL_SETTINGS, HAS_HASH_COMMENTS]
        .map(|pattern| Regex::new(pattern).expect("the pattern is fixed"))
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Source,
    Test,
    Document,
    ToolSettings,
    Generated,
    Comment,
    Format,
}

impl Role {
    pub fn why_skipped(self) -> Option<&'static str> {
        Some(match self {
            Self::Source => return None,
            Self::Test => "It is part of the tests.",
            Self::Document => "It is in a document.",
            Self::ToolSettings => "It is in a tool's settings.",
            Self::Generated => "It is in a generated file.",
            Self::Comment => "It changes only comments or blank lines.",
            Self::Format => "It changes only the formatting.",
        })
    }

    pub(super) fn of_file(change: &FileChange, around: &Surroundings) -> Self {
        let (path, [document, tool_settings, _]) = (&change.entries.path, &*PATHS);
        if around.config.is_test(path) {
            Self::Test
        } else if around.generated.contains(path) {
            Self::Generated
        } else if is_prose(path) || document.is_match(path.as_bytes()) {
            Self::Document
        } else if tool_settings.is_match(path.as_bytes()) {
            Self::ToolSettings
        } else {
            Self::Source
        }
    }

    /// For a hunk in a file of source.
    pub(super) fn of_hunk(file: &PlannedFile, hunk: &Hunk, reformatting: &[HunkId]) -> Self {
        let edits_lines = matches!(hunk.edit, Edit::Lines { .. });
        if reformatting.contains(&hunk.id) {
            Self::Format
        } else if edits_lines && changes_only_comments(file, hunk) {
            Self::Comment
        } else if edits_lines && changes_only_inline_tests(file, hunk) {
            Self::Test
        } else {
            Self::Source
        }
    }
}

fn changes_only_comments(file: &PlannedFile, hunk: &Hunk) -> bool {
    let (path, text) = (&file.change.entries.path, &file.change.new_text);
    if !file.is_parsed {
        let [.., has_hash_comments] = &*PATHS;
        let mut lines = hunk.removed.lines().chain(file.change.added(hunk).lines()).map(<[u8]>::trim_ascii);
        return has_hash_comments.is_match(path.as_bytes())
            && lines.all(|line| line.is_empty() || (line.starts_with(b"#") && !line.starts_with(b"#!")));
    }
    let (removed, added) = (file.old.code_in(hunk.span.old), file.new.code_in(hunk.span.new));
    if !removed.map(|(_, code)| code).eq(added.map(|(_, code)| code)) {
        return false;
    }
    // A line that opens a comment has no code itself, but turns the code below it off.
    let without = Text::new(&text.splice(text.all_lines(), &[(hunk.span.new, &hunk.removed)]));
    Outline::of(path, &without).is_some_and(|without| without.has_same_code(&file.new))
}

fn changes_only_inline_tests(file: &PlannedFile, hunk: &Hunk) -> bool {
    let is_all_tests = |outline: &Outline, lines: LineRange| {
        outline
            .statements_in(lines)
            .all(|line| outline.inline_tests.iter().any(|tests| tests.lines().contains(&line)))
    };
    let has_statements =
        file.old.statements_in(hunk.span.old).chain(file.new.statements_in(hunk.span.new)).next().is_some();
    has_statements && is_all_tests(&file.old, hunk.span.old) && is_all_tests(&file.new, hunk.span.new)
}
