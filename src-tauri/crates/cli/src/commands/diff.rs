//! `muster diff`.

use std::io::{self, IsTerminal};

use clap::Args;
use muster_api::{Aids, AidsQuery, ChangedFunction, Diff, DiffQuery, Group, PlacedFinding, Reading, Tour};
use muster_domain::{RevisionNumber, text};
use serde::Serialize;
use serde_json::json;

use crate::output::{Output, print_bytes, print_json, print_json_stream};
use crate::page::{Page, plain};
use crate::scope::{self, TaskId};
use crate::view::diff::Style;
use crate::{Result, view};

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    id: TaskId,
    /// Show what has changed since your last verdict, and what you have not decided yet
    #[arg(long, conflicts_with = "from")]
    since_review: bool,
    /// Start from this revision; 0 is the base
    #[arg(long, value_name = "N")]
    from: Option<RevisionNumber>,
    /// End at this revision, not the worktree as it is now
    #[arg(long, value_name = "N")]
    to: Option<RevisionNumber>,
    /// Show only the hunks that you have not decided
    #[arg(long)]
    pending: bool,
    /// How many unchanged lines to show around each change; by default 3
    #[arg(short = 'U', long = "unified", value_name = "LINES")]
    context: Option<u32>,
    /// Mark the changed words, as [-old-]{+new+}, instead of whole lines
    #[arg(long, conflicts_with = "stat")]
    word_diff: bool,
    /// List the files, with their sizes and how many hunks are decided
    #[arg(long)]
    stat: bool,
    /// Print a patch that `git apply` takes
    #[arg(long, conflicts_with_all = ["stat", "word_diff", "pending"])]
    patch: bool,
    /// Also give the groups, the reading order and the owner's tour, and fold what the groups explain
    #[arg(long, conflicts_with_all = ["patch", "since_review", "from", "to"])]
    aids: bool,
    /// Only these files or folders
    #[arg(value_name = "PATH", value_parser = scope::repository_path)]
    paths: Vec<String>,
}

impl Show {
    pub fn run(self, output: Output) -> Result {
        let Self { id, since_review, from, to, pending, context, word_diff, stat, patch, aids, paths } = self;
        let query = DiffQuery { since_review, from, to, path: paths, pending, context, glance: stat };
        let routes = id.routes()?;
        if patch {
            return print_patch(&routes.query_bytes("/patch", &query)?, output);
        }
        if output == Output::Json && !aids {
            return print_json_stream(routes.query_stream("/diff", &query)?);
        }
        let diff: Diff = routes.query("/diff", &query)?;
        let aids: Option<Aids> = if aids {
            Some(routes.query("/diff/aids", &AidsQuery { revision: diff.revision, remaining: true })?)
        } else {
            None
        };
        let style = if word_diff { Style::Words } else { Style::Lines };
        let mut page = aids.as_ref().map(view::aids::overview).unwrap_or_default();
        let answer = WithAids { diff: &diff, aids: aids.as_ref().map(AidsFields::of) };
        if stat {
            page.append(view::diff::stat(&diff));
            return output.show_long(&answer, &page);
        }
        page.append(view::diff::page(&diff, aids.as_ref(), style, pending));
        // Findings are placed in the worktree as it is now, and a reviewing agent must not hear of them.
        if to.is_none() && scope::agent_run()?.is_none() {
            let mut findings: Vec<PlacedFinding> = routes.list("/findings", "findings")?;
            let is_shown =
                |it: &PlacedFinding| diff.files.iter().any(|file| Some(&file.path) == it.file.as_ref());
            findings.retain(|it| query.path.is_empty() || is_shown(it));
            page.append(view::workflow::placed(&findings));
        }
        output.show_long(&answer, &page)
    }
}

#[derive(Serialize)]
struct WithAids<'a> {
    #[serde(flatten)]
    diff: &'a Diff,
    #[serde(flatten)]
    aids: Option<AidsFields<'a>>,
}

/// [`Aids`] without its revision, which the diff has too.
#[derive(Serialize)]
struct AidsFields<'a> {
    groups: &'a [Group],
    reading: &'a Reading,
    functions: &'a [ChangedFunction],
    tour: &'a Option<Tour>,
}

impl<'a> AidsFields<'a> {
    fn of(Aids { groups, reading, functions, tour, .. }: &'a Aids) -> Self {
        Self { groups, reading, functions, tour }
    }
}

/// A pipe or a file gets the exact bytes. A terminal gets text that can't steer it.
fn print_patch(patch: &[u8], output: Output) -> Result {
    if output == Output::Json {
        print_json(&json!({ "patch": text::escaped(patch) }))
    } else if io::stdout().is_terminal() {
        let mut page = Page::default();
        text::escaped(patch).split_terminator('\n').for_each(|line| page.line([plain(line)]));
        output.show_long(&(), &page)
    } else {
        print_bytes(patch)
    }
}
