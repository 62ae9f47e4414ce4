//! Which of an agent's requests need the person, and their answers.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use muster_agent::{PermissionRequest, Reach};
use muster_api::{LogEntry, Permission, PermissionRule, Permissions};
use muster_domain::ProjectId;
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_domain::path::AGENT_SETTINGS;

use super::turn::Turn;
use crate::live::turns::{LiveTurn, prefix_of};
use crate::project::lookup;
use crate::task::LockedTask;
use crate::{Caller, Engine, Error, Result};

#[tracing::instrument(skip_all)]
pub async fn rules(engine: &Engine, caller: &Caller, project: ProjectId) -> Result<Vec<PermissionRule>> {
    Ok(engine.store.rules(lookup::project(engine, caller, project).await?.id).await?)
}

#[tracing::instrument(skip_all)]
pub async fn remove_rule(engine: &Engine, caller: &Caller, project: ProjectId, id: u32) -> Result<()> {
    caller.require_person("forget a permission")?;
    let mut tx = engine.store.begin().await?;
    if !tx.remove_rule(project, id).await? {
        return Err(Error::UnknownRule(id));
    }
    tx.record(Some(project), None, PERSON, &Happening::RulesChanged).await?;
    Ok(tx.commit().await?)
}

/// Answers a request if the member's settings decide it. Otherwise returns it, for the person to answer.
pub(super) async fn consider(
    engine: &Engine,
    turn: &Turn,
    request: PermissionRequest,
) -> Result<Option<PermissionRequest>> {
    let context = &turn.context;
    let is_own = |path: &Path| is_within(&context.folder, &context.folder.join(path));
    let is_attached =
        |path: &Path| context.attachments.as_ref().is_some_and(|folder| is_within(folder, path));
    let is_ordinary = |path: &Path| is_own(path) && !steers(&context.folder.join(path), &context.folder);
    let is_remembered =
        |it: &PermissionRule| it.member == rule_holder(turn.worker.name()) && covers(it, &request);
    let allow = match (&request.reach, turn.permissions()) {
        (Reach::Edits(_) | Reach::Removes, _) if !context.is_writable => false,
        (_, Permissions::All) => true,
        // The sandbox limits what these reach, and lets a turn that may not edit write only to a copy.
        (Reach::Runs(_) | Reach::Reads(_), Permissions::Edits) if context.is_sandboxed() => true,
        (Reach::Reads(paths), _) if paths.iter().all(|path| is_own(path) || is_attached(path)) => true,
        (Reach::Edits(paths), Permissions::Edits)
            if !paths.is_empty() && paths.iter().all(|path| is_ordinary(path)) =>
        {
            true
        }
        _ if engine.store.rules(turn.project.id).await?.iter().any(is_remembered) => true,
        _ => return Ok(Some(request)),
    };
    if !allow {
        turn.log.append(LogEntry::Notice {
            text: format!("Muster denied \"{}\": this turn may not edit.", request.title),
        });
    }
    // It fails only if the agent no longer waits.
    let _ = request.answer.send(allow);
    Ok(None)
}

/// Answers a pending request, remembers it as a rule if `always` is set, and returns its title.
pub(crate) async fn answer_request(
    engine: &Engine,
    project: ProjectId,
    runs: &[Arc<LiveTurn>],
    id: u32,
    allow: bool,
    always: bool,
) -> Result<String> {
    if always && !allow {
        return Err(Error::invalid("only an allowance can be remembered", "Deny it this once."));
    }
    let (Permission { member, title, detail, rule, prefix, .. }, answer, log) =
        runs.iter().find_map(|run| run.take_question(id)).ok_or(Error::UnknownPermission(id))?;
    if always {
        let mut tx = engine.store.begin().await?;
        tx.add_rule(project, rule_holder(&member), &rule, prefix.as_deref()).await?;
        tx.record(Some(project), None, PERSON, &Happening::RulesChanged).await?;
        tx.commit().await?;
    }
    log.append(LogEntry::Permission { title: title.clone(), detail, allowed: allow });
    answer.send(allow).map(|()| title).map_err(|_| Error::UnknownPermission(id))
}

pub(crate) async fn answer_for_task(
    task: &mut LockedTask<'_>,
    id: u32,
    allow: bool,
    always: bool,
) -> Result<()> {
    task.require_person("answer a request for permission")?;
    let runs = task.engine.turns.of_task(task.key);
    let title = answer_request(task.engine, task.project.id, &runs, id, allow, always).await?;
    task.note(Happening::PermissionAnswered { title, allowed: allow });
    task.save().await
}

fn covers(rule: &PermissionRule, request: &PermissionRequest) -> bool {
    match rule.prefix {
        Some(_) => rule.prefix == prefix_of(request),
        None => rule.rule == request.rule,
    }
}

/// Strips the task's number from `NAME#TASK`, so that the rules outlive the task. An agent goes by that name when a
/// member has taken its own.
fn rule_holder(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() && name.contains('#'))
}

/// Whether `path` is in `folder` once symlinks are resolved. The file itself need not exist yet.
fn is_within(folder: &Path, path: &Path) -> bool {
    !path.components().any(|part| part == Component::ParentDir)
        && resolved(path).is_some_and(|real| real.starts_with(folder))
}

fn steers(path: &Path, folder: &Path) -> bool {
    let is_steering = |path: &Path| {
        path.strip_prefix(folder).is_ok_and(|inner| {
            inner.iter().any(|part| {
                AGENT_SETTINGS
                    .iter()
                    .chain([&".git"])
                    .any(|name| muster_domain::path::folded(&part.to_string_lossy()) == *name)
            })
        })
    };
    is_steering(path) || resolved(path).is_none_or(|real| is_steering(&real))
}

/// The real path of as much of `path` as exists. `None` for a dangling symlink.
fn resolved(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|part| part.symlink_metadata().is_ok())?.canonicalize().ok()
}
