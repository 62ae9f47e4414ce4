//! All that one turn of an agent needs, read before its process starts.

use std::path::PathBuf;
use std::sync::Arc;

use muster_agent::{Board, Host, Launch, Sandbox};
use muster_api::{Attachment, Permissions, Project};
use muster_domain::config::{Config, SandboxConfig};
use muster_domain::task::{Conversation, TaskKey, TaskRecord};
use muster_domain::{GoalId, ObjectId, TaskNumber};
use muster_git::{Export, Worktree};
use muster_runner::Version;
use muster_store::SpendId;
use tempfile::TempDir;

use crate::exec::sandbox::worktree::{WorktreeAccess, open_worktree};
use crate::exec::sandbox::{CacheUser, ProjectScope, host_for_agent};
use crate::exec::workers::Worker;
use crate::live::access::Duty;
use crate::live::log::Log;
use crate::live::sites::SiteFor;
use crate::live::slot::AgentSlot;
use crate::project::config;
use crate::task::TaskHandle;
use crate::workspace::attachments;
use crate::workspace::remote::Placement;
use crate::{Engine, Grant, Result};

pub(crate) struct Turn {
    pub project: Project,
    pub config: Config,
    pub slot: AgentSlot,
    pub task: Option<(TaskKey, TaskNumber)>,
    pub goal: Option<GoalId>,
    pub worker: Worker,
    pub context: AgentContext,
    pub log: Log,
    /// This turn's place among the worker's own in that log.
    pub own_turn: u32,
    pub brief: TurnBrief,
    pub conversation: Option<Conversation>,
    pub env: Vec<(String, String)>,
    pub spending: SpendId,
    pub heard: Heard,
    /// For a step of a workflow.
    pub duty: Option<Arc<Duty>>,
}

/// Where a turn's agent runs.
pub(crate) struct AgentContext {
    pub folder: PathBuf,
    pub is_writable: bool,
    /// A folder outside `folder` that the agent may read.
    pub attachments: Option<PathBuf>,
    pub host: Host,
    /// The export that holds `folder`, if that is a copy made for this turn.
    pub export: Option<Export>,
    /// Holds the agent's transcript, if the conversation ends with this turn.
    _transcript: TempDir,
}

/// What the agent is told, which depends on whether it can continue its conversation.
#[derive(Default)]
pub(crate) struct TurnBrief {
    pub fresh: (String, Vec<Attachment>),
    pub resumed: (String, Vec<Attachment>),
    /// The text is one of the agent's slash commands, not an instruction from Muster.
    pub is_command: bool,
}

/// What the agent has given back so far.
#[derive(Default)]
pub(crate) struct Heard {
    /// It has begun to act on its prompt.
    pub anything: bool,
    pub tools: bool,
    /// It has connected to the board.
    pub board: bool,
    pub last_words: String,
}

impl AgentContext {
    /// The context for a turn on a runner.
    pub fn on_runner(engine: &Engine, placement: Placement, is_writable: bool) -> Result<Self> {
        let (folder, attachments) = (placement.plan.folder.clone(), placement.plan.annex.clone());
        let (host, _transcript) = (placement.into_host(), engine.home.passing_folder()?);
        Ok(Self { folder, is_writable, attachments, host, export: None, _transcript })
    }

    pub fn is_sandboxed(&self) -> bool {
        self.host.runner().is_sandboxed()
    }
}

