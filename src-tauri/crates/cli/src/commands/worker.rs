//! The flags that say how an agent is run, for a task or for a member.

use clap::{Args, ValueEnum};
use muster_api::{Permissions, WorkerChoice};

#[derive(Args)]
pub struct Worker {
    /// The agent, from `muster agent list`
    #[arg(long)]
    agent: Option<String>,
    /// The model, from `muster agent models`
    #[arg(long)]
    model: Option<String>,
    /// The level of effort, from `muster agent models`
    #[arg(long)]
    effort: Option<String>,
    /// What it may do without asking: nothing, edit its worktree (the default), or anything inside the sandbox
    #[arg(long)]
    permissions: Option<Leave>,
}

#[derive(Args)]
pub struct TaskWorker {
    #[command(flatten)]
    worker: Worker,
    /// Have the agent propose a plan, and edit nothing until you approve it
    #[arg(long)]
    plan_first: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Leave {
    Ask,
    Edits,
    All,
}

impl From<Worker> for WorkerChoice {
    fn from(Worker { agent, model, effort, permissions }: Worker) -> Self {
        let permissions = permissions.map(|leave| match leave {
            Leave::Ask => Permissions::Ask,
            Leave::Edits => Permissions::Edits,
            Leave::All => Permissions::All,
        });
        Self { agent, model, effort, permissions, plan_first: None }
    }
}

impl From<TaskWorker> for WorkerChoice {
    fn from(TaskWorker { worker, plan_first }: TaskWorker) -> Self {
        Self { plan_first: plan_first.then_some(true), ..worker.into() }
    }
}
