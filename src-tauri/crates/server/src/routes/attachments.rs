//! Routes of one task's attachments.

use aide::axum::routing::{get_with, post_with};
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::extract::rejection::BytesRejection;
use muster_api::Attachment;
use muster_engine::workspace::attachments;
use muster_engine::workspace::attachments::ATTACHMENT_BYTES;

use super::{Item, Named, Routes, about};
use crate::extract::{Call, OnTask, Path, Query};
use crate::reply::{Done, Download, Refused, Reply, bytes, done, one};

pub fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/attachments",
            post_with(attach, about("Attaches a file")).layer(DefaultBodyLimit::max(ATTACHMENT_BYTES)),
        )
        .api_route(
            "/attachments/{id}",
            get_with(read, about("An attachment's bytes"))
                .delete_with(remove, about("Removes an attachment")),
        )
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
    one(attachments::attach(&engine, &caller, &task, &name, &body).await)
}

async fn read(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(it): Path<Item<u32>>,
) -> Result<Download, Refused> {
    bytes(attachments::read(&engine, &caller, &task, it.id).await)
}

async fn remove(Call(engine, caller): Call, OnTask(task): OnTask, Path(it): Path<Item<u32>>) -> Reply<Done> {
    done(attachments::detach(&engine, &caller, &task, it.id).await)
}
