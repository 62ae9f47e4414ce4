//! A folder that stands in for the built-in UI, so that the UI can change without a new binary.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use muster_server::Assets;

pub(crate) const VARIABLE: &str = "MUSTER_UI_DIR";

pub(crate) fn path() -> Option<PathBuf> {
    env::var_os(VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

pub fn assets() -> Option<Assets> {
    path().map(folder_assets)
}

fn folder_assets(folder: PathBuf) -> Assets {
    Arc::new(move |name| {
        let stays_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        stays_inside.then(|| fs::read(folder.join(name)).ok()).flatten().map(Cow::Owned)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ui_folder_gives_nothing_from_outside_it() {
        let package = Path::new(env!("CARGO_MANIFEST_DIR"));
        let assets = folder_assets(package.join("src"));
        assert!(assets("commands/serve.rs").is_some());
        assert!(assets("../Cargo.toml").is_none());
        assert!(assets(package.join("Cargo.toml").to_str().unwrap()).is_none());
    }
}
