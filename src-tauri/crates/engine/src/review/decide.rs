//! Accepting and rejecting hunks. Deciding only records; a verdict applies it.

use std::collections::{BTreeSet, HashMap, HashSet};

use muster_api::{Decide, HunkGroup};
use muster_domain::comparison::{LineNumbers, Rejected, RejectedLines};
use muster_domain::edit::Edit;
use muster_domain::history::Happening;
use muster_domain::mark::{Decision, Mark};
use muster_domain::review::{Counts, Review, Reviewed};
use muster_domain::{HunkId, RepoPath, RevisionNumber, naming};
use muster_store::{Effect, RevisionRecord};

use crate::task::LockedTask;
use crate::{Caller, Engine, Error, Result, TaskAddress};

const SHORTEST_PREFIX: usize = 4;

impl Engine {
    pub async fn decide(&self, caller: &Caller, address: &TaskAddress, decide: Decide) -> Result<Counts> {
        let mut task = self.lock(caller, address).await?;
        task.decide(decide).await?;
        Ok(task.record.counts)
    }
}

impl LockedTask<'_> {
    async fn decide(
        &mut self,
        Decide { decision, hunks, group, reason, lines, revision: counted_in, entirely }: Decide,
    ) -> Result<()> {
        self.record.state.permits_deciding(&self.actor)?;
        if hunks.is_empty() && group.is_none() {
            return Err(Error::invalid("no hunk is named", "Give the ids that the diff shows."));
        }
        let keeps_reasons = reason.is_none();
        let reason = naming::optional_text("the reason", reason.as_deref())?;
        let captured = self.capture().await?;
        let (revision, review) = (&captured.revision, &captured.review);

        let mut chosen = named(review, &hunks)?;
        if let Some(group) = group {
            chosen.extend(self.group(review, &group).await?);
        }
        let mut seen = HashSet::new();
        chosen.retain(|reviewed| seen.insert(&reviewed.hunk.id));
        let (decision, lines) = match (lines, &chosen[..]) {
            (None, []) => return Ok(()),
            (None, _) => (decision, None),
            (Some(lines), [only]) if only.is_divisible() && !entirely => {
                // An edit above the hunk has left it its id, but not its line numbers.
                let read = self.review_as_read(counted_in).await?;
                let as_read = read.iter().flat_map(Review::hunks).find(|it| it.hunk.id == only.hunk.id);
                narrow(as_read.filter(Reviewed::is_divisible).as_ref().unwrap_or(only), decision, &lines)?
            }
            (Some(_), _) => {
                return Err(Error::invalid(
                    "these lines can't be decided alone",
                    "Choose lines of one text hunk.",
                ));
            }
        };

        let mut marks = Vec::new();
        for reviewed in &chosen {
            if entirely && self.actor.is_person() {
                let replaced = review.replaced_acceptances(reviewed);
                marks.extend(replaced.map(|edit| mark(self.actor.name(), revision, edit, Decision::Pending)));
            }
            let plain = mark(self.actor.name(), revision, &reviewed.hunk.edit, decision);
            let repeats = |it: &&Mark| keeps_reasons && it.actor == plain.actor && it.decision == decision;
            let reason = reviewed.mark.filter(repeats).map_or(&reason, |earlier| &earlier.reason).clone();
            marks.push(Mark { reason, lines: lines.clone(), ..plain });
        }
        let files: BTreeSet<_> =
            chosen.iter().map(|reviewed| reviewed.file.entries.path.to_string()).collect();
        let hunks = chosen.len() as u32;
        self.note(Happening::Decided { decision, hunks, files: files.into_iter().collect(), reason });
        let after = self.review_adding(&revision.content, &marks).await?;
        self.settle(&revision.content, &after).await?;

        let mut tx = self.engine.store.begin().await?;
        let label = step_label(decision, hunks);
        tx.add_step(self.record.key, self.actor.name(), &label, &Effect::Decision, &marks).await?;
        self.commit(tx).await
    }

    /// Of `revision`, or else of the last one shown, unless that is the newest.
    async fn review_as_read(&self, revision: Option<RevisionNumber>) -> Result<Option<Review>> {
        let read = match revision {
            Some(number) => Some(self.revision(number).await?),
            None => self.last_shown().await?,
        };
        match read.filter(|read| Some(read.number) != self.record.revision) {
            Some(read) => self.review_of(&read.content).await.map(Some),
            None => Ok(None),
        }
    }

    /// Only hunks that the actor has been shown: one that arrived since is left pending.
    async fn group<'r>(&self, review: &'r Review, group: &HunkGroup) -> Result<Vec<Reviewed<'r>>> {
        let shown =
            self.engine.store.shown_hunks(self.record.key, self.actor.name()).await?.ok_or(Error::Unread)?;
        let hunks = review.hunks().filter(|reviewed| shown.contains(&reviewed.hunk.id));
        Ok(match group {
            HunkGroup::File { path } => {
                let path = RepoPath::from_display(path);
                if review.files().iter().all(|file| file.entries.path != path) {
                    return Err(Error::UnknownFile(path));
                }
                hunks.filter(|reviewed| reviewed.file.entries.path == path).collect()
            }
            HunkGroup::Rest => hunks
                .filter(|it| !it.has_returned() && !review.is_decided_by(it, self.actor.name()))
                .collect(),
            HunkGroup::Whitespace => hunks.filter(|it| it.file.is_whitespace_only(it.hunk)).collect(),
        })
    }
}

