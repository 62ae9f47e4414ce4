//! A run's findings: how claims become them, how their evidence is graded, and when a fix counts.

use serde_json::json;

use super::finding::Group;
use super::report::Verdict;
use super::run::{Flow, Halt, Run, need};
use super::{Answer, Claim, Due, Evidence, Finding, FindingId, Report, Repro, Request, State, Trial, Work};
use crate::ObjectId;

impl Run<'_> {
    /// Records each group as an open finding, unless the person has dismissed it. One that repeats an earlier
    /// finding is that finding again; with `role`, only if that role made it. Returns them all, the dismissed too.
    pub fn admit(&mut self, work: &Work, groups: &[Group], role: Option<&str>) -> Flow<Vec<FindingId>> {
        let places = groups.iter().map(Group::merged).map(|claim| (claim.path(), claim.line)).collect();
        let located = if groups.is_empty() { Vec::new() } else { self.locate(&work.content.tree, places)? };
        let mut ids = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let mut finding = self.graded(work, group, located.get(index) == Some(&true))?;
            let earlier = self
                .progress
                .findings
                .iter_mut()
                .filter(|it| !ids.contains(&it.id) && finding.is_return_of(it));
            let earlier = earlier.filter(|it| role.is_none_or(|role| it.reporters == [role]));
            match earlier.min_by_key(|it| !it.stands()) {
                // A milder word for it takes nothing back.
                Some(earlier) if earlier.stands() && finding.is_weaker_than(earlier) => ids.push(earlier.id),
                Some(earlier) => {
                    (finding.id, finding.fixes, finding.filed_as) =
                        (earlier.id, earlier.fixes, earlier.filed_as);
                    ids.push(earlier.id);
                    *earlier = finding;
                }
                None => {
                    ids.push(finding.id);
                    self.progress.findings.push(finding);
                }
            }
        }
        self.heed_dismissals().map(|()| ids)
    }

    pub fn finding(&mut self, id: FindingId) -> &mut Finding {
        &mut self.progress.findings[id as usize - 1]
    }

    pub fn in_state(&self, state: State) -> Vec<FindingId> {
        self.progress
            .findings
            .iter()
            .filter(|finding| finding.state == state)
            .map(|finding| finding.id)
            .collect()
    }

    /// The findings that `report` says are fixed. Each of the others gets a note of why it stays open.
    pub fn claimed_fixes(&mut self, report: &Report, is_changed: bool) -> Vec<FindingId> {
        let mut claimed = Vec::new();
        for ruling in &report.outcomes {
            let finding = self.finding(ruling.finding_id);
            match ruling.result {
                Verdict::Fixed if is_changed => claimed.push(finding.id),
                Verdict::Fixed => finding.set(State::Open, "A fix was claimed, but no file changed."),
                _ => finding.set(State::Open, ruling.in_words()),
            }
        }
        claimed
    }

    /// Counts a fix, unless the finding was reproduced and that same test doesn't pass on `work`.
    pub fn confirm_fix(&mut self, id: FindingId, work: &Work, note: &str) -> Flow<()> {
        let Finding { claim, evidence, tree, .. } = self.finding(id).clone();
        let trial = match claim.repro.filter(|_| evidence == Evidence::Reproduced) {
            Some(repro) => Some(self.try_repro(work, repro, tree)?),
            None => None,
        };
        let finding = self.finding(id);
        match trial {
            None => finding.set(State::Fixed, note),
            Some(Trial::Passed(_)) => {
                finding.set(State::Fixed, format!("Its repro now passes. {note}").trim_end());
            }
            Some(Trial::Failed(output) | Trial::NotRun(output)) => {
                finding.repro_output = Some(output);
                finding.set(State::Open, "Its repro does not pass after the fix.");
            }
        }
        Ok(())
    }

    pub fn file(&mut self, id: FindingId) -> Flow<()> {
        let finding = self.finding(id).clone();
        if finding.filed_as.is_none() {
            let task = need!(self, "file", Request::File(finding.into()), Answer::Filed(task) => *task)?;
            self.finding(id).filed_as = Some(task);
        }
        Ok(())
    }

    /// For a prompt.
    pub fn describe(&mut self, ids: &[FindingId]) -> String {
        as_json(ids.iter().map(|id| {
            let Finding { claim, note, repro_output, .. } = self.finding(*id).clone();
            (*id, claim, json!({ "soFar": note, "reproOutput": repro_output }))
        }))
    }

    fn graded(&mut self, work: &Work, group: &Group, is_located: bool) -> Flow<Finding> {
        let mut reporters = Vec::from_iter(group.0.iter().map(|(role, _)| role.clone()));
        reporters.dedup();
        let mut finding = Finding {
            id: self.progress.findings.len() as FindingId + 1,
            claim: group.merged(),
            evidence: if is_located { Evidence::Located } else { Evidence::Claimed },
            state: State::Open,
            note: None,
            reporters,
            originals: group.claims().filter(|_| group.0.len() > 1).cloned().collect(),
            round: self.progress.rounds,
            tree: work.content.tree.clone(),
            repro_output: None,
            fixes: 0,
            filed_as: None,
        };
        let mut repros = Vec::from_iter(group.claims().filter_map(|claim| claim.repro.clone()));
        repros.dedup();
        for repro in repros {
            let trial = self.try_repro(work, repro.clone(), work.content.tree.clone())?;
            let (Trial::Passed(output) | Trial::Failed(output) | Trial::NotRun(output)) = &trial;
            (finding.claim.repro, finding.repro_output) = (Some(repro), Some(output.clone()));
            if matches!(trial, Trial::Failed(_)) {
                finding.evidence = Evidence::Reproduced;
                break;
            }
        }
        Ok(finding)
    }

    fn try_repro(&mut self, work: &Work, repro: Repro, tests_of: ObjectId) -> Flow<Trial> {
        let request = Request::Repro { on: work.content.clone(), repro, tests_of };
        need!(self, "repro", request, Answer::Tried(trial) => trial.clone())
    }

    pub fn heed_dismissals(&mut self) -> Flow<()> {
        if self.progress.findings.is_empty() {
            return Ok(());
        }
        let dismissed = need!(self, "dismissed", Request::Dismissed, Answer::Dismissed(claims) => claims)?;
        for finding in self.progress.findings.iter_mut().filter(|finding| finding.state != State::Fixed) {
            if dismissed.iter().any(|claim| finding.claim.is_dismissed_with(claim)) {
                finding.set(State::Dismissed, "");
            }
        }
        Ok(())
    }
}

/// JSON, in which no text of an agent's can pass for part of the prompt.
pub(super) fn as_json(claims: impl Iterator<Item = (FindingId, Claim, serde_json::Value)>) -> String {
    let rows = claims.map(|(id, claim, more)| {
        let fields = [json!({ "findingId": id }), json!(claim), more].into_iter();
        let fields = fields.filter_map(|part| part.as_object().cloned()).flatten();
        serde_json::Map::from_iter(fields.filter(|(_, value)| !value.is_null()))
    });
    let rows = Vec::from_iter(rows);
    if rows.is_empty() { String::new() } else { format!("```json\n{:#}\n```", json!(rows)) }
}
