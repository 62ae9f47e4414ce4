//! Routes of a team at work: its desks, goals and messages.

use axum::routing::{delete, get, post};
use muster_api::{
    DeskCommand, Goal, GoalCommand, LogPage, LogQuery, Member, Message, MessageQuery, NewGoal, NewMessage,
    NewTeam,
};
use muster_domain::{GoalId, MessageId, ProjectId};
use serde_json::Value;

use super::Routes;
use crate::extract::{Body, Call, InProject, Path, Query};
use crate::reply::{Listed, Reply, done, list, one};

pub fn routes() -> Routes {
    Routes::new()
        .route("/team", post(add_team))
        .route("/prompts", get(prompts))
        .route("/members/{name}/actions", post(act_on_desk))
        .route("/members/{name}/log", get(desk_log))
        .route("/goals", get(goals).post(ask))
        .route("/goals/{id}", get(goal))
        .route("/goals/{id}/actions", post(act_on_goal))
        .route("/goals/{id}/wait", get(wait))
        .route("/messages", get(messages).post(send))
        .route("/questions/{id}", delete(dismiss))
}

async fn add_team(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(team): Body<NewTeam>,
) -> Listed {
    list("members", engine.add_team(&caller, project, team).await)
}

async fn prompts(Call(engine, caller): Call, InProject(project): InProject) -> Listed {
    list("prompts", engine.prompt_files(&caller, project).await)
}

async fn act_on_desk(
    Call(engine, caller): Call,
    Path((project, name)): Path<(ProjectId, String)>,
    Body(command): Body<DeskCommand>,
) -> Reply<Member> {
    one(engine.act_on_desk(&caller, project, &name, command).await)
}

async fn desk_log(
    Call(engine, caller): Call,
    Path((project, name)): Path<(ProjectId, String)>,
    Query(query): Query<LogQuery>,
) -> Reply<LogPage> {
    one(engine.desk_log(&caller, project, &name, query).await)
}

async fn goals(Call(engine, caller): Call, InProject(project): InProject) -> Listed {
    list("goals", engine.goals(&caller, project).await)
}

async fn ask(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(new): Body<NewGoal>,
) -> Reply<Goal> {
    one(engine.ask(&caller, project, new).await)
}

async fn goal(Call(engine, caller): Call, Path((project, id)): Path<(ProjectId, GoalId)>) -> Reply<Goal> {
    one(engine.goal(&caller, project, id).await)
}

async fn act_on_goal(
    Call(engine, caller): Call,
    Path((project, id)): Path<(ProjectId, GoalId)>,
    Body(command): Body<GoalCommand>,
) -> Reply<Goal> {
    one(engine.act_on_goal(&caller, project, id, command).await)
}

async fn wait(Call(engine, caller): Call, Path((project, id)): Path<(ProjectId, GoalId)>) -> Reply<Goal> {
    one(engine.wait_for_goal(&caller, project, id).await)
}

async fn messages(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Query(query): Query<MessageQuery>,
) -> Listed {
    list("messages", engine.messages(&caller, project, query).await)
}

async fn send(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(new): Body<NewMessage>,
) -> Reply<Message> {
    one(engine.send(&caller, project, new).await)
}

async fn dismiss(
    Call(engine, caller): Call,
    Path((project, id)): Path<(ProjectId, MessageId)>,
) -> Reply<Value> {
    done(engine.dismiss_question(&caller, project, id).await)
}
