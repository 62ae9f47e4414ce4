//! Routes of one task's attachments.

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::extract::rejection::BytesRejection;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use muster_api::Attachment;
use muster_engine::ATTACHMENT_BYTES;
use serde::Deserialize;
use serde_json::Value;

use super::{Item, Routes};
use crate::extract::{Call, OnTask, Path, Query};
use crate::reply::{Refused, Reply, bytes, done, one};

pub fn routes() -> Routes {
    Routes::new()
        .route("/attachments", post(attach).layer(DefaultBodyLimit::max(ATTACHMENT_BYTES)))
        .route("/attachments/{id}", get(read).delete(remove))
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

async fn attach(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(Named { name }): Query<Named>,
    body: Result<Bytes, BytesRejection>,
) -> Reply<Attachment> {
    let body = body.map_err(|_| {
        Refused::malformed(format!("an attachment can hold {} MiB at most", ATTACHMENT_BYTES >> 20))
    })?;
    one(engine.attach(&caller, &task, &name, &body).await)
}

async fn read(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(it): Path<Item<u32>>,
) -> Result<impl IntoResponse, Refused> {
    bytes(engine.attachment(&caller, &task, it.id).await)
}

async fn remove(Call(engine, caller): Call, OnTask(task): OnTask, Path(it): Path<Item<u32>>) -> Reply<Value> {
    done(engine.detach_file(&caller, &task, it.id).await)
}
