//! Holds added lines against the patterns of the person's standing rules.

use bstr::ByteSlice;

use super::{Rule, RuleMatch};
use crate::change::FileChange;
use crate::standing_rule::{StandingRule, file};

pub fn breaches(files: &[FileChange], rules: &[StandingRule]) -> Vec<RuleMatch> {
    // The rules' own file has to spell out what it forbids.
    let files = files.iter().filter(|change| change.entries.path.as_bytes() != file::PATH.as_bytes());
    files.flat_map(|change| rules.iter().flat_map(move |rule| breaches_in(change, rule))).collect()
}

/// Stands in for the rules while their file can't be read, so that a typing mistake doesn't turn them off.
pub fn unreadable(cause: &str) -> RuleMatch {
    RuleMatch::new(
        Rule::RulesUnreadable,
        None,
        cause.as_bytes(),
        format!("Your rules were not checked: {cause}"),
    )
}

fn breaches_in(change: &FileChange, rule: &StandingRule) -> Vec<RuleMatch> {
    let path = &change.entries.path;
    let Some(pattern) = rule.pattern().filter(|_| rule.covers(path)) else { return Vec::new() };
    let breach = |line: u32| {
        let text = change.new_text.line(line).lines().next().unwrap_or_default();
        pattern.is_match(text).then(|| {
            let evidence = [rule.id().as_bytes(), text.trim_ascii()].concat();
            let message = format!("Against a standing rule: {}", rule.text());
            RuleMatch {
                line: Some(line + 1),
                ..RuleMatch::new(Rule::StandingRule, Some(path), &evidence, message)
            }
        })
    };
    change.hunks.iter().flat_map(|hunk| hunk.span.new.lines()).filter_map(breach).collect()
}
