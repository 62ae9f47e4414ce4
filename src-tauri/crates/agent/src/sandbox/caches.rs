//! Makes package managers download to Muster's own caches, and never to the user's.

use std::fs::File;
use std::path::Path;

use super::mounts::Mount;
use super::{Place, Sandbox, entries_of};

const UV_PYTHONS: Place = Place::data("uv/python");

const CACHES: &[Place] = &[
    Place::moved(".cache", "XDG_CACHE_HOME"),
    Place::moved(".npm", "npm_config_cache"),
    Place::cargo("registry"),
    Place::cargo("git"),
    Place::moved(".bun", "BUN_INSTALL").join("install/cache"),
    Place::home(".yarn/berry"),
    Place::moved(".local/share/pnpm", "PNPM_HOME").join("store"),
    UV_PYTHONS,
    Place::moved(".virtualenvs", "WORKON_HOME"),
    Place::data("virtualenvs"),
    Place::data("hatch"),
    Place::moved("go", "GOPATH").join("pkg"),
    Place::home(".m2/repository"),
    Place::home(".m2/wrapper"),
    Place::moved(".gradle", "GRADLE_USER_HOME").join("caches"),
    Place::moved(".gradle", "GRADLE_USER_HOME").join("wrapper"),
    Place::moved(".nuget/packages", "NUGET_PACKAGES"),
];

/// Variables that move a cache to somewhere other than the places above.
const MOVED_BY: [&str; 9] = [
    "CARGO_TARGET_DIR",
    "GOCACHE",
    "GOMODCACHE",
    "NPM_CONFIG_CACHE",
    "PIP_CACHE_DIR",
    "POETRY_CACHE_DIR",
    "UV_CACHE_DIR",
    "YARN_CACHE_FOLDER",
    "COREPACK_HOME",
];

/// Where Poetry, Pipenv and Hatch keep a project's environment, which is found again by the project's path.
const ENVIRONMENTS: &[Place] = &[
    Place::moved(".cache", "XDG_CACHE_HOME").join("pypoetry/virtualenvs"),
    Place::moved(".virtualenvs", "WORKON_HOME"),
    Place::data("virtualenvs"),
    Place::data("hatch/env"),
];

/// Two runs of cargo that share a registry must also share these.
const CARGO_LOCKS: [Place; 2] = [Place::cargo(".package-cache"), Place::cargo(".package-cache-mutate")];

impl Sandbox {
    /// Sandboxes that are given the same `store` share their caches.
    pub fn keep_caches_in(&mut self, store: &Path) {
        // Cargo writes to its home folder, and the user's real one holds their tokens.
        self.make_scratch(&self.locate(&Place::cargo("")));
        for cache in CACHES {
            self.divert(&self.locate(cache), &store.join(cache.name()));
        }
        for variable in MOVED_BY {
            if let Some(cache) = self.environment.path_in(variable) {
                self.divert(&cache, &store.join(variable));
            }
        }
        for lock in &CARGO_LOCKS {
            let file = store.join(lock.name());
            if File::options().create(true).append(true).open(&file).is_ok() {
                self.put(&self.locate(lock), Mount::Diverted(file));
            }
        }
        self.show_pythons(&store.join(UV_PYTHONS.name()));
    }

    /// Redirects build output that tools store outside the project to `folder`, apart from the shared downloads.
    pub fn keep_builds_in(&mut self, folder: &Path) {
        for place in ENVIRONMENTS {
            self.divert(&self.locate(place), &folder.join(place.name()));
        }
        if let Some(cache) = self.environment.path_in("POETRY_CACHE_DIR") {
            self.divert(&cache.join("virtualenvs"), &folder.join("poetry"));
        }
        if let Some(target) = self.environment.path_in("CARGO_TARGET_DIR") {
            self.divert(&target, &folder.join("target"));
        }
    }

    /// Shows each of the user's uv Pythons separately, so that uv can install another beside them.
    fn show_pythons(&mut self, own: &Path) {
        let persons = self.locate(&UV_PYTHONS);
        let is_python = |path: &Path| path.join("bin").is_dir();
        // Remove the mount points of uninstalled Pythons, which would look like broken installations.
        for left in entries_of(own).filter(|it| !persons.join(it.file_name().unwrap_or_default()).exists()) {
            let _ = std::fs::remove_dir(left);
        }
        for python in entries_of(&persons).filter(|path| is_python(path)) {
            self.show(&python);
        }
        self.show(&self.environment.path_in("UV_PYTHON_INSTALL_DIR").unwrap_or_default());
    }
}
