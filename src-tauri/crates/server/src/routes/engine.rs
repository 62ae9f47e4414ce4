//! Routes of the engine as a whole.

use axum::Json;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use axum::routing::{delete, get, post};
use futures::stream;
use muster_api::{Agent, EngineInfo, NewAgent};
use serde::Deserialize;
use serde_json::Value;

use super::Routes;
use crate::extract::{Body, Call, Path, Query};
use crate::reply::{Refused, Reply, done, list, one};

pub fn routes() -> Routes {
    Routes::new()
        .route("/status", get(status))
        .route("/shutdown", post(shut_down))
        .route("/events", get(events))
        .route("/attention", get(attention))
        .route("/agents", get(agents).post(add_agent))
        .route("/agents/{name}", delete(remove_agent))
        .route("/agents/{name}/models", get(models))
}

#[derive(Deserialize)]
struct Resume {
    after: Option<i64>,
}

async fn status(Call(engine, _): Call) -> Json<EngineInfo> {
    Json(crate::info(&engine))
}

async fn shut_down(Call(engine, caller): Call) -> Reply<Value> {
    done(caller.require_person("stop the engine").map(|()| engine.stopping().cancel()))
}

async fn events(
    Call(engine, caller): Call,
    Query(Resume { after }): Query<Resume>,
) -> Result<impl IntoResponse, Refused> {
    let pushes = stream::unfold(engine.subscribe(&caller, after).await?, |mut subscription| async {
        let push = subscription.next().await?;
        Some((Event::default().json_data(push), subscription))
    });
    Ok(Sse::new(pushes).keep_alive(KeepAlive::default()))
}

async fn attention(Call(engine, caller): Call) -> Reply<Value> {
    list("tasks", engine.attention(&caller).await)
}

async fn agents(Call(engine, _): Call) -> Reply<Value> {
    list("agents", engine.agents().await)
}

async fn add_agent(Call(engine, caller): Call, Body(new): Body<NewAgent>) -> Reply<Agent> {
    one(engine.add_agent(&caller, new).await)
}

async fn remove_agent(Call(engine, caller): Call, Path(name): Path<String>) -> Reply<Value> {
    done(engine.remove_agent(&caller, &name).await)
}

async fn models(Call(engine, caller): Call, Path(name): Path<String>) -> Reply<Value> {
    list("models", engine.models(&caller, &name).await)
}
