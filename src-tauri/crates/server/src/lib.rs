//! The engine over HTTP: the API, its event stream, the board's MCP server and the UI's files.
//!
//! This crate only translates requests into engine calls. Access control is the only rule that lives here.

mod assets;
mod extract;
mod guard;
mod lists;
mod mcp;
mod openapi;
mod reply;
mod routes;
mod whole_diff;

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::{Router, middleware};
use muster_api::{Connection, EngineInfo, Problem};
use muster_engine::{Engine, Home, VERSION, startup};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

pub use self::assets::Assets;

/// Room for deciding every hunk of a very large diff by its id.
const BODY_BYTES: usize = 16 << 20;
/// How long the last replies have to reach their clients.
const FAREWELL: Duration = Duration::from_secs(2);

/// Runs the data folder's engine until it is asked to stop, by a client or by a signal.
pub async fn serve(
    home: Home,
    port: Option<u16>,
    assets: Assets,
    on_ready: impl FnOnce(&Connection),
) -> Result<(), Problem> {
    let lock = home.lock()?;
    let listener = listen(port, lock.last_port()).await?;
    let port = listener.local_addr().map_err(cant_listen)?.port();
    let mut interrupt = signal(SignalKind::interrupt()).map_err(cant_listen)?;
    let mut terminate = signal(SignalKind::terminate()).map_err(cant_listen)?;

    let engine = startup::open(&lock, format!("http://{}:{port}", Ipv4Addr::LOCALHOST)).await?;
    let stopping = engine.stopping().clone();
    // Given the router itself, axum would copy all of its routes for each connection.
    let server = axum::serve(listener, router(&engine, assets).into_make_service());
    let server =
        tokio::spawn(server.with_graceful_shutdown(stopping.clone().cancelled_owned()).into_future());
    lock.publish(&info(&engine), port)?;
    tracing::info!(url = engine.url(), version = VERSION, "ready");
    on_ready(&Connection { url: engine.url().to_owned(), token: lock.token().to_owned() });

    tokio::select! {
        () = stopping.cancelled() => {}
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    startup::close(&engine).await;
    // The timeout keeps a client that won't disconnect from keeping the engine alive.
    let _ = tokio::time::timeout(FAREWELL, server).await;
    tracing::info!("stopped");
    Ok(())
}

fn router(engine: &Arc<Engine>, assets: Assets) -> Router {
    let api = openapi::undescribed(routes::all)
        .fallback(routes::unknown)
        .method_not_allowed_fallback(routes::unknown);
    Router::new()
        .nest("/api", api)
        .route_service("/mcp", mcp::service(engine.clone()))
        .layer(middleware::from_fn_with_state(engine.clone(), guard::authenticate))
        .fallback(move |uri| assets::serve(assets.clone(), uri))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(guard::cors())
        .layer(middleware::from_fn(guard::check_host_and_origin))
        .with_state(engine.clone())
}

/// Binds the requested port. With none, prefers the last port used, so that an open page finds the engine again.
async fn listen(asked: Option<u16>, last: Option<u16>) -> Result<TcpListener, Problem> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    match bind(asked.or(last).unwrap_or(0)).await {
        Err(_) if asked.is_none() => bind(0).await,
        outcome => outcome,
    }
    .map_err(|error| cant_listen(io::Error::other(format!("port {}: {error}", asked.unwrap_or(0)))))
}

#[expect(clippy::needless_pass_by_value, reason = "it is passed to `map_err`")]
fn cant_listen(error: io::Error) -> Problem {
    let message = format!("the engine can't listen: {error}");
    Problem::new("port_unavailable", message, "Choose another port, or leave `--port` out for a free one.")
}

fn info(engine: &Engine) -> EngineInfo {
    EngineInfo { version: VERSION.to_owned(), pid: std::process::id(), url: engine.url().to_owned() }
}
