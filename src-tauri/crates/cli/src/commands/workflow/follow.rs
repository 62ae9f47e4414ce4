//! Prints a run, and with `--wait` its steps as they end.

use std::collections::HashSet;
use std::process::ExitCode;

use clap::Args;
use muster_api::{Push, WorkflowRun};
use muster_domain::workflow::StepState;

use crate::client::Client;
use crate::output::Output;
use crate::page::Page;
use crate::{Result, scope, view};

#[derive(Args, Clone, Copy)]
pub struct Follow {
    /// Return when it has an outcome or an agent asks for permission, and exit with 0 only if it has passed
    #[arg(long)]
    wait: bool,
}

impl Follow {
    pub const NO: Self = Self { wait: false };

    pub fn show_whole(self, project: &Client, run: WorkflowRun, output: Output) -> Result<ExitCode> {
        if !self.wait {
            run.steps.iter().try_for_each(|step| output.progress(&view::workflow::step(step)))?;
        }
        self.show(project, run, output)
    }

    pub fn show(self, project: &Client, mut run: WorkflowRun, output: Output) -> Result<ExitCode> {
        if self.wait {
            let routes = project.under("runs", run.summary.glance.id);
            // Agents aren't allowed to subscribe to events.
            let is_watched = output == Output::People && scope::agent_run()?.is_none();
            run = if is_watched { narrate(&routes)? } else { routes.get("/wait")? };
        }
        output.show(&run, &view::workflow::result(&run))?;
        let glance = &run.summary.glance;
        let leaves_a_finding = glance.risks > 0 && !glance.overridden;
        let has_passed = glance.holds_a_pass() && !glance.stale && !leaves_a_finding;
        Ok(if has_passed || !self.wait { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn narrate(routes: &Client) -> Result<WorkflowRun> {
    let mut pushes = routes.pushes()?;
    let mut told = HashSet::new();
    loop {
        let run: WorkflowRun = routes.get("")?;
        for step in
            run.steps.iter().filter(|step| step.state != StepState::Due && told.insert(step.key.clone()))
        {
            Output::People.progress(&view::workflow::step(step))?;
        }
        if run.summary.glance.outcome.is_some()
            || run.live.iter().any(|step| !step.run.permissions.is_empty())
        {
            return Output::People.progress(&Page::of([])).map(|()| run);
        }
        let is_news = |push: &Push| matches!(push, Push::Run { .. } | Push::Event { .. });
        pushes.wait_for(is_news)?;
    }
}
