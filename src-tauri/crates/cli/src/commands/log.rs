//! `muster task log`.

use clap::Args;
use muster_api::{LogLine, LogPage, LogQuery, Push, Task};
use serde_json::json;

use crate::client::Client;
use crate::output::Output;
use crate::page::Page;
use crate::scope::TaskId;
use crate::view::log::Transcript;
use crate::{Result, view};

#[derive(Args)]
pub struct ShowLog {
    #[command(flatten)]
    id: TaskId,
    /// Keep printing until the agent has nothing left to do
    #[arg(short, long)]
    follow: bool,
    /// This reviewer's log, and not the owner's
    #[arg(long, value_name = "MEMBER")]
    reviewer: Option<String>,
}

impl ShowLog {
    pub fn run(self, output: Output) -> Result {
        let whose = LogQuery { reviewer: self.reviewer, ..LogQuery::default() };
        let read = if self.follow { Reader::follow } else { Reader::catch_up };
        Reader::print(self.id.routes()?, whose, output, read)
    }
}

/// Prints a whole log, from the `/log` route under `routes`.
pub fn print(routes: Client, whose: LogQuery, output: Output) -> Result {
    Reader::print(routes, whose, output, Reader::catch_up)
}

struct Reader {
    routes: Client,
    whose: LogQuery,
    output: Output,
    offset: u64,
    lines: Vec<LogLine>,
    transcript: Transcript,
}

impl Reader {
    fn print(routes: Client, whose: LogQuery, output: Output, read: fn(&mut Self) -> Result) -> Result {
        let mut reader =
            Self { routes, whose, output, offset: 0, lines: Vec::new(), transcript: Transcript::default() };
        read(&mut reader)?;
        output.show(&json!({ "lines": reader.lines }), &reader.transcript.finish())
    }

    fn catch_up(&mut self) -> Result {
        loop {
            let query = LogQuery { after: Some(self.offset), ..self.whose.clone() };
            let page: LogPage = self.routes.query("/log", &query)?;
            self.output.progress(&self.transcript.read(&page.lines))?;
            self.lines.extend(page.lines);
            let is_last = page.end >= page.size || page.end == self.offset;
            self.offset = page.end;
            if is_last {
                return Ok(());
            }
        }
    }

    fn follow(&mut self) -> Result {
        // Subscribe first, and read the log after the state, so that no line is missed.
        let mut pushes = self.routes.pushes()?;
        let mut announced = Vec::new();
        loop {
            let followed: Task = self.routes.get("")?;
            self.catch_up()?;
            if !followed.run.state.is_busy()
                && !followed.reviewer_runs.iter().any(|it| it.run.state.is_busy())
            {
                return Ok(());
            }
            if followed.run.permissions != announced {
                let mut page = Page::default();
                view::task::permissions(&mut page, &followed);
                self.output.progress(&page)?;
                announced = followed.run.permissions;
            }
            let concerns_it = |push: &Push| match push {
                Push::Log { project, task } | Push::Run { project, task } => {
                    (*project, *task) == (followed.project, followed.id)
                }
                // The end of a turn comes as an event, after the last line of its log.
                Push::Event { event } => {
                    (event.project, event.task) == (Some(followed.project), Some(followed.id))
                }

                _ => false,
            };
            pushes.wait_for(concerns_it)?;
        }
    }
}
