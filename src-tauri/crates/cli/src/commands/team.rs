//! `muster team`.

use std::path::PathBuf;

use clap::Subcommand;
use muster_api::{Member, NewTeam, Problem, Project, PromptFile};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::output::Output;
use crate::page::{Page, bold, dim, plain};
use crate::{Result, scope, view};

#[derive(Subcommand)]
pub enum Command {
    /// Add one developer
    Solo {
        /// Its agent
        #[arg(long)]
        agent: String,
    },
    /// Add a lead and two developers
    Trio {
        /// Their agent
        #[arg(long)]
        agent: String,
    },
    /// Add a lead, two developers, and a reviewer on another agent
    CrossReview {
        /// The lead's and the developers' agent
        #[arg(long)]
        agent: String,
        /// The reviewer's
        #[arg(long, value_name = "AGENT")]
        reviewer_agent: String,
    },
    /// Add the members of another project
    Copy {
        /// A folder in that project
        path: PathBuf,
    },
    /// List the prompts that a project can override, or print one
    Prompts {
        /// The prompt to print
        name: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
struct Team {
    members: Vec<Member>,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        let new = match self {
            Self::Solo { agent } => NewTeam::Solo { agent },
            Self::Trio { agent } => NewTeam::Trio { agent },
            Self::CrossReview { agent, reviewer_agent } => NewTeam::CrossReview { agent, reviewer_agent },
            Self::Copy { path } => {
                let query = json!({ "path": scope::absolute(&path)?.to_string_lossy() });
                NewTeam::Copy { from: scope::engine()?.query::<Project>("/projects/locate", &query)?.id }
            }
            Self::Prompts { name } => return prompts(name, output),
        };
        let team: Team = scope::project()?.post("/team", &new)?;
        output.show(&team, &view::team::members(&team.members))
    }
}

fn prompts(name: Option<String>, output: Output) -> Result {
    let prompts: Vec<PromptFile> = scope::project()?.list("/prompts", "prompts")?;
    let Some(name) = name else {
        let rows = prompts.iter().map(|it| {
            [
                bold(&it.name),
                if it.overridden { plain("the project's") } else { dim("built in") },
                plain(&it.path),
            ]
        });
        return output
            .show(&json!({ "prompts": prompts }), &Page::table(["NAME", "TEXT", "OVERRIDE AT"], rows, ""));
    };
    let prompt = prompts.into_iter().find(|prompt| prompt.name == name).ok_or_else(|| {
        Problem::new("not_found", format!("there is no prompt {name:?}"), "`muster team prompts` lists them.")
    })?;
    let mut page = Page::default();
    page.quote(0, plain, &prompt.text);
    output.show(&prompt, &page)
}
