//! `muster`: the command line and the engine. It needs no WebKit.

use std::process::ExitCode;
use std::sync::Arc;

#[derive(rust_embed::Embed)]
#[folder = "ui/dist"]
struct Ui;

fn main() -> ExitCode {
    muster_cli::run(Arc::new(|path| Ui::get(path).map(|file| file.data)))
}
