//! Routes of one task's diff and comments.

use axum::response::IntoResponse;
use axum::routing::{get, patch, post};
use muster_api::{Comment, Decide, Diff, DiffQuery, Draft, HunkOrigin, NewComment, Resolve};
use muster_domain::review::Counts;
use muster_domain::{CommentId, HunkId, ObjectId};
use serde_json::Value;

use super::{Item, Routes};
use crate::extract::{Body, Call, OnTask, Path, Query};
use crate::reply::{Listed, Refused, Reply, bytes, done, list, one};

pub fn routes() -> Routes {
    Routes::new()
        .route("/diff", get(diff))
        .route("/revisions", get(revisions))
        .route("/blobs/{id}", get(blob))
        .route("/decisions", post(decide))
        .route("/hunks/{id}/origin", get(origin))
        .route("/comments", post(comment))
        .route("/comments/{id}", patch(resolve))
        .route("/drafts", get(drafts).put(save_draft))
}

async fn diff(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(query): Query<DiffQuery>,
) -> Reply<Diff> {
    one(engine.diff(&caller, &task, query).await)
}

async fn revisions(Call(engine, caller): Call, OnTask(task): OnTask) -> Listed {
    list("revisions", engine.revisions(&caller, &task).await)
}

async fn blob(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(blob): Path<Item<ObjectId>>,
) -> Result<impl IntoResponse, Refused> {
    bytes(engine.blob(&caller, &task, &blob.id).await)
}

async fn decide(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(decide): Body<Decide>,
) -> Reply<Counts> {
    one(engine.decide(&caller, &task, decide).await)
}

async fn origin(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(hunk): Path<Item<String>>,
) -> Reply<HunkOrigin> {
    one(engine.hunk_origin(&caller, &task, HunkId(hunk.id)).await)
}

async fn comment(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(new): Body<NewComment>,
) -> Reply<Comment> {
    one(engine.add_comment(&caller, &task, new).await)
}

async fn resolve(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(comment): Path<Item<u32>>,
    Body(Resolve { resolved }): Body<Resolve>,
) -> Reply<Comment> {
    one(engine.resolve_thread(&caller, &task, CommentId(comment.id), resolved).await)
}

async fn drafts(Call(engine, caller): Call, OnTask(task): OnTask) -> Listed {
    list("drafts", engine.drafts(&caller, &task).await)
}

async fn save_draft(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(draft): Body<Draft>,
) -> Reply<Value> {
    done(engine.save_draft(&caller, &task, &draft).await)
}
