//! A project's dependencies: what its manifests ask for, and what its lockfiles say is installed.
//!
//! A dependency is a decision, and a lockfile is its consequence. So a reviewer is shown [packages](changes), and
//! when a lockfile must change, the package manager writes it and Muster [checks the result](settle).

pub mod changes;
mod files;
mod listing;
mod lock;
mod manifest;
pub mod settle;
#[cfg(test)]
mod tests;

pub use self::files::PackageFiles;
pub use self::listing::{Comparison, Listing};
pub use self::manifest::{Manifest, Scope};
use crate::RepoPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    Npm,
    Pnpm,
    Yarn,
    Cargo,
    Uv,
    Poetry,
    Go,
}

const LOCKFILES: [(&str, Manager); 8] = [
    ("package-lock.json", Manager::Npm),
    ("npm-shrinkwrap.json", Manager::Npm),
    ("pnpm-lock.yaml", Manager::Pnpm),
    ("yarn.lock", Manager::Yarn),
    ("Cargo.lock", Manager::Cargo),
    ("uv.lock", Manager::Uv),
    ("poetry.lock", Manager::Poetry),
    ("go.sum", Manager::Go),
];

impl Manager {
    pub fn of_lockfile(path: &RepoPath) -> Option<Self> {
        LOCKFILES.iter().find(|(name, _)| path.file_name() == name.as_bytes()).map(|(_, manager)| *manager)
    }

    pub fn manifest(self) -> Manifest {
        match self {
            Self::Npm | Self::Pnpm | Self::Yarn => Manifest::PackageJson,
            Self::Cargo => Manifest::CargoToml,
            Self::Uv | Self::Poetry => Manifest::Pyproject,
            Self::Go => Manifest::GoMod,
        }
    }

    /// Makes `lockfile` match the manifests. It upgrades nothing that still fits, and runs no install script.
    pub fn lock_command(self, lockfile: &str) -> &'static str {
        match self {
            Self::Npm => "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
            Self::Pnpm => "pnpm install --lockfile-only --ignore-scripts --no-frozen-lockfile",
            Self::Yarn if lockfile.contains("# yarn lockfile v1") => {
                "yarn install --ignore-scripts --ignore-engines --non-interactive"
            }
            Self::Yarn => "yarn install --mode=update-lockfile --no-immutable",
            Self::Cargo => "cargo update --workspace",
            Self::Uv => "uv lock",
            Self::Poetry => "poetry lock --no-interaction",
            Self::Go => "go mod tidy",
        }
    }

    /// The files that [`Self::lock_command`] writes. Go records the versions themselves in `go.mod`.
    pub fn written_with(self, lockfile: &RepoPath) -> Vec<RepoPath> {
        match self {
            Self::Go => vec![lockfile.clone(), self.manifest().beside(lockfile)],
            _ => vec![lockfile.clone()],
        }
    }

    /// What a person runs once the lockfile has changed. Cargo and Go fetch what they need as they build.
    pub fn install_command(self) -> Option<&'static str> {
        match self {
            Self::Npm => Some("npm install"),
            Self::Pnpm => Some("pnpm install"),
            Self::Yarn => Some("yarn install"),
            Self::Uv => Some("uv sync"),
            Self::Poetry => Some("poetry install"),
            Self::Cargo | Self::Go => None,
        }
    }
}

/// Whether it is a manifest or a lockfile that Muster can read.
pub fn is_package_file(path: &RepoPath) -> bool {
    Manager::of_lockfile(path).is_some() || Manifest::of(path).is_some()
}
