//! Results and refusals as HTTP responses.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use muster_api::{Failure, Problem};
use schemars::JsonSchema;
use serde::Serialize;

pub type Reply<T> = Result<Json<T>, Refused>;

pub struct Refused(pub Problem);

impl Refused {
    pub fn malformed(cause: impl Into<String>) -> Self {
        Self(Problem::new("invalid_input", cause, "Send what docs/api.md gives for this route."))
    }

    pub fn crashed() -> Self {
        let hint = "This is a fault in Muster. The engine's log, in the data folder, has the details.";
        Self(Problem::new("engine_failed", "the engine could not finish this request", hint))
    }
}

impl<E: Into<Problem>> From<E> for Refused {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let status = match self.0.code.as_str() {
            "invalid_input" => StatusCode::BAD_REQUEST,
            "unauthorized" => StatusCode::UNAUTHORIZED,
            "not_permitted" | "forbidden" => StatusCode::FORBIDDEN,
            code if code.starts_with("unknown_") => StatusCode::NOT_FOUND,
            "checks_failed" | "hook_failed" | "setup_failed" | "audit_failed" => StatusCode::CONFLICT,
            code if code.ends_with("_failed") => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::CONFLICT,
        };
        if status.is_server_error() {
            tracing::warn!(code = self.0.code, "{}", self.0.message);
        }
        (status, Json(Failure { error: self.0 })).into_response()
    }
}

pub fn one<T>(result: muster_engine::Result<T>) -> Reply<T> {
    Ok(Json(result?))
}

pub fn list<Item, List: From<Vec<Item>>>(result: muster_engine::Result<Vec<Item>>) -> Reply<List> {
    one(result.map(List::from))
}

/// The answer of a route that has no result.
#[derive(Serialize, JsonSchema)]
pub struct Done {}

pub fn done(result: muster_engine::Result<()>) -> Reply<Done> {
    one(result.map(|()| Done {}))
}

/// A file's bytes. They are sent as `application/octet-stream`, so that no browser renders an agent's file as a page.
pub struct Download(Vec<u8>);

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        let headers =
            [(header::CONTENT_TYPE, "application/octet-stream"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
        (headers, self.0).into_response()
    }
}

pub fn bytes(result: muster_engine::Result<Vec<u8>>) -> Result<Download, Refused> {
    Ok(Download(result?))
}

/// The stream of server-sent events.
pub struct Pushes(pub Response);

impl IntoResponse for Pushes {
    fn into_response(self) -> Response {
        self.0
    }
}
