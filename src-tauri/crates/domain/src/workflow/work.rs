//! What the rules need to know of a task's diff.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::Claim;
use super::manifests::ManifestChange;
use crate::audit::{is_test, pattern};
use crate::change::FileChange;
use crate::edit::Mode;
use crate::lifecycle::Changeset;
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
/// What decides how strict a check is, or what it runs.
const CHECK_SETTINGS: &str = r"(?i)(^|/)\.?(tox|pytest|mypy|ruff|pyright|[jt]sconfig|jest|vitest|mocharc|nycrc|c8rc|eslint|biome|deno|codecov|clippy|nextest|golangci|rubocop|taskfile)[\w.-]*$";
const SCRIPT_IN_DOCS: &str = r"(?i)<script|\son\w+=|\{%";
const LOGIC_IN_CONFIG: &str =
    r#"(?im)\$\(|\{\{|\{%|&&|\|\||^\W*(run|scripts?|cmd|command|exec|shell|entrypoint|if)"?\s*[:=]"#;
const DELICATE: &str = r"(?i)auth([nz_./-]|entic|ori[sz]|\b)|login|passw(or)?d|permission|jwt|crypt|cipher|hmac|sha-?(1|256|512)|seriali[sz]|serde|pickle|marshal|json\.(parse|stringify|loads?|dumps?)|\.proto$|migrations?/|schema|(^|/)models?[./]|(create|alter) table";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub revision: RevisionNumber,
    pub content: Changeset,
    pub(super) files: Vec<Touched>,
    /// The audit's failures that the person has not waived.
    pub(super) audit_failures: Vec<AuditFailure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum AuditFailure {
    /// The id stays the same when the line moves. The text names the line, so it doesn't.
    Known { id: String, text: String },
    /// Journals from before ids were kept have only this.
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Touched {
    pub path: RepoPath,
    pub renamed_from: Option<RepoPath>,
    /// Its blob and mode, which tell whether a step has changed it.
    pub version: String,
    /// Each hunk's lines on the new side.
    pub ranges: Vec<LineRange>,
    pub added: u32,
    /// The sum over its hunks of the larger side's line count.
    pub changed: u32,
    pub has_code: bool,
    /// Protected, or about auth, crypto, serialisation or the data model.
    pub is_delicate: bool,
    /// For a manifest, the dependencies that the base doesn't list there.
    #[serde(default)]
    pub new_dependencies: Vec<String>,
}

impl AuditFailure {
    fn text(&self) -> &str {
        let (Self::Known { text, .. } | Self::Text(text)) = self;
        text
    }

    fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Known { id, .. }, Self::Known { id: other, .. }) => id == other,
            _ => self.text() == other.text(),
        }
    }
}

impl Work {
    pub fn new(
        (revision, content): (RevisionNumber, Changeset),
        changes: &[FileChange],
        protection: &Protection,
        audit_failures: Vec<AuditFailure>,
    ) -> Self {
        let files = changes.iter().map(|change| Touched::new(change, protection)).collect();
        Self { revision, content, files, audit_failures }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Whether the change is more than docs, logic-free config and bare dependency bumps. True in doubt.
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

    /// Whether `claim` is inside the diff. Where lines were only removed, the line on either side counts.
    pub(super) fn covers(&self, claim: &Claim) -> bool {
        let holds = |range: &LineRange, line: u32| {
            if range.is_empty() {
                (range.start..=range.start + 1).contains(&line)
            } else {
                range.lines().contains(&(line - 1))
            }
        };
        let file = self.files.iter().find(|file| file.path == claim.path());
        file.is_some_and(|file| {
            claim.line.is_none_or(|line| file.ranges.iter().any(|range| holds(range, line)))
        })
    }

    pub(super) fn touches(&self, path: &RepoPath) -> bool {
        self.files.iter().flat_map(Touched::paths).any(|own| own == path)
    }

    /// The audit failures that `earlier` didn't have. A second copy of a failing line counts as new.
    pub(super) fn audit_failures_since(&self, earlier: &Self) -> Vec<&str> {
        let (mut old, mut new) = (Vec::from_iter(&earlier.audit_failures), Vec::new());
        for failure in &self.audit_failures {
            match old.iter().position(|it| it.is_same_as(failure)) {
                Some(index) => _ = old.swap_remove(index),
                None => new.push(failure.text()),
            }
        }
        new
    }

    /// The dependencies that `earlier` didn't have, each like `left-pad in package.json`.
    pub(super) fn dependencies_since(&self, earlier: &Self) -> Vec<String> {
        let listed = |work: &Self| -> BTreeSet<_> {
            let of_file = |file: &Touched| {
                Vec::from_iter(file.new_dependencies.iter().map(|name| format!("{name} in {}", file.path)))
            };
            work.files.iter().flat_map(of_file).collect()
        };
        listed(self).difference(&listed(earlier)).cloned().collect()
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
        let entries = &change.entries;
        let spans = || change.hunks.iter().map(|hunk| &hunk.span);
        let is_delicate = |path: &RepoPath| protection.covers(path) || PATTERN.is_match(path.as_bytes());
        let manifest = ManifestChange::of(change);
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
            has_code: has_code(change, manifest.as_ref()),
            is_delicate: is_delicate(&entries.path)
                || is_delicate(entries.base_path())
                || mentions(change, &PATTERN),
            new_dependencies: manifest.map(|it| it.added).unwrap_or_default(),
        }
    }

    fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.renamed_from.iter().chain([&self.path])
    }
}

fn has_code(change: &FileChange, manifest: Option<&ManifestChange>) -> bool {
    static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
        [DOCS, WEB_PAGE, CONFIG, CHECK_SETTINGS, SCRIPT_IN_DOCS, LOGIC_IN_CONFIG].map(pattern)
    });
    static PIPELINES: LazyLock<Protection> = LazyLock::new(Protection::default);
    let [docs, page, config, check_settings, script, logic] = &*PATTERNS;
    let is_inert = |path: &RepoPath| match path.as_bytes() {
        _ if PIPELINES.covers(path) || path.file_name() == b"CMakeLists.txt" => false,
        _ if manifest.is_some() => {
            manifest.is_some_and(|it| it.is_bump) && change.entries.renamed_from.is_none()
        }
        _ if path.lists_dependencies() => path.looks_generated(),
        name if docs.is_match(name) => !(page.is_match(name) && mentions(change, script)),
        name => config.is_match(name) && !check_settings.is_match(name) && !mentions(change, logic),
    };
    let is_plain = change.entries.new.as_ref().is_none_or(|entry| entry.mode == Mode::File);
    !(is_plain && is_inert(&change.entries.path) && is_inert(change.entries.base_path()))
}

fn mentions(change: &FileChange, pattern: &Regex) -> bool {
    change.hunks.iter().any(|hunk| pattern.is_match(change.added(hunk)) || pattern.is_match(&hunk.removed))
}
