//! Routes of projects and their teams.

use std::path::PathBuf;

use axum::routing::{delete, get, post};
use muster_api::{
    Connection, Member, MemberEdit, NewMcpToken, NewMember, NewProject, Project, Relocation, UsageReport,
};
use muster_domain::ProjectId;
use serde::Deserialize;
use serde_json::Value;

use super::{PROJECT, Routes};
use crate::extract::{Body, Call, InProject, Path, Query};
use crate::reply::{Listed, Reply, done, list, one};

pub fn routes() -> Routes {
    let of_one = Routes::new()
        .route("/", delete(remove))
        .route("/relocate", post(relocate))
        .route("/branches", get(branches))
        .route("/members", get(members).post(add_member))
        .route("/members/{name}", delete(remove_member).patch(edit_member))
        .route("/rules", get(rules))
        .route("/rules/{id}", delete(remove_rule))
        .route("/usage", get(usage))
        .route("/mcp-tokens", post(admit));
    Routes::new()
        .route("/demo", post(demo))
        .route("/projects", get(projects).post(add))
        .route("/projects/locate", get(locate))
        .nest(PROJECT, of_one)
}

#[derive(Deserialize)]
struct Folder {
    path: PathBuf,
}

async fn demo(Call(engine, caller): Call) -> Reply<Project> {
    one(engine.demo(&caller).await)
}

async fn projects(Call(engine, caller): Call) -> Listed {
    list("projects", engine.projects(&caller).await)
}

async fn add(Call(engine, caller): Call, Body(new): Body<NewProject>) -> Reply<Project> {
    one(engine.add_project(&caller, new).await)
}

async fn locate(Call(engine, caller): Call, Query(Folder { path }): Query<Folder>) -> Reply<Project> {
    one(engine.locate_project(&caller, &path).await)
}

async fn relocate(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(to): Body<Relocation>,
) -> Reply<Project> {
    one(engine.relocate_project(&caller, project, to).await)
}

async fn remove(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Value> {
    done(engine.remove_project(&caller, project).await)
}

async fn branches(Call(engine, caller): Call, InProject(project): InProject) -> Listed {
    list("branches", engine.branches(&caller, project).await)
}

async fn members(Call(engine, caller): Call, InProject(project): InProject) -> Listed {
    list("members", engine.members(&caller, project).await)
}

async fn add_member(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(new): Body<NewMember>,
) -> Reply<Member> {
    one(engine.add_member(&caller, project, new).await)
}

async fn remove_member(
    Call(engine, caller): Call,
    Path((project, name)): Path<(u32, String)>,
) -> Reply<Value> {
    done(engine.remove_member(&caller, ProjectId(project), &name).await)
}

async fn edit_member(
    Call(engine, caller): Call,
    Path((project, name)): Path<(u32, String)>,
    Body(edit): Body<MemberEdit>,
) -> Reply<Member> {
    one(engine.edit_member(&caller, ProjectId(project), &name, edit).await)
}

async fn rules(Call(engine, caller): Call, InProject(project): InProject) -> Listed {
    list("rules", engine.rules(&caller, project).await)
}

async fn remove_rule(Call(engine, caller): Call, Path((project, id)): Path<(u32, u32)>) -> Reply<Value> {
    done(engine.remove_rule(&caller, ProjectId(project), id).await)
}

async fn usage(Call(engine, caller): Call, InProject(project): InProject) -> Reply<UsageReport> {
    one(engine.usage(&caller, project).await)
}

async fn admit(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(request): Body<NewMcpToken>,
) -> Reply<Connection> {
    one(engine.admit(&caller, project, request).await)
}
