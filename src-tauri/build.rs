//! Both binaries embed `ui/dist`. It is built here only when it is missing, so that `cargo install`
//! works from a fresh checkout; `scripts/run` keeps it up to date.

use std::error::Error;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=ui/dist");
    if !Path::new("ui/dist/index.html").exists() {
        npm(&["ci"])?;
        npm(&["run", "build"])?;
    }

    #[cfg(feature = "desktop")]
    {
        println!("cargo::rerun-if-changed=src-tauri/capabilities");
        let attributes =
            tauri_build::Attributes::new().capabilities_path_pattern("./src-tauri/capabilities/*");
        tauri_build::try_build(attributes)?;
    }
    Ok(())
}

fn npm(arguments: &[&str]) -> Result<(), String> {
    match Command::new("npm").args(arguments).current_dir("ui").status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`npm {}` failed in ui/: {status}", arguments.join(" "))),
        Err(error) => Err(format!("the UI is built with npm, which can't be run ({error}): install Node.js")),
    }
}
