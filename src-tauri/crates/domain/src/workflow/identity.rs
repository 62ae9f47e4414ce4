//! Decides whether two claims are about the same fault. In doubt they are kept apart: neither nearness nor similar
//! wording is enough alone.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::finding::distinct;
use super::{Claim, Finding, FindingId, Share, fenced};
use crate::{ObjectId, RepoPath};

const NEAR_LINES: u32 = 3;

/// A line of a file, as it was in a tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub tree: ObjectId,
    pub path: RepoPath,
    pub line: u32,
}

impl Claim {
    /// Whether it says the same of the same file, apart from case, punctuation and an opening article.
    pub(super) fn has_words_of(&self, other: &Self) -> bool {
        self.path() == other.path() && words(&self.issue) == words(&other.issue)
    }

    /// Whether the two are close together in one file. Both must be about the same tree.
    pub(super) fn is_near(&self, other: &Self) -> bool {
        self.path() == other.path() && distance(self.line, other.line).is_some()
    }

    pub(super) fn spot_in(&self, tree: &ObjectId) -> Option<Spot> {
        self.line.map(|line| Spot { tree: tree.clone(), path: self.path(), line })
    }
}

fn words(sentence: &str) -> Vec<String> {
    let bare =
        sentence.split_whitespace().map(|word| word.trim_matches(['.', ',', ';', ':', '`', '"', '\'']));
    let words = bare.filter(|word| !word.is_empty()).map(str::to_lowercase);
    words.skip_while(|word| ["a", "an", "the", "this"].contains(&word.as_str())).collect()
}

/// The distance in lines, or `None` if they are not near. A claim on a whole file is not near any line.
pub(super) fn distance(ours: Option<u32>, theirs: Option<u32>) -> Option<u32> {
    match (ours, theirs) {
        (Some(ours), Some(theirs)) => Some(ours.abs_diff(theirs)).filter(|lines| *lines <= NEAR_LINES),
        (None, None) => Some(0),
        _ => None,
    }
}

/// Whether each of `claims` has the same wording as one of `known`.
pub(super) fn say_nothing_new<'a>(mut claims: impl Iterator<Item = &'a Claim>, known: &[Claim]) -> bool {
    claims.all(|claim| known.iter().any(|it| claim.has_words_of(it)))
}

/// `lead`, with the highest severity, confidence and impact found in it or in `claims`.
pub(super) fn strengthened<'a>(lead: &Claim, claims: impl IntoIterator<Item = &'a Claim>) -> Claim {
    claims.into_iter().fold(lead.clone(), |merged, claim| Claim {
        severity: merged.severity.min(claim.severity),
        confidence: Share(merged.confidence.0.max(claim.confidence.0)),
        impact: merged.impact.max(claim.impact),
        ..merged
    })
}

/// Claims from one review that are about the same fault, each with the role that made it. Never empty.
#[derive(Clone)]
pub(super) struct Group(pub Vec<(String, Claim)>);

impl Group {
    /// Merges the claims that have the same words and are near each other.
    pub fn merging(claims: impl IntoIterator<Item = (String, Claim)>) -> Vec<Self> {
        let mut groups = Vec::<Self>::new();
        for (role, claim) in claims {
            let candidates = groups.iter_mut().filter_map(|group| {
                // A reviewer that lists two lines means two faults.
                let is_another = group.0.iter().any(|(by, it)| *by == role && it.line != claim.line);
                group.distance_to(&claim).filter(|_| !is_another).map(|lines| (lines, group))
            });
            match candidates.min_by_key(|(lines, _)| *lines) {
                Some((_, group)) => group.0.push((role, claim)),
                None => groups.push(Self(vec![(role, claim)])),
            }
        }
        groups
    }

    /// The distance in lines to the group's nearest claim with the same wording.
    pub fn distance_to(&self, claim: &Claim) -> Option<u32> {
        self.claims().filter(|it| it.has_words_of(claim)).filter_map(|it| distance(it.line, claim.line)).min()
    }

    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.0.iter().map(|(_, claim)| claim)
    }

    /// One claim for the whole group, worded like the most severe.
    pub fn merged(&self) -> Claim {
        let lead = self.claims().min_by_key(|claim| claim.severity).expect("a group is never empty");
        strengthened(lead, self.claims())
    }
}

/// A finding as the person saw it when they dismissed it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dismissal {
    #[serde(flatten)]
    claim: Claim,
    #[serde(default)]
    originals: Vec<Claim>,
    /// The tree that the claim's line refers to. Without one, the line is assumed not to have moved.
    tree: Option<ObjectId>,
}

impl Dismissal {
    pub fn of(finding: &Finding) -> Self {
        Self {
            claim: finding.claim.clone(),
            originals: finding.originals.clone(),
            tree: Some(finding.tree.clone()),
        }
    }

    /// Which of a run's `findings` this dismissal covers: those with the same wording at the same place, and no more
    /// severe. `own` is the finding that was dismissed, if it is from this run. `follow` finds a line in another tree.
    pub fn covered(
        &self,
        findings: &[Finding],
        own: Option<FindingId>,
        mut follow: impl FnMut(&Spot, &ObjectId) -> Option<u32>,
    ) -> Vec<FindingId> {
        let seen = [std::slice::from_ref(&self.claim), &self.originals].concat();
        let own = findings.iter().find(|finding| Some(finding.id) == own);
        let mut distance_to = |finding: &Finding| match own {
            Some(own) if own.id == finding.id => Some(0),
            // One reviewer reported both, so the run already treats them as different faults.
            Some(own) if own.reporters.iter().any(|role| finding.reporters.contains(role)) => None,
            _ => {
                let spot = self.tree.as_ref().and_then(|tree| self.claim.spot_in(tree));
                let line = spot.and_then(|spot| follow(&spot, &finding.tree)).or(self.claim.line);
                distance(line, finding.claim.line)
            }
        };
        let alike = findings.iter().filter(|finding| say_nothing_new(finding.claims().iter(), &seen));
        let near = Vec::from_iter(alike.filter_map(|finding| Some((distance_to(finding)?, finding))));
        let nearest = near.iter().map(|(lines, _)| *lines).min();
        near.into_iter()
            .filter(|(lines, finding)| {
                Some(*lines) == nearest && finding.claim.severity >= self.claim.severity
            })
            .map(|(_, finding)| finding.id)
            .collect()
    }

    /// A prompt section that lists dismissed findings, since a dismissal holds only for the same wording. `None` if
    /// there are none.
    pub fn briefing<'a>(dismissals: impl Iterator<Item = &'a Self>) -> Option<String> {
        let claims = dismissals.flat_map(|it| it.originals.iter().chain([&it.claim]));
        let known = distinct(claims.map(|it| json!({ "file": it.file, "line": it.line, "issue": it.issue })));
        (!known.is_empty()).then(|| {
            format!(
                "## What the person has dismissed\n\nIf you find one of these very faults, report it with its `issue` \
                word for word, so that Muster knows it again. Report any other fault in your own words.\n\n{}",
                fenced("json", &format!("{:#}", json!(known)))
            )
        })
    }
}
