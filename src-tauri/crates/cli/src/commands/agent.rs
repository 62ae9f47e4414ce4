//! `muster agent`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use muster_api::{Agent, Model, NewAgent, Offer};
use serde_json::{Value, json};

use crate::output::Output;
use crate::page::{Page, bold, dim, good, plain, waiting};
use crate::{Result, scope};

#[derive(Subcommand)]
pub enum Command {
    /// Add any program that speaks the Agent Client Protocol
    Add {
        /// What to call it in `--agent`. An agent or preset of that name is replaced
        name: String,
        /// Never run it in a sandbox
        #[arg(long)]
        no_sandbox: bool,
        /// A folder that it may write to in the sandbox, such as its own state; may be repeated
        #[arg(long, value_name = "FOLDER")]
        writable: Vec<PathBuf>,
        /// The program and its arguments. It runs in each task's worktree, so give arguments as absolute paths
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// List the agents, and whether each is installed
    List,
    /// Install a preset with npm, into Muster's data folder, or update it there
    Install {
        /// claude, codex, opencode or gemini
        name: String,
    },
    /// Ask an agent which models and levels of effort it offers
    Models {
        /// The agent
        name: String,
        /// The model whose levels of effort to list
        #[arg(long)]
        model: Option<String>,
    },
    /// Remove an agent that you added
    Remove {
        /// The agent
        name: String,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        match self {
            Self::Add { name, no_sandbox, writable, mut command } => {
                // A bare name is left for PATH to find.
                if let Some(program) = command.first_mut().filter(|program| program.contains('/')) {
                    *program = scope::absolute(Path::new(program))?.to_string_lossy().into_owned();
                }
                let writable = writable.iter().map(|path| scope::absolute(path)).collect::<Result<_>>()?;
                let agent: Agent =
                    scope::engine()?.post("/agents", &NewAgent { name, command, no_sandbox, writable })?;
                output.show(&agent, &agent_table(std::slice::from_ref(&agent)))
            }
            Self::List => {
                let agents: Vec<Agent> = scope::engine()?.list("/agents", "agents")?;
                output.show(&json!({ "agents": agents }), &agent_table(&agents))
            }
            Self::Install { name } => {
                output.progress(&Page::of([dim("Installing. This can take a minute or two.")]))?;
                let agent: Agent = scope::engine()?.under("agents", name).post("/install", &())?;
                let mut page = agent_table(std::slice::from_ref(&agent));
                page.quote(
                    0,
                    dim,
                    &agent.sign_in_command.as_ref().map(|it| format!("To sign in: {it}")).unwrap_or_default(),
                );
                output.show(&agent, &page)
            }
            Self::Models { name, model } => {
                let offer: Offer =
                    scope::engine()?.under("agents", name).query("/models", &json!({ "model": model }))?;
                let mut page = choices("MODEL", &offer.models, "This agent offers no choice of model.");
                page.append(choices("EFFORT", &offer.efforts, "It offers no choice of effort."));
                output.show(&offer, &page)
            }
            Self::Remove { name } => {
                let result: Value = scope::engine()?.under("agents", &name).delete()?;
                output.show(&result, &Page::of([plain(format!("Removed the agent {name}."))]))
            }
        }
    }
}

fn agent_table(agents: &[Agent]) -> Page {
    let rows = agents.iter().map(|agent| {
        let state = if agent.installed { good("installed") } else { waiting("not installed") };
        let about = match &agent.install_command {
            _ if agent.scripted => "the demo's script; it uses no model".to_owned(),
            Some(install) if !agent.installed => format!("{}; install it with: {install}", agent.title),
            Some(_) => agent.title.clone(),
            None => agent.command.join(" "),
        };
        [bold(&agent.name), state, plain(about)]
    });
    Page::table(["NAME", "STATE", "ABOUT"], rows, "No agents.")
}

fn choices(heading: &str, models: &[Model], empty: &str) -> Page {
    let rows = models
        .iter()
        .map(|model| [bold(&model.id), plain(&model.name), dim(if model.default { "default" } else { "" })]);
    Page::table([heading, "NAME", ""], rows, empty)
}
