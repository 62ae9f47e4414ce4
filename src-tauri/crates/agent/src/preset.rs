//! The agents that Muster knows by name.

use std::path::Path;

#[derive(Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    pub title: &'static str,
    pub program: &'static str,
    pub args: &'static [&'static str],
    /// On npm.
    pub package: &'static str,
    /// What to put after the program in order to sign in.
    pub sign_in: &'static str,
    pub(crate) env: &'static [(&'static str, &'static str)],
    /// Where it keeps its sign-in and its conversations.
    pub(crate) state: &'static [State],
    /// Files in the first of those which say what it runs. The user's own sessions obey them too.
    pub(crate) settings: &'static [&'static str],
}

/// A place in the home folder, and the variable that moves it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum State {
    Folder(&'static str, &'static str),
    /// The variable moves the folder that holds it, as the XDG ones do.
    Within(&'static str, &'static str),
    File(&'static str),
}

pub const PRESETS: &[Preset] = &[
    Preset {
        name: "claude",
        title: "Claude Code",
        program: "claude-agent-acp",
        args: &[],
        package: "@agentclientprotocol/claude-agent-acp",
        sign_in: " --cli auth login",
        env: &[],
        state: &[State::Folder(".claude", "CLAUDE_CONFIG_DIR"), State::File(".claude.json")],
        settings: &["settings.json"],
    },
    Preset {
        name: "codex",
        title: "Codex",
        program: "codex-acp",
        args: &[],
        package: "@agentclientprotocol/codex-acp",
        sign_in: " login",
        env: &[],
        state: &[State::Folder(".codex", "CODEX_HOME")],
        settings: &["config.toml"],
    },
    Preset {
        name: "opencode",
        title: "OpenCode",
        program: "opencode",
        args: &["acp"],
        package: "opencode-ai",
        sign_in: " auth login",
        // Left to itself it asks for nothing. An MCP tool is named `SERVER_TOOL`, and the last match holds.
        env: &[(
            "OPENCODE_PERMISSION",
            r#"{"edit": "ask", "bash": "ask", "webfetch": "ask", "*_*": "ask", "muster_*": "allow"}"#,
        )],
        state: &[
            State::Within(".config/opencode", "XDG_CONFIG_HOME"),
            State::Within(".local/share/opencode", "XDG_DATA_HOME"),
            State::Within(".local/state/opencode", "XDG_STATE_HOME"),
        ],
        settings: &["opencode.json", "opencode.jsonc"],
    },
    Preset {
        name: "gemini",
        title: "Gemini CLI",
        program: "gemini",
        args: &["--acp"],
        package: "@google/gemini-cli",
        sign_in: "",
        // Every worktree is a new folder, and in one that it doesn't trust it drops the board's tools without a word.
        env: &[("GEMINI_CLI_TRUST_WORKSPACE", "true")],
        state: &[State::Within(".gemini", "GEMINI_CLI_HOME")],
        settings: &["settings.json"],
    },
];

impl Preset {
    /// The preset whose program this is, wherever it is installed.
    pub fn of(program: &str) -> Option<&'static Self> {
        let name = Path::new(program).file_name()?;
        PRESETS.iter().find(|preset| name == preset.program)
    }

    pub fn install_command(&self) -> String {
        format!("npm install -g {}", self.package)
    }

    /// `program` is its name, or its path where a shell would not find it.
    pub fn sign_in_command(&self, program: &str) -> String {
        format!("{}{}", shell_words::quote(program), self.sign_in)
    }
}
