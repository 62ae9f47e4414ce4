//! Changes that only the person can approve.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::RepoPath;
use crate::edit::Edit;
use crate::review::Review;

/// Files that decide what runs, on this machine or in CI.
const ALWAYS: [&str; 15] = [
    "muster.toml",
    ".muster",
    ".github/workflows",
    ".github/actions",
    ".gitlab-ci.yml",
    ".circleci",
    ".buildkite",
    ".ci",
    ".travis.yml",
    "azure-pipelines.yml",
    "Jenkinsfile",
    ".husky",
    ".githooks",
    ".pre-commit-config.yaml",
    "{,.}lefthook.{yml,yaml,toml}",
];

pub struct Protection(GlobSet);

impl Default for Protection {
    fn default() -> Self {
        Self::new(&[]).expect("the built-in patterns are valid")
    }
}

impl Protection {
    /// A pattern that matches a folder protects all that is in it.
    pub fn new(patterns: &[String]) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in ALWAYS.into_iter().chain(patterns.iter().map(String::as_str)) {
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            set.add(GlobBuilder::new(pattern).empty_alternates(true).build()?);
        }
        set.build().map(Self)
    }

    pub fn covers(&self, path: &RepoPath) -> bool {
        path.ancestors().chain([path.clone()]).any(|path| self.0.is_match(path.to_string()))
    }

    /// Why an agent's approval of this diff has to wait for the person, if it does.
    pub fn guard(&self, review: &Review) -> Option<String> {
        let mut paths = review.hunks().flat_map(|reviewed| touched_paths(&reviewed.hunk.edit));
        match paths.find(|path| self.covers(path)) {
            Some(path) => Some(format!("{path} is protected")),
            None => review.contested_path().map(|path| format!("{path} changes where you rejected a hunk")),
        }
    }
}

fn touched_paths(edit: &Edit) -> Vec<&RepoPath> {
    match edit {
        Edit::Rename { path, to } => vec![path, to],
        Edit::Swap { members, .. } => members.iter().map(Edit::path).collect(),
        _ => vec![edit.path()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn configured_paths_ci_and_hooks_are_protected() {
        let protection = Protection::new(&["src/auth/**".into(), "./migrations/".into()]).unwrap();
        let covered = |path: &str| protection.covers(&RepoPath::new(path));
        for path in
            ["src/auth/a/b.rs", "migrations/1.sql", "muster.toml", ".github/workflows/ci.yml", "lefthook.yml"]
        {
            assert!(covered(path), "{path}");
        }
        for path in ["src/author.rs", "docs/muster.toml.md", ".github/README.md"] {
            assert!(!covered(path), "{path}");
        }
    }
}
