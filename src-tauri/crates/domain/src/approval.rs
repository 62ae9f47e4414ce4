//! What the person's approval would do, said before they give it. Every client shows these words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::mark::Decision;
use crate::naming::count;
use crate::review::Review;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum AfterApproval {
    /// The task waits in Approved to be merged.
    Waits,
    Merges,
    /// The work goes to the task's pull request.
    Pushes,
    /// No change is left, so the task ends.
    Closes,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalEffect {
    /// For a button: "Approve the rest and merge".
    pub label: String,
    /// Sentences on what is reverted, what goes in unread, and what happens next.
    pub consequences: Vec<String>,
    /// Whether it does something that the person may not expect, so that a client should ask first.
    pub is_surprising: bool,
    pub then: AfterApproval,
}

/// What an approval does to the hunks, and what it leaves open.
#[derive(Default)]
struct Tally {
    reverted_hunks: u32,
    /// Rejected edits to hunks that were accepted before. Those hunks go back to their accepted versions.
    reverted_edits: u32,
    /// In hunks whose other lines stay.
    reverted_lines: u32,
    unread_hunks: u32,
    open_threads: u32,
}

impl ApprovalEffect {
    /// `open_threads` counts those that the person began.
    pub fn of(review: &Review, open_threads: u32, then: AfterApproval, target: &str) -> Self {
        let mut tally = Tally { open_threads, ..Tally::default() };
        for reviewed in review.hunks() {
            if reviewed.decision() != Decision::Rejected {
                tally.unread_hunks += u32::from(!reviewed.is_read());
            } else if let Some(lines) = reviewed.mark.and_then(|mark| mark.lines.as_ref()) {
                let numbers = reviewed.comparison().numbers(lines);
                tally.reverted_lines += (numbers.added.len() + numbers.removed.len()) as u32;
            } else if reviewed.accepted.is_some() {
                tally.reverted_edits += 1;
            } else {
                tally.reverted_hunks += 1;
            }
        }
        Self::in_words(&tally, then, target)
    }

    fn in_words(tally: &Tally, then: AfterApproval, target: &str) -> Self {
        let mut consequences = Vec::new();
        if tally.reverted_hunks > 0 {
            consequences.push(format!("Reverts {}.", count(tally.reverted_hunks, "rejected hunk")));
        }
        if tally.reverted_lines > 0 {
            let lines = count(tally.reverted_lines, "rejected line");
            consequences.push(format!("Reverts {lines}, and keeps the other lines of the same hunk."));
        }
        if tally.reverted_edits > 0 {
            let hunks = count(tally.reverted_edits, "edited hunk");
            consequences.push(format!("Takes {hunks} back to the version that you accepted."));
        }
        let approve = if consequences.is_empty() { "Approve" } else { "Approve the rest" };
        if tally.unread_hunks > 0 {
            consequences
                .push(format!("Lets in {} that you haven't read.", count(tally.unread_hunks, "hunk")));
        }
        if tally.open_threads > 0 && then != AfterApproval::Closes {
            let threads = count(tally.open_threads, "open thread");
            consequences.push(format!("You must resolve your {threads} before the merge."));
        }

        let (label, next) = match then {
            AfterApproval::Waits => {
                (approve.to_owned(), format!("The task is then ready to merge into {target}."))
            }
            AfterApproval::Merges => {
                (format!("{approve} and merge"), format!("The task is then merged into {target}."))
            }
            AfterApproval::Pushes => {
                (format!("{approve} and push"), "The work is then pushed to its pull request.".to_owned())
            }
            AfterApproval::Closes => (
                "Approve and close".to_owned(),
                "No change is left to merge, so approving closes the task.".to_owned(),
            ),
        };
        consequences.push(next);
        let is_surprising = tally.unread_hunks > 0 || then == AfterApproval::Closes;
        Self { label, consequences, is_surprising, then }
    }
}

#[cfg(test)]
mod tests {
    use super::AfterApproval::{Closes, Merges, Pushes, Waits};
    use super::*;

    #[test]
    fn the_label_and_the_first_sentence_say_what_is_left() {
        let none = Tally::default;
        let cases = [
            (none(), Waits, "Approve", "The task is then ready to merge into main.", false),
            (none(), Pushes, "Approve and push", "The work is then pushed to its pull request.", false),
            (
                Tally { reverted_lines: 1, ..none() },
                Merges,
                "Approve the rest and merge",
                "Reverts 1 rejected line, and keeps the other lines of the same hunk.",
                false,
            ),
            (
                Tally { reverted_edits: 1, ..none() },
                Waits,
                "Approve the rest",
                "Takes 1 edited hunk back to the version that you accepted.",
                false,
            ),
            (
                Tally { reverted_hunks: 2, ..none() },
                Closes,
                "Approve and close",
                "Reverts 2 rejected hunks.",
                true,
            ),
            (
                Tally { open_threads: 1, ..none() },
                Waits,
                "Approve",
                "You must resolve your 1 open thread before the merge.",
                false,
            ),
            (
                Tally { unread_hunks: 3, ..none() },
                Waits,
                "Approve",
                "Lets in 3 hunks that you haven't read.",
                true,
            ),
        ];
        for (tally, then, label, first, is_surprising) in cases {
            let effect = ApprovalEffect::in_words(&tally, then, "main");
            assert_eq!(
                (&*effect.label, &*effect.consequences[0], effect.is_surprising),
                (label, first, is_surprising)
            );
        }
    }
}
