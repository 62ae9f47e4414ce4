//! `muster comment` and `muster thread`.

use clap::{Args, Subcommand};
use muster_api::{Comment, NewComment, Problem, Push, Resolve, Task, TaskCommand, TaskDetail};
use muster_domain::CommentId;
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::anchor::Side;

use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, plain};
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
    /// Have the owner answer in the thread, in a turn that can't write
    #[arg(long)]
    ask: bool,
    /// Wait for that answer, and print it
    #[arg(long, requires = "ask")]
    wait: bool,
}

impl Add {
    pub fn run(self, output: Output) -> Result {
        let Self { id, text, file, line, end_line, old, reply_to, ask, wait } = self;
        let side = old.then_some(Side::Old);
        let new = NewComment { text, file, line, end_line, side, revision: None, reply_to, ask };
        let routes = id.routes()?;
        let mut comment: Comment = routes.post("/comments", &new)?;
        if wait {
            comment = answer_to(&routes, &comment)?;
        }
        output.show(&comment, &view::comment::page(&comment))
    }
}

fn answer_to(routes: &Client, question: &Comment) -> Result<Comment> {
    let mut pushes = routes.pushes()?;
    loop {
        let TaskDetail { task, comments, .. } = routes.get("")?;
        if task.run.needs_the_person() {
            let hint = "`muster inbox` says what for. The answer will be in the thread.";
            return Err(Problem::new("no_answer", "the task's agent needs you before it can go on", hint));
        }
        if comments.iter().all(|it| it.id != question.id || !it.awaits_answer) {
            let thread = question.reply_to.or(Some(question.id));
            let is_answer =
                |it: &Comment| it.id > question.id && it.reply_to == thread && it.author != PERSON;
            return match comments.into_iter().rfind(is_answer) {
                Some(answer) if answer.author != SYSTEM => Ok(answer),
                Some(failure) => {
                    Err(Problem::new("no_answer", failure.text, "Ask again once that is mended."))
                }
                None => Err(Problem::new("no_answer", "the question was called off", "Ask again.")),
            };
        }
        pushes.wait_for(|push| matches!(push, Push::Event { .. } | Push::Run { .. }))?;
    }
}

#[derive(Subcommand)]
pub enum Thread {
    /// Mark a thread as dealt with
    Resolve(ThreadId),
    /// Open a resolved thread again
    Reopen(ThreadId),
    /// Put a comment's suggestion in place of the lines that its thread is on
    Apply {
        #[command(flatten)]
        id: TaskId,
        /// The number of the comment that has the suggestion
        comment: CommentId,
    },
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
            Self::Apply { id, comment } => {
                let task: Task = id.routes()?.post("/actions", &TaskCommand::ApplySuggestion { comment })?;
                return output.show(&task, &Page::of([plain("Applied. `muster undo` takes it back.")]));
            }
        };
        let comment: Comment = id.routes()?.under("comments", comment).patch(&Resolve { resolved })?;
        output.show(&comment, &view::comment::page(&comment))
    }
}
