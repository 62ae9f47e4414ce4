//! Whom a message is for, and where they read it: in a task that they work on or review, or else at their desk.

use muster_api::{Message, NewMessage};
use muster_domain::ProjectId;
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::lifecycle::Status;
use muster_domain::task::TaskRecord;

use crate::live::slot::AgentSlot;
use crate::project::{lookup, roster};
use crate::task::LockedTask;
use crate::{Caller, Engine, Error, Result, task};

/// Where a message is read.
pub(super) enum Place<'e> {
    Person,
    /// In the next turn of the task's owner.
    Work(LockedTask<'e>),
    /// In this reviewer's next turn on the task.
    Review(LockedTask<'e>, String),
    /// At this member's desk.
    Desk(String),
}

impl Place<'_> {
    pub fn slot(&self, project: ProjectId) -> Option<AgentSlot> {
        match self {
            Self::Person => None,
            Self::Work(task) => Some(AgentSlot::Owner(task.key)),
            Self::Review(task, name) => Some(AgentSlot::Reviewer(task.key, name.clone())),
            Self::Desk(name) => Some(AgentSlot::Desk(project, name.clone())),
        }
    }
}

pub(super) async fn addressee(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    new: &NewMessage,
    replied: Option<&Message>,
) -> Result<String> {
    let members = engine.store.members(project).await?;
    // Muster can't be answered, so a reply to its notice goes to a member whom the notice names.
    let notice = replied.filter(|it| it.from == SYSTEM).map_or("", |it| &it.text);
    let mut mentions = [&new.text, notice]
        .into_iter()
        .flat_map(|text| text.split('@').skip(1))
        .map(|rest| rest.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).next());
    let mentioned = mentions.find_map(|name| {
        members.iter().find(|member| name.is_some_and(|name| member.name.eq_ignore_ascii_case(name)))
    });
    let asker = replied.map(|it| &it.from).filter(|from| *from != SYSTEM && *from != caller.name());
    let to = match (new.to.as_deref(), asker, mentioned) {
        (Some(name), ..) if name.eq_ignore_ascii_case(PERSON) => PERSON.to_owned(),
        // The asker may be an agent that has a task but is not a member.
        (Some(name), Some(asker), _) if name == asker => asker.clone(),
        (Some(name), ..) => roster::member(engine, project, name).await?.name,
        (None, Some(asker), _) => asker.clone(),
        (None, None, Some(member)) => member.name.clone(),
        (None, None, None) => roster::lead(engine, project).await?.ok_or(Error::NoLead)?.name,
    };
    if to == caller.name() {
        return Err(Error::invalid(
            "the message is to its own sender",
            "Name a member, or `user` for the person.",
        ));
    }
    Ok(to)
}

/// Where `name` reads a message that is `about` a task, or about none. A reviewer in mid-review gets only the answers to
/// its own questions there.
pub(super) async fn place_of<'e>(
    engine: &'e Engine,
    project: ProjectId,
    name: &str,
    about: Option<TaskRecord>,
    is_an_answer: bool,
) -> Result<Place<'e>> {
    if name == PERSON {
        return Ok(Place::Person);
    }
    if let Some(record) = about.as_ref().filter(|_| is_an_answer) {
        let task = task::lock_own(engine, record.key).await?;
        if task.is_being_reviewed_by(name) {
            return Ok(Place::Review(task, name.to_owned()));
        }
    }
    if let Some(record) = find_workplace(engine, project, name, about).await? {
        let task = task::lock_own(engine, record.key).await?;
        if is_at_work(&task) {
            return Ok(Place::Work(task));
        }
    }
    Ok(Place::Desk(roster::member(engine, project, name).await?.name))
}

/// The task that a message for `name` belongs in: the one that it is about, or a developer's only one.
async fn find_workplace(
    engine: &Engine,
    project: ProjectId,
    name: &str,
    about: Option<TaskRecord>,
) -> Result<Option<TaskRecord>> {
    // A member may have the name of an agent that works on tasks with no owner.
    let is_member = roster::member(engine, project, name).await.is_ok();
    let is_theirs = |task: &TaskRecord| {
        is_at_work(task) && task.is_assigned_to(name) && (task.assignment.owner.is_some() || !is_member)
    };
    if about.as_ref().is_some_and(is_theirs) {
        return Ok(about);
    }
    if roster::lead(engine, project).await?.is_some_and(|lead| lead.name == name) {
        return Ok(None);
    }
    let mut theirs = lookup::started_tasks(engine, project).await?;
    theirs.retain(|task| task.assignment.owner.is_some() && is_theirs(task));
    Ok(theirs.pop().filter(|_| theirs.is_empty()))
}

fn is_at_work(task: &TaskRecord) -> bool {
    task.state.is_open() && task.state.status() == Status::InProgress && task.is_delegated()
}
