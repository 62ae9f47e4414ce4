//! What the rules need to know of a task's diff.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::Claim;
use crate::audit::{is_test, pattern};
use crate::change::{FileChange, Hunk};
use crate::edit::Mode;
use crate::lifecycle::Content;
use crate::protection::Protection;
use crate::text::LineRange;
use crate::{RepoPath, RevisionNumber};

const HOTFIX_FILES: usize = 2;
const HOTFIX_ADDED_LINES: u32 = 20;
/// A fix of fewer lines than this can be waived.
const SMALL_FIX_LINES: u32 = 5;

const DOCS: &str =
    r"(?i)\.(md|rst|txt|adoc|html?|png|jpe?g|gif|webp)$|(^|/)(LICEN[CS]E|README|CHANGELOG|NOTICE)$";
const WEB_PAGE: &str = r"(?i)\.html?$";
const CONFIG: &str = r"(?i)\.(ya?ml|toml|json|ini|env)$";
const SCRIPT_IN_DOCS: &str = r"(?i)<script|\son\w+=|\{%";
const LOGIC_IN_CONFIG: &str =
    r#"(?im)\$\(|\{\{|\{%|&&|\|\||^\W*(run|scripts?|cmd|command|exec|shell|entrypoint|if)"?\s*[:=]"#;
const DELICATE: &str = r"(?i)auth([nz_./-]|entic|ori[sz]|\b)|login|passw(or)?d|permission|jwt|crypt|cipher|hmac|sha-?(1|256|512)|seriali[sz]|serde|pickle|marshal|json\.(parse|stringify|loads?|dumps?)|\.proto$|migrations?/|schema|(^|/)models?[./]|(create|alter) table";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub revision: RevisionNumber,
    pub content: Content,
    pub(super) files: Vec<Touched>,
    /// Those that the person has not waived.
    pub(super) audit_failures: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Touched {
    pub path: RepoPath,
    pub renamed_from: Option<RepoPath>,
    /// Its blob and mode, which tell whether a step has changed it.
    pub version: String,
    /// Each hunk's, on the new side.
    pub ranges: Vec<LineRange>,
    pub added: u32,
    /// For each hunk, the larger of its sides.
    pub changed: u32,
    pub has_code: bool,
    /// Protected, or about auth, crypto, serialisation or the data model.
    pub is_delicate: bool,
}

