//! `muster member`.

use clap::{Args, Subcommand, ValueEnum};
use muster_api::{Member, MemberEdit, NewMember, WorkerChoice};
use muster_domain::actor::Role;
use serde_json::{Value, json};

use super::worker::Worker;
use crate::output::Output;
use crate::page::{Page, bold, plain};
use crate::{Result, scope};

#[derive(Subcommand)]
pub enum Command {
    /// Add a member
    #[command(mut_arg("agent", |agent| agent.required(true)))]
    Add(Settings),
    /// Change a member; empty text clears a setting
    Edit(Settings),
    /// List the members
    List,
    /// Remove a member
    Remove {
        /// The member
        name: String,
    },
}

#[derive(Args)]
pub struct Settings {
    /// What it is called in `--owner` and `--reviewer`
    name: String,
    #[command(flatten)]
    worker: Worker,
    /// A developer by default. A reviewer joins the board's reviewers
    #[arg(long)]
    role: Option<RoleName>,
    /// What it should look for when it reviews
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    rubric: Option<String>,
    /// What it is told at the start of every conversation
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instructions: Option<String>,
    /// How many tasks it works on or reviews at once; 1 by default
    #[arg(long, value_name = "N")]
    max_tasks: Option<u32>,
    /// Whether it is one of the board's reviewers, whatever its role
    #[arg(long, value_name = "BOOL")]
    reviews: Option<bool>,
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
            Self::Add(settings) => {
                let (name, settings) = settings.split();
                show(&project.post("/members", &NewMember { name, settings })?, output)
            }
            Self::Edit(settings) => {
                let (name, edit) = settings.split();
                show(&project.under("members", name).patch(&edit)?, output)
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

impl Settings {
    fn split(self) -> (String, MemberEdit) {
        let Self { name, worker, role, rubric, instructions, max_tasks, reviews } = self;
        let WorkerChoice { agent, model, effort, permissions, .. } = worker.into();
        let role = role.map(|role| match role {
            RoleName::Lead => Role::Lead,
            RoleName::Developer => Role::Developer,
            RoleName::Reviewer => Role::Reviewer,
        });
        (
            name,
            MemberEdit { agent, model, effort, role, rubric, instructions, permissions, max_tasks, reviews },
        )
    }
}

fn show(member: &Member, output: Output) -> Result {
    output.show(member, &table(std::slice::from_ref(member)))
}

fn table(members: &[Member]) -> Page {
    let rows = members.iter().map(|member| {
        let role = match member.role {
            Role::Lead => "lead",
            Role::Developer => "developer",
            Role::Reviewer => "reviewer",
        };
        let model = member.model.as_deref().unwrap_or("default");
        [
            bold(&member.name),
            plain(role),
            plain(&member.agent),
            plain(model),
            plain(format!("{:?}", member.permissions).to_lowercase()),
        ]
    });
    let empty = "No members yet. Add one with `muster member add NAME --agent AGENT`.";
    Page::table(["NAME", "ROLE", "AGENT", "MODEL", "PERMISSIONS"], rows, empty)
}
