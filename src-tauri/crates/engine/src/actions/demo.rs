//! Sets up the demo's project. From then on it is a project like any other.

use std::fs;
use std::path::Path;

use muster_api::{MemberEdit, NewMember, NewTask, NewTeam, Project, WorkerChoice};
use muster_domain::actor::Role;
use muster_git::Repository;
use tokio::task::block_in_place;

use super::projects;
use crate::base::home::free_path;
use crate::board::adding;
use crate::exec::agents::DEMO_AGENT;
use crate::team::{members, templates};
use crate::{Caller, Engine, Error, Result};

/// Returns the demo's project, creating it if there is none or its folder has gone.
#[tracing::instrument(skip_all)]
pub async fn set_up(engine: &Engine, caller: &Caller) -> Result<Project> {
    caller.require_person("start the demo")?;
    let _making = engine.making_demo.lock().await;
    let projects = engine.store.projects().await?;
    if let Some(project) = projects.iter().find(|project| project.demo && project.path.is_dir()) {
        return Ok(project.clone());
    }
    // Reusing an earlier demo's path would bring that demo's tasks back, without their commits.
    let parent = engine.home.root().join(format!("demo-{}", engine.store.count_projects().await? + 1));
    let repository = block_in_place(|| write_sample(&free_path(&parent).join("demo")))?;
    let project = projects::register(engine, &repository, true, true).await?;
    templates::add_team(engine, caller, project.id, NewTeam::Trio { agent: DEMO_AGENT.to_owned() }).await?;
    let settings = MemberEdit {
        agent: Some(DEMO_AGENT.to_owned()),
        role: Some(Role::Reviewer),
        rubric: Some("Secrets in logs and output.".to_owned()),
        ..MemberEdit::default()
    };
    members::add(engine, caller, project.id, NewMember { name: "reviewer".to_owned(), settings }).await?;
    for sample in muster_demo::TASKS {
        let task = NewTask {
            title: sample.title.to_owned(),
            description: Some(sample.description.to_owned()),
            worker: WorkerChoice { agent: Some(DEMO_AGENT.to_owned()), ..WorkerChoice::default() },
            ..NewTask::default()
        };
        adding::add_task(engine, caller, project.id, task).await?;
    }
    Ok(project)
}

fn write_sample(folder: &Path) -> Result<Repository> {
    for (name, text) in muster_demo::FILES {
        let path = folder.join(name);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
        written.map_err(Error::at(path))?;
    }
    Ok(Repository::create_sample(folder, "Muster demo", "demo@localhost", "Add the uploader")?)
}
