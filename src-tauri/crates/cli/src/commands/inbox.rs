//! `muster inbox`.

use clap::Args;
use jiff::{Span, Zoned};
use muster_api::{DigestQuery, NeedsYou, News, Project, Push, Remote, Timestamp};
use muster_domain::{ProjectId, TaskNumber};
use serde::Serialize;
use serde_json::json;

use crate::client::Client;
use crate::output::Output;
use crate::{Result, scope, view};

#[derive(Args)]
pub struct Inbox {
    /// Begin with what happened in this long, such as 90m, 8h or 2d, and not in your last absence
    #[arg(long, value_name = "TIME", value_parser = time_ago)]
    since: Option<Timestamp>,
    /// If nothing needs you, wait until something does
    #[arg(long)]
    wait: bool,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    news: News,
    #[serde(flatten)]
    needs: NeedsYou,
    unpushed: Vec<Unpushed>,
}

/// A project's merged tasks that its remote lacks.
#[derive(Serialize)]
struct Unpushed {
    project: ProjectId,
    branch: String,
    tasks: Vec<TaskNumber>,
}

impl Inbox {
    pub fn run(self, output: Output) -> Result {
        let engine = scope::engine()?;
        let needs = if self.wait { wait_until_needed(&engine)? } else { engine.get("/attention")? };
        // A wait may end in the night, so it doesn't count as the person's return.
        if !self.wait {
            engine.post::<News>("/presence", &json!({}))?;
        }
        let news: News = engine.query("/digest", &DigestQuery { since: self.since })?;
        let projects: Vec<Project> = engine.list("/projects", "projects")?;
        let mut page =
            news.digest.as_ref().map(|digest| view::digest::page(digest, &projects)).unwrap_or_default();
        page.append(view::team::inbox(&needs, &projects));
        let mut unpushed = Vec::new();
        for project in &projects {
            // A project whose folder has gone must not hide what the others need.
            let remote = engine.under("projects", project.id).get::<Remote>("/remote").ok();
            if let Some(Remote { branch, unpushed: tasks, .. }) = remote.filter(|it| !it.unpushed.is_empty())
            {
                page.append(view::team::unpushed(&project.name, &branch, &tasks));
                unpushed.push(Unpushed { project: project.id, branch, tasks });
            }
        }
        output.show(&Listed { news, needs, unpushed }, &page)
    }
}

fn wait_until_needed(engine: &Client) -> Result<NeedsYou> {
    let is_only_output =
        |push: &Push| matches!(push, Push::Log { .. } | Push::DeskLog { .. } | Push::Job { .. });
    let mut pushes = engine.pushes()?;
    loop {
        let needs: NeedsYou = engine.get("/attention")?;
        if needs != NeedsYou::default() {
            return Ok(needs);
        }
        pushes.wait_for(|push| !is_only_output(push))?;
    }
}

fn time_ago(typed: &str) -> std::result::Result<Timestamp, &'static str> {
    let then = typed.parse::<Span>().and_then(|span| Zoned::now().checked_sub(span.abs()));
    then.map(|then| then.timestamp().as_millisecond())
        .map_err(|_| "give a length of time, such as 90m, 8h or 2d")
}