pub(crate) fn mark(actor: &str, on: &RevisionRecord, edit: &Edit, decision: Decision) -> Mark {
    Mark {
        actor: actor.to_owned(),
        edit: edit.clone(),
        revision: on.number,
        base: on.content.base.clone(),
        decision,
        reason: None,
        lines: None,
        taken_out: false,
    }
}

/// The hunks with these ids, or with unambiguous beginnings of them.
pub(super) fn named<'r>(review: &'r Review, ids: &[HunkId]) -> Result<Vec<Reviewed<'r>>> {
    let by_id: HashMap<_, _> = review.hunks().map(|reviewed| (&reviewed.hunk.id, reviewed)).collect();
    let by_prefix = |prefix: &HunkId| {
        let mut found = by_id.values().filter(|it| it.hunk.id.0.starts_with(&prefix.0));
        match (found.next().filter(|_| prefix.0.len() >= SHORTEST_PREFIX), found.next()) {
            (None, _) => Err(Error::UnknownHunk(prefix.clone())),
            (Some(only), None) => Ok(*only),
            _ => Err(Error::invalid(format!("several hunks begin with {prefix}"), "Give more of the id.")),
        }
    };
    ids.iter().map(|id| by_id.get(id).map_or_else(|| by_prefix(id), |found| Ok(*found))).collect()
}

/// Deciding some lines decides the hunk's other lines the opposite way.
fn narrow(
    hunk: &Reviewed,
    decision: Decision,
    lines: &LineNumbers,
) -> Result<(Decision, Option<RejectedLines>)> {
    let rejected = match decision {
        _ if *lines == LineNumbers::default() => {
            return Err(Error::invalid("no line is chosen", "Choose at least one changed line."));
        }
        Decision::Accepted => hunk.comparison().accepting(lines)?,
        Decision::Rejected => hunk.comparison().rejecting(lines)?,
        Decision::Pending => {
            return Err(Error::invalid("lines can't be reset alone", "Reset the whole hunk."));
        }
    };
    Ok(match rejected {
        Rejected::Nothing => (Decision::Accepted, None),
        Rejected::Part(lines) => (Decision::Rejected, Some(lines)),
        Rejected::Everything => (Decision::Rejected, None),
    })
}

fn step_label(decision: Decision, hunks: u32) -> String {
    let verb = match decision {
        Decision::Accepted => "accepting",
        Decision::Rejected => "rejecting",
        Decision::Pending => "resetting",
    };
    format!("{verb} {hunks} {}", if hunks == 1 { "hunk" } else { "hunks" })
}