/// The context for a turn in the task's own worktree, here or on the worker's runner.
pub(crate) async fn in_own_worktree(
    (task, config): (&TaskHandle<'_>, &Config),
    worker: &Worker,
    (worktree, access): (&Worktree, WorktreeAccess<'_>),
    conversation: Option<PathBuf>,
) -> Result<AgentContext> {
    let (engine, attachments) = (task.engine, Some(attachments::folder(task)));
    let Some(runner) = worker.runner(engine).await? else {
        return in_worktree(
            engine,
            (&task.project, config),
            worker,
            (worktree, access),
            attachments,
            conversation,
        )
        .await;
    };
    let placement = Placement::in_worktree(task, &runner, worktree, access.is_writable()).await?;
    AgentContext::on_runner(
        engine,
        placement.for_agent(attachments, conversation.as_deref()),
        access.is_writable(),
    )
}

/// The context for a turn on this machine in `worktree`. `conversation` is the folder for a conversation that later turns resume.
pub(crate) async fn in_worktree(
    engine: &Engine,
    (project, config): (&Project, &Config),
    worker: &Worker,
    (worktree, access): (&Worktree, WorktreeAccess<'_>),
    attachments: Option<PathBuf>,
    conversation: Option<PathBuf>,
) -> Result<AgentContext> {
    let is_writable = access.is_writable();
    let cache_user = if is_writable { CacheUser::Authors } else { CacheUser::Readers };
    let scope =
        ProjectScope { project, settings: &sandbox_settings(engine, project, config).await, cache_user };
    let transcript = engine.home.passing_folder()?;
    let open_files = |sandbox: &mut Sandbox| {
        attachments.iter().for_each(|folder| sandbox.let_read(folder));
        open_worktree(sandbox, engine, project, worktree, access)
    };
    let conversation = conversation.as_deref().unwrap_or(transcript.path());
    let host = host_for_agent(engine, &worker.agent, Some(&scope), conversation, open_files).await?;
    let folder = worktree.path().to_owned();
    Ok(AgentContext { folder, is_writable, attachments, host, export: None, _transcript: transcript })
}

/// The context for a turn in a read-only copy of `tree`. A sandbox hides the repository and its history.
pub(crate) async fn in_copy(
    (task, config): (&TaskHandle<'_>, &Config),
    worker: &Worker,
    tree: Option<&ObjectId>,
) -> Result<AgentContext> {
    let (engine, project) = (task.engine, &task.project);
    let (export, git_dir) = engine
        .repos
        .open(project)?
        .git(|git| Ok((git.export(tree, &engine.home.copies())?, git.git_dir().to_owned())))?;
    let (folder, annex) = (export.files(), export.annex());
    if let Some(runner) = worker.runner(engine).await? {
        let version = task.git(|git| {
            let tree = tree.cloned().map_or_else(|| git.empty_tree(), Ok)?;
            Ok(Version { head: git.private_commit(&tree, &[], "A copy")?, tree })
        })?;
        let placement =
            Placement::in_copy((engine, project), Some(task), (&runner, SiteFor::OneUse), (&folder, version));
        let context = AgentContext::on_runner(engine, placement.await?.for_agent(Some(annex), None), false)?;
        return Ok(AgentContext { export: Some(export), ..context });
    }
    let transcript = engine.home.passing_folder()?;
    let settings = &sandbox_settings(engine, project, config).await;
    let scope = ProjectScope { project, settings, cache_user: CacheUser::Readers };
    let open_files = |sandbox: &mut Sandbox| {
        sandbox.let_read(&folder);
        sandbox.let_read(&annex);
        sandbox.hide(&git_dir);
        Ok(())
    };
    let host = host_for_agent(engine, &worker.agent, Some(&scope), transcript.path(), open_files).await?;
    let (attachments, export) = (Some(annex), Some(export));
    Ok(AgentContext { folder, is_writable: false, attachments, host, export, _transcript: transcript })
}

async fn sandbox_settings(engine: &Engine, project: &Project, config: &Config) -> SandboxConfig {
    config::trusted(engine, project, config.clone()).await.map(|it| it.config.sandbox).unwrap_or_default()
}

/// The worktree access of an agent that works on the task.
pub(crate) fn authors_access(task: &TaskRecord) -> WorktreeAccess<'_> {
    task.workspace.branch.as_deref().map_or(WorktreeAccess::Edit, WorktreeAccess::Commit)
}

/// `tree` with the files that steer agents reset to the base's, so that a change can't instruct its own reviewer.
pub(crate) async fn fit_to_review(task: &TaskHandle<'_>, tree: &ObjectId) -> Result<ObjectId> {
    let base = task.newest_revision().await?.content.base;
    task.git(|git| git.tree_without(tree, &base, |change| change.path.steers_agents()))
}

impl Turn {
    pub fn permissions(&self) -> Permissions {
        self.worker.permissions(self.context.is_sandboxed())
    }

    /// `None` for a turn that may not use the board at all.
    pub fn grant(&self) -> Option<Grant> {
        if matches!(self.slot, AgentSlot::Answer(_)) {
            return None;
        }
        Some(Grant {
            name: self.worker.name().to_owned(),
            project: self.project.id,
            lead: self.worker.is_lead(),
            slot: Some(self.slot.clone()),
            goal: self.goal,
            duty: self.duty.clone(),
        })
    }

    pub fn launch(&self, engine: &Engine, token: Option<&str>) -> Launch {
        let Worker { member, agent } = &self.worker;
        let slot = match self.slot {
            AgentSlot::Owner(_) => "owner",
            AgentSlot::Reviewer(..) => "reviewer",
            AgentSlot::Answer(_) => "answer",
            AgentSlot::Desk(..) => "desk",
            AgentSlot::Workflow(_) | AgentSlot::Step(..) => "step",
        };
        let task = self.task.map(|(_, number)| ("MUSTER_TASK".to_owned(), number.to_string()));
        let env = [
            ("MUSTER_MEMBER", member.name.as_str()),
            ("MUSTER_SEAT", slot),
            ("MUSTER_URL", &engine.url),
            // With none set, `muster` would look for the person's.
            ("MUSTER_TOKEN", token.unwrap_or("none")),
        ];
        Launch {
            name: Some(member.name.clone()),
            command: agent.command.clone(),
            cwd: self.context.folder.clone(),
            env: env
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .chain(task)
                .chain(agent.variables.clone())
                .chain(self.env.clone())
                .collect(),
            host: self.context.host.clone(),
            board: token.map(|token| Board {
                url: engine.mcp_url(),
                token: token.to_owned(),
                program: engine.program.clone(),
            }),
            model: member.model.clone(),
            effort: member.effort.clone(),
            // A read-only turn has to ask, so that Muster can deny an edit even where no sandbox stops it.
            permissions: if self.context.is_writable { self.permissions() } else { Permissions::Ask },
            resume: self.conversation.clone().filter(|it| it.agent == agent.name).map(|it| it.session),
        }
    }
}
