//! Routes of the workflows and their runs.

use axum::routing::{get, post, put};
use muster_api::{LogPage, LogQuery, NewRun, RunCommand, Waive, WorkflowRun};
use muster_domain::{ProjectId, RunId};
use serde_json::{Value, json};

use super::Routes;
use crate::extract::{Body, Call, InProject, OnTask, Path, Query};
use crate::reply::{Listed, Reply, list, one};

type OfRun = Path<(ProjectId, RunId)>;

pub fn of_a_project() -> Routes {
    Routes::new()
        .route("/workflows", get(workflows))
        .route("/ledger", get(ledger))
        .route("/runs", get(runs))
        .route("/runs/{id}", get(run))
        .route("/runs/{id}/actions", post(act))
        .route("/runs/{id}/wait", get(wait))
        .route("/runs/{id}/report", get(report))
        .route("/runs/{id}/steps/{key}/log", get(step_log))
}

pub fn of_a_task() -> Routes {
    Routes::new()
        .route("/workflows", get(workflows_for))
        .route("/workflows/waiver", put(waive))
        .route("/runs", get(runs_of).post(start))
        .route("/findings", get(findings))
}

async fn workflows(Call(engine, caller): Call, InProject(project): InProject) -> Listed {
    list("workflows", engine.workflows(&caller, project).await)
}

async fn ledger(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Value> {
    one(engine.ledger(&caller, project).await.map(|markdown| json!({ "markdown": markdown })))
}

async fn runs(Call(engine, caller): Call, InProject(project): InProject) -> Listed {
    list("runs", engine.runs(&caller, project).await)
}

async fn run(Call(engine, caller): Call, Path((project, id)): OfRun) -> Reply<WorkflowRun> {
    one(engine.run(&caller, project, id).await)
}

async fn act(
    Call(engine, caller): Call,
    Path((project, id)): OfRun,
    Body(command): Body<RunCommand>,
) -> Reply<WorkflowRun> {
    one(engine.act_on_run(&caller, project, id, command).await)
}

async fn wait(Call(engine, caller): Call, Path((project, id)): OfRun) -> Reply<WorkflowRun> {
    one(engine.wait_for_run(&caller, project, id).await)
}

async fn report(Call(engine, caller): Call, Path((project, id)): OfRun) -> Reply<Value> {
    one(engine.run_report(&caller, project, id).await.map(|markdown| json!({ "markdown": markdown })))
}

async fn step_log(
    Call(engine, caller): Call,
    Path((project, id, key)): Path<(ProjectId, RunId, String)>,
    Query(query): Query<LogQuery>,
) -> Reply<LogPage> {
    one(engine.step_log(&caller, project, (id, &key), query).await)
}

async fn workflows_for(Call(engine, caller): Call, OnTask(task): OnTask) -> Listed {
    list("workflows", engine.workflows_for(&caller, &task).await)
}

async fn waive(Call(engine, caller): Call, OnTask(task): OnTask, Body(waive): Body<Waive>) -> Listed {
    list("workflows", engine.waive_workflows(&caller, &task, waive).await)
}

async fn runs_of(Call(engine, caller): Call, OnTask(task): OnTask) -> Listed {
    list("runs", engine.runs_of(&caller, &task).await)
}

async fn start(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(new): Body<NewRun>,
) -> Reply<WorkflowRun> {
    one(engine.start_run(&caller, &task, new).await)
}

async fn findings(Call(engine, caller): Call, OnTask(task): OnTask) -> Listed {
    list("findings", engine.placed_findings(&caller, &task).await)
}
