//! The diff audit: finds problems in a change from its added lines and changed paths alone.
//!
//! It is deterministic and asks no model. A finding never quotes the line, which may be a secret.

mod dependencies;
mod gitleaks;
mod lines;
mod paths;
mod secrets;
mod shape;
pub mod standing_rules;
#[cfg(test)]
mod tests;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::dependencies::OFFICIAL_HOSTS;
pub use self::paths::is_test;
pub(crate) use self::shape::is_source;
use crate::change::FileChange;
use crate::edit::short_digest;
use crate::{Contents, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    /// It stops a merge.
    Failure,
    Warning,
}

/// The names are part of a finding's id, which waivers are stored under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Rule {
    Secret,
    SensitiveFile,
    ConflictMarker,
    HiddenCharacter,
    SymlinkEscape,
    DependencySource,
    InstallHook,
    MassDeletion,
    StandingRule,
    RulesUnreadable,

    PromptInjection,
    Reformatting,
    TestDeleted,
    TestSkipped,
    SettingsChanged,
    JunkFile,
    LargeAddition,
    Untested,
}

impl Rule {
    pub fn severity(self) -> Severity {
        match self {
            Self::Secret
            | Self::SensitiveFile
            | Self::ConflictMarker
            | Self::HiddenCharacter
            | Self::SymlinkEscape
            | Self::DependencySource
            | Self::InstallHook
            | Self::MassDeletion
            | Self::StandingRule
            | Self::RulesUnreadable => Severity::Failure,
            Self::PromptInjection
            | Self::Reformatting
            | Self::TestDeleted
            | Self::TestSkipped
            | Self::SettingsChanged
            | Self::JunkFile
            | Self::LargeAddition
            | Self::Untested => Severity::Warning,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleMatch {
    /// A digest of the rule, the path and the evidence. It stays the same if the line moves, but not if it is edited.
    pub id: String,
    pub rule: Rule,
    /// `None` if it is about the change as a whole.
    pub path: Option<RepoPath>,
    /// In the new text, from 1.
    pub line: Option<u32>,
    pub message: String,
}

impl RuleMatch {
    fn new(rule: Rule, path: Option<&RepoPath>, evidence: &[u8], message: impl Into<String>) -> Self {
        let subject = serde_json::to_vec(&(rule, path)).expect("a rule and a path are plain data");
        let id = short_digest(&[&subject, evidence].concat());
        Self { id, rule, path: path.cloned(), line: None, message: message.into() }
    }

    /// `line` counts from 0.
    fn on_line(rule: Rule, file: &FileChange, line: u32, message: impl Into<String>) -> Self {
        let evidence = file.new_text.line(line).trim_ascii();
        Self { line: Some(line + 1), ..Self::new(rule, Some(&file.entries.path), evidence, message) }
    }
}

/// Audits the change by the built-in rules.
pub fn audit<C: Contents>(files: &[FileChange], contents: &C) -> Result<Vec<RuleMatch>, C::Error> {
    audit_by(files, |file| audit_file(file, contents))
}

/// Like [`audit`], for a caller that keeps the results of [`audit_file`].
pub fn audit_by<E: Send>(
    files: &[FileChange],
    of_file: impl Fn(&FileChange) -> Result<FileAudit, E> + Send + Sync,
) -> Result<Vec<RuleMatch>, E> {
    let audits = files.par_iter().map(of_file).collect::<Result<Vec<_>, _>>()?;
    let mut findings = shape::of_the_whole(files, &Vec::from_iter(audits.iter().map(|it| it.additions)));
    findings.extend(audits.into_iter().flat_map(|it| it.findings));
    sort(&mut findings);
    Ok(findings)
}

/// Failures come first, then findings are ordered by path and line.
pub fn sort(findings: &mut [RuleMatch]) {
    findings.sort_by(|a, b| (a.rule.severity(), &a.path, a.line).cmp(&(b.rule.severity(), &b.path, b.line)));
}

/// What the audit learns from one file alone.
#[derive(Clone, Debug)]
pub struct FileAudit {
    findings: Vec<RuleMatch>,
    additions: shape::Additions,
}

pub fn audit_file<C: Contents>(file: &FileChange, contents: &C) -> Result<FileAudit, C::Error> {
    let mut findings = secrets::findings(file);
    findings.extend(lines::findings(file));
    findings.extend(dependencies::findings(file));
    findings.extend(shape::of_one(file, contents));
    let changes_checks = crate::check_inputs::changes_settings(file);
    for member in file.members() {
        findings.extend(paths::findings(&member, changes_checks, contents)?);
    }
    // One warning stands for a whole built folder.
    if shape::built_folder_of(file).is_some() {
        findings.retain(|finding| finding.rule.severity() == Severity::Failure);
    }
    Ok(FileAudit { findings, additions: shape::Additions::of(file) })
}

/// Compiles a pattern of this module's own. They match bytes, because not every file is UTF-8.
pub(crate) fn pattern(source: &str) -> regex::bytes::Regex {
    let compiled = regex::bytes::RegexBuilder::new(source).unicode(false).multi_line(true).crlf(true).build();
    compiled.expect("the audit's patterns are valid")
}

/// The added lines of `file` in which `wanted` is found, each once.
fn added_lines_matching<'a>(
    file: &'a FileChange,
    wanted: &'a regex::bytes::Regex,
) -> impl Iterator<Item = u32> {
    let hunks = file.hunks.iter().filter(|hunk| wanted.is_match(file.added(hunk)));
    hunks.flat_map(|hunk| hunk.span.new.lines()).filter(|line| wanted.is_match(file.new_text.line(*line)))
}
