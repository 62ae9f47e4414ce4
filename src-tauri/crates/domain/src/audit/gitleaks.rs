//! Applies gitleaks' rules, which the crate `secrets_scanner` carries.
//!
//! That crate's own scanner compiles a thousand Unicode patterns before it reads a byte. Here a rule is compiled
//! when one of its keywords is first seen, and for ASCII, which is how gitleaks reads it.

use std::sync::{LazyLock, OnceLock};

use bstr::ByteSlice;
use regex::bytes::{Captures, Regex, RegexBuilder, RegexSet, RegexSetBuilder};
use secrets_scanner::rules::BUNDLED_RULES;
use secrets_scanner::rules::validation::{AllowlistCondition, RegexTarget, escape_literal_braces};
use secrets_scanner::{AllowlistConfig, RuleConfig, RulesetConfig, entropy};

/// The crate's file holds its global exceptions, then its own rules, then gitleaks', then Kingfisher's. Kingfisher's
/// are skipped, because the file lacks the conditions that prevent their false positives.
const FIRST_RULE: &str = "\nid = \"1password-secret-key\"";
const FIRST_OF_THE_REST: &str = "\nid = \"kingfisher.";
const RULE_HEADING: &str = "[[rules]]";

static RULES: LazyLock<Rules> = LazyLock::new(Rules::load);

pub(super) struct Leak<'a> {
    /// The id of the rule that matched.
    pub id: &'static str,
    pub secret: &'a [u8],
    /// The secret's byte offset in the text.
    pub offset: usize,
}

pub(super) fn leaks<'a>(path: &[u8], text: &'a [u8]) -> Vec<Leak<'a>> {
    let Rules { keywords, rules, everywhere } = &*RULES;
    let mut leaks = Vec::new();
    for Rule { config, compiled } in keywords.matches(text).into_iter().map(|index| &rules[index]) {
        let Compiled { wanted, files, exceptions } = compiled.get_or_init(|| Compiled::of(config));
        if files.as_ref().is_some_and(|files| !files.is_match(path)) {
            continue;
        }
        for captures in wanted.captures_iter(text) {
            let whole = captures.get_match();
            let secret = secret_in(&captures, config.secret_group);
            let start = text[..secret.start()].rfind_byte(b'\n').map_or(0, |end| end + 1);
            let line = text[start..].lines().next().unwrap_or_default();
            let found = Found { path, line, whole: whole.as_bytes(), secret: secret.as_bytes() };
            let is_random =
                config.entropy.is_none_or(|least| entropy::shannon_entropy_bytes(found.secret) > least);
            if is_random && !exceptions.iter().chain([everywhere]).any(|it| it.covers(&found)) {
                leaks.push(Leak { id: &config.id, secret: secret.as_bytes(), offset: secret.start() });
            }
        }
    }
    leaks
}

/// The group that the rule names, or else the first that holds anything.
fn secret_in<'a>(captures: &Captures<'a>, group: Option<usize>) -> regex::bytes::Match<'a> {
    let first = || captures.iter().skip(1).flatten().find(|it| !it.is_empty());
    group.and_then(|group| captures.get(group)).or_else(first).unwrap_or_else(|| captures.get_match())
}

struct Rules {
    /// One pattern for each rule.
    keywords: RegexSet,
    rules: Vec<Rule>,
    everywhere: Exception,
}

struct Rule {
    config: RuleConfig,
    compiled: OnceLock<Compiled>,
}

struct Compiled {
    wanted: Regex,
    files: Option<Regex>,
    exceptions: Vec<Exception>,
}

struct Exception {
    paths: Vec<Regex>,
    patterns: Vec<Regex>,
    target: RegexTarget,
    stopwords: Vec<String>,
    needs_all: bool,
}

struct Found<'a> {
    path: &'a [u8],
    line: &'a [u8],
    whole: &'a [u8],
    secret: &'a [u8],
}

impl Rules {
    fn load() -> Self {
        let heading_before = |mark| BUNDLED_RULES[..BUNDLED_RULES.find(mark)?].rfind(RULE_HEADING);
        let text = || {
            let own = &BUNDLED_RULES[heading_before(FIRST_RULE)?..heading_before(FIRST_OF_THE_REST)?];
            Some([BUNDLED_RULES.split_once(RULE_HEADING)?.0, own].concat())
        };
        let text = text().expect("the crate's version is pinned");
        let RulesetConfig { mut rules, allowlist, .. } = toml_edit::de::from_str(&text).expect("it is TOML");
        // Rules without a regex match on the file's name, which the audit's `paths` module already covers.
        rules.retain(|rule| rule.regex.is_some());
        let any_keyword =
            |rule: &RuleConfig| Vec::from_iter(rule.keywords.iter().map(|it| regex::escape(it))).join("|");
        let keywords =
            RegexSetBuilder::new(rules.iter().map(any_keyword)).unicode(false).case_insensitive(true).build();
        let global = allowlist.expect("gitleaks has global exceptions");
        Self {
            keywords: keywords.expect("keywords are escaped"),
            rules: rules.into_iter().map(|config| Rule { config, compiled: OnceLock::new() }).collect(),
            everywhere: Exception::of(&AllowlistConfig {
                description: None,
                regexes: global.regexes,
                regex_target: global.regex_target,
                paths: global.paths,
                stopwords: global.stopwords,
                condition: global.condition,
            }),
        }
    }
}

impl Compiled {
    fn of(config: &RuleConfig) -> Self {
        Self {
            wanted: compile(config.regex.as_deref().unwrap_or_default()),
            files: config.path.as_deref().map(compile),
            exceptions: config.allowlists.iter().map(Exception::of).collect(),
        }
    }
}

impl Exception {
    fn of(config: &AllowlistConfig) -> Self {
        Self {
            paths: config.paths.iter().map(|it| compile(it)).collect(),
            patterns: config.regexes.iter().map(|it| compile(it)).collect(),
            target: config.regex_target.unwrap_or_default(),
            stopwords: config.stopwords.clone(),
            needs_all: config.condition == Some(AllowlistCondition::And),
        }
    }

    fn covers(&self, found: &Found) -> bool {
        let target = match self.target {
            RegexTarget::Secret => found.secret,
            RegexTarget::Match => found.whole,
            RegexTarget::Line => found.line,
        };
        let secret = found.secret.to_ascii_lowercase();
        let conditions = [
            (self.paths.len(), self.paths.iter().any(|it| it.is_match(found.path))),
            (self.patterns.len(), self.patterns.iter().any(|it| it.is_match(target))),
            (self.stopwords.len(), self.stopwords.iter().any(|it| secret.contains_str(it))),
        ];
        let mut stated = conditions.into_iter().filter(|(count, _)| *count > 0).map(|(_, holds)| holds);
        if self.needs_all { stated.all(|holds| holds) } else { stated.any(|holds| holds) }
    }
}

/// Go's regex syntax reads a brace that is not a repetition as a literal. Rust's rejects it, so it is escaped.
fn compile(source: &str) -> Regex {
    let build = |source: &str| RegexBuilder::new(source).unicode(false).build();
    build(source).or_else(|_| build(&escape_literal_braces(source))).expect("a test compiles every rule")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_of_gitleaks_is_there_and_compiles() {
        assert_eq!(RULES.rules.len(), 218);
        for Rule { config, .. } in &RULES.rules {
            assert!(!config.keywords.is_empty(), "{}", config.id);
            Compiled::of(config);
        }
    }
}
