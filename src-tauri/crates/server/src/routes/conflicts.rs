//! Routes that read one task's open conflicts. The action `resolveConflict` resolves one.

use aide::axum::routing::get_with;
use muster_api::ConflictDetail;
use muster_engine::review::conflict_view;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Routes, about};
use crate::extract::{Call, OnTask, Query};
use crate::lists::ConflictList;
use crate::reply::{Reply, list, one};

pub fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/conflicts",
            get_with(all, about("The open conflicts. The action `resolveConflict` resolves one")),
        )
        .api_route("/conflict", get_with(detail, about("One conflict, with both sides and the base")))
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct At {
    path: String,
}

async fn all(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<ConflictList> {
    list(conflict_view::list(&engine, &caller, &task).await)
}

async fn detail(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(At { path }): Query<At>,
) -> Reply<ConflictDetail> {
    one(conflict_view::show(&engine, &caller, &task, &path).await)
}
