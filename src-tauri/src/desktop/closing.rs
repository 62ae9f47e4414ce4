//! Agents outlive the window, so closing it while they work asks whether they should.

use std::sync::atomic::{AtomicBool, Ordering};

use tauri::{Window, WindowEvent};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogResult};

const KEEP: &str = "Close, and let them work";
const STOP: &str = "Stop them, and quit";

/// While it is set the page, which reconnects by itself, must not start another engine.
pub static IS_QUITTING: AtomicBool = AtomicBool::new(false);

pub fn ask_if_agents_work(window: &Window, event: &WindowEvent) {
    let WindowEvent::CloseRequested { api, .. } = event else { return };
    api.prevent_close();
    let window = window.clone();
    tauri::async_runtime::spawn_blocking(move || {
        if may_close(&window) {
            let _ = window.destroy();
        }
    });
}

fn may_close(window: &Window) -> bool {
    let agents = match muster_cli::agents_at_work().unwrap_or_default() {
        0 => return true,
        1 => "An agent is".to_owned(),
        many => format!("{many} agents are"),
    };
    let text = format!("{agents} still working. Work can go on in the background, and so can its cost.");
    let buttons =
        MessageDialogButtons::YesNoCancelCustom(KEEP.to_owned(), STOP.to_owned(), "Cancel".to_owned());
    let question = window.dialog().message(text).title("Close Muster?").buttons(buttons).parent(window);
    match question.blocking_show_with_result() {
        MessageDialogResult::Custom(choice) if choice == KEEP => true,
        MessageDialogResult::Custom(choice) if choice == STOP => {
            IS_QUITTING.store(true, Ordering::Relaxed);
            let failure = muster_cli::stop_engine().err();
            IS_QUITTING.store(failure.is_none(), Ordering::Relaxed);
            failure.inspect(|problem| window.dialog().message(&problem.message).show(drop)).is_none()
        }
        _ => false,
    }
}
