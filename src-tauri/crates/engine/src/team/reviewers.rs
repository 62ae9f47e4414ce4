//! Choosing who reviews a task.

use muster_domain::actor::{PERSON, Role};
use muster_domain::lifecycle::{Action, Column, choose_reviewers};

use crate::Result;
use crate::project::roster;
use crate::review::snapshot;
use crate::task::LockedTask;

/// Sends the task to review. If it is in review already, this replaces the reviewers.
pub(crate) async fn request_review(task: &mut LockedTask<'_>, named: &[String]) -> Result<()> {
    task.state.require_open()?;
    let reviewers = choose(task, named).await?;
    // Take a snapshot first: a task that needs a fix may go back to review only after an edit.
    snapshot::take_if_started(task).await?;
    if task.state.column() != Column::Review {
        task.permit(Action::RequestReview)?;
    }
    let revision = task.newest_revision().await?;
    let policy = task.policy();
    if task.send_to_review(reviewers, &revision, &policy)? { task.save().await } else { Ok(()) }
}

async fn choose(task: &LockedTask<'_>, named: &[String]) -> Result<Vec<String>> {
    let mut reviewers = Vec::new();
    for name in named {
        let name = if name == PERSON {
            name.clone()
        } else {
            roster::member(task.engine, task.project.id, name).await?.name
        };
        if !reviewers.contains(&name) {
            reviewers.push(name);
        }
    }
    let members = task.engine.store.members(task.project.id).await?;
    let board = members.iter().filter(|member| member.reviews).map(|member| member.name.clone()).collect();
    let lead = members.into_iter().find(|member| member.role == Role::Lead).map(|lead| lead.name);
    Ok(choose_reviewers(reviewers, board, lead, task.assignment.owner.as_deref())?)
}
