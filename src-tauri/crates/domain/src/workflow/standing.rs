//! What a run says now, given the person's dismissals and what has happened to the task since.

use std::collections::BTreeMap;

use super::{Finding, FindingId, FindingState, Outcome, Path, Progress, Share, StepState};

/// What is true of the task now, which its run can't know.
#[derive(Clone, Copy, Debug, Default)]
pub struct Circumstances {
    /// The task's files are not those that the run ended on.
    pub is_stale: bool,
    pub audit_fails: bool,
    /// The checks now fail on the same files, though they may have passed in the run.
    pub checks_fail: bool,
}

impl Progress {
    /// Applies the person's current dismissals. `dismissed` gives the reason for each.
    pub fn restated(mut self, dismissed: &BTreeMap<FindingId, String>, threshold: Share) -> Self {
        let mut cleared = Vec::new();
        for finding in self.findings.iter_mut().filter(|finding| finding.state != FindingState::Fixed) {
            if let Some(reason) = dismissed.get(&finding.id) {
                if finding.stands() {
                    cleared.push(finding.id);
                }
                finding.set(FindingState::Dismissed, reason);
            } else if finding.state == FindingState::Dismissed {
                let state =
                    if finding.is_weighty(threshold) { FindingState::Open } else { FindingState::Noted };
                finding.set(state, "It is no longer dismissed.");
            }
        }
        self.weigh_risks(threshold);
        if let Some((ending, reason)) =
            self.reason_now(&cleared).and_then(|it| self.ending.as_mut().zip(Some(it)))
        {
            ending.reason = reason;
        }
        self
    }

    pub(super) fn weigh_risks(&mut self, threshold: Share) {
        for finding in &mut self.findings {
            finding.is_risk = match finding.state {
                FindingState::Open | FindingState::Blocked | FindingState::Overridden => true,
                FindingState::Noted | FindingState::Dropped => finding.is_weighty(threshold),
                FindingState::Fixed | FindingState::Dismissed => false,
            };
        }
    }

    /// An updated reason for the run's ending. `None` if the original one is still true.
    fn reason_now(&self, cleared: &[FindingId]) -> Option<String> {
        let standing = self.ids(Finding::stands);
        match self.outcome()? {
            Outcome::Passed if !standing.is_empty() => {
                Some(format!("It passed without {}, whose dismissal no longer holds.", named(&standing)))
            }
            Outcome::Passed => self.reason_if_overridden(),
            Outcome::Blocked | Outcome::CapReached if self.question.is_none() && !cleared.is_empty() => {
                let rest = match standing.as_slice() {
                    [] => "Run it again for a pass.".to_owned(),
                    ids => format!("That leaves {} unfixed.", named(ids)),
                };
                Some(format!("The person has since dismissed {}. {rest}", named(cleared)))
            }
            _ => None,
        }
    }

    pub(super) fn reason_if_overridden(&self) -> Option<String> {
        let ids = self.ids(|finding| finding.state == FindingState::Overridden);
        (!ids.is_empty()).then(|| format!("It went on only because the person overrode {}.", named(&ids)))
    }

    /// Why the merge is not recommended. `None` if it is.
    pub fn objection(&self, now: Circumstances) -> Option<String> {
        let overridden = self.ids(|it| it.state == FindingState::Overridden);
        let risks = self.ids(|it| it.is_risk);
        let checks = self.steps.iter().rfind(|step| step.name == "checks");
        let is_checked =
            self.path != Some(Path::DocsOnly) && checks.is_some_and(|step| step.state == StepState::Done);
        let objections = [
            (now.is_stale, "the task's files have changed since".to_owned()),
            (self.outcome() != Some(Outcome::Passed), "the run has not passed".to_owned()),
            (!overridden.is_empty(), format!("the person overrode {}", named(&overridden))),
            (!risks.is_empty(), format!("it leaves {} unfixed", named(&risks))),
            (now.audit_fails, "the audit fails".to_owned()),
            (now.checks_fail, "the checks have failed since".to_owned()),
            (!is_checked, "no checks ran".to_owned()),
        ];
        objections.into_iter().find(|(holds, _)| *holds).map(|(_, objection)| objection)
    }

    pub fn count(&self, is_counted: impl Fn(&Finding) -> bool) -> u32 {
        self.ids(is_counted).len() as u32
    }

    fn ids(&self, is_wanted: impl Fn(&Finding) -> bool) -> Vec<FindingId> {
        self.findings.iter().filter(|finding| is_wanted(finding)).map(|finding| finding.id).collect()
    }
}

/// `finding 2`, or `findings 1, 2`.
fn named(ids: &[FindingId]) -> String {
    let mut ids = ids.to_vec();
    ids.sort_unstable();
    let numbers = Vec::from_iter(ids.iter().map(FindingId::to_string)).join(", ");
    format!("{} {numbers}", if ids.len() == 1 { "finding" } else { "findings" })
}
