//! All that one turn of an agent needs, read before its process starts.

use std::path::PathBuf;
use std::sync::Arc;

use muster_agent::{Board, Host, Launch};
use muster_api::{Agent, Attachment, Permissions, Project};
use muster_domain::config::{Config, SandboxConfig};
use muster_domain::{GoalId, ObjectId, TaskNumber};
use muster_git::{Export, Worktree};
use muster_store::{Conversation, SpendId, TaskKey};

use super::log::Log;
use super::{Duty, Seat};
use crate::machine::Cell;
use crate::task::{TaskHandle, Worker};
use crate::{Engine, Grant, Result};

pub(super) struct Turn {
    pub project: Project,
    pub config: Config,
    pub seat: Seat,
    pub task: Option<(TaskKey, TaskNumber)>,
    pub goal: Option<GoalId>,
    pub worker: Worker,
    pub stage: Stage,
    pub log: Log,
    pub brief: Brief,
    pub conversation: Option<Conversation>,
    pub env: Vec<(String, String)>,
    pub spending: SpendId,
    pub heard: Heard,
    /// For a step of a workflow.
    pub duty: Option<Arc<Duty>>,
}

/// Where it runs.
pub(super) struct Stage {
    pub folder: PathBuf,
    pub is_writable: bool,
    /// Outside the folder, and there to be read.
    pub attachments: Option<PathBuf>,
    pub host: Host,
    /// What the folder is part of, if it is a copy made for this turn.
    pub export: Option<Export>,
}

/// What the agent is told, which depends on whether it can continue its conversation.
#[derive(Default)]
pub(super) struct Brief {
    pub fresh: (String, Vec<Attachment>),
    pub resumed: (String, Vec<Attachment>),
    /// It is one of the agent's slash commands, and no instruction of Muster's.
    pub is_command: bool,
}

/// What the agent has given back so far.
#[derive(Default)]
pub(super) struct Heard {
    /// It has begun to act on its prompt.
    pub anything: bool,
    pub tools: bool,
    /// It has connected to the board.
    pub board: bool,
    pub last_words: String,
}

impl Engine {
    pub(super) async fn stage(
        &self,
        (project, config): (&Project, &Config),
        worker: &Worker,
        (worktree, is_writable): (&Worktree, bool),
        attachments: Option<PathBuf>,
    ) -> Result<Stage> {
        let settings = self.sandbox_settings(project, config).await;
        let cell = Cell { project, worktree, is_writable, settings: &settings };
        let host = self.host_for(&worker.agent, Some(cell), attachments.as_deref().as_slice()).await?;
        Ok(Stage { folder: worktree.path().to_owned(), is_writable, attachments, host, export: None })
    }

    /// A copy of `tree` to read. In a sandbox, the repository's history is out of sight.
    pub(super) async fn stage_copy(
        &self,
        (project, config): (&Project, &Config),
        worker: &Worker,
        tree: Option<&ObjectId>,
    ) -> Result<Stage> {
        let (export, git_dir) = self
            .repos
            .open(project)?
            .git(|git| Ok((git.export(tree, &self.home.copies())?, git.git_dir().to_owned())))?;
        let (folder, annex, settings) =
            (export.files(), export.annex(), self.sandbox_settings(project, config).await);
        let agent = Agent { sandbox: worker.agent.sandbox && settings.enabled, ..worker.agent.clone() };
        let mut host = self.host_for(&agent, None, &[&folder, &annex]).await?;
        host.sandbox.iter_mut().for_each(|sandbox| sandbox.hide(&git_dir));
        Ok(Stage { folder, is_writable: false, attachments: Some(annex), host, export: Some(export) })
    }

    async fn sandbox_settings(&self, project: &Project, config: &Config) -> SandboxConfig {
        self.trusted(project, config.clone()).await.map(|it| it.config.sandbox).unwrap_or_default()
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    /// `tree` with agents' own files as the base has them, so that a change can't instruct its own reviewer.
    pub(super) async fn fit_to_review(&self, tree: &ObjectId) -> Result<ObjectId> {
        let base = self.newest_revision().await?.content.base;
        self.git(|git| git.tree_without(tree, &base, |change| change.path.steers_agents()))
    }
}

impl Turn {
    pub fn permissions(&self) -> Permissions {
        self.worker.permissions(self.stage.host.sandbox.is_some())
    }

    pub fn grant(&self) -> Grant {
        Grant {
            name: self.worker.name().to_owned(),
            project: self.project.id,
            lead: self.worker.is_lead(),
            seat: Some(self.seat.clone()),
            goal: self.goal,
            duty: self.duty.clone(),
        }
    }

    pub fn launch(&self, engine: &Engine, token: &str) -> Launch {
        let Worker { member, agent } = &self.worker;
        let seat = match self.seat {
            Seat::Owner(_) => "owner",
            Seat::Reviewer(..) => "reviewer",
            Seat::Desk(..) => "desk",
            Seat::Workflow(_) | Seat::Step(..) => "step",
        };
        let task = self.task.map(|(_, number)| ("MUSTER_TASK".to_owned(), number.to_string()));
        let env = [
            ("MUSTER_MEMBER", member.name.as_str()),
            ("MUSTER_SEAT", seat),
            ("MUSTER_URL", &engine.url),
            ("MUSTER_TOKEN", token),
        ];
        Launch {
            command: agent.command.clone(),
            cwd: self.stage.folder.clone(),
            env: env
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .chain(task)
                .chain(self.env.clone())
                .collect(),
            host: self.stage.host.clone(),
            board: Some(Board {
                url: engine.mcp_url(),
                token: token.to_owned(),
                program: engine.program.clone(),
            }),
            model: member.model.clone(),
            effort: member.effort.clone(),
            // Where no sandbox stops an edit, being asked is the chance to.
            permissions: if self.stage.is_writable { self.permissions() } else { Permissions::Ask },
            resume: self.conversation.clone().filter(|it| it.agent == agent.name).map(|it| it.session),
        }
    }
}
