//! Routes of the engine as a whole.

use axum::Json;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use axum::routing::{delete, get, post};
use futures::stream;
use muster_api::{Agent, Doctor, EngineInfo, NeedsYou, NewAgent, Offer};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Routes;
use crate::extract::{Body, Call, Path, Query};
use crate::reply::{Listed, Refused, Reply, done, list, one};

pub fn routes() -> Routes {
    Routes::new()
        .route("/status", get(status))
        .route("/activity", get(activity))
        .route("/shutdown", post(shut_down))
        .route("/events", get(events))
        .route("/attention", get(attention))
        .route("/agents", get(agents).post(add_agent))
        .route("/agents/{name}", delete(remove_agent))
        .route("/agents/{name}/models", get(models))
        .route("/agents/{name}/install", post(install))
        .route("/doctor", get(doctor))
        .route("/sandbox", get(sandbox))
}

#[derive(Deserialize)]
struct Resume {
    after: Option<i64>,
}

#[derive(Deserialize)]
struct Chosen {
    model: Option<String>,
}

async fn status(Call(engine, _): Call) -> Json<EngineInfo> {
    Json(crate::info(&engine))
}

async fn activity(Call(engine, _): Call) -> Json<Value> {
    Json(serde_json::json!({ "agents": engine.agents_at_work() }))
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

async fn attention(Call(engine, caller): Call) -> Reply<NeedsYou> {
    one(engine.attention(&caller).await)
}

async fn agents(Call(engine, _): Call) -> Listed {
    list("agents", engine.agents().await)
}

async fn add_agent(Call(engine, caller): Call, Body(new): Body<NewAgent>) -> Reply<Agent> {
    one(engine.add_agent(&caller, new).await)
}

async fn remove_agent(Call(engine, caller): Call, Path(name): Path<String>) -> Reply<Value> {
    done(engine.remove_agent(&caller, &name).await)
}

async fn models(
    Call(engine, caller): Call,
    Path(name): Path<String>,
    Query(Chosen { model }): Query<Chosen>,
) -> Reply<Offer> {
    one(engine.offer(&caller, &name, model).await)
}

async fn install(Call(engine, caller): Call, Path(name): Path<String>) -> Reply<Agent> {
    one(engine.install_agent(&caller, &name).await)
}

async fn doctor(Call(engine, caller): Call) -> Reply<Doctor> {
    one(engine.doctor(&caller).await)
}

async fn sandbox(Call(engine, _): Call) -> Json<Value> {
    Json(json!({ "problem": engine.sandbox_problem().await }))
}
