//! Holds the engine's modules to their order, so that no two of them come to need each other.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom. Each may use only those before it.
const LAYERS: [&str; 20] = [
    "base",
    "live",
    "engine",
    "project",
    "task",
    "exec",
    "forge",
    "workspace",
    "checks",
    "review",
    "evidence",
    "ledger",
    "verdict",
    "merge",
    "turns",
    "board",
    "team",
    "workflow",
    "actions",
    "startup",
];

/// What `lib.rs` re-exports, with the layer that it comes from.
const REEXPORTED: [(&str, &str); 4] =
    [("Caller", "live"), ("Grant", "live"), ("Engine", "engine"), ("TaskAddress", "task")];

/// Each source file but `lib.rs`, by its path within `src`.
fn sources() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ignore::Walk::new(&root).map(|entry| entry.unwrap().into_path());
    files
        .filter(|path| path.is_file() && *path != root.join("lib.rs"))
        .map(|path| (path.strip_prefix(&root).unwrap().to_owned(), fs::read_to_string(&path).unwrap()))
        .collect()
}

fn height(layer: &str) -> Option<usize> {
    LAYERS.iter().position(|name| *name == layer)
}

/// The first name of every path that begins with `crate::`, also of those in a `{…}` list.
fn used_from_root(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in text.split("crate::").skip(1) {
        let paths = match rest.strip_prefix('{') {
            Some(list) => list.split('}').next().unwrap().split(',').collect(),
            None => vec![rest],
        };
        for path in paths {
            names.extend(path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next());
        }
    }
    names
}

#[test]
fn no_layer_uses_one_above_it() {
    let mut upward = Vec::new();
    for (path, text) in sources() {
        let layer = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = height(layer).unwrap_or_else(|| panic!("{layer} is not in LAYERS"));
        for name in used_from_root(&text) {
            let used = REEXPORTED.iter().find(|(item, _)| *item == name).map_or(name, |(_, layer)| layer);
            if height(used) > Some(own) {
                upward.push(format!("{} uses {name}", path.display()));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

/// A method can be called without an import, which would hide the call from the test above.
#[test]
fn the_engine_and_a_task_have_methods_only_in_their_own_modules() {
    for (path, text) in sources() {
        for line in text.lines().filter(|line| line.starts_with("impl")) {
            for (name, home) in
                [(" Engine ", "engine.rs"), (" TaskHandle<", "task.rs"), (" LockedTask<", "task.rs")]
            {
                assert!(!line.contains(name) || path == Path::new(home), "{}: {line}", path.display());
            }
        }
    }
}
