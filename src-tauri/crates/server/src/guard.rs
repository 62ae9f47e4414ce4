//! Access control: CORS, the host and origin checks, and tokens.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use muster_api::Problem;
use muster_engine::{Caller, Engine};
use tower_http::cors::{Any, CorsLayer};

use crate::reply::Refused;

const WINDOW_ORIGIN: &str = "tauri://localhost";
/// Accepted on any port, because `ssh -L` may change the port.
const LOOPBACK: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

pub fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin([HeaderValue::from_static(WINDOW_ORIGIN)])
        .allow_methods(Any)
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
        .max_age(Duration::from_secs(3600))
}

/// Refuses requests from other sites' pages, including those that use DNS rebinding.
pub async fn check_host_and_origin(request: Request, next: Next) -> Result<Response, Refused> {
    let host = text(request.headers(), header::HOST).unwrap_or_default();
    let is_loopback = host.parse::<Authority>().is_ok_and(|it| LOOPBACK.contains(&it.host()));
    let is_ours = |origin: &HeaderValue| origin == WINDOW_ORIGIN || *origin == format!("http://{host}");
    if is_loopback && request.headers().get(header::ORIGIN).is_none_or(is_ours) {
        return Ok(next.run(request).await);
    }
    let hint = "Use the address that `muster open` prints.";
    Err(Problem::new("forbidden", "the engine answers only its own pages, on this machine", hint).into())
}

/// Identifies the caller by its token, and runs the request to its end even if the client disconnects.
pub async fn authenticate(
    State(engine): State<Arc<Engine>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refused> {
    let token =
        text(request.headers(), header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    let caller = match token.and_then(|token| engine.authenticate(token)) {
        Some(Caller::Person) if request.uri().path() == "/mcp" => {
            let hint = "Connect through `muster mcp`, which gets an agent's token.";
            return Err(Problem::new("not_permitted", "MCP never acts as the person", hint).into());
        }
        Some(Caller::Agent(grant)) if grant.is_isolated() && request.uri().path() != "/mcp" => {
            let hint = "Use the `muster` server's tools.";
            return Err(Problem::new("not_permitted", "this step is kept apart from the board", hint).into());
        }
        Some(caller) => caller,
        None => {
            let hint = "Run `muster open` for a fresh address. An agent's token ends with its run.";
            return Err(Problem::new("unauthorized", "the token is missing or has expired", hint).into());
        }
    };
    request.extensions_mut().insert(caller);
    engine.detach(next.run(request)).await.map_err(|_| Refused::crashed())
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
