//! The routes under `/api`. The OpenAPI document is generated from them.

mod agents;
mod attachments;
mod attempts;
mod budgets;
mod conflicts;
mod engine;
mod forge;
mod gates;
mod projects;
mod review;
mod runners;
mod settings;
mod standing_rules;
mod target_check;
mod tasks;
mod team;
mod workflows;

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::transform::TransformOperation;
use axum::http::{Method, Uri};
use muster_api::Problem;
use muster_engine::Engine;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::reply::Refused;

type Routes = ApiRouter<Arc<Engine>>;

pub const PROJECT: &str = "/projects/{project}";
pub const TASK: &str = "/projects/{project}/tasks/{task}";

pub fn all() -> Routes {
    engine::routes()
        .merge(agents::routes())
        .merge(runners::routes())
        .merge(projects::routes())
        .merge(tasks::routes())
        .nest(
            PROJECT,
            settings::routes()
                .merge(budgets::routes())
                .merge(forge::of_a_project())
                .merge(standing_rules::routes())
                .merge(target_check::routes())
                .merge(team::routes())
                .merge(workflows::of_a_project()),
        )
        .nest(
            TASK,
            review::routes()
                .merge(gates::routes())
                .merge(conflicts::routes())
                .merge(attachments::routes())
                .merge(attempts::routes())
                .merge(forge::of_a_task())
                .merge(workflows::of_a_task()),
        )
}

/// Gives a route its line in the API's reference.
fn about(summary: &str) -> impl FnOnce(TransformOperation<'_>) -> TransformOperation<'_> {
    move |operation| operation.summary(summary)
}

/// The last part of a path.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct Item<Id> {
    id: Id,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct Named {
    name: String,
}

pub async fn unknown(method: Method, uri: Uri) -> Refused {
    let message = format!("there is no route {method} /api{}", uri.path());
    Problem::new("unknown_route", message, "docs/api.md lists the routes.").into()
}
