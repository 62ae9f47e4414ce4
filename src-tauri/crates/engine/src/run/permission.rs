//! Which of an agent's requests need the person, and their answers.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use muster_agent::{PermissionRequest, Reach};
use muster_api::{LogEntry, Permission, PermissionRule, Permissions};
use muster_domain::ProjectId;
use muster_domain::actor::PERSON;
use muster_domain::history::Happening;
use muster_domain::path::AGENT_SETTINGS;

use super::LiveRun;
use super::turn::Turn;
use crate::task::LockedTask;
use crate::{Caller, Engine, Error, Result};

impl Engine {
    pub async fn rules(&self, caller: &Caller, project: ProjectId) -> Result<Vec<PermissionRule>> {
        Ok(self.store.rules(self.project(caller, project).await?.id).await?)
    }

    pub async fn remove_rule(&self, caller: &Caller, project: ProjectId, id: u32) -> Result<()> {
        caller.require_person("forget a permission")?;
        let mut tx = self.store.begin().await?;
        if !tx.remove_rule(project, id).await? {
            return Err(Error::UnknownRule(id));
        }
        tx.record(Some(project), None, PERSON, &Happening::RulesChanged).await?;
        Ok(tx.commit().await?)
    }

    /// Answers a request if the member's settings do, and otherwise gives it back.
    pub(super) async fn consider(
        &self,
        turn: &Turn,
        request: PermissionRequest,
    ) -> Result<Option<PermissionRequest>> {
        let stage = &turn.stage;
        let is_own = |path: &Path| is_within(&stage.folder, &stage.folder.join(path));
        let is_attached =
            |path: &Path| stage.attachments.as_ref().is_some_and(|folder| is_within(folder, path));
        let is_ordinary = |path: &Path| is_own(path) && !steers(&stage.folder.join(path), &stage.folder);
        let is_remembered =
            |it: &PermissionRule| it.member == rule_holder(turn.worker.name()) && it.rule == request.rule;
        let allow = match (&request.reach, turn.permissions()) {
            (Reach::Edits(_) | Reach::Removes, _) if !stage.is_writable => false,
            (_, Permissions::All) => true,
            (Reach::Reads(paths), _) if paths.iter().all(|path| is_own(path) || is_attached(path)) => true,
            (Reach::Edits(paths), Permissions::Edits)
                if !paths.is_empty() && paths.iter().all(|path| is_ordinary(path)) =>
            {
                true
            }
            _ if self.store.rules(turn.project.id).await?.iter().any(is_remembered) => true,
            _ => return Ok(Some(request)),
        };
        if !allow {
            turn.log.append(
                self,
                LogEntry::Notice {
                    text: format!("Muster denied \"{}\": this turn may not edit.", request.title),
                },
            );
        }
        // It fails only if the agent no longer waits.
        let _ = request.answer.send(allow);
        Ok(None)
    }

    /// Returns the request's title.
    pub(super) async fn answer(
        &self,
        project: ProjectId,
        runs: &[Arc<LiveRun>],
        id: u32,
        allow: bool,
        always: bool,
    ) -> Result<String> {
        if always && !allow {
            return Err(Error::invalid("only an allowance can be remembered", "Deny it this once."));
        }
        let (Permission { member, title, detail, rule, .. }, answer, log) =
            runs.iter().find_map(|run| run.take_question(id)).ok_or(Error::UnknownPermission(id))?;
        if always {
            let mut tx = self.store.begin().await?;
            tx.add_rule(project, rule_holder(&member), &rule).await?;
            tx.record(Some(project), None, PERSON, &Happening::RulesChanged).await?;
            tx.commit().await?;
        }
        log.append(self, LogEntry::Permission { title: title.clone(), detail, allowed: allow });
        answer.send(allow).map(|()| title).map_err(|_| Error::UnknownPermission(id))
    }
}

impl LockedTask<'_> {
    pub async fn answer_permission(&mut self, id: u32, allow: bool, always: bool) -> Result<()> {
        self.require_person("answer a request for permission")?;
        let runs = self.engine.runs.of_task(self.record.key);
        let title = self.engine.answer(self.project.id, &runs, id, allow, always).await?;
        self.note(Happening::PermissionAnswered { title, allowed: allow });
        self.save().await
    }
}

/// An agent whose name a member has taken goes by `NAME#TASK`, and its rules outlive the task.
fn rule_holder(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() && name.contains('#'))
}

/// Wherever its links lead. The file itself need not exist yet.
fn is_within(folder: &Path, path: &Path) -> bool {
    !path.components().any(|part| part == Component::ParentDir)
        && resolved(path).is_some_and(|real| real.starts_with(folder))
}

fn steers(path: &Path, folder: &Path) -> bool {
    let is_steering = |path: &Path| {
        path.strip_prefix(folder).is_ok_and(|inner| {
            inner.iter().any(|part| {
                AGENT_SETTINGS.iter().chain([&".git"]).any(|name| part.eq_ignore_ascii_case(name))
            })
        })
    };
    is_steering(path) || resolved(path).is_none_or(|real| is_steering(&real))
}

/// The real path of as much of `path` as exists. `None` for a link that leads nowhere.
fn resolved(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|part| part.symlink_metadata().is_ok())?.canonicalize().ok()
}
