//! The person's standing rules.

use muster_domain::standing_rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StandingRule {
    /// It changes when the rule is edited, and not when another is.
    pub id: String,
    pub text: String,
    /// A regular expression that no added line may match.
    pub pattern: Option<String>,
    /// Folders, files or globs. Empty if it holds everywhere.
    pub paths: Vec<String>,
}

impl From<&standing_rule::StandingRule> for StandingRule {
    fn from(rule: &standing_rule::StandingRule) -> Self {
        Self {
            id: rule.id(),
            text: rule.text().to_owned(),
            pattern: rule.pattern_text().map(str::to_owned),
            paths: rule.paths().to_vec(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewStandingRule {
    pub text: String,
    #[serde(default)]
    pub pattern: Option<String>,
    #[serde(default)]
    pub paths: Vec<String>,
}
