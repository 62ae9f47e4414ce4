//! Routes for a project's standing rules.

use aide::axum::routing::{delete_with, get_with};
use muster_api::{NewStandingRule, StandingRule};
use muster_engine::actions::standing_rules;

use super::{Item, Routes, about};
use crate::extract::{Body, Call, InProject, Path};
use crate::lists::StandingRuleList;
use crate::reply::{Done, Reply, done, list, one};

pub fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/standing-rules",
            get_with(all, about("The rules that every task has to keep to"))
                .post_with(add, about("Adds a standing rule. Adding one again returns it")),
        )
        .api_route("/standing-rules/{id}", delete_with(remove, about("Removes a standing rule")))
}

async fn all(Call(engine, caller): Call, InProject(project): InProject) -> Reply<StandingRuleList> {
    list(standing_rules::list(&engine, &caller, project).await)
}

async fn add(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(new): Body<NewStandingRule>,
) -> Reply<StandingRule> {
    one(standing_rules::add(&engine, &caller, project, new).await)
}

async fn remove(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Path(Item { id }): Path<Item<String>>,
) -> Reply<Done> {
    done(standing_rules::remove(&engine, &caller, project, &id).await)
}
