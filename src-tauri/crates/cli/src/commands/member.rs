//! `muster member`.

use clap::{Subcommand, ValueEnum};
use muster_api::{Member, NewMember};
use muster_domain::actor::Role;
use serde_json::{Value, json};

use crate::output::Output;
use crate::page::{Page, bold, plain};
use crate::{Result, scope};

#[derive(Subcommand)]
pub enum Command {
    /// Add a member
    Add {
        /// What to call it in `--owner` and `--reviewer`
        name: String,
        /// The agent that it runs on, from `muster agent list`
        #[arg(long)]
        agent: String,
        /// The model, from `muster agent models`
        #[arg(long)]
        model: Option<String>,
        /// A reviewer joins the board's reviewers
        #[arg(long, default_value = "developer")]
        role: RoleName,
        /// What it should look for when it reviews
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        rubric: Option<String>,
    },
    /// List the members
    List,
    /// Remove a member
    Remove {
        /// The member
        name: String,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RoleName {
    Lead,
    Developer,
    Reviewer,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        let project = scope::project()?;
        match self {
            Self::Add { name, agent, model, role, rubric } => {
                let role = Some(match role {
                    RoleName::Lead => Role::Lead,
                    RoleName::Developer => Role::Developer,
                    RoleName::Reviewer => Role::Reviewer,
                });
                let member: Member =
                    project.post("/members", &NewMember { name, agent, model, role, rubric })?;
                output.show(&member, &table(std::slice::from_ref(&member)))
            }
            Self::List => {
                let members: Vec<Member> = project.list("/members", "members")?;
                output.show(&json!({ "members": members }), &table(&members))
            }
            Self::Remove { name } => {
                let result: Value = project.under("members", &name).delete()?;
                output.show(&result, &Page::of([plain(format!("Removed the member {name}."))]))
            }
        }
    }
}

fn table(members: &[Member]) -> Page {
    let rows = members.iter().map(|member| {
        let role = match member.role {
            Role::Lead => "lead",
            Role::Developer => "developer",
            Role::Reviewer => "reviewer",
        };
        let model = member.model.as_deref().unwrap_or("default");
        [bold(&member.name), plain(role), plain(&member.agent), plain(model)]
    });
    let empty = "No members yet. Add one with `muster member add NAME --agent AGENT`.";
    Page::table(["NAME", "ROLE", "AGENT", "MODEL"], rows, empty)
}
