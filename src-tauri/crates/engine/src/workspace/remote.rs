//! Hosts that run a folder's processes on a runner.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use muster_agent::{Host, Job, RunnerError};
use muster_api::{JobKind, Place, Project, Runner};
use muster_domain::RepoPath;
use muster_domain::config::ShellCommand;
use muster_git::Worktree;
use muster_runner::{Plan, Remote, RepositorySettings, Setup, Site, Version};

use super::origin::{Folder, Source};
use crate::exec::job_spec::{JobContext, JobSpec};
use crate::exec::runners;
use crate::live::sites::SiteFor;
use crate::project::config::{self, Trusted};
use crate::task::TaskHandle;
use crate::{Engine, Error, Result};

/// A use of a site. Its plan can be added to before it becomes a host.
pub(crate) struct Placement {
    site: Arc<Site>,
    pub plan: Plan,
}

impl Placement {
    /// The task's own site, which mirrors its worktree and lasts from turn to turn.
    pub async fn in_worktree(
        task: &TaskHandle<'_>,
        runner: &Runner,
        worktree: &Worktree,
        takes_commits: bool,
    ) -> Result<Self> {
        let site = runners::site(task.engine, runner, SiteFor::Task(task.key)).await?;
        let source = Source::Worktree { task: task.key, worktree: worktree.clone(), takes_commits };
        let mut placement = Self::new(task.engine, &task.project, Some(task), site, worktree.path(), source)?;
        placement.plan.is_passing = false;
        placement.plan.repository.branch.clone_from(task.workspace.branch.as_ref().ok_or(Error::NoDiff)?);
        placement.plan.repository.ignored.extend(task.workspace.withheld.iter().map(ignore_rule));
        Ok(placement.with_refs_of(&task.target).with_setup_of(task).await)
    }

    /// A new site for one check session, so that no agent has touched it. `context` has its folder and its ports.
    pub async fn for_checks(
        task: &TaskHandle<'_>,
        runner: &Runner,
        context: &JobContext<'_>,
        (worktree, withheld): (&Worktree, &[RepoPath]),
    ) -> Result<Self> {
        let site = runners::site(task.engine, runner, SiteFor::OneUse).await?;
        site.set_teardown(teardown(task, context));
        let source = Source::Checks { worktree: worktree.clone(), withheld: withheld.to_vec() };
        let mut placement = Self::new(task.engine, &task.project, Some(task), site, worktree.path(), source)?;
        let evidence = &context.trusted.config.evidence;
        let reports = evidence.junit.iter().chain(&evidence.coverage);
        placement.plan.reports.extend(reports.map(|report| report.path().to_string()));
        placement.plan.repository.ignored.extend(withheld.iter().map(ignore_rule));
        Ok(placement.with_refs_of(&task.target))
    }

