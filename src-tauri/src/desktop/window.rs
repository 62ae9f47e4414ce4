//! The one window.

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};

use tauri::{App, AppHandle, Manager, WebviewUrl, WebviewWindowBuilder};

pub fn open(app: &App) -> tauri::Result<()> {
    let mut config = app.config().app.windows[0].clone();
    if let Some(route) = env::args_os().nth(1) {
        config.url = WebviewUrl::App(fragment(&route.to_string_lossy()).into());
    }
    // No link that an agent wrote can put another site in the app's frame.
    WebviewWindowBuilder::from_config(app, &config)?
        .on_navigation(|url| url.scheme() == "tauri")
        .on_document_title_changed(|window, title| _ = window.set_title(&title))
        .build()?;
    Ok(())
}

/// Brings the window forward, if the desktop allows, and goes to `route` unless that is missing or the root.
pub fn raise(app: &AppHandle, route: Option<&str>) {
    let Some(window) = app.get_webview_window("main") else { return };
    if let Some(route) = route.filter(|route| *route != "/") {
        let _ = window.eval(format!("location.hash = {}", serde_json::Value::from(fragment(route))));
    }
    let _ = window.unminimize().and(window.show()).and(window.set_focus());
}

/// A suffix for the app's identifier, so that each data folder gets its own window and saved state.
pub fn suffix_for_the_data_folder() -> String {
    let Some(folder) = env::var_os("MUSTER_HOME").filter(|folder| !folder.is_empty()) else {
        return String::new();
    };
    let mut hasher = DefaultHasher::new();
    std::path::absolute(folder).ok().hash(&mut hasher);
    format!(".h{:x}", hasher.finish())
}

fn fragment(route: &str) -> String {
    format!("#{}", route.trim_start_matches('#'))
}
