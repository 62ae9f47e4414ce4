//! Where a tool keeps something.

use std::path::PathBuf;

use super::Sandbox;

/// A tool's default path in the home folder, and the variable that can override `folder`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    /// Relative to the home folder.
    folder: &'static str,
    variable: &'static str,
    /// Relative to `folder`.
    rest: &'static str,
}

impl Place {
    pub const fn home(path: &'static str) -> Self {
        Self::moved(path, "")
    }

    pub const fn moved(folder: &'static str, variable: &'static str) -> Self {
        Self { folder, variable, rest: "" }
    }

    pub const fn config(rest: &'static str) -> Self {
        Self::moved(".config", "XDG_CONFIG_HOME").join(rest)
    }

    pub const fn data(rest: &'static str) -> Self {
        Self::moved(".local/share", "XDG_DATA_HOME").join(rest)
    }

    pub const fn state(rest: &'static str) -> Self {
        Self::moved(".local/state", "XDG_STATE_HOME").join(rest)
    }

    pub const fn cargo(rest: &'static str) -> Self {
        Self::moved(".cargo", "CARGO_HOME").join(rest)
    }

    pub const fn join(self, rest: &'static str) -> Self {
        Self { rest, ..self }
    }

    /// A name for the folder of Muster's that stands in for this place.
    pub(super) fn name(&self) -> String {
        format!("{}/{}", self.folder, self.rest).trim_matches(['.', '/']).replace('/', "-")
    }
}

impl Sandbox {
    pub(super) fn locate(&self, place: &Place) -> PathBuf {
        let folder = self.environment.path_in(place.variable).unwrap_or_else(|| self.home.join(place.folder));
        // Collecting the components drops the trailing slash that joining an empty path leaves.
        folder.join(place.rest).components().collect()
    }
}
