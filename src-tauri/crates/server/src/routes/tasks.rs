//! Routes of tasks and their agents.

use axum::routing::{get, post};
use muster_api::{
    BoardExport, LogPage, LogQuery, NewSuccessor, NewTask, Task, TaskCommand, TaskDetail, TaskEdit,
};
use serde::Deserialize;

use super::{PROJECT, Routes, TASK};
use crate::extract::{Body, Call, InProject, OnTask, Query};
use crate::reply::{Listed, Reply, list, one};

pub fn routes() -> Routes {
    let of_one = Routes::new()
        .route("/", get(show).patch(edit))
        .route("/actions", post(act))
        .route("/successors", post(succeed))
        .route("/wait", get(wait))
        .route("/timeline", get(timeline))
        .route("/log", get(log));
    let of_all = Routes::new()
        .route("/tasks", get(tasks).post(add))
        .route("/search", get(search))
        .route("/export", get(export));
    Routes::new().nest(PROJECT, of_all).nest(TASK, of_one)
}

#[derive(Deserialize)]
struct Search {
    q: String,
}

async fn search(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Query(Search { q }): Query<Search>,
) -> Listed {
    list("hits", engine.search(&caller, project, &q).await)
}

async fn export(Call(engine, caller): Call, InProject(project): InProject) -> Reply<BoardExport> {
    one(engine.export(&caller, project).await)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Which {
    deleted: bool,
    /// Looks for conflicts first.
    fresh: bool,
}

async fn tasks(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Query(which): Query<Which>,
) -> Listed {
    if which.fresh {
        engine.forecast(&caller, project).await?;
    }
    list("tasks", engine.tasks(&caller, project, which.deleted).await)
}

async fn add(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(new): Body<NewTask>,
) -> Reply<Task> {
    one(engine.add_task(&caller, project, new).await)
}

async fn show(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(which): Query<Which>,
) -> Reply<TaskDetail> {
    if which.fresh {
        engine.forecast(&caller, task.project).await?;
    }
    one(engine.task_detail(&caller, &task).await)
}

async fn edit(Call(engine, caller): Call, OnTask(task): OnTask, Body(edit): Body<TaskEdit>) -> Reply<Task> {
    one(engine.edit_task(&caller, &task, edit).await)
}

async fn act(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(command): Body<TaskCommand>,
) -> Reply<Task> {
    one(engine.act(&caller, &task, command).await)
}

async fn succeed(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(new): Body<NewSuccessor>,
) -> Reply<Task> {
    one(engine.add_successor(&caller, &task, new).await)
}

async fn wait(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<Task> {
    one(engine.wait(&caller, &task).await)
}

async fn timeline(Call(engine, caller): Call, OnTask(task): OnTask) -> Listed {
    list("events", engine.timeline(&caller, &task).await)
}

async fn log(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(query): Query<LogQuery>,
) -> Reply<LogPage> {
    one(engine.log(&caller, &task, query).await)
}
