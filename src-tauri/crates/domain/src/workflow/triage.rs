//! A run's findings: how claims become them, how their evidence is graded, and when a fix counts.

use serde_json::json;

use super::finding::distinct;
use super::identity::{Group, distance};
use super::report::ReportVerdict;
use super::run::{Flow, Halt, Run, need};
use super::{
    Answer, Claim, Dismissed, Due, Finding, FindingId, FindingState, FindingSupport, Report, Repro,
    ReproResult, Request, Work,
};
use crate::ObjectId;

/// Where things are in the tree that was reviewed.
#[derive(Default)]
struct Places {
    /// Whether each group's file and line exist.
    located: Vec<bool>,
    /// Each earlier finding that may have returned, with its line as it is now.
    earlier: Vec<(FindingId, Option<u32>)>,
}

impl Run<'_> {
    /// Records each group as an open finding, unless the person has dismissed it. One that repeats an earlier
    /// finding is that finding again; with `role`, only if that role made it. Returns them all, the dismissed too.
    pub fn admit(&mut self, work: &Work, groups: &[Group], role: Option<&str>) -> Flow<Vec<FindingId>> {
        let places = if groups.is_empty() { Places::default() } else { self.place(work, groups, role)? };
        let returns = self.returns(groups, &places.earlier);
        let mut ids = Vec::new();
        for ((group, is_located), earlier) in groups.iter().zip(places.located).zip(returns) {
            let finding = self.graded(work, group, is_located)?;
            ids.push(earlier.unwrap_or(finding.id));
            match earlier {
                Some(id) => self.finding(id).reopen_as(finding),
                None => self.progress.findings.push(finding),
            }
        }
        self.heed_dismissals().map(|()| ids)
    }

    fn place(&mut self, work: &Work, groups: &[Group], role: Option<&str>) -> Flow<Places> {
        let mut earlier = self.progress.findings.clone();
        earlier.retain(|it| role.is_none_or(|role| it.reporters == [role]));
        earlier.retain(|it| groups.iter().any(|group| it.could_return_as(group)));
        let request = Request::Place {
            tree: work.content.tree.clone(),
            places: groups.iter().map(Group::merged).map(|claim| (claim.path(), claim.line)).collect(),
            earlier: earlier.iter().map(|it| it.claim.spot_in(&it.tree)).collect(),
        };
        let key = self.next_key("locate");
        let (located, moved) = match self.answer(&key) {
            Some(Answer::Placed { located, moved }) => (located.as_slice(), moved.as_slice()),
            Some(Answer::Located(located)) => (located.as_slice(), &[][..]),
            _ => Default::default(),
        };
        if located.len() != groups.len() {
            return Err(Halt::Needs(Due { requests: vec![(key, request)], at_once: 1 }));
        }
        let lines = earlier
            .iter()
            .enumerate()
            .map(|(index, finding)| (finding.id, moved.get(index).copied().flatten().or(finding.claim.line)));
        Ok(Places { located: located.to_vec(), earlier: lines.collect() })
    }

    /// For each group, the earlier finding that it repeats, if any. The nearest pairs are matched first.
    fn returns(&mut self, groups: &[Group], earlier: &[(FindingId, Option<u32>)]) -> Vec<Option<FindingId>> {
        let mut pairs = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            for (id, line) in earlier {
                let finding = self.finding(*id);
                let lines = distance(*line, group.merged().line).filter(|_| finding.could_return_as(group));
                pairs.extend(lines.map(|lines| (lines, !finding.stands(), index, *id)));
            }
        }
        pairs.sort_unstable();
        let mut returns = vec![None; groups.len()];
        for (_, _, index, id) in pairs {
            if returns[index].is_none() && !returns.contains(&Some(id)) {
                returns[index] = Some(id);
            }
        }
        returns
    }

    pub fn finding(&mut self, id: FindingId) -> &mut Finding {
        &mut self.progress.findings[id as usize - 1]
    }

    pub fn in_state(&self, state: FindingState) -> Vec<FindingId> {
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
                ReportVerdict::Fixed if is_changed => claimed.push(finding.id),
                ReportVerdict::Fixed => {
                    finding.set(FindingState::Open, "A fix was claimed, but no file changed.");
                }
                _ => finding.set(FindingState::Open, ruling.in_words()),
            }
        }
        claimed
    }

    /// Marks the finding as fixed, unless it was reproduced and that same test doesn't pass on `work`.
    pub fn confirm_fix(&mut self, id: FindingId, work: &Work, note: &str) -> Flow<()> {
        let Finding { claim, evidence, tree, .. } = self.finding(id).clone();
        let trial = match claim.repro.filter(|_| evidence == FindingSupport::Reproduced) {
            Some(repro) => Some(self.try_repro(work, repro, tree)?),
            None => None,
        };
        let finding = self.finding(id);
        match trial {
            None => finding.set(FindingState::Fixed, note),
            Some(ReproResult::Passed(_)) => {
                finding.set(FindingState::Fixed, format!("Its repro now passes. {note}").trim_end());
            }
            Some(ReproResult::Failed(output) | ReproResult::NotRun(output)) => {
                finding.repro_output = Some(output);
                finding.set(FindingState::Open, "Its repro does not pass after the fix.");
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

    /// The findings as JSON, for a prompt.
    pub fn describe(&mut self, ids: &[FindingId]) -> String {
        as_json(ids.iter().map(|id| {
            let finding = self.finding(*id);
            let others = Some(finding.other_claims()).filter(|others| !others.is_empty());
            let more =
                json!({ "alsoReportedAs": others, "soFar": finding.note, "reproOutput": finding.repro_output });
            (*id, finding.claim.clone(), more)
        }))
    }

    fn graded(&mut self, work: &Work, group: &Group, is_located: bool) -> Flow<Finding> {
        let mut finding = Finding {
            id: self.progress.findings.len() as FindingId + 1,
            claim: group.merged(),
            evidence: if is_located { FindingSupport::Located } else { FindingSupport::Claimed },
            state: FindingState::Open,
            note: None,
            reporters: distinct(group.0.iter().map(|(role, _)| role.clone())),
            originals: group.claims().filter(|_| group.0.len() > 1).cloned().collect(),
            round: self.progress.rounds,
            tree: work.content.tree.clone(),
            repro_output: None,
            fixes: 0,
            filed_as: None,
            is_risk: false,
        };
        let mut repros = Vec::from_iter(group.claims().filter_map(|claim| claim.repro.clone()));
        repros.dedup();
        for repro in repros {
            let trial = self.try_repro(work, repro.clone(), work.content.tree.clone())?;
            let (ReproResult::Passed(output) | ReproResult::Failed(output) | ReproResult::NotRun(output)) =
                &trial;
            finding.claim.repro = Some(repro);
            finding.repro_output = Some(output.clone());
            if matches!(trial, ReproResult::Failed(_)) {
                finding.evidence = FindingSupport::Reproduced;
                break;
            }
        }
        Ok(finding)
    }

    fn try_repro(&mut self, work: &Work, repro: Repro, tests_of: ObjectId) -> Flow<ReproResult> {
        let request = Request::Repro { on: work.content.clone(), repro, tests_of };
        need!(self, "repro", request, Answer::Tried(trial) => trial.clone())
    }

    pub fn heed_dismissals(&mut self) -> Flow<()> {
        if self.progress.findings.is_empty() {
            return Ok(());
        }
        let request = Request::Dismissed(self.progress.findings.clone());
        let dismissed = need!(self, "dismissed", request, Answer::Dismissed(dismissed) => dismissed)?;
        for finding in
            self.progress.findings.iter_mut().filter(|finding| finding.state != FindingState::Fixed)
        {
            let is_it = |Dismissed { claim, id }: &Dismissed| match id {
                Some(id) => *id == finding.id,
                None => claim.has_words_of(&finding.claim) && claim.is_near(&finding.claim),
            };
            if dismissed.iter().any(is_it) {
                finding.set(FindingState::Dismissed, "");
            }
        }
        Ok(())
    }
}

/// Formats claims as JSON, so that an agent's text can't be mistaken for part of the prompt.
pub(super) fn as_json(claims: impl Iterator<Item = (FindingId, Claim, serde_json::Value)>) -> String {
    let rows = claims.map(|(id, claim, more)| {
        let fields = [json!({ "findingId": id }), json!(claim), more].into_iter();
        let fields = fields.filter_map(|part| part.as_object().cloned()).flatten();
        serde_json::Map::from_iter(fields.filter(|(_, value)| !value.is_null()))
    });
    let rows = Vec::from_iter(rows);
    if rows.is_empty() { String::new() } else { format!("```json\n{:#}\n```", json!(rows)) }
}
