//! Routes of projects and their teams.

use std::path::PathBuf;

use aide::axum::routing::{delete_with, get_with, post_with};
use muster_api::{
    Connection, Member, MemberEdit, NewMcpToken, NewMember, NewProject, Project, Relocation, UsageReport,
};
use muster_engine::actions::{connections, demo, departure, projects};
use muster_engine::project::{branches, lookup, roster};
use muster_engine::team::members;
use muster_engine::turns::{permission, spending};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Item, Named, PROJECT, Routes, about};
use crate::extract::{Body, Call, InProject, Path, Query};
use crate::lists::{BranchList, MemberList, ProjectList, RuleList};
use crate::reply::{Done, Reply, done, list, one};

pub fn routes() -> Routes {
    let of_one = Routes::new()
        .api_route("/", delete_with(remove, about("Takes the project off the list")))
        .api_route(
            "/relocate",
            post_with(relocate, about("Points the project at its repository's new place")),
        )
        .api_route("/branches", get_with(branches, about("The local branches, by name")))
        .api_route(
            "/members",
            get_with(members, about("The team")).post_with(add_member, about("Adds a member")),
        )
        .api_route(
            "/members/{name}",
            delete_with(remove_member, about("Removes a member"))
                .patch_with(edit_member, about("Changes a member")),
        )
        .api_route("/rules", get_with(rules, about("The remembered permissions")))
        .api_route("/rules/{id}", delete_with(remove_rule, about("Forgets a permission")))
        .api_route("/usage", get_with(usage, about("What the agents have used and cost")))
        .api_route(
            "/mcp-tokens",
            post_with(admit, about("A connection to `/mcp`, valid until the engine stops")),
        );
    Routes::new()
        .api_route("/demo", post_with(demo, about("The demo's project, made on first use")))
        .api_route(
            "/projects",
            get_with(projects, about("The projects"))
                .post_with(add, about("Adds a project. Adding one again returns it")),
        )
        .api_route(
            "/projects/locate",
            get_with(locate, about("The project that holds this folder, or whose task's worktree does")),
        )
        .nest(PROJECT, of_one)
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct Folder {
    path: PathBuf,
}

async fn demo(Call(engine, caller): Call) -> Reply<Project> {
    one(demo::set_up(&engine, &caller).await)
}

async fn projects(Call(engine, caller): Call) -> Reply<ProjectList> {
    list(lookup::projects(&engine, &caller).await)
}

async fn add(Call(engine, caller): Call, Body(new): Body<NewProject>) -> Reply<Project> {
    one(projects::add(&engine, &caller, new).await)
}

async fn locate(Call(engine, caller): Call, Query(Folder { path }): Query<Folder>) -> Reply<Project> {
    one(projects::locate(&engine, &caller, &path).await)
}

async fn relocate(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(to): Body<Relocation>,
) -> Reply<Project> {
    one(departure::relocate_project(&engine, &caller, project, to).await)
}

async fn remove(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Done> {
    done(departure::remove_project(&engine, &caller, project).await)
}

async fn branches(Call(engine, caller): Call, InProject(project): InProject) -> Reply<BranchList> {
    list(branches::list(&engine, &caller, project).await)
}

async fn members(Call(engine, caller): Call, InProject(project): InProject) -> Reply<MemberList> {
    list(roster::with_desks(&engine, &caller, project).await)
}

async fn add_member(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(new): Body<NewMember>,
) -> Reply<Member> {
    one(members::add(&engine, &caller, project, new).await)
}

async fn remove_member(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(Named { name }): Path<Named>,
) -> Reply<Done> {
    done(members::remove(&engine, &caller, project, &name).await)
}

async fn edit_member(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(Named { name }): Path<Named>,
    Body(edit): Body<MemberEdit>,
) -> Reply<Member> {
    one(members::edit(&engine, &caller, project, &name, edit).await)
}

async fn rules(Call(engine, caller): Call, InProject(project): InProject) -> Reply<RuleList> {
    list(permission::rules(&engine, &caller, project).await)
}

async fn remove_rule(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(Item { id }): Path<Item<u32>>,
) -> Reply<Done> {
    done(permission::remove_rule(&engine, &caller, project, id).await)
}

async fn usage(Call(engine, caller): Call, InProject(project): InProject) -> Reply<UsageReport> {
    one(spending::usage(&engine, &caller, project).await)
}

async fn admit(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(request): Body<NewMcpToken>,
) -> Reply<Connection> {
    one(connections::admit(&engine, &caller, project, request).await)
}
