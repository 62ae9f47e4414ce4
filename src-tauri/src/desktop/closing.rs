//! Agents keep running after the window closes, so closing it while they work asks whether to stop them.

use std::sync::atomic::{AtomicBool, Ordering};

use tauri::{Window, WindowEvent};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogResult};

const KEEP: &str = "Close, and let them work";
const STOP: &str = "Stop them, and quit";

/// Set while quitting, so that the page, which reconnects by itself, doesn't start another engine.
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
    let agents = match muster_cli::agents_at_work() {
        Ok(0) => return true,
        Ok(1) => "An agent is".to_owned(),
        Ok(many) => format!("{many} agents are"),
        Err(_) => return may_close_unanswered(window),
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

/// An engine that doesn't answer can't be asked to stop either.
fn may_close_unanswered(window: &Window) -> bool {
    let text = "Muster's engine is not answering, so agents may still be working, and costing money. \
                Closing the window doesn't stop them.";
    let buttons = MessageDialogButtons::OkCancelCustom("Close anyway".to_owned(), "Cancel".to_owned());
    window.dialog().message(text).title("Close Muster?").buttons(buttons).parent(window).blocking_show()
}
