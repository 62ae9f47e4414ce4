//! Routes of the workflows and their runs.

use aide::axum::routing::{get_with, post_with, put_with};
use muster_api::{LogPage, LogQuery, NewRun, RunCommand, Waive, WorkflowRun};
use muster_domain::RunId;
use muster_engine::actions::{waiting, workflow_commands};
use muster_engine::ledger::{artifacts, required, runs};
use muster_engine::turns::logs;
use muster_engine::workflow::findings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Item, Routes, about};
use crate::extract::{Body, Call, InProject, OnTask, Path, Query};
use crate::lists::{FindingList, RunList, WorkflowList};
use crate::reply::{Reply, list, one};

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct StepOfRun {
    id: RunId,
    key: String,
}

#[derive(Serialize, JsonSchema)]
struct Markdown {
    markdown: String,
}

pub fn of_a_project() -> Routes {
    Routes::new()
        .api_route("/workflows", get_with(workflows, about("The workflows")))
        .api_route("/ledger", get_with(ledger, about("A table of all runs")))
        .api_route("/runs", get_with(runs, about("The project's workflow runs")))
        .api_route("/runs/{id}", get_with(run, about("One workflow run")))
        .api_route("/runs/{id}/actions", post_with(act, about("Acts on a run or on one of its findings")))
        .api_route(
            "/runs/{id}/wait",
            get_with(wait, about("Answers once the run has an outcome, or an agent asks for permission")),
        )
        .api_route("/runs/{id}/report", get_with(report, about("The run's report")))
        .api_route("/runs/{id}/steps/{key}/log", get_with(step_log, about("A page of a step's log")))
}

pub fn of_a_task() -> Routes {
    Routes::new()
        .api_route(
            "/workflows",
            get_with(workflows_for, about("The workflows, each with its `requirement` for this task")),
        )
        .api_route("/workflows/waiver", put_with(waive, about("Waives the workflows that the task requires")))
        .api_route(
            "/runs",
            get_with(runs_of, about("The task's workflow runs")).post_with(start, about("Starts a workflow")),
        )
        .api_route("/findings", get_with(findings, about("The findings of each workflow's latest run")))
}

async fn workflows(Call(engine, caller): Call, InProject(project): InProject) -> Reply<WorkflowList> {
    list(required::list(&engine, &caller, project).await)
}

async fn ledger(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Markdown> {
    one(artifacts::table(&engine, &caller, project).await.map(|markdown| Markdown { markdown }))
}

async fn runs(Call(engine, caller): Call, InProject(project): InProject) -> Reply<RunList> {
    list(runs::list(&engine, &caller, project).await)
}

async fn run(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(Item { id }): Path<Item<RunId>>,
) -> Reply<WorkflowRun> {
    one(runs::show(&engine, &caller, project, id).await)
}

async fn act(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(Item { id }): Path<Item<RunId>>,
    Body(command): Body<RunCommand>,
) -> Reply<WorkflowRun> {
    one(workflow_commands::act(&engine, &caller, project, id, command).await)
}

async fn wait(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(Item { id }): Path<Item<RunId>>,
) -> Reply<WorkflowRun> {
    one(waiting::for_run(&engine, &caller, project, id).await)
}

async fn report(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(Item { id }): Path<Item<RunId>>,
) -> Reply<Markdown> {
    one(artifacts::run_report(&engine, &caller, project, id).await.map(|markdown| Markdown { markdown }))
}

async fn step_log(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(StepOfRun { id, key }): Path<StepOfRun>,
    Query(query): Query<LogQuery>,
) -> Reply<LogPage> {
    one(logs::read_step(&engine, &caller, project, (id, &key), query).await)
}

async fn workflows_for(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<WorkflowList> {
    list(required::list_for_task(&engine, &caller, &task).await)
}

async fn waive(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(waive): Body<Waive>,
) -> Reply<WorkflowList> {
    list(required::waive(&engine, &caller, &task, waive).await)
}

async fn runs_of(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<RunList> {
    list(runs::of_task(&engine, &caller, &task).await)
}

async fn start(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(new): Body<NewRun>,
) -> Reply<WorkflowRun> {
    one(workflow_commands::start(&engine, &caller, &task, new).await)
}

async fn findings(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<FindingList> {
    list(findings::placed(&engine, &caller, &task).await)
}
