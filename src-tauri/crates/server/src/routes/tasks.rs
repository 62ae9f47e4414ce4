//! Routes of tasks and their agents.

use aide::axum::routing::{get_with, post_with};
use muster_api::{
    Board, BoardExport, BoardQuery, LogPage, LogQuery, Move, NewSuccessor, NewTask, OutlineQuery,
    SearchQuery, Task, TaskCommand, TaskDetail, TaskEdit, TaskQuery,
};
use muster_domain::lifecycle::Column;
use muster_engine::actions::{export, successor, target_fix, tasks, waiting};
use muster_engine::board::{adding, cards, editing, pages, search};
use muster_engine::project::branches;
use muster_engine::turns::logs;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Item, PROJECT, Routes, TASK, about};
use crate::extract::{Body, Call, InProject, OnTask, Path, Query};
use crate::lists::{BriefList, EventList, HitList, TaskList};
use crate::reply::{Reply, list, one};

pub fn routes() -> Routes {
    let of_one = Routes::new()
        .api_route("/", get_with(show, about("The task in full")).patch_with(edit, about("Changes the task")))
        .api_route("/actions", post_with(act, about("Starts, stops, reviews, merges or otherwise acts on the task")))
        .api_route("/moves/{id}", get_with(check_move, about("The action that would move the card to this column, or the reason why none can")))
        .api_route("/successors", post_with(succeed, about("Adds a follow-up or a revert, as a new task")))
        .api_route("/target-fix", post_with(fix_target, about("Adds a task that fixes the checks which fail on the target too, unless there is one")))
        .api_route("/wait", get_with(wait, about("Answers once the task's agent, setup, checks and merge are over, or its agent asks for permission or goes silent")))
        .api_route("/timeline", get_with(timeline, about("The task's events, oldest first")))
        .api_route("/log", get_with(log, about("A page of the log of its owner or of a reviewer")));
    let of_all = Routes::new()
        .api_route(
            "/tasks",
            get_with(tasks, about("The board's tasks, in order")).post_with(add, about("Adds a task")),
        )
        .api_route(
            "/board",
            get_with(board, about("The first tasks of each column that pass a filter, and how many do")),
        )
        .api_route("/outline", get_with(outline, about("Every task in brief, deleted ones too")))
        .api_route("/search", get_with(search, about("Searches tasks and comments: 200 hits at most")))
        .api_route("/export", get_with(export, about("The whole board")));
    Routes::new().nest(PROJECT, of_all).nest(TASK, of_one)
}

async fn check_move(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(column): Path<Item<Column>>,
) -> Reply<Move> {
    one(cards::check_move(&engine, &caller, &task, column.id).await)
}

async fn board(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Query(query): Query<BoardQuery>,
) -> Reply<Board> {
    one(pages::read(&engine, &caller, project, &query).await)
}

async fn outline(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Query(query): Query<OutlineQuery>,
) -> Reply<BriefList> {
    list(pages::outline(&engine, &caller, project, &query).await)
}

async fn search(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Query(query): Query<SearchQuery>,
) -> Reply<HitList> {
    list(search::search(&engine, &caller, project, &query).await)
}

async fn export(Call(engine, caller): Call, InProject(project): InProject) -> Reply<BoardExport> {
    one(export::board(&engine, &caller, project).await)
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(inline)]
#[serde(default)]
struct Freshness {
    /// Whether to check for merge conflicts before answering.
    fresh: bool,
}

async fn tasks(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Query(which): Query<TaskQuery>,
) -> Reply<TaskList> {
    if which.fresh {
        branches::forecast(&engine, &caller, project).await?;
    }
    list(cards::list(&engine, &caller, project, &which).await)
}

async fn add(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(new): Body<NewTask>,
) -> Reply<Task> {
    one(adding::add_task(&engine, &caller, project, new).await)
}

async fn show(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(which): Query<Freshness>,
) -> Reply<TaskDetail> {
    if which.fresh {
        branches::forecast(&engine, &caller, task.project).await?;
    }
    one(cards::detail(&engine, &caller, &task).await)
}

async fn edit(Call(engine, caller): Call, OnTask(task): OnTask, Body(edit): Body<TaskEdit>) -> Reply<Task> {
    one(editing::edit_task(&engine, &caller, &task, edit).await)
}

async fn act(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(command): Body<TaskCommand>,
) -> Reply<Task> {
    one(tasks::act(&engine, &caller, &task, command).await)
}

async fn succeed(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(new): Body<NewSuccessor>,
) -> Reply<Task> {
    one(successor::add(&engine, &caller, &task, new).await)
}

async fn fix_target(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<Task> {
    one(target_fix::add(&engine, &caller, &task).await)
}

async fn wait(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<Task> {
    one(waiting::for_task(&engine, &caller, &task).await)
}

async fn timeline(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<EventList> {
    list(cards::timeline(&engine, &caller, &task).await)
}

async fn log(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(query): Query<LogQuery>,
) -> Reply<LogPage> {
    one(logs::read_task(&engine, &caller, &task, query).await)
}
