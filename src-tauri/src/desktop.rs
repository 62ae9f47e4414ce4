//! `muster-desktop`: a window around the UI, which talks to the engine over HTTP as a browser does.
//!
//! Its one optional argument is the route to open, such as `/projects/1`.

use std::process::{Command, Stdio};

use muster_api::{Connection, Problem};
use tauri::{App, Url, WebviewUrl, WebviewWindowBuilder};

/// The engine's address and the person's token. Starts the `muster` beside this program if need be.
#[tauri::command]
async fn connection() -> Result<Connection, Problem> {
    let connect = || muster_cli::ensure_engine(&muster_cli::this_program()?.with_file_name("muster"));
    tauri::async_runtime::spawn_blocking(connect).await.map_err(|error| {
        Problem::new("engine_failed", error.to_string(), "Run `muster serve` to see why it doesn't start.")
    })?
}

/// Opens a web address in the system's browser. The opener would run a file, so no other kind gets to it.
#[tauri::command]
async fn open_link(url: String) -> Result<(), Problem> {
    let refused = |cause: &dyn ToString| {
        Problem::new("cant_open", cause.to_string(), "Copy the link into your browser.")
    };
    let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| refused(&"only web links are opened"))?;
    let mut opener = Command::new(if cfg!(target_os = "macos") { "open" } else { "xdg-open" });
    let mut child = opener.arg(url.as_str()).stdin(Stdio::null()).spawn().map_err(|error| refused(&error))?;
    tauri::async_runtime::spawn_blocking(move || child.wait());
    Ok(())
}

fn open_window(app: &App) -> tauri::Result<()> {
    let mut config = app.config().app.windows[0].clone();
    if let Some(route) = std::env::args_os().nth(1) {
        config.url = WebviewUrl::App(format!("#{}", route.to_string_lossy().trim_start_matches('#')).into());
    }
    // No link that an agent wrote can put another site in the app's frame.
    WebviewWindowBuilder::from_config(app, &config)?.on_navigation(|url| url.scheme() == "tauri").build()?;
    Ok(())
}

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(tauri::generate_handler![connection, open_link])
        .setup(|app| Ok(open_window(app)?))
        .run(tauri::generate_context!())
}
