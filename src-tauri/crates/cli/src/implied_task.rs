//! Inside a task's worktree, a command's task may be left out.
//!
//! The arguments are first parsed as typed, so a word that can name a task always does.

use std::env;
use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ArgMatches, Command};
use muster_api::Task;
use muster_domain::TaskNumber;

use crate::scope;

pub fn parse(mut root: Command, mut arguments: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
    let error = match root.try_get_matches_from_mut(&arguments) {
        Ok(matches) => return Ok(matches),
        Err(error) => error,
    };
    let Some(place) = place_of_task(&root, &arguments).filter(|_| lacks_id(&error)) else {
        return Err(error);
    };
    let Some(task) = task_of_this_folder() else { return Err(error) };
    arguments.insert(place, task.to_string().into());
    root.try_get_matches_from(arguments)
}

/// Where the task goes among the arguments, if they name a command whose first one is a task.
fn place_of_task(root: &Command, arguments: &[OsString]) -> Option<usize> {
    let (mut command, mut place) = (root, 1);
    while let Some(below) = arguments.get(place).and_then(|word| command.find_subcommand(word)) {
        (command, place) = (below, place + 1);
    }
    let first = command.get_positionals().next()?;
    matches!(first.get_id().as_str(), "task" | "tasks").then_some(place)
}

fn lacks_id(error: &clap::Error) -> bool {
    let is_id = |argument: &String| argument.starts_with("<ID>");
    match (error.kind(), error.get(ContextKind::InvalidArg)) {
        (ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand, _) => true,
        (ErrorKind::MissingRequiredArgument, Some(ContextValue::Strings(missing))) => {
            missing.iter().any(is_id)
        }
        (ErrorKind::ValueValidation, Some(ContextValue::String(invalid))) => is_id(invalid),
        _ => false,
    }
}

fn task_of_this_folder() -> Option<TaskNumber> {
    let here = env::current_dir().ok()?;
    // Only a linked worktree's `.git` is a file. Elsewhere, a typing mistake shouldn't start an engine.
    here.ancestors().find(|folder| folder.join(".git").is_file())?;
    let tasks: Vec<Task> = scope::project().ok()?.list("/tasks", "tasks").ok()?;
    let is_here = |task: &Task| task.worktree.as_ref().is_some_and(|worktree| here.starts_with(worktree));
    tasks.into_iter().find(is_here).map(|task| task.id)
}
