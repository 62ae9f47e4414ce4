//! Routes of the other machines on which agents run.

use aide::axum::routing::{delete_with, get_with};
use muster_api::{Runner, RunnerHealth};
use muster_engine::actions::runners;

use super::{Named, Routes, about};
use crate::extract::{Body, Call, Path};
use crate::lists::RunnerList;
use crate::reply::{Done, Reply, done, list, one};

pub fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/runners",
            get_with(all, about("The runners"))
                .post_with(add, about("Adds a runner, or replaces one of that name")),
        )
        .api_route("/runners/{name}", delete_with(remove, about("Removes a runner that nothing uses")))
        .api_route(
            "/runners/{name}/health",
            get_with(health, about("Connects to the runner, and says what it lacks")),
        )
}

async fn all(Call(engine, caller): Call) -> Reply<RunnerList> {
    list(runners::list(&engine, &caller).await)
}

async fn add(Call(engine, caller): Call, Body(runner): Body<Runner>) -> Reply<Runner> {
    one(runners::add(&engine, &caller, runner).await)
}

async fn remove(Call(engine, caller): Call, Path(Named { name }): Path<Named>) -> Reply<Done> {
    done(runners::remove(&engine, &caller, &name).await)
}

async fn health(Call(engine, caller): Call, Path(Named { name }): Path<Named>) -> Reply<RunnerHealth> {
    one(runners::health(&engine, &caller, &name).await)
}