impl Work {
    pub fn new(
        (revision, content): (RevisionNumber, Content),
        changes: &[FileChange],
        protection: &Protection,
        audit_failures: Vec<String>,
    ) -> Self {
        let files = changes.iter().map(|change| Touched::new(change, protection)).collect();
        Self { revision, content, files, audit_failures }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Whether it is more than docs, logic-free config and bare dependency bumps. In doubt it is.
    pub fn has_code(&self) -> bool {
        self.files.iter().any(|file| file.has_code)
    }

    /// A file with no lines to count, such as a binary, is never small.
    pub fn is_small_fix(&self) -> bool {
        let lines: u32 = self.files.iter().map(|file| file.changed).sum();
        lines < SMALL_FIX_LINES && self.files.iter().all(|file| file.changed > 0)
    }

    pub(super) fn why_no_hotfix(&self) -> Option<String> {
        let files = Vec::from_iter(self.files.iter().filter(|file| !is_test(&file.path)));
        let added: u32 = files.iter().map(|file| file.added).sum();
        match files.iter().find(|file| file.is_delicate) {
            Some(file) => {
                Some(format!("{} is protected, or about auth, crypto, serialisation or data", file.path))
            }
            None if files.len() > HOTFIX_FILES => Some(format!("it changes {} files", files.len())),
            None => (added > HOTFIX_ADDED_LINES).then(|| format!("it adds {added} lines")),
        }
    }

    /// Where lines were only removed, the line on either side counts.
    pub(super) fn covers(&self, claim: &Claim) -> bool {
        let holds = |range: &LineRange, line: u32| match range.is_empty() {
            true => (range.start..=range.start + 1).contains(&line),
            false => range.lines().contains(&(line - 1)),
        };
        let file = self.files.iter().find(|file| file.path == claim.path());
        file.is_some_and(|file| {
            claim.line.is_none_or(|line| file.ranges.iter().any(|range| holds(range, line)))
        })
    }

    pub(super) fn touches(&self, path: &RepoPath) -> bool {
        self.files.iter().flat_map(Touched::paths).any(|own| own == path)
    }

    /// The paths on which it differs from `earlier`, on the same base.
    pub(super) fn changes_since(&self, earlier: &Self) -> Vec<RepoPath> {
        let is_in = |file: &Touched, work: &Self| {
            work.files.iter().any(|it| {
                (&it.path, &it.renamed_from, &it.version) == (&file.path, &file.renamed_from, &file.version)
            })
        };
        let ours = self.files.iter().filter(|file| !is_in(file, earlier));
        let theirs = earlier.files.iter().filter(|file| !is_in(file, self));
        BTreeSet::from_iter(ours.chain(theirs).flat_map(Touched::paths).cloned()).into_iter().collect()
    }
}

impl Touched {
    fn new(change: &FileChange, protection: &Protection) -> Self {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(DELICATE));
        let (entries, spans) = (&change.entries, || change.hunks.iter().map(|hunk| &hunk.span));
        let is_delicate = |path: &RepoPath| protection.covers(path) || PATTERN.is_match(path.as_bytes());
        Self {
            path: entries.path.clone(),
            renamed_from: entries.renamed_from.clone(),
            version: entries
                .new
                .as_ref()
                .map(|it| format!("{} {}", it.mode.octal(), it.object))
                .unwrap_or_default(),
            ranges: spans().map(|span| span.new).collect(),
            added: spans().map(|span| span.new.len()).sum(),
            changed: spans().map(|span| span.new.len().max(span.old.len())).sum(),
            has_code: has_code(change),
            is_delicate: is_delicate(&entries.path)
                || is_delicate(entries.base_path())
                || mentions(change, &PATTERN),
        }
    }

    fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.renamed_from.iter().chain([&self.path])
    }
}

fn has_code(change: &FileChange) -> bool {
    static PATTERNS: LazyLock<[Regex; 5]> =
        LazyLock::new(|| [DOCS, WEB_PAGE, CONFIG, SCRIPT_IN_DOCS, LOGIC_IN_CONFIG].map(pattern));
    static PIPELINES: LazyLock<Protection> = LazyLock::new(Protection::default);
    let [docs, page, config, script, logic] = &*PATTERNS;
    let is_inert = |path: &RepoPath| match path.as_bytes() {
        _ if PIPELINES.covers(path) || path.file_name() == b"CMakeLists.txt" => false,
        _ if path.lists_dependencies() => {
            path.looks_generated() || change.hunks.iter().all(|hunk| is_bump(change, hunk))
        }
        name if docs.is_match(name) => !(page.is_match(name) && mentions(change, script)),
        name => config.is_match(name) && !mentions(change, logic),
    };
    let is_plain = change.entries.new.as_ref().is_none_or(|entry| entry.mode == Mode::File);
    !(is_plain && is_inert(&change.entries.path) && is_inert(change.entries.base_path()))
}

/// Only version numbers differ.
fn is_bump(change: &FileChange, hunk: &Hunk) -> bool {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\^~]?\d+(\.\d+)*"));
    let [old, new] = [change.removed(hunk), change.added(hunk)].map(|side| VERSION.replace_all(side, b"0"));
    old == new
}

fn mentions(change: &FileChange, pattern: &Regex) -> bool {
    change
        .hunks
        .iter()
        .any(|hunk| pattern.is_match(change.added(hunk)) || pattern.is_match(change.removed(hunk)))
}
