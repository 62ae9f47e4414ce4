//! `muster evidence`.

use clap::Args;
use muster_api::{Evidence, Experiment, Push, Task, TaskCommand};

use super::action::act;
use crate::client::Client;
use crate::output::Output;
use crate::page::Page;
use crate::scope::TaskId;
use crate::{Result, view};

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    id: TaskId,
    /// Return when the checks and the evidence are over; gather it if these files have none
    #[arg(long)]
    wait: bool,
    /// Gather it: on from where it stopped or ran out of time, or afresh once it has finished
    #[arg(long)]
    run: bool,
    /// Stop gathering it
    #[arg(long, conflicts_with_all = ["wait", "run"])]
    stop: bool,
    /// Ask the owner for the missing tests
    #[arg(long, conflicts_with_all = ["wait", "run", "stop"])]
    ask: bool,
    /// Show one experiment's command and output
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["wait", "run", "stop", "ask"])]
    experiment: Option<u32>,
}

impl Show {
    pub fn run(self, output: Output) -> Result {
        let routes = self.id.routes()?;
        if self.ask {
            return act(&self.id, &TaskCommand::AskForTests, output);
        }
        if let Some(id) = self.experiment {
            let experiment: Experiment = routes.under("experiments", id).get("")?;
            return output.show_long(&experiment, &view::evidence::experiment(&experiment));
        }
        if self.run {
            routes.post::<Task>("/actions", &TaskCommand::RunEvidence)?;
        } else if self.stop {
            routes.post::<Task>("/actions", &TaskCommand::StopEvidence)?;
        }
        if self.wait {
            wait(&routes, output)?;
        }
        let evidence: Evidence = routes.get("/evidence")?;
        output.show(&evidence, &view::evidence::page(&evidence))
    }
}

fn wait(routes: &Client, output: Output) -> Result {
    let mut pushes = routes.pushes()?;
    let mut task: Task = routes.get("/wait")?;
    if !task.closed && task.merged_commit.is_none() {
        // Reading the diff notices files that have changed since the last look.
        routes.get::<serde_json::Value>("/diff/summary")?;
        task = routes.get("")?;
        if task.evidence.as_ref().is_none_or(|evidence| evidence.stale) {
            task = routes.post("/actions", &TaskCommand::RunEvidence)?;
        }
    }
    let mut shown = None;
    while let Some(glance) = task.evidence.filter(|evidence| evidence.state.is_active()) {
        if glance.counts.total > 0 && shown.replace(glance.counts) != Some(glance.counts) {
            output.progress(&Page::of(view::evidence::glance(&glance)))?;
        }
        pushes.wait_for(|push| matches!(push, Push::Run { .. } | Push::Event { .. }))?;
        task = routes.get("")?;
    }
    Ok(())
}
