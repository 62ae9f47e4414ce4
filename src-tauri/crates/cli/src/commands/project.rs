//! `muster project`.

pub(super) mod check;

use std::path::{Path, PathBuf};

use clap::{Subcommand, ValueEnum};
use muster_api::{DiskUse, NewProject, Problem, Project, Relocation, Settings, Trust};
use serde_json::{Value, json};

use crate::client::Client;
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
        /// Trust the commands and settings in its muster.toml
        #[arg(long)]
        trust: bool,
    },
    /// List the projects
    List,
    /// Bring a project's board and worktrees to where its repository has moved
    Relocate {
        /// Its name or its old path, from `muster project list`
        project: String,
        /// Any folder inside the repository
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Take a project off the list; nothing is deleted, and `add` brings its board back
    Remove {
        /// Its name or its path, from `muster project list`
        project: String,
    },
    /// Print the whole board as JSON: tasks, comments, history, team, goals, messages and runs
    Export,
    /// Trust the commands and settings that muster.toml has now
    Trust,
    /// Run the setup and the checks on the target branch, with no task, and exit with 1 unless they pass
    Check(check::Check),
    /// Show the disk that this project's worktrees use
    Disk {
        /// Remove the worktrees of checks or the spare one, or empty the trash for good
        #[arg(long, value_name = "WHAT")]
        reclaim: Option<Reclaim>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Reclaim {
    Checks,
    Spare,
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
            Self::Relocate { project, path } => {
                let to = Relocation { path: scope::absolute(&path)? };
                let project: Project = named(&project)?.1.post("/relocate", &to)?;
                let news = format!("{} is now at {}.", project.name, project.path.display());
                output.show(&project, &Page::of([plain(news)]))
            }
            Self::Remove { project } => {
                let (Project { name, path, .. }, routes) = named(&project)?;
                let mut page = Page::of([plain(format!("Removed {name}."))]);
                page.line([dim(format!("Adding {} again brings its board back.", path.display()))]);
                output.show(&routes.delete::<Value>()?, &page)
            }
            Self::Export => print_json(&scope::project()?.get::<Value>("/export")?),
            Self::Trust => trust(output),
            Self::Check(check) => check.run(output),
            Self::Disk { reclaim } => disk(reclaim, output),
        }
    }
}

/// Finds a project and its routes by name or path. The current folder isn't used, since the project's may be gone.
fn named(typed: &str) -> Result<(Project, Client)> {
    let engine = scope::engine()?;
    let path = scope::absolute(Path::new(typed))?;
    let mut projects: Vec<Project> = engine.list("/projects", "projects")?;
    projects.retain(|project| project.name == typed || project.path == path);
    let (problem, hint) = match &projects[..] {
        [project] => return Ok((project.clone(), engine.under("projects", project.id))),
        [] => ("no project is", "`muster project list` shows the projects."),
        _ => ("several projects are", "Give its path, which `muster project list` shows."),
    };
    Err(Problem::new("unknown_project", format!("{problem} called {typed:?}"), hint))
}

fn trust(output: Output) -> Result {
    let project = scope::project()?;
    let (settings, config) = super::config::read(&project)?;
    let Some(commands) = settings.untrusted.clone() else {
        return output.show(&settings, &Page::of([plain("Nothing is waiting for your trust.")]));
    };
    let trusted: Settings = project.post("/trust", &Trust { commands })?;
    let mut page = Page::of([plain("You have trusted:")]);
    view::settings::untrusted(&mut page, &settings, &config);
    output.show(&trusted, &page)
}

fn disk(reclaim: Option<Reclaim>, output: Output) -> Result {
    let project = scope::project()?;
    let used: DiskUse = match reclaim {
        Some(Reclaim::Checks) => project.under("disk", "checks").delete(),
        Some(Reclaim::Spare) => project.under("disk", "spare").delete(),
        Some(Reclaim::Trash) => project.under("disk", "trash").delete(),
        None => project.get("/disk"),
    }?;
    let parts = [
        ("tasks' worktrees", used.worktrees),
        ("checks", used.checks),
        ("trash", used.trash),
        ("logs", used.logs),
    ];
    let spare = (used.spare > 0).then_some(("spare worktree", used.spare));
    let rows = parts
        .into_iter()
        .chain(spare)
        .map(|(name, bytes)| [plain(name), plain(format!("{:.1} MB", bytes as f64 / 1e6))]);
    let mut page = Page::table(["WHAT", "SIZE"], rows, "");
    for (heading, tasks) in [
        ("Emptying the trash takes files from tasks that can be restored or reopened:", &used.restorable),
        ("These tasks can still be restored or reopened, but now without these files:", &used.taken_from),
    ] {
        if !tasks.is_empty() {
            page.gap();
            page.line([plain(heading)]);
        }
        for task in tasks {
            page.line([bold(format!("#{} {}", task.id, task.title))]);
            page.quote(2, plain, &task.files.join("\n"));
        }
    }
    output.show(&used, &page)
}

fn table(projects: &[Project]) -> Page {
    let rows = projects.iter().map(|project| {
        let label = if project.demo { " (scripted demo)" } else { "" };
        let place =
            format!("{}{}", project.path.display(), if project.path.exists() { "" } else { " (missing)" });
        [bold(format!("{}{label}", project.name)), plain(&project.target), plain(place)]
    });
    Page::table(
        ["NAME", "TARGET", "PATH"],
        rows,
        "No projects yet. Run `muster project add` in a repository.",
    )
}
