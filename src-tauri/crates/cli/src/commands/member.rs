//! `muster member`.

use clap::{Args, Subcommand, ValueEnum};
use muster_api::{DeskCommand, LogQuery, Member, MemberEdit, NewMember};
use muster_domain::actor::Role;
use serde_json::{Value, json};

use super::log;
use super::worker::{Program, Worker};
use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, plain};
use crate::{Result, scope, view};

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
    /// Print what a member has done at its desk, where it reads messages and the lead plans
    Log {
        /// The member
        name: String,
    },
    /// Have a member read its messages again, after a failure or a stop
    Start {
        /// The member
        name: String,
    },
    /// Stop what a member is doing at its desk
    Stop {
        /// The member
        name: String,
    },
    /// Allow what a member asks for at its desk
    Allow {
        #[command(flatten)]
        request: Request,
        /// From now on, allow it what the request says that this covers
        #[arg(long)]
        always: bool,
    },
    /// Deny what a member asks for at its desk
    Deny(Request),
}

#[derive(Args)]
pub struct Request {
    /// The member
    name: String,
    /// The request's number, from `muster inbox`
    request: u32,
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
                output.show(&json!({ "members": members }), &view::team::members(&members))
            }
            Self::Remove { name } => {
                let result: Value = project.under("members", &name).delete()?;
                output.show(&result, &Page::of([plain(format!("Removed the member {name}."))]))
            }
            Self::Log { name } => log::print(project.under("members", name), LogQuery::default(), output),
            Self::Start { name } => steer(&project, &name, &DeskCommand::Start, output),
            Self::Stop { name } => steer(&project, &name, &DeskCommand::Stop, output),
            Self::Allow { request, always } => request.answer(&project, true, always, output),
            Self::Deny(request) => request.answer(&project, false, false, output),
        }
    }
}

impl Settings {
    fn split(self) -> (String, MemberEdit) {
        let Self { name, worker, role, rubric, instructions, max_tasks, reviews } = self;
        let permissions = worker.permissions();
        let Program { agent, model, effort } = worker.program;
        let role = role.map(|role| match role {
            RoleName::Lead => Role::Lead,
            RoleName::Developer => Role::Developer,
            RoleName::Reviewer => Role::Reviewer,
        });
        (
            name,
            MemberEdit {
                agent,
                model,
                effort,
                runner: worker.runner,
                role,
                rubric,
                instructions,
                permissions,
                max_tasks,
                reviews,
                ..MemberEdit::default()
            },
        )
    }
}

impl Request {
    fn answer(self, project: &Client, allow: bool, always: bool, output: Output) -> Result {
        let command = DeskCommand::AnswerPermission { id: self.request, allow, always };
        steer(project, &self.name, &command, output)
    }
}

fn steer(project: &Client, name: &str, command: &DeskCommand, output: Output) -> Result {
    let member: Member = project.under("members", name).post("/actions", command)?;
    output.show(&member, &view::team::desk(&member))
}

fn show(member: &Member, output: Output) -> Result {
    output.show(member, &view::team::members(std::slice::from_ref(member)))
}
