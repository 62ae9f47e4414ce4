//! Paths from the repository's root, as text. The root itself is the empty path.

use globset::GlobBuilder;

/// Where `relative` leads from `folder`. `None` if that is outside the repository.
pub(super) fn resolve(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The relative path from one folder to another.
pub(super) fn route(from: &str, to: &str) -> String {
    let shared = from.split('/').zip(to.split('/')).take_while(|(a, b)| a == b).count();
    let up = from.split('/').skip(shared).map(|_| "..");
    let route = Vec::from_iter(up.chain(to.split('/').skip(shared))).join("/");
    if route.starts_with("..") { route } else { format!("./{route}") }
}

/// Whether `path` is `folder`, or lies below it.
pub(super) fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn last_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Those of `folders` that a glob in a workspace's list of members names. There, `*` stops at a slash.
pub(super) fn matching<'a>(folders: &[&'a str], glob: &str) -> Vec<&'a str> {
    let glob = glob.trim_start_matches("./").trim_matches('/');
    let Ok(glob) = GlobBuilder::new(glob).literal_separator(true).build() else { return Vec::new() };
    let glob = glob.compile_matcher();
    // With the slash, `apps/**` also names `apps` itself.
    let is_named = |folder: &&str| {
        glob.is_match(folder) || (glob.glob().glob().ends_with("/**") && glob.is_match(format!("{folder}/")))
    };
    folders.iter().copied().filter(is_named).collect()
}
