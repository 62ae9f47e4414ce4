//! `muster project`.

use std::path::PathBuf;

use clap::Subcommand;
use muster_api::{NewProject, Project};
use serde_json::json;

use crate::output::Output;
use crate::page::{Page, bold, dim, plain};
use crate::{Result, scope};

#[derive(Subcommand)]
pub enum Command {
    /// Add a git repository; nothing in it is changed, and no agent is started
    Add {
        /// Any folder inside the repository
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Trust the commands in its muster.toml
        #[arg(long)]
        trust: bool,
    },
    /// List the projects
    List,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        match self {
            Self::Add { path, trust } => {
                let new = NewProject { path: scope::absolute(&path)?, trust };
                let project: Project = scope::engine()?.post("/projects", &new)?;
                let mut page = Page::of([bold(&project.name), dim(format!("  {}", project.path.display()))]);
                page.line([plain(format!("Tasks merge into {}.", project.target))]);
                page.line([dim("Next: muster task add TITLE, or muster open")]);
                output.show(&project, &page)
            }
            Self::List => {
                let projects: Vec<Project> = scope::engine()?.list("/projects", "projects")?;
                output.show(&json!({ "projects": projects }), &table(&projects))
            }
        }
    }
}

fn table(projects: &[Project]) -> Page {
    let rows = projects.iter().map(|project| {
        let label = if project.demo { " (scripted demo)" } else { "" };
        [bold(format!("{}{label}", project.name)), plain(&project.target), plain(project.path.display())]
    });
    Page::table(
        ["NAME", "TARGET", "PATH"],
        rows,
        "No projects yet. Run `muster project add` in a repository.",
    )
}
