//! Which versions of a preset are supported, and how to install one with npm.

use std::path::Path;

use agent_client_protocol::v1::schema::Implementation;
use semver::Version;

use crate::{Error, PRESETS, Preset};

/// Text in the stub that OpenCode's package has in place of the program until its install script has run.
const PLACEHOLDER_WORDS: &str = "postinstall script was not run";
const PLACEHOLDER_BYTES: u64 = 4_096;

#[derive(Debug, PartialEq, Eq)]
pub struct Release {
    /// The version that the tests run, which is also the one installed. Given no version, npm would pick the newest
    /// that supports the machine's Node, however old that is.
    pub tested: &'static str,
    /// The oldest supported version, and what goes wrong with older ones.
    pub(crate) oldest: Option<(Version, &'static str)>,
    /// Whether the package works only once its own `postinstall` has run, which npm 12 blocks unless told.
    pub needs_install_script: bool,
}

impl Preset {
    pub fn install_command(&self) -> String {
        let Self { package, release, .. } = self;
        let flag =
            if release.needs_install_script { format!(" --allow-scripts={package}") } else { String::new() };
        format!("npm install -g {package}@{}{flag}", release.tested)
    }
}

/// Whether the file only stands in for a preset's program, after an install that ran no script.
pub fn is_placeholder(program: &Path) -> bool {
    Preset::of(&program.to_string_lossy()).is_some_and(|preset| preset.release.needs_install_script)
        && program.metadata().is_ok_and(|file| file.len() < PLACEHOLDER_BYTES)
        && std::fs::read_to_string(program).is_ok_and(|text| text.contains(PLACEHOLDER_WORDS))
}

/// Fails if the agent is too old. `agent` comes from the handshake, so it doesn't matter how the program was started.
pub(crate) fn require_recent(agent: &Implementation) -> Result<(), Error> {
    if let Some(preset) = PRESETS.iter().find(|preset| unscoped(preset.package) == unscoped(&agent.name))
        && let Some((oldest, harm)) = &preset.release.oldest
        && let Ok(version) = Version::parse(&agent.version)
        && version < *oldest
    {
        return Err(Error::TooOld { preset, version: version.to_string(), oldest: oldest.to_string(), harm });
    }
    Ok(())
}

/// Adapters have moved between npm scopes, and some give their name without one.
fn unscoped(package: &str) -> &str {
    package.rsplit_once('/').map_or(package, |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_installed_is_what_the_tests_run() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/agents");
        let pins = ["package.json", "more/package.json"]
            .map(|name| std::fs::read_to_string(folder.join(name)).unwrap());
        for Preset { package, release, .. } in PRESETS {
            assert!(pins.concat().contains(&format!(r#""{package}": "{}""#, release.tested)), "{package}");
            assert!(require_recent(&Implementation::new(*package, release.tested)).is_ok());
        }
    }

    #[test]
    fn only_a_known_agent_with_a_readable_version_is_too_old() {
        for (name, version, is_too_old) in [
            ("@agentclientprotocol/claude-agent-acp", "0.49.0", true),
            ("@agentclientprotocol/claude-agent-acp", "0.79.0", false),
            ("codex-acp", "0.16.0", true),
            ("gemini-cli", "0.61.0", true),
            ("gemini-cli", "dev", false),
            ("another", "0.0.1", false),
        ] {
            assert_eq!(
                require_recent(&Implementation::new(name, version)).is_err(),
                is_too_old,
                "{name} {version}"
            );
        }
    }
}
