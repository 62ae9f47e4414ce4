//! Routes of the engine as a whole.

use aide::axum::routing::{delete_with, get_with, post_with};
use axum::Json;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use futures::stream;
use muster_api::{
    AddedAgent, Agent, DigestQuery, Doctor, EngineInfo, NeedsYou, NewAgent, News, Offer, SandboxPolicy,
    SandboxStatus,
};
use muster_engine::actions::{custom_agents, digest, doctor, events, install, sandboxing};
use muster_engine::exec::agents;
use muster_engine::team::needs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Named, Routes, about};
use crate::extract::{Body, Call, Path, Query};
use crate::lists::AgentList;
use crate::reply::{Done, Pushes, Refused, Reply, done, list, one};

pub fn routes() -> Routes {
    Routes::new()
        .api_route("/status", get_with(status, about("The engine's version, process and address")))
        .api_route("/openapi.json", get_with(openapi, about("This API, as an OpenAPI 3.1 document")))
        .api_route("/activity", get_with(activity, about("How many agents are at work")))
        .api_route("/shutdown", post_with(shut_down, about("Stops the agents, then the engine")))
        .api_route("/events", get_with(events, about("Server-sent events. Each `data:` is a `Push`")))
        .api_route("/attention", get_with(attention, about("What needs you, in all projects")))
        .api_route(
            "/presence",
            post_with(
                note_presence,
                about("Says that you are at the board, and answers as `GET /api/digest` does"),
            ),
        )
        .api_route(
            "/digest",
            get_with(read_digest, about("What happened while you were away, in all projects"))
                .delete_with(dismiss_digest, about("Puts the account of your last absence away")),
        )
        .api_route(
            "/agents",
            get_with(agents, about("The presets and your own agents"))
                .post_with(add_agent, about("Adds an agent, or replaces one of that name")),
        )
        .api_route("/agents/{name}", delete_with(remove_agent, about("Removes an agent that you added")))
        .api_route(
            "/agents/{name}/models",
            get_with(
                models,
                about("Starts the agent briefly, to ask for its models, or for one model's efforts"),
            ),
        )
        .api_route(
            "/agents/{name}/install",
            post_with(
                install,
                about("Installs a preset with npm, and answers once it has passed a handshake"),
            ),
        )
        .api_route(
            "/doctor",
            get_with(
                doctor,
                about("Reads the login shell's `PATH` again, and starts each installed agent briefly"),
            ),
        )
        .api_route(
            "/sandbox",
            get_with(sandbox, about("The sandbox's state. `problem` is `null` if there is one"))
                .put_with(set_sandbox_policy, about("Sets what happens when there is no sandbox")),
        )
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct Resume {
    /// Send the events after this `seq` first.
    after: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct Wanted {
    /// Install the newest version, not the tested one.
    #[serde(default)]
    latest: bool,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct Chosen {
    model: Option<String>,
}

async fn status(Call(engine, _): Call) -> Json<EngineInfo> {
    Json(crate::info(&engine))
}

#[derive(Serialize, JsonSchema)]
struct EngineActivity {
    agents: usize,
}

async fn openapi() -> Json<Value> {
    Json(serde_json::json!(crate::openapi::document()))
}

async fn activity(Call(engine, _): Call) -> Json<EngineActivity> {
    Json(EngineActivity { agents: engine.agents_at_work() })
}

async fn shut_down(Call(engine, caller): Call) -> Reply<Done> {
    done(caller.require_person("stop the engine").map(|()| engine.stopping().cancel()))
}

async fn events(
    Call(engine, caller): Call,
    Query(Resume { after }): Query<Resume>,
) -> Result<Pushes, Refused> {
    let pushes = stream::unfold(events::subscribe(engine, &caller, after).await?, |mut subscription| async {
        let push = subscription.next().await?;
        Some((Event::default().json_data(push), subscription))
    });
    Ok(Pushes(Sse::new(pushes).keep_alive(KeepAlive::default()).into_response()))
}

async fn note_presence(Call(engine, caller): Call) -> Reply<News> {
    one(digest::note_presence(&engine, &caller).await)
}

async fn read_digest(Call(engine, caller): Call, Query(query): Query<DigestQuery>) -> Reply<News> {
    one(digest::read(&engine, &caller, query).await)
}

async fn dismiss_digest(Call(engine, caller): Call) -> Reply<Done> {
    done(digest::dismiss(&engine, &caller).await)
}

async fn attention(Call(engine, caller): Call) -> Reply<NeedsYou> {
    one(needs::list(&engine, &caller).await)
}

async fn agents(Call(engine, _): Call) -> Reply<AgentList> {
    list(agents::list(&engine).await)
}

async fn add_agent(Call(engine, caller): Call, Body(new): Body<NewAgent>) -> Reply<AddedAgent> {
    one(custom_agents::add(&engine, &caller, new).await)
}

async fn remove_agent(Call(engine, caller): Call, Path(Named { name }): Path<Named>) -> Reply<Done> {
    done(custom_agents::remove(&engine, &caller, &name).await)
}

async fn models(
    Call(engine, caller): Call,
    Path(Named { name }): Path<Named>,
    Query(Chosen { model }): Query<Chosen>,
) -> Reply<Offer> {
    one(doctor::offer(&engine, &caller, &name, model).await)
}

async fn install(
    Call(engine, caller): Call,
    Path(Named { name }): Path<Named>,
    Query(wanted): Query<Wanted>,
) -> Reply<Agent> {
    one(install::preset(&engine, &caller, &name, wanted.latest).await)
}

async fn doctor(Call(engine, caller): Call) -> Reply<Doctor> {
    one(doctor::examine(&engine, &caller).await)
}

async fn sandbox(Call(engine, caller): Call) -> Reply<SandboxStatus> {
    one(sandboxing::status(&engine, &caller).await)
}

async fn set_sandbox_policy(
    Call(engine, caller): Call,
    Body(policy): Body<SandboxPolicy>,
) -> Reply<SandboxStatus> {
    one(sandboxing::set_policy(&engine, &caller, policy).await)
}
