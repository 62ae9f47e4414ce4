//! The routes of `docs/api.md`.

mod attachments;
mod engine;
mod gates;
mod projects;
mod review;
mod settings;
mod tasks;
mod team;
mod workflows;

use std::sync::Arc;

use axum::Router;
use axum::http::{Method, Uri};
use muster_api::Problem;
use muster_engine::Engine;

use crate::reply::Refused;

type Routes = Router<Arc<Engine>>;

const PROJECT: &str = "/projects/{project}";
const TASK: &str = "/projects/{project}/tasks/{task}";

pub fn all() -> Routes {
    let routes = engine::routes()
        .merge(projects::routes())
        .merge(tasks::routes())
        .nest(PROJECT, settings::routes().merge(team::routes()).merge(workflows::of_a_project()))
        .nest(
            TASK,
            review::routes()
                .merge(gates::routes())
                .merge(attachments::routes())
                .merge(workflows::of_a_task()),
        );
    routes.fallback(unknown).method_not_allowed_fallback(unknown)
}

/// The last part of a path.
#[derive(serde::Deserialize)]
struct Item<Id> {
    id: Id,
}

async fn unknown(method: Method, uri: Uri) -> Refused {
    let message = format!("there is no route {method} /api{}", uri.path());
    Problem::new("unknown_route", message, "docs/api.md lists the routes.").into()
}
