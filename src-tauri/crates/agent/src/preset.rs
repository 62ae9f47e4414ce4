//! The agents that Muster knows by name.

use std::path::{Path, PathBuf};

#[derive(Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    pub title: &'static str,
    pub program: &'static str,
    pub install_command: &'static str,
    pub sign_in_command: &'static str,
}

pub const PRESETS: &[Preset] = &[
    Preset {
        name: "claude",
        title: "Claude Code",
        program: "claude-agent-acp",
        install_command: "npm install -g @agentclientprotocol/claude-agent-acp",
        sign_in_command: "claude-agent-acp --cli auth login",
    },
    Preset {
        name: "codex",
        title: "Codex",
        program: "codex-acp",
        install_command: "npm install -g @agentclientprotocol/codex-acp",
        sign_in_command: "codex-acp login",
    },
];

impl Preset {
    /// The preset whose program this is, wherever it is installed.
    pub(crate) fn of(program: &str) -> Option<&'static Self> {
        let name = Path::new(program).file_name()?;
        PRESETS.iter().find(|preset| name == preset.program)
    }
}

/// The absolute path of a program, given by its name on `PATH` or by a path.
pub fn locate(program: &str) -> Option<PathBuf> {
    std::path::absolute(which::which(program).ok()?).ok()
}
