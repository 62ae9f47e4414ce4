//! Why an agent could not do its turn.

use std::time::Duration;

use muster_domain::Explain;

use crate::{Preset, RunnerError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is not installed, or not on your PATH", title(.program))]
    NotInstalled { program: String },
    #[error("{} is too old: `{}` is {version}, and before {oldest} {harm}", .preset.title, .preset.program)]
    TooOld { preset: &'static Preset, version: String, oldest: String, harm: &'static str },
    #[error("{} is not signed in: {cause}", title(.program))]
    NotSignedIn { program: String, cause: String },
    #[error("{} has no {what} `{wanted}`; {}", title(.program), choice(.offered))]
    NotOffered { program: String, what: &'static str, wanted: String, offered: Vec<String> },
    /// The agent offers the model, or has it in its settings, but the server doesn't know it.
    #[error("{} can't use its model: {cause}", title(.program))]
    ModelRefused { program: String, cause: String },
    #[error("{} has filled its model's context: {cause}", title(.program))]
    ContextFull { program: String, cause: String },
    /// `wait` is what its provider asked for, if that could be read.
    #[error("{} has met a limit: {cause}", title(.program))]
    RateLimited { program: String, cause: String, wait: Option<Duration> },
    #[error("{} failed: {cause}", title(.program))]
    Failed { program: String, cause: String },
    #[error(transparent)]
    Runner(#[from] RunnerError),
}

impl Error {
    /// Whether its process died of SIGKILL, which a sandbox or a shell reports as 137.
    pub fn was_killed(&self) -> bool {
        let is_kill =
            |cause: &str| ["(signal: 9 ", "(exit status: 137)"].iter().any(|sign| cause.contains(sign));
        matches!(self, Self::Failed { cause, .. } if cause.lines().next().is_some_and(is_kill))
    }
}

impl Explain for Error {
    fn code(&self) -> &str {
        match self {
            Self::NotInstalled { .. } => "agent_not_installed",
            Self::NotSignedIn { .. } => "agent_not_signed_in",
            Self::TooOld { .. } => "agent_too_old",
            Self::NotOffered { .. } | Self::ModelRefused { .. } => "unknown_model",
            Self::ContextFull { .. } => "context_full",
            Self::RateLimited { .. } => "rate_limited",
            Self::Failed { .. } => "agent_failed",
            Self::Runner(error) => error.code(),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::NotInstalled { program } => match Preset::of(program) {
                Some(preset) => {
                    format!("Run `muster agent install {}`, or `{}`.", preset.name, preset.install_command())
                }
                None => "Install it, or add the agent again with the program's full path.".to_owned(),
            },
            Self::NotSignedIn { program, .. } => match Preset::of(program) {
                Some(preset) => {
                    let keyring = preset.state.instead_of_keyring.map(|way| format!(" The sandbox can't reach the desktop's keyring, so if your key is kept there, {way}."));
                    format!(
                        "Run `{}`, then try again.{}",
                        preset.sign_in_command(program),
                        keyring.unwrap_or_default()
                    )
                }
                None => "Sign in with `muster agent login NAME`, or in Settings. If it reads a key from a variable, install or add it again with `--env VARIABLE`.".to_owned(),
            },
            Self::NotOffered { .. } => "Pick one that it offers, or none for its default.".to_owned(),
            Self::TooOld { preset, .. } => format!(
                "Run `muster agent install {}`. If you added this agent yourself, update its program.",
                preset.name
            ),
            Self::ModelRefused { .. } => {
                "Try again with another model. `muster agent models AGENT` lists them.".to_owned()
            }
            Self::ContextFull { .. } => {
                "Try again: it then begins a new conversation. Any work so far is kept.".to_owned()
            }
            Self::RateLimited { .. } => {
                "Wait, start the task again now, or hand it to another agent.".to_owned()
            }
            Self::Runner(error) => error.hint(),
            Self::Failed { .. } => "Mend the cause, then try again. Any work so far is kept.".to_owned(),
        }
    }
}

fn title(program: &str) -> String {
    Preset::of(program).map_or_else(|| format!("`{program}`"), |preset| preset.title.to_owned())
}

fn choice(offered: &[String]) -> String {
    match offered {
        [] => "it offers no choice".to_owned(),
        models => format!("it offers {}", models.join(", ")),
    }
}
