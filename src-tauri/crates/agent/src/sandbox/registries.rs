//! Package managers' settings. They name mirrors, which every build needs, and hold keys, which only a setup gets.

use std::fs;
use std::sync::LazyLock;

use muster_domain::secrets::{REGISTRY_VARIABLES, without_secrets};
use regex::Regex;

use super::{Place, Sandbox};

const SETTINGS: &[Place] = &[
    Place::moved(".npmrc", "NPM_CONFIG_USERCONFIG"),
    Place::home(".yarnrc"),
    Place::home(".yarnrc.yml"),
    Place::home(".bunfig.toml"),
    Place::config("pnpm/rc"),
    Place::cargo("config.toml"),
    Place::cargo("config"),
    Place::moved(".pip/pip.conf", "PIP_CONFIG_FILE"),
    Place::config("pip/pip.conf"),
    Place::config("uv/uv.toml"),
    Place::config("pypoetry/config.toml"),
    Place::config("pdm/config.toml"),
    Place::config("go/env"),
    Place::home(".m2/settings.xml"),
    Place::home(".bundle/config"),
];

/// These files can hold secrets of any kind, so even a setup command gets them only with secrets removed.
const MIXED_SETTINGS: &[Place] = &[
    Place::config("mise/config.toml"),
    Place::moved(".gradle", "GRADLE_USER_HOME").join("gradle.properties"),
];

const SIGN_INS: &[Place] = &[
    Place::cargo("credentials.toml"),
    Place::config("pypoetry/auth.toml"),
    Place::data("uv/credentials/credentials.toml"),
];

/// As in `_authToken=${WORK_TOKEN}`.
static VARIABLE_IN_SETTINGS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{(?:env\.)?(\w+)").expect("the pattern is valid"));

impl Sandbox {
    pub fn show_registries_without_keys(&mut self) {
        for place in SETTINGS.iter().chain(MIXED_SETTINGS) {
            let path = self.locate(place);
            if let Ok(text) = fs::read_to_string(&path) {
                self.show_text(without_secrets(&text), &path);
            }
        }
    }

    pub fn open_registries(&mut self) {
        self.pass_variables(REGISTRY_VARIABLES);
        for place in SETTINGS.iter().chain(SIGN_INS) {
            let path = self.locate(place);
            self.show_as(&path, &path);
            let text = fs::read_to_string(&path).unwrap_or_default();
            self.pass_variables(VARIABLE_IN_SETTINGS.captures_iter(&text).map(|found| found[1].to_owned()));
        }
    }
}
