//! `muster comment` and `muster thread`.

use clap::{Args, Subcommand};
use muster_api::{Comment, NewComment, Resolve};
use muster_domain::CommentId;
use muster_domain::anchor::Side;

use crate::output::Output;
use crate::scope::{TaskId, repository_path};
use crate::{Result, view};

#[derive(Args)]
pub struct Add {
    #[command(flatten)]
    id: TaskId,
    /// The comment, in Markdown
    text: String,
    /// The file that it is about
    #[arg(long, value_name = "PATH", allow_hyphen_values = true, value_parser = repository_path)]
    file: Option<String>,
    /// The line that it is about
    #[arg(long, value_name = "N", requires = "file")]
    line: Option<u32>,
    /// The last line, for a range
    #[arg(long, value_name = "N", requires = "line")]
    end_line: Option<u32>,
    /// Count lines in the file as it was, for removed code
    #[arg(long, requires = "file")]
    old: bool,
    /// Reply in this comment's thread
    #[arg(long, value_name = "COMMENT", conflicts_with = "file")]
    reply_to: Option<CommentId>,
}

impl Add {
    pub fn run(self, output: Output) -> Result {
        let Self { id, text, file, line, end_line, old, reply_to } = self;
        let side = old.then_some(Side::Old);
        let new = NewComment { text, file, line, end_line, side, revision: None, reply_to };
        let comment: Comment = id.routes()?.post("/comments", &new)?;
        output.show(&comment, &view::comment::page(&comment))
    }
}

#[derive(Subcommand)]
pub enum Thread {
    /// Mark a thread as dealt with
    Resolve(ThreadId),
    /// Open a resolved thread again
    Reopen(ThreadId),
}

#[derive(Args)]
pub struct ThreadId {
    #[command(flatten)]
    id: TaskId,
    /// The number of the thread's first comment, from `muster task show`
    comment: CommentId,
}

impl Thread {
    pub fn run(self, output: Output) -> Result {
        let (ThreadId { id, comment }, resolved) = match self {
            Self::Resolve(thread) => (thread, true),
            Self::Reopen(thread) => (thread, false),
        };
        let comment: Comment = id.routes()?.under("comments", comment).patch(&Resolve { resolved })?;
        output.show(&comment, &view::comment::page(&comment))
    }
}
