//! The flags that say how an agent is run, for a task or for a member.

use clap::{Args, ValueEnum};
use muster_api::{Permissions, PermissionsChoice, WorkerChoice};

#[derive(Args)]
pub struct Program {
    /// The agent, from `muster agent list`
    #[arg(long)]
    pub agent: Option<String>,
    /// The model, from `muster agent models`
    #[arg(long)]
    pub model: Option<String>,
    /// The level of effort, from `muster agent models`
    #[arg(long)]
    pub effort: Option<String>,
}

#[derive(Args)]
pub struct Worker {
    #[command(flatten)]
    pub program: Program,
    /// What it may do without asking: nothing; edit its worktree and run commands in the sandbox (the default); or anything inside the sandbox
    #[arg(long)]
    permissions: Option<Level>,
    /// Where it runs: a runner from `muster runner list`, or `local`
    #[arg(long, value_name = "NAME")]
    pub runner: Option<String>,
}

#[derive(Args)]
pub struct TaskWorker {
    #[command(flatten)]
    program: Program,
    /// What it may do without asking: nothing; edit its worktree and run commands in the sandbox; anything inside the sandbox; or what its owner may (the default)
    #[arg(long)]
    permissions: Option<TaskLevel>,
    /// Where its agent and its commands run: a runner from `muster runner list`, or `local`; by default where its owner runs
    #[arg(long, value_name = "NAME")]
    runner: Option<String>,
    /// Have the agent propose a plan, and edit nothing until you approve it
    #[arg(long)]
    plan_first: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Ask,
    Edits,
    All,
}

#[derive(Clone, Copy, ValueEnum)]
enum TaskLevel {
    Ask,
    Edits,
    All,
    // An empty value means `inherit`, just as it clears a task's other settings.
    #[value(alias = "")]
    Inherit,
}

impl Worker {
    pub fn permissions(&self) -> Option<Permissions> {
        self.permissions.map(|level| match level {
            Level::Ask => Permissions::Ask,
            Level::Edits => Permissions::Edits,
            Level::All => Permissions::All,
        })
    }
}

impl From<TaskWorker> for WorkerChoice {
    fn from(TaskWorker { program, permissions, runner, plan_first }: TaskWorker) -> Self {
        let Program { agent, model, effort } = program;
        let permissions = permissions.map(|level| match level {
            TaskLevel::Ask => PermissionsChoice::Ask,
            TaskLevel::Edits => PermissionsChoice::Edits,
            TaskLevel::All => PermissionsChoice::All,
            TaskLevel::Inherit => PermissionsChoice::Inherit,
        });
        Self { agent, model, effort, runner, permissions, plan_first: plan_first.then_some(true) }
    }
}
