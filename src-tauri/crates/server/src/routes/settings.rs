//! Routes of a project's settings, its remote and its disk.

use aide::axum::routing::{delete_with, get_with, post_with};
use muster_api::{DiskUse, Reclaimable, Remote, SaveSettings, Settings, Trust};
use muster_engine::actions::{disk, settings};
use muster_engine::merge::remote;

use super::{Item, Routes, about};
use crate::extract::{Body, Call, InProject, Path};
use crate::reply::{Reply, one};

pub fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/settings",
            get_with(settings, about("The settings of `muster.toml`"))
                .put_with(save, about("Writes the settings to `muster.toml`")),
        )
        .api_route("/trust", post_with(trust, about("Trusts the project's commands")))
        .api_route(
            "/remote",
            get_with(remote, about("How the target stands against its remote. Uses no network")),
        )
        .api_route(
            "/remote/sync",
            post_with(sync, about("Fetches the remote, and brings the target up to date")),
        )
        .api_route(
            "/remote/replay",
            post_with(replay, about("Syncs, and replays unpushed merges if it has to")),
        )
        .api_route("/remote/push", post_with(push, about("Pushes the target")))
        .api_route(
            "/disk",
            get_with(disk, about("The disk space that the project's worktrees, checks and trash use")),
        )
        .api_route("/disk/{id}", delete_with(reclaim, about("Empties the check worktrees or the trash")))
}

async fn settings(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Settings> {
    one(settings::read(&engine, &caller, project).await)
}

async fn save(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(save): Body<SaveSettings>,
) -> Reply<Settings> {
    one(settings::save(&engine, &caller, project, save).await)
}

async fn trust(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(trust): Body<Trust>,
) -> Reply<Settings> {
    one(settings::trust(&engine, &caller, project, trust).await)
}

async fn remote(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Remote> {
    one(remote::status(&engine, &caller, project).await)
}

async fn sync(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Remote> {
    one(remote::sync(&engine, &caller, project, false).await)
}

async fn replay(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Remote> {
    one(remote::sync(&engine, &caller, project, true).await)
}

async fn push(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Remote> {
    one(remote::push(&engine, &caller, project).await)
}

async fn disk(Call(engine, caller): Call, InProject(project): InProject) -> Reply<DiskUse> {
    one(disk::measure(&engine, &caller, project).await)
}

async fn reclaim(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(what): Path<Item<Reclaimable>>,
) -> Reply<DiskUse> {
    one(disk::reclaim(&engine, &caller, project, what.id).await)
}
