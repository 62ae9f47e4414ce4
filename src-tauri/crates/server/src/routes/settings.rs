//! Routes of a project's settings, its remote and its disk.

use axum::routing::{delete, get, post};
use muster_api::{DiskUse, Reclaimable, Remote, SaveSettings, Settings, Trust};

use super::{Item, Routes};
use crate::extract::{Body, Call, InProject, Path};
use crate::reply::{Reply, one};

pub fn routes() -> Routes {
    Routes::new()
        .route("/settings", get(settings).put(save))
        .route("/trust", post(trust))
        .route("/remote", get(remote))
        .route("/remote/sync", post(sync))
        .route("/remote/push", post(push))
        .route("/disk", get(disk))
        .route("/disk/{id}", delete(reclaim))
}

async fn settings(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Settings> {
    one(engine.settings(&caller, project).await)
}

async fn save(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(save): Body<SaveSettings>,
) -> Reply<Settings> {
    one(engine.save_settings(&caller, project, save).await)
}

async fn trust(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(trust): Body<Trust>,
) -> Reply<Settings> {
    one(engine.trust(&caller, project, trust).await)
}

async fn remote(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Remote> {
    one(engine.remote(&caller, project).await)
}

async fn sync(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Remote> {
    one(engine.sync(&caller, project).await)
}

async fn push(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Remote> {
    one(engine.push_target(&caller, project).await)
}

async fn disk(Call(engine, caller): Call, InProject(project): InProject) -> Reply<DiskUse> {
    one(engine.disk_use(&caller, project).await)
}

async fn reclaim(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(what): Path<Item<Reclaimable>>,
) -> Reply<DiskUse> {
    one(engine.reclaim(&caller, project, what.id).await)
}
