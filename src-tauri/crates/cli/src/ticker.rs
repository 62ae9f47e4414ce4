//! Says on a terminal what agents are doing, while a command waits for them.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::thread;

use muster_api::{Push, Task};

use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, accent, dim};
use crate::view;

/// Prints each change to a task that matches `is_awaited`, until the command ends. Only on a terminal.
pub fn start(project: &Client, output: Output, is_awaited: impl Fn(&Task) -> bool + Send + 'static) {
    let is_watched = output == Output::People && io::stderr().is_terminal();
    let Some(pushes) = is_watched.then(|| project.pushes().ok()).flatten() else { return };
    let engine = Client::new(project.connection().clone());
    let mut said = HashMap::new();
    let changes = pushes.filter_map(|push| match push {
        Push::Run { project, task } => Some((project, task)),
        Push::Event { event } => event.project.zip(event.task),
        _ => None,
    });
    thread::spawn(move || {
        for (project, task) in changes {
            let task = engine.under("projects", project).under("tasks", task).get::<Task>("");
            let Some(task) = task.ok().filter(&is_awaited) else { continue };
            let busy = task
                .reviewer_runs
                .iter()
                .map(|it| &it.run)
                .chain([&task.run])
                .find(|run| run.state.is_busy());
            let Some((now, run)) = view::task::now(&task).zip(busy) else { continue };
            let activity = run.activity.as_ref().map(|activity| format!(": {activity}"));
            let is_between_tools = activity.is_none() && said.contains_key(&task.id);
            let line = Page::of([accent(format!("#{} ", task.id)), now, dim(activity.unwrap_or_default())])
                .to_string();
            if !is_between_tools && said.insert(task.id, line.clone()).as_ref() != Some(&line) {
                let _ = anstream::stderr().write_all(line.as_bytes());
            }
        }
    });
}
