//! What `merge --override` passes over: the failures that the person had been shown, and no others.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::audit::Rule;
use crate::lifecycle::Changeset;

/// One thing that stopped a merge. These are stored as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Obstacle {
    /// The project's commands were not trusted, so none of them could run.
    Untrusted,
    Setup,
    Hook(String),
    Check(String),
    /// An audit finding, by its id.
    Finding(String),
    /// The project requires evidence, and the task's falls short.
    Evidence,
}

impl Obstacle {
    /// `None` for a finding that no override covers and that needs its own waiver. A leaked key can't be taken back.
    pub fn of_finding(rule: Rule, id: &str) -> Option<Self> {
        let needs_waiver = matches!(rule, Rule::Secret | Rule::SensitiveFile | Rule::ConflictMarker);
        (!needs_waiver).then(|| Self::Finding(id.to_owned()))
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Untrusted => write!(out, "the untrusted commands"),
            Self::Setup => write!(out, "the setup command"),
            Self::Hook(name) => write!(out, "the {name} hook"),
            Self::Check(name) => write!(out, "the {name} check"),
            Self::Finding(id) => write!(out, "the finding {id}"),
            Self::Evidence => write!(out, "the lacking evidence"),
        }
    }
}

/// Why the last merge was refused, along with what that merge already passed over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Obstacles {
    pub content: Changeset,
    pub all: Vec<Obstacle>,
}

/// What an override given now for `content` covers: the obstacles of the refused merge of that content, or else
/// `own_run`, the failures of the task's own run of the checks.
pub fn covered(content: &Changeset, refused: Option<&Obstacles>, own_run: Vec<Obstacle>) -> Vec<Obstacle> {
    match refused {
        Some(refused) if refused.content == *content && !refused.all.is_empty() => refused.all.clone(),
        _ => own_run,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_changes::object_id;

    #[test]
    fn an_override_answers_one_refusal_of_the_same_work() {
        let content = |tree| Changeset { base: object_id("base"), tree: object_id(tree) };
        let (hook, check) = (Obstacle::Hook("pre-commit".into()), Obstacle::Check("test".into()));
        let refused = Obstacles { content: content("old"), all: vec![hook.clone()] };
        assert_eq!(covered(&content("old"), Some(&refused), vec![check.clone()]), [hook]);
        assert_eq!(covered(&content("new"), Some(&refused), vec![check.clone()]), [check]);
        assert_eq!(covered(&content("new"), Some(&refused), Vec::new()), []);
    }

    #[test]
    fn no_override_covers_a_secret_or_a_marker() {
        for rule in [Rule::Secret, Rule::SensitiveFile, Rule::ConflictMarker] {
            assert_eq!(Obstacle::of_finding(rule, "1"), None);
        }
        assert_eq!(Obstacle::of_finding(Rule::MassDeletion, "1"), Some(Obstacle::Finding("1".into())));
    }
}
