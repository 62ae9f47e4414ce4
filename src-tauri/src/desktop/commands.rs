//! The few things that the page can't do through the engine.

use std::sync::atomic::Ordering;

use muster_api::{Connection, Problem};
use notify_rust::Notification;
use tauri::async_runtime::spawn_blocking;
use tauri::{AppHandle, Url};
use tauri_plugin_dialog::DialogExt;

/// The engine's address and the person's token. Starts the `muster` beside this program if need be.
#[tauri::command]
pub async fn connection() -> Result<Connection, Problem> {
    if crate::closing::IS_QUITTING.load(Ordering::Relaxed) {
        return Err(Problem::new(
            "engine_stopping",
            "Muster is stopping its agents",
            "It closes once they have gone.",
        ));
    }
    let connect = || muster_cli::ensure_engine(&muster_cli::this_program()?.with_file_name("muster"));
    spawn_blocking(connect).await.map_err(|error| {
        Problem::new("engine_failed", error.to_string(), "Run `muster serve` to see why it doesn't start.")
    })?
}

/// Replaces a damaged database, which keeps the engine from starting, with the newest backup.
#[tauri::command]
pub async fn restore_backup() -> Result<(), Problem> {
    spawn_blocking(|| muster_cli::restore_backup(None).map(drop))
        .await
        .map_err(|error| Problem::new("engine_failed", error.to_string(), "Run `muster backup restore`."))?
}

/// Opens an HTTP or HTTPS link in the system's browser. Other links are refused, since the opener could run a file.
#[tauri::command]
pub async fn open_link(url: String) -> Result<(), Problem> {
    let refused = |cause: &dyn ToString| {
        Problem::new("cant_open", cause.to_string(), "Copy the link into your browser.")
    };
    let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| refused(&"only web links are opened"))?;
    tauri_plugin_opener::open_url(url, None::<&str>).map_err(|error| refused(&error))
}

/// Asks where to save `text`, and writes it. Returns `false` if the user cancels.
#[tauri::command]
pub async fn save_text(app: AppHandle, name: String, text: String) -> Result<bool, Problem> {
    let refused =
        |cause: &dyn ToString| Problem::new("io_failed", cause.to_string(), "Choose another folder.");
    let chosen = spawn_blocking(move || app.dialog().file().set_file_name(name).blocking_save_file()).await;
    let Some(path) = chosen.map_err(|error| refused(&error))?.and_then(|file| file.into_path().ok()) else {
        return Ok(false);
    };
    std::fs::write(path, text).map(|()| true).map_err(|error| refused(&error))
}

/// Shows a desktop notification. It does nothing on a desktop that has none.
#[tauri::command]
pub fn notify(app: AppHandle, title: String, body: String, route: String) {
    // This blocks until the notification closes, which is too long for the runtime's pool.
    std::thread::spawn(move || {
        show(&app, Notification::new().appname("Muster").summary(&title), &body, &route);
    });
}

#[cfg(target_os = "linux")]
fn show(app: &AppHandle, notification: &mut Notification, body: &str, route: &str) {
    // The body is read as markup, and an agent may have written it.
    let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    if let Ok(shown) = notification.body(&body).icon("muster-desktop").action("default", "Open").show() {
        shown.wait_for_action(|action| {
            if action == "default" {
                crate::window::raise(app, Some(route));
            }
        });
    }
}

/// On these systems a click brings the app forward but isn't reported, so the route is unused.
#[cfg(not(target_os = "linux"))]
fn show(app: &AppHandle, notification: &mut Notification, body: &str, _route: &str) {
    let _ = notify_rust::set_application(&app.config().identifier);
    let _ = notification.body(body).show();
}
