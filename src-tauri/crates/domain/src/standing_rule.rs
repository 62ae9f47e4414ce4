//! The person's standing rules: what they have said once, and every task must keep to.

pub mod file;
#[cfg(test)]
mod tests;

use globset::{GlobSet, GlobSetBuilder};
use regex::bytes::Regex;

use crate::edit::short_digest;
use crate::{Refusal, RepoPath, naming, protection};

/// Every prompt carries the rules, so each is a few sentences at most.
const TEXT_LIMIT: usize = 2_000;
const ID_LENGTH: usize = 6;

#[derive(Clone, Debug)]
pub struct StandingRule {
    text: String,
    pattern: Option<Regex>,
    paths: Vec<String>,
    matcher: GlobSet,
}

impl StandingRule {
    pub fn new(text: &str, pattern: Option<&str>, paths: &[String]) -> Result<Self, Refusal> {
        let text = naming::text("the rule", &naming::one_line(text))?;
        if text.chars().count() > TEXT_LIMIT {
            return Err(Refusal::TooLong { what: "the rule", limit: TEXT_LIMIT });
        }
        let pattern = pattern.filter(|pattern| !pattern.is_empty()).map(line_pattern).transpose()?;
        let paths = paths.iter().map(|path| path.trim().to_owned()).filter(|path| !path.is_empty());
        let mut paths = Vec::from_iter(paths);
        if paths.iter().any(|path| matches!(path.as_str(), "." | "./" | "/")) {
            paths.clear();
        }
        let matcher = path_matcher(&paths).map_err(|error| {
            Refusal::invalid(error.to_string(), "Give a folder, a file, or a glob such as `src/**/*.ts`.")
        })?;
        Ok(Self { text, pattern, paths, matcher })
    }

    /// Made from what it says, so that removing one rule renames no other.
    pub fn id(&self) -> String {
        let content = serde_json::to_vec(&(&self.text, self.pattern_text(), &self.paths));
        short_digest(&content.expect("a rule is plain text"))[..ID_LENGTH].to_owned()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// What no added line may match.
    pub fn pattern(&self) -> Option<&Regex> {
        self.pattern.as_ref()
    }

    pub fn pattern_text(&self) -> Option<&str> {
        self.pattern.as_ref().map(Regex::as_str)
    }

    /// Empty if it holds everywhere.
    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    pub fn covers(&self, path: &RepoPath) -> bool {
        self.paths.is_empty()
            || path.ancestors().chain([path.clone()]).any(|path| self.matcher.is_match(path.to_string()))
    }
}

fn line_pattern(source: &str) -> Result<Regex, Refusal> {
    let hint =
        r"Give a regular expression for one line. Put `\` before a `(`, `[` or `*` that stands for itself.";
    let pattern = Regex::new(source)
        .map_err(|error| Refusal::invalid(format!("the pattern is not valid: {error}"), hint))?;
    if source.contains(['\n', '\r']) {
        return Err(Refusal::invalid("the pattern has more than one line", hint));
    }
    Ok(pattern)
}

fn path_matcher(paths: &[String]) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for path in paths {
        set.add(protection::typed_glob(path)?);
    }
    set.build()
}
