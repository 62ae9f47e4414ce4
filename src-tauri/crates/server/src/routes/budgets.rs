//! Routes for a project's spent budgets.

use aide::axum::routing::get_with;
use muster_api::{BudgetQuery, RaiseBudget};
use muster_engine::actions::budgets;

use super::{Routes, about};
use crate::extract::{Body, Call, InProject, Query};
use crate::lists::BudgetList;
use crate::reply::{Reply, list};

pub fn routes() -> Routes {
    Routes::new().api_route(
        "/budgets",
        get_with(spent, about("The budgets that are spent"))
            .post_with(raise, about("Raises the spent budgets, and has the work that they stopped go on")),
    )
}

async fn spent(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Query(query): Query<BudgetQuery>,
) -> Reply<BudgetList> {
    list(budgets::spent(&engine, &caller, project, query).await)
}

async fn raise(
    Call(engine, caller): Call,
    InProject(project): InProject,
    Body(raise): Body<RaiseBudget>,
) -> Reply<BudgetList> {
    list(budgets::raise(&engine, &caller, project, raise).await)
}
