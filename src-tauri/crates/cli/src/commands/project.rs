//! `muster project`.

use std::path::PathBuf;

use clap::{Subcommand, ValueEnum};
use muster_api::{DiskUse, NewProject, Project, Settings, Trust};
use serde_json::{Value, json};

use crate::output::{Output, print_json};
use crate::page::{Page, bold, dim, plain};
use crate::{Result, scope, view};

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
    /// Print the whole board as JSON: tasks, comments, history, team, goals, messages and runs
    Export,
    /// Let Muster run the commands that muster.toml has now
    Trust,
    /// Show the disk that this project's worktrees use
    Disk {
        /// Remove the warm worktrees of checks, or empty the trash for good
        #[arg(long, value_name = "WHAT")]
        reclaim: Option<Reclaim>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Reclaim {
    Checks,
    Trash,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        match self {
            Self::Add { path, trust } => {
                let new = NewProject { path: scope::absolute(&path)?, trust };
                let engine = scope::engine()?;
                let project: Project = engine.post("/projects", &new)?;
                let mut page = Page::of([bold(&project.name), dim(format!("  {}", project.path.display()))]);
                page.line([plain(format!("Tasks merge into {}.", project.target))]);
                page.line([dim("Next: muster task add TITLE, or muster open")]);
                page.append(view::settings::next_step(
                    &engine.under("projects", project.id).get("/settings")?,
                ));
                output.show(&project, &page)
            }
            Self::List => {
                let projects: Vec<Project> = scope::engine()?.list("/projects", "projects")?;
                output.show(&json!({ "projects": projects }), &table(&projects))
            }
            Self::Export => print_json(&scope::project()?.get::<Value>("/export")?),
            Self::Trust => trust(output),
            Self::Disk { reclaim } => disk(reclaim, output),
        }
    }
}

fn trust(output: Output) -> Result {
    let project = scope::project()?;
    let (settings, config) = super::config::read(&project)?;
    let Some(commands) = settings.untrusted else {
        return output.show(&settings, &Page::of([plain("No command is waiting for your trust.")]));
    };
    let settings: Settings = project.post("/trust", &Trust { commands })?;
    let mut page = Page::of([plain("Muster may now run:")]);
    view::settings::commands(&mut page, &config);
    output.show(&settings, &page)
}

fn disk(reclaim: Option<Reclaim>, output: Output) -> Result {
    let project = scope::project()?;
    let used: DiskUse = match reclaim {
        Some(Reclaim::Checks) => project.under("disk", "checks").delete(),
        Some(Reclaim::Trash) => project.under("disk", "trash").delete(),
        None => project.get("/disk"),
    }?;
    let parts = [("tasks' worktrees", used.worktrees), ("checks", used.checks), ("trash", used.trash)];
    let rows = parts.map(|(name, bytes)| [plain(name), plain(format!("{:.1} MB", bytes as f64 / 1e6))]);
    output.show(&used, &Page::table(["WHAT", "SIZE"], rows, ""))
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
