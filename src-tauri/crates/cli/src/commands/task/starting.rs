//! Starting tasks and waiting for them, one or several at a time.

use clap::Args;
use muster_api::{Problem, Task, TaskCommand, TurnState};
use serde_json::json;

use crate::commands::action::Wait;
use crate::commands::worker::TaskWorker;
use crate::output::Output;
use crate::page::Page;
use crate::scope::TaskIds;
use crate::{Result, progress, ticker, view};

#[derive(Args)]
pub struct Start {
    #[command(flatten)]
    ids: TaskIds,
    /// Start no agent: you do the work in the worktree
    #[arg(long, conflicts_with_all = ["agent", "model", "effort", "permissions", "plan_first"])]
    manual: bool,
    #[command(flatten)]
    worker: TaskWorker,
    #[command(flatten)]
    wait: Wait,
}

impl Start {
    pub fn run(self, output: Output) -> Result {
        let Self { ids, manual, worker, wait } = self;
        // The person is about to work in the worktree, so wait for the setup command to finish.
        let wait = if manual { Wait::YES } else { wait };
        let command = TaskCommand::Start(muster_api::Start { manual, worker: worker.into() });
        let all = ids.routes()?;
        if let [only] = &all[..] {
            return wait.after(only, &command, output);
        }

        // A mistyped id starts nothing.
        let mut tasks = all.iter().map(|routes| routes.get("")).collect::<Result<Vec<Task>>>()?;
        for (started, routes) in all.iter().enumerate() {
            tasks[started] = routes.post("/actions", &command).map_err(|problem| {
                let before =
                    Vec::from_iter(tasks[..started].iter().map(|task| format!("#{}", task.id))).join(", ");
                let so_far =
                    if before.is_empty() { "none was started" } else { &format!("started {before} only") };
                Problem {
                    message: format!("#{}: {} ({so_far})", tasks[started].id, problem.message),
                    ..problem
                }
            })?;
        }
        if wait.is_wanted() { wait_for(&ids, output) } else { show(&tasks, output) }
    }
}

/// Fails if the agent or the merge of any of the tasks has.
pub fn wait_for(ids: &TaskIds, output: Output) -> Result {
    let all = ids.routes()?;
    let uuids = all.iter().map(|routes| Ok(routes.get::<Task>("")?.uuid)).collect::<Result<Vec<_>>>()?;
    ticker::start(&all[0], output, move |task| uuids.contains(&task.uuid));
    let waited = all.iter().map(|routes| progress::during(routes, output, || routes.get("/wait")));
    let tasks = waited.collect::<Result<Vec<Task>>>()?;
    for task in &tasks {
        let of_agent = task.run.problem.clone().filter(|_| task.run.state == TurnState::Failed);
        if let Some(problem) = of_agent.or(task.merge_problem.clone()) {
            return Err(Problem { message: format!("#{}: {}", task.id, problem.message), ..problem });
        }
    }
    show(&tasks, output)
}

fn show(tasks: &[Task], output: Output) -> Result {
    let mut page = Page::default();
    tasks.iter().for_each(|task| page.append(view::task::summary(task)));
    match tasks {
        [only] => output.show(only, &page),
        _ => output.show(&json!({ "tasks": tasks }), &page),
    }
}
