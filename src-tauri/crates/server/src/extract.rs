//! axum's extractors, made to refuse bad input in the API's own form.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use muster_domain::ProjectId;
use muster_engine::{Caller, Engine, TaskAddress};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::BODY_BYTES;
use crate::reply::Refused;

/// The engine, and who is calling it.
pub struct Call(pub Arc<Engine>, pub Caller);

pub struct InProject(pub ProjectId);

pub struct OnTask(pub TaskAddress);

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct ProjectPath {
    project: ProjectId,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct TaskPath {
    project: ProjectId,
    /// The task's number or UUID.
    task: String,
}

pub struct Path<T>(pub T);

pub struct Query<T>(pub T);

pub struct Body<T>(pub T);

impl FromRequestParts<Arc<Engine>> for Call {
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, engine: &Arc<Engine>) -> Result<Self, Refused> {
        Ok(Self(engine.clone(), parts.extensions.get().cloned().ok_or_else(Refused::crashed)?))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for InProject {
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refused> {
        let Path(ProjectPath { project }) = Path::from_request_parts(parts, state).await?;
        Ok(Self(project))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for OnTask {
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refused> {
        let Path(TaskPath { project, task }) = Path::from_request_parts(parts, state).await?;
        Ok(Self(TaskAddress { project, task }))
    }
}

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refused> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|error| Refused::malformed(error.body_text()))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refused> {
        // Unlike axum's own extractor, this reads a repeated parameter as a list.
        let query = serde_html_form::from_str(parts.uri.query().unwrap_or_default());
        query.map(Self).map_err(|error| Refused::malformed(format!("the query can't be read: {error}")))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Refused;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refused> {
        let body = axum::Json::from_request(request, state).await;
        body.map(|body| Self(body.0)).map_err(|error| match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => {
                Refused::malformed(format!("a request can hold {} MiB at most", BODY_BYTES >> 20))
            }
            _ => Refused::malformed(error.body_text()),
        })
    }
}