    /// A site with `version` as the files of `folder`, from which nothing comes back.
    pub async fn in_copy(
        (engine, project): (&Engine, &Project),
        task: Option<&TaskHandle<'_>>,
        (runner, purpose): (&Runner, SiteFor<'_>),
        (folder, version): (&Path, Version),
    ) -> Result<Self> {
        let site = runners::site(engine, runner, purpose).await?;
        Self::new(engine, project, task, site, folder, Source::Fixed(version))
    }

    /// Sends the target and the tags too, which commands such as `git diff main` and `git describe` expect.
    pub fn with_refs_of(mut self, target: &str) -> Self {
        self.plan.repository.target = Some(target.to_owned());
        self
    }

    /// Has the site set up before its first process, and torn down before its removal.
    pub async fn with_setup_of(mut self, task: &TaskHandle<'_>) -> Self {
        if let Ok(trusted) = config::read_trusted(task.engine, &task.project).await {
            let context = context_in(task, &self.plan.folder, &trusted);
            let setup = job(task, &context, JobKind::Setup, trusted.config.worktree.setup.as_ref());
            self.plan.setup = setup.map_or(Setup::None, |job| Setup::IfLacking(job.into()));
            self.site.set_teardown(teardown(task, &context));
        }
        self
    }

    /// Gives an agent its attachments, and the folder here in which its conversation is kept.
    pub fn for_agent(mut self, annex: Option<PathBuf>, conversation: Option<&Path>) -> Self {
        let is_lost_with_the_site = !self.site.spec.runner.keeps_files();
        self.plan.conversation =
            conversation.filter(|_| is_lost_with_the_site).map(|it| it.join("runner.tar"));
        self.plan.annex = annex;
        self
    }

    pub fn into_host(self) -> Host {
        Host { remote: Some(Arc::new(Remote::new(self.site, self.plan))), ..Host::default() }
    }

    fn new(
        engine: &Engine,
        project: &Project,
        task: Option<&TaskHandle<'_>>,
        site: Arc<Site>,
        folder: &Path,
        source: Source,
    ) -> Result<Self> {
        let origin = Folder {
            engine: engine.this.upgrade().ok_or(Error::Stopping)?,
            project: project.clone(),
            task: task.map(|task| (task.key, task.number)),
            site: site.spec.name.clone(),
            source,
            said: Default::default(),
        };
        let repository = engine.repos.open(project)?.git(|git| Ok(git.clone()))?;
        if repository.has_git_crypt_keys() {
            let cause = "the repository uses git-crypt, and a runner would commit its files unencrypted";
            return Err(RunnerError::unusable(cause, "Run its tasks with `--runner local`.").into());
        }
        let repository = RepositorySettings {
            repository,
            project: project.id.to_string(),
            target: None,
            branch: "muster/copy".to_owned(),
            // A file that is sent by name, such as `.env`, is not the task's work.
            ignored: site
                .spec
                .runner
                .files
                .iter()
                .map(|file| ignore_rule(&RepoPath::new(file.as_bytes())))
                .collect(),
        };
        let plan = Plan {
            folder: folder.to_owned(),
            origin: Arc::new(origin),
            repository,
            setup: Setup::None,
            annex: None,
            conversation: None,
            reports: Vec::new(),
            ports: Vec::new(),
            is_passing: true,
        };
        Ok(Self { site, plan })
    }
}

/// Has the task's sites torn down and removed, in the background.
pub(super) async fn retire_sites(task: &TaskHandle<'_>, worktree: &Worktree) {
    let sites = task.engine.sites.kept_for(task.key);
    if !sites.is_empty()
        && let Ok(trusted) = config::read_trusted(task.engine, &task.project).await
    {
        // A site from before a restart does not know of it.
        let teardown = teardown(task, &context_in(task, worktree.path(), &trusted));
        sites.into_iter().for_each(|site| site.set_teardown(teardown.clone()));
    }
    task.engine.sites.retire(|entry| entry.kept_for == Some(task.key));
}

fn context_in<'t>(task: &TaskHandle<'_>, folder: &Path, trusted: &'t Trusted) -> JobContext<'t> {
    let (folder, ports) = (folder.to_owned(), task.workspace.ports.clone());
    JobContext { folder, ports, ..JobContext::nowhere(Place::Worktree, trusted) }
}

fn teardown(task: &TaskHandle<'_>, context: &JobContext<'_>) -> Option<Job> {
    job(task, context, JobKind::Teardown, context.trusted.config.worktree.teardown.as_ref())
}

fn job(
    task: &TaskHandle<'_>,
    context: &JobContext<'_>,
    kind: JobKind,
    command: Option<&ShellCommand>,
) -> Option<Job> {
    task.permit_running_code().ok()?;
    Some(context.process_for(task, JobSpec::shell(kind, "", command?)))
}

/// A line for git's `info/exclude` that matches just `path`.
fn ignore_rule(path: &RepoPath) -> String {
    let escape = |c: char| match c {
        '*' | '?' | '[' | '\\' | ' ' => format!("\\{c}"),
        '\n' => "?".to_owned(),
        c => c.to_string(),
    };
    format!("/{}", String::from_iter(String::from_utf8_lossy(path.as_bytes()).chars().map(escape)))
}
