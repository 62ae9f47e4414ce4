//! Mounts an agent's own folders, such as `~/.claude`. Each is replaced by a folder for one conversation, with the
//! user's settings mounted read-only and their sign-in writable. Their other conversations stay outside.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::mounts::Mount;
use super::{Place, Sandbox, entries_of};
use crate::Preset;

/// Extensions of the hooks and instructions that people keep beside their settings.
const LOOSE_SETTINGS: [&str; 6] = ["md", "sh", "py", "js", "mjs", "ts"];

const KEYS_WITH_COMMANDS: [&str; 5] = ["mcpServers", "mcp", "hooks", "plugin", "apiKeyHelper"];

/// Matches the full path of a script, or of a program in a `bin` folder.
static SCRIPT_IN_SETTINGS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"["'\s](?<home>~|\$HOME)?/(?<path>[^"'\s]+(\.([mc]?js|ts|py|sh|rb|jar)|/bin/[\w.-]+))["'\s\\]"#,
    )
    .expect("the pattern is valid")
});

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct AgentState {
    pub folders: &'static [StateFolder],
    /// Files that hold settings but that the agent rewrites at every start. It gets throwaway copies.
    pub copied: &'static [Place],
    /// Patterns for the variables of its provider.
    pub variables: &'static [&'static str],
    /// A pattern for where its settings name the variable with a provider's key. The first group is the name.
    pub key_in_settings: Option<&'static str>,
    /// What the user can do instead, if the agent may keep its sign-in in the desktop's keyring.
    pub instead_of_keyring: Option<&'static str>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct StateFolder {
    pub place: Place,
    /// The files and folders that configure the agent. A name with a dot in it is a file.
    pub settings: &'static [&'static str],
    /// Paths that are shown only if they exist. Otherwise the agent creates its own.
    pub installed: &'static [&'static str],
    pub sign_ins: &'static [&'static str],
}

impl Sandbox {
    /// `conversation` is a folder of Muster's in which the agent keeps its transcript and all else that it writes.
    pub fn open_state_of(&mut self, preset: &Preset, conversation: &Path) {
        let state = &preset.state;
        self.pass_variables(state.variables);
        for folder in state.folders {
            let persons = self.locate(&folder.place);
            self.divert(&persons, &conversation.join(folder.place.name()));
            for name in folder.settings {
                let path = persons.join(name);
                self.show_setting(&path);
                if !name.ends_with(".md") {
                    self.open_what_is_named_in(&fs::read_to_string(path).unwrap_or_default(), state);
                }
            }
            let is_loose =
                |path: &Path| LOOSE_SETTINGS.iter().any(|it| path.extension() == Some(it.as_ref()));
            let loose = entries_of(&persons).filter(|path| is_loose(path) && !folder.settings.is_empty());
            for path in loose.chain(folder.installed.iter().map(|name| persons.join(name))) {
                self.show_as(&path, &path);
            }
            for path in folder.sign_ins.iter().map(|name| persons.join(name)) {
                if let Ok(real) = path.canonicalize() {
                    self.put(&path, Mount::Write(real));
                }
            }
        }
        for place in state.copied {
            let persons = self.locate(place);
            let copy = conversation.join(place.name());
            if fs::copy(&persons, &copy).is_ok() {
                self.open_what_is_named_in(&fs::read_to_string(&copy).unwrap_or_default(), state);
                self.put(&persons, Mount::Write(copy));
            }
        }
    }

    /// Shows a setting read-only. A missing one is shown as empty, so that the agent can't create it for its next turn.
    fn show_setting(&mut self, path: &Path) {
        match path.extension().and_then(|it| it.to_str()) {
            _ if path.exists() => {
                self.show_as(path, path);
                // Skills are often links into a repository of the person's own.
                for link in entries_of(path).filter(|entry| entry.is_symlink()) {
                    self.show(&link.canonicalize().unwrap_or_default());
                }
            }
            Some("json" | "jsonc") => self.show_text("{}\n", path),
            Some(_) => self.show_text("", path),
            None => self.put(path, Mount::Empty),
        }
    }

    /// Lets in what the settings refer to: the scripts of hooks and MCP servers, and the variable with the key.
    fn open_what_is_named_in(&mut self, settings: &str, state: &AgentState) {
        // Other keys name files of the person's other projects.
        let commands = match serde_json::from_str::<Value>(settings) {
            Ok(json) => KEYS_WITH_COMMANDS.map(|key| json[key].to_string()).concat(),
            Err(_) => settings.to_owned(),
        };
        for found in SCRIPT_IN_SETTINGS.captures_iter(&commands) {
            let from = if found.name("home").is_some() { &self.home } else { Path::new("/") };
            self.show_script(&from.join(&found["path"]));
        }
        if let Some(pattern) = state.key_in_settings {
            let pattern = Regex::new(pattern).expect("the pattern is valid");
            self.pass_variables(pattern.captures_iter(settings).map(|found| found[1].to_owned()));
        }
    }
}
