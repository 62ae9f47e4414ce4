//! `muster hunk`.

use std::collections::BTreeSet;

use clap::{ArgGroup, Args, Subcommand};
use muster_api::{Decide, Decided, Diff, DiffQuery, HunkGroup, HunkOrigin, Problem, Task, TaskCommand};
use muster_domain::HunkId;
use muster_domain::comparison::LineNumbers;
use muster_domain::mark::Decision;

use crate::output::Output;
use crate::page::{Page, plain, waiting};
use crate::scope::{TaskId, repository_path};
use crate::{Result, editor, view};

/// The longest range of lines, far longer than any real hunk. It keeps a mistyped range from filling memory.
const MOST_LINES: u32 = 1_000_000;

#[derive(Subcommand)]
pub enum Command {
    /// Accept hunks, or agree that a dropped change is gone
    Accept(Choice),
    /// Reject hunks; your next verdict takes them out. A dropped change is put back at once
    Reject(Choice),
    /// Make hunks undecided again
    Reset(Choice),
    /// Edit a hunk's new lines yourself; the result counts as accepted
    Edit {
        #[command(flatten)]
        id: TaskId,
        /// The hunk's id, from `muster diff`
        hunk: String,
        /// The new lines; without it, git's editor opens on the present ones
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Say which revision, author and agent turn a hunk came from
    Origin {
        #[command(flatten)]
        id: TaskId,
        /// The hunk's id, from `muster diff`
        hunk: String,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("several").args(["file", "rest", "whitespace", "group"]))]
pub struct Choice {
    #[command(flatten)]
    id: TaskId,
    /// Ids from `muster diff`, or the start of each
    #[arg(value_name = "HUNK", required_unless_present = "several")]
    hunks: Vec<String>,
    /// Every hunk of this file
    #[arg(long, value_name = "PATH", allow_hyphen_values = true, value_parser = repository_path)]
    file: Option<String>,
    /// Every hunk that you haven't decided
    #[arg(long)]
    rest: bool,
    /// Every hunk that changes only whitespace, and provably no meaning
    #[arg(long)]
    whitespace: bool,
    /// The hunks of this group, from `muster diff --aids`
    #[arg(long)]
    group: Option<String>,
    /// Only these added lines of one hunk, such as 3-5,9; its other lines go the opposite way
    #[arg(long, value_parser = parse_lines, conflicts_with = "several")]
    lines: Option<BTreeSet<u32>>,
    /// Likewise for removed lines, by their old numbers
    #[arg(long, value_name = "LINES", value_parser = parse_lines, conflicts_with = "several")]
    removed_lines: Option<BTreeSet<u32>>,
    /// Reject back to the base, not to the version that you accepted before
    #[arg(long)]
    entirely: bool,
    /// Why; the owner is told the reason for a rejection
    #[arg(short = 'm', long = "message", value_name = "REASON", allow_hyphen_values = true)]
    reason: Option<String>,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        match self {
            Self::Accept(choice) => choice.decide(Decision::Accepted, output),
            Self::Reject(choice) => choice.decide(Decision::Rejected, output),
            Self::Reset(choice) => choice.decide(Decision::Pending, output),
            Self::Edit { id, hunk, text } => edit(&id, HunkId(hunk), text, output),
            Self::Origin { id, hunk } => {
                let origin: HunkOrigin = id.routes()?.under("hunks", hunk).get("/origin")?;
                let turn = origin
                    .turn
                    .map(|turn| format!(" in {}", crate::view::log::turn(turn, origin.own_turn)))
                    .unwrap_or_default();
                let text = format!("From revision {}, by {}{turn}.", origin.revision, origin.author);
                output.show(&origin, &Page::of([plain(text)]))
            }
        }
    }
}

impl Choice {
    fn decide(self, decision: Decision, output: Output) -> Result {
        let group = match self.file {
            Some(path) => Some(HunkGroup::File { path }),
            None if self.rest => Some(HunkGroup::Rest),
            None if self.whitespace => Some(HunkGroup::Whitespace),
            None => self.group.map(|id| HunkGroup::Proven { id }),
        };
        let lines = (self.lines.is_some() || self.removed_lines.is_some()).then(|| LineNumbers {
            added: self.lines.unwrap_or_default(),
            removed: self.removed_lines.unwrap_or_default(),
        });
        let hunks = self.hunks.into_iter().map(HunkId).collect();
        let decide = Decide {
            decision,
            hunks,
            group,
            reason: self.reason,
            lines,
            revision: None,
            entirely: self.entirely,
        };
        let decided: Decided = self.id.routes()?.post("/decisions", &decide)?;
        let mut page = Page::of(view::diff::decisions(decided.counts));
        if !decided.unseen.is_empty() {
            page.line([waiting(
                "You have not been shown these, so they were left. `muster diff --pending` has them:",
            )]);
            decided.unseen.iter().for_each(|hunk| page.line([plain(format!("  {hunk}"))]));
        }
        decided.warnings.iter().for_each(|warning| page.line([waiting("warning: "), plain(warning)]));
        output.show(&decided, &page)
    }
}

fn edit(id: &TaskId, hunk: HunkId, text: Option<String>, output: Output) -> Result {
    let routes = id.routes()?;
    let send = |hunk, text| routes.post::<Task>("/actions", &TaskCommand::EditHunk { hunk, text });
    let task = match text {
        Some(text) => send(hunk, text)?,
        None => {
            let diff: Diff = routes.query("/diff", &DiffQuery { glance: true, ..DiffQuery::default() })?;
            let hunks = diff.files.iter().flat_map(|file| file.hunks.iter().map(move |hunk| (file, hunk)));
            let [(file, found)] = Vec::from_iter(hunks.filter(|(_, it)| it.id.0.starts_with(&hunk.0)))[..]
            else {
                let problem = format!("no single hunk begins with {hunk}");
                return Err(Problem::new("unknown_hunk", problem, "Give an id that `muster diff` shows."));
            };
            editor::edit_lines(&file.path, &found.lines.added, |text| send(found.id.clone(), text))?
        }
    };
    output.show(&task, &Page::of([plain("Edited. `muster undo` takes it back.")]))
}

fn parse_lines(text: &str) -> std::result::Result<BTreeSet<u32>, String> {
    let mut lines = BTreeSet::new();
    for part in text.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        match (first.trim().parse::<u32>(), last.trim().parse::<u32>()) {
            (Ok(first), Ok(last)) if 0 < first && first <= last && last - first < MOST_LINES => {
                lines.extend(first..=last);
            }
            _ => return Err(format!("{part:?} is not a line or a range of lines, as in 3-5,9")),
        }
    }
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_single_or_in_ranges() {
        assert_eq!(parse_lines("3-5, 9,4"), Ok(BTreeSet::from([3, 4, 5, 9])));
    }

    #[test]
    fn a_mistyped_range_selects_nothing() {
        for text in ["", "0", "5-3", "3-", "1,,2", "a", "1-4000000000"] {
            assert!(parse_lines(text).is_err(), "{text:?} was accepted");
        }
    }
}
