//! Routes of one task's jobs, its evidence, its audit and what its merge would commit.

use aide::axum::routing::{get_with, put_with};
use muster_api::{Audit, Evidence, Experiment, JobOutput, MergePreview, MergePreviewQuery, Waive};
use muster_engine::evidence::showing;
use muster_engine::exec::jobs;
use muster_engine::merge::message;
use muster_engine::review::waivers;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Item, Routes, about};
use crate::extract::{Body, Call, OnTask, Path, Query};
use crate::lists::JobList;
use crate::reply::{Reply, list, one};

pub fn routes() -> Routes {
    Routes::new()
        .api_route("/jobs", get_with(jobs, about("The newest job of each name and place")))
        .api_route("/jobs/{id}/output", get_with(output, about("A job's output, from an offset")))
        .api_route(
            "/evidence",
            get_with(evidence, about("Which hunks the tests would miss, and what the tests prove")),
        )
        .api_route(
            "/experiments/{id}",
            get_with(experiment, about("One experiment of the evidence, with its output")),
        )
        .api_route("/audit", get_with(audit, about("The audit of the newest revision")))
        .api_route(
            "/merge-preview",
            get_with(
                merge_preview,
                about("The default message, the author, and the commits that `rebase` keeps"),
            ),
        )
        .api_route(
            "/waivers/{id}",
            put_with(waive, about("Waives an audit finding"))
                .delete_with(withdraw, about("Withdraws a waiver")),
        )
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Offset {
    #[serde(default)]
    pub after: u64,
}

async fn jobs(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<JobList> {
    list(jobs::list(&engine, &caller, &task).await)
}

async fn output(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(job): Path<Item<u32>>,
    Query(Offset { after }): Query<Offset>,
) -> Reply<JobOutput> {
    one(jobs::output(&engine, &caller, &task, job.id, after).await)
}

async fn evidence(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<Evidence> {
    one(showing::show(&engine, &caller, &task).await)
}

async fn experiment(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(item): Path<Item<u32>>,
) -> Reply<Experiment> {
    one(showing::experiment(&engine, &caller, &task, item.id).await)
}

async fn audit(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<Audit> {
    one(waivers::show_audit(&engine, &caller, &task).await)
}

async fn merge_preview(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(query): Query<MergePreviewQuery>,
) -> Reply<MergePreview> {
    one(message::preview(&engine, &caller, &task, query).await)
}

async fn waive(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(finding): Path<Item<String>>,
    Body(waive): Body<Waive>,
) -> Reply<Audit> {
    one(waivers::waive(&engine, &caller, &task, &finding.id, Some(waive)).await)
}

async fn withdraw(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(finding): Path<Item<String>>,
) -> Reply<Audit> {
    one(waivers::waive(&engine, &caller, &task, &finding.id, None).await)
}
