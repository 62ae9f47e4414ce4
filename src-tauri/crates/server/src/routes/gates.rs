//! Routes of one task's jobs and audit.

use axum::routing::{get, put};
use muster_api::{Audit, JobOutput, Waive};
use serde::Deserialize;

use super::{Item, Routes};
use crate::extract::{Body, Call, OnTask, Path, Query};
use crate::reply::{Listed, Reply, list, one};

pub fn routes() -> Routes {
    Routes::new()
        .route("/jobs", get(jobs))
        .route("/jobs/{id}/output", get(output))
        .route("/audit", get(audit))
        .route("/waivers/{id}", put(waive).delete(withdraw))
}

#[derive(Deserialize)]
struct Offset {
    #[serde(default)]
    after: u64,
}

async fn jobs(Call(engine, caller): Call, OnTask(task): OnTask) -> Listed {
    list("jobs", engine.jobs(&caller, &task).await)
}

async fn output(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(job): Path<Item<u32>>,
    Query(Offset { after }): Query<Offset>,
) -> Reply<JobOutput> {
    one(engine.job_output(&caller, &task, job.id, after).await)
}

async fn audit(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<Audit> {
    one(engine.audit(&caller, &task).await)
}

async fn waive(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(finding): Path<Item<String>>,
    Body(waive): Body<Waive>,
) -> Reply<Audit> {
    one(engine.waive(&caller, &task, &finding.id, Some(waive)).await)
}

async fn withdraw(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(finding): Path<Item<String>>,
) -> Reply<Audit> {
    one(engine.waive(&caller, &task, &finding.id, None).await)
}
