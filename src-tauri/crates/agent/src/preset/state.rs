//! What each preset keeps in the home folder, and which variables belong to its provider.

use crate::sandbox::{AgentState, Place, StateFolder};

const CLAUDE_FOLDER: Place = Place::moved(".claude", "CLAUDE_CONFIG_DIR");

pub(super) const CLAUDE: AgentState = AgentState {
    folders: &[StateFolder {
        place: CLAUDE_FOLDER,
        settings: &[
            "settings.json",
            "CLAUDE.md",
            "agents",
            "commands",
            "hooks",
            "output-styles",
            "plugins",
            "rules",
            "skills",
            "workflows",
        ],
        installed: &["scripts"],
        sign_ins: &[".credentials.json"],
    }],
    // This file lists the MCP servers.
    copied: &[Place::moved("", "CLAUDE_CONFIG_DIR").join(".claude.json")],
    variables: &["ANTHROPIC_*", "CLAUDE_*", "AWS_BEARER_TOKEN_BEDROCK"],
    key_in_settings: None,
    instead_of_keyring: None,
};

pub(super) const CODEX: AgentState = AgentState {
    folders: &[
        StateFolder {
            place: Place::moved(".codex", "CODEX_HOME"),
            settings: &["config.toml", "AGENTS.md", "hooks.json", "hooks", "prompts", "rules", "skills"],
            installed: &["agents", "plugins"],
            sign_ins: &["auth.json", ".credentials.json"],
        },
        SHARED_SKILLS,
    ],
    copied: &[],
    variables: &["OPENAI_*", "CODEX_*"],
    key_in_settings: Some(r#"env_key\s*=\s*["'](\w+)"#),
    instead_of_keyring: Some(
        "set `cli_auth_credentials_store = \"file\"` in its config.toml before you sign in",
    ),
};

pub(super) const OPENCODE: AgentState = AgentState {
    folders: &[
        StateFolder {
            place: Place::config("opencode"),
            settings: &[
                "opencode.json",
                "opencode.jsonc",
                "AGENTS.md",
                "agent",
                "agents",
                "command",
                "commands",
                "plugin",
                "plugins",
                "skill",
                "skills",
                "tool",
                "tools",
            ],
            installed: &["config.json", "package.json", "node_modules"],
            sign_ins: &[],
        },
        StateFolder {
            place: Place::data("opencode"),
            settings: &[],
            installed: &[],
            sign_ins: &["auth.json", "mcp-auth.json"],
        },
        SHARED_SKILLS,
    ],
    // The model that the person last chose.
    copied: &[Place::state("opencode/model.json")],
    // OpenCode works with any provider whose key it finds.
    variables: &[
        "OPENCODE_*",
        "ANTHROPIC_*",
        "OPENAI_*",
        "OPENROUTER_*",
        "GEMINI_API_KEY",
        "GOOGLE_GENERATIVE_AI_API_KEY",
        "AZURE_API_KEY",
        "AWS_BEARER_TOKEN_BEDROCK",
        "CEREBRAS_API_KEY",
        "DEEPSEEK_API_KEY",
        "GROQ_API_KEY",
        "MISTRAL_API_KEY",
        "XAI_API_KEY",
    ],
    key_in_settings: Some(r#""apiKey"\s*:\s*"\{env:(\w+)\}"#),
    instead_of_keyring: None,
};

pub(super) const GEMINI: AgentState = AgentState {
    folders: &[
        StateFolder {
            place: Place::moved("", "GEMINI_CLI_HOME").join(".gemini"),
            settings: &["settings.json", "GEMINI.md", "agents", "commands", "hooks", "policies", "skills"],
            installed: &[".env", "extensions", "trusted_hooks.json"],
            sign_ins: &[
                "oauth_creds.json",
                "google_accounts.json",
                "gemini-credentials.json",
                "mcp-oauth-tokens.json",
            ],
        },
        SHARED_SKILLS,
    ],
    copied: &[],
    variables: &["GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_CLOUD_*", "GOOGLE_GENAI_*"],
    key_in_settings: None,
    instead_of_keyring: Some("export GEMINI_API_KEY in your shell's profile, and run `muster stop`"),
};

const SHARED_SKILLS: StateFolder =
    StateFolder { place: Place::home(".agents"), settings: &["skills"], installed: &[], sign_ins: &[] };
