//! Who a command acts as, and on which project and task.

use std::collections::HashSet;
use std::env;
use std::path::{self, Component, Path, PathBuf};

use clap::Args;
use muster_api::{Connection, Problem, Project};
use muster_domain::TaskNumber;
use serde_json::json;

use crate::client::Client;
use crate::{Result, launch};

/// The connection of the agent's run that this command is part of, if it is part of one.
pub fn agent_run() -> Result<Option<Connection>> {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    match (variable("MUSTER_URL"), variable("MUSTER_TOKEN")) {
        (Some(url), Some(token)) => Ok(Some(Connection { url, token })),
        (None, None) => Ok(None),
        // Carrying on would act as the user, which an agent with only one of the two must never do.
        _ => Err(Problem::new(
            "invalid_input",
            "only one of MUSTER_URL and MUSTER_TOKEN is set",
            "An agent's run has both. Unset them to act as yourself.",
        )),
    }
}

/// Refuses `what` within an agent's run.
pub fn require_person(what: &str) -> Result {
    match agent_run()? {
        None => Ok(()),
        Some(_) => Err(Problem::new(
            "not_permitted",
            format!("an agent's run can't {what}"),
            "Leave a comment on the task for the person.",
        )),
    }
}

pub fn engine() -> Result<Client> {
    let connection = match agent_run()? {
        Some(connection) => connection,
        None => launch::ensure_engine(&launch::this_program()?)?,
    };
    Ok(Client::new(connection))
}

/// The project that holds the current folder.
pub fn locate(engine: &Client) -> Result<Project> {
    engine.query("/projects/locate", &json!({ "path": absolute(Path::new("."))?.to_string_lossy() }))
}

/// The routes of the project that holds the current folder.
pub fn project() -> Result<Client> {
    let engine = engine()?;
    Ok(engine.under("projects", locate(&engine)?.id))
}

/// Makes `path` absolute, since the engine has a different working folder.
pub fn absolute(path: &Path) -> Result<PathBuf> {
    path::absolute(path).map_err(|error| {
        Problem::new(
            "invalid_input",
            format!("can't tell where {path:?} is: {error}"),
            "Change to a folder that exists, and try again.",
        )
    })
}

/// Parses a path as relative to the repository's root, unless it begins with `./` or `../`, as in git's `REV:PATH`.
pub fn repository_path(text: &str) -> std::result::Result<String, &'static str> {
    if !text.starts_with("./") && !text.starts_with("../") {
        return Ok(text.to_owned());
    }
    let here = env::current_dir().map_err(|_| "the current folder is gone")?;
    let root = here.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&here);
    // Resolve `..` without the disk: the file may exist only in the task, and symlinks must not be followed.
    let mut path = PathBuf::new();
    for part in here.join(text).components() {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
    }
    let inside = path.strip_prefix(root).map_err(|_| "that is outside the repository")?;
    Ok(inside.to_string_lossy().into_owned())
}

#[derive(Args)]
pub struct TaskId {
    /// The task: 12, '#12' or its UUID
    #[arg(value_name = "ID", value_parser = parse_task_id)]
    task: String,
}

impl TaskId {
    /// The task's routes.
    pub fn routes(&self) -> Result<Client> {
        Ok(project()?.under("tasks", &self.task))
    }
}

#[derive(Args)]
pub struct TaskIds {
    /// The tasks: 12, '#12' or a UUID for each
    #[arg(value_name = "ID", value_parser = parse_task_id, required = true)]
    tasks: Vec<String>,
}

impl TaskIds {
    /// Each task's routes, once.
    pub fn routes(&self) -> Result<Vec<Client>> {
        let project = project()?;
        let mut named = HashSet::new();
        Ok(self
            .tasks
            .iter()
            .filter(|task| named.insert(*task))
            .map(|task| project.under("tasks", task))
            .collect())
    }
}

pub fn parse_task_id(text: &str) -> std::result::Result<String, &'static str> {
    let is_uuid = text.len() == 36 && text.chars().all(|digit| digit.is_ascii_hexdigit() || digit == '-');
    match text.parse::<TaskNumber>() {
        Ok(number) => Ok(number.to_string()),
        Err(_) if is_uuid => Ok(text.to_owned()),
        Err(_) => Err("a task is named by its number, as `muster task list` shows it"),
    }
}
