//! Routes for running a project's setup and checks on its target.

use aide::axum::routing::{get_with, post_with};
use muster_api::{JobOutput, NewTargetCheck, Settings, TargetCheck};
use muster_engine::actions::target_check;
use schemars::JsonSchema;
use serde::Serialize;

use super::gates::Offset;
use super::{Item, Routes, about};
use crate::extract::{Body, Call, InProject, Path, Query};
use crate::reply::{Reply, one};

pub fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/check",
            get_with(read, about("The newest check of the target, or `null`"))
                .post_with(start, about("Starts a check of the target, or joins the one that is running")),
        )
        .api_route(
            "/check/stop",
            post_with(stop, about("Stops it, and answers once its processes have gone")),
        )
        .api_route("/check/save", post_with(save, about("Saves the suggested commands that passed")))
        .api_route("/check/jobs/{id}/output", get_with(output, about("A job's output, from an offset")))
}

#[derive(Serialize, JsonSchema)]
struct NewestCheck {
    check: Option<TargetCheck>,
}

fn newest(result: muster_engine::Result<Option<TargetCheck>>) -> Reply<NewestCheck> {
    one(result.map(|check| NewestCheck { check }))
}

async fn read(Call(engine, caller): Call, InProject(project): InProject) -> Reply<NewestCheck> {
    newest(target_check::read(&engine, &caller, project).await)
}

async fn start(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(new): Body<NewTargetCheck>,
) -> Reply<NewestCheck> {
    newest(target_check::start(&engine, &caller, project, new).await)
}

async fn stop(Call(engine, caller): Call, InProject(project): InProject) -> Reply<NewestCheck> {
    newest(target_check::stop(&engine, &caller, project).await)
}

async fn save(Call(engine, caller): Call, InProject(project): InProject) -> Reply<Settings> {
    one(target_check::save_passed(&engine, &caller, project).await)
}

async fn output(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(job): Path<Item<u32>>,
    Query(Offset { after }): Query<Offset>,
) -> Reply<JobOutput> {
    one(target_check::output(&engine, &caller, project, job.id, after).await)
}
