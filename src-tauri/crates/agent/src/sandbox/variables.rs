//! Which of the person's variables a sandbox gets.

use std::ffi::{OsStr, OsString};

use muster_domain::secrets::{Disclosure, disclosure, is_named};

use super::Sandbox;

/// These variables point to services and files that the sandbox lacks. Git's settings come in a file instead.
const POINTING_OUTSIDE: [&str; 12] = [
    "SSH_*",
    "GPG_*",
    "DBUS_*",
    "DOCKER_*",
    "CONTAINER_HOST",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_KEY_*",
    "GIT_CONFIG_VALUE_*",
];

impl Sandbox {
    pub(super) fn variables(&self) -> impl Iterator<Item = (&OsString, OsString)> {
        self.environment.variables().iter().filter_map(|(name, value)| match self.disclosure(name, value) {
            Disclosure::Whole => Some((name, value.clone())),
            Disclosure::Reduced(value) => Some((name, value.into())),
            Disclosure::Withheld => None,
        })
    }

    /// The names of the variables that the sandbox doesn't get, or gets only in part.
    pub fn withheld_variables(&self) -> Vec<String> {
        let variables = self.environment.variables().iter();
        let withheld = variables.filter(|(name, value)| self.disclosure(name, value) != Disclosure::Whole);
        withheld.map(|(name, _)| name.to_string_lossy().into_owned()).collect()
    }

    fn disclosure(&self, name: &OsStr, value: &OsStr) -> Disclosure {
        let name = name.to_string_lossy();
        if is_named(&name, &self.open_variables) {
            Disclosure::Whole
        } else if is_named(&name, &POINTING_OUTSIDE) {
            Disclosure::Withheld
        } else {
            disclosure(&name, &value.to_string_lossy())
        }
    }
}
