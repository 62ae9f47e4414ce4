//! Runs the setup and the checks on a project's target with no task: its own commands, or the suggested ones.

use muster_api::{
    JobKind, JobOutput, JobState, NewTargetCheck, Problem, Project, Push, SaveSettings, Settings, TargetCheck,
};
use muster_domain::ProjectId;
use muster_domain::lifecycle::Changeset;
use muster_store::TargetCheckRecord;
use tokio_util::sync::CancellationToken;

use super::settings;
use crate::checks::session::CheckSession;
use crate::exec::jobs;
use crate::exec::programs::missing_programs;
use crate::exec::suggestion::suggestion;
use crate::live::target_checks::Live;
use crate::project::config::Trusted;
use crate::project::{config, lookup};
use crate::{Caller, Engine, Error, Result};

const MOST_UNIGNORED: usize = 20;
const FAILS_UNTOUCHED: &str = "It fails on untouched code, so it would fail for every task. \
                               `muster project check --last` shows the output. Mend the command or the target.";

/// The project's newest check of its target.
#[tracing::instrument(skip_all)]
pub async fn read(engine: &Engine, caller: &Caller, id: ProjectId) -> Result<Option<TargetCheck>> {
    let project = persons_project(engine, caller, id).await?;
    let live = engine.target_checks.0.lock().await;
    let Some((check, record)) = engine.store.newest_target_check(id).await? else { return Ok(None) };
    let is_live = live.contains_key(&id);
    drop(live);

    let jobs = engine.store.target_check_jobs(check).await?;
    let state = match record.outcome {
        Some(outcome) => outcome,
        None if !is_live => JobState::Stopped,
        None if jobs.is_empty() => JobState::Queued,
        None => JobState::Running,
    };
    let stale = !is_live && todays_digest(engine, &project).await.as_ref() != Some(&record.commands);
    let TargetCheckRecord { suggested, target, commit, checks, problem, unignored, .. } = record;
    Ok(Some(TargetCheck {
        id: check,
        suggested,
        target,
        commit,
        state,
        problem,
        checks,
        jobs,
        unignored,
        stale,
    }))
}

/// Starts a check of the target and returns at once. If the same commands are already running, joins that check.
#[tracing::instrument(skip_all)]
pub async fn start(
    engine: &Engine,
    caller: &Caller,
    id: ProjectId,
    new: NewTargetCheck,
) -> Result<Option<TargetCheck>> {
    let project = persons_project(engine, caller, id).await?;
    let trusted = commands_to_run(engine, &project, &new).await?;
    let target = config::usual_target(engine, &project);
    let content = engine.repos.open(&project)?.git(|git| {
        let base = git.tip(&target)?;
        Ok(Changeset { tree: git.tree_of(&base)?, base })
    })?;
    let record = TargetCheckRecord {
        is_baseline: false,
        suggested: new.suggestion.is_some(),
        commands: trusted.digest.clone(),
        target,
        commit: content.base.clone(),
        checks: trusted.config.checks.keys().cloned().collect(),
        outcome: None,
        problem: None,
        unignored: Vec::new(),
    };

    let mut live = engine.target_checks.0.lock().await;
    match live.get(&id).map(|running| running.commands == record.commands) {
        Some(true) => {}
        Some(false) => {
            let problem = "other commands are still running on the target";
            return Err(Error::invalid(
                problem,
                "Wait for them, or stop them with `muster project check --stop`.",
            ));
        }
        None => {
            let mut tx = engine.store.begin().await?;
            let check = tx.add_target_check(id, &record).await?;
            tx.commit().await?;
            let (cancel, ended) = (engine.stopping.child_token(), CancellationToken::new());
            live.insert(id, Live { commands: record.commands.clone(), cancel: cancel.clone(), ended });
            let run = TargetCheckRun { project, check, record, trusted, content, cancel };
            engine.spawn(|engine| async move { run.finish(&engine).await });
        }
    }
    drop(live);
    engine.push(Push::TargetCheck { project: id });
    read(engine, caller, id).await
}

/// Stops the running check, and returns once its processes have exited.
#[tracing::instrument(skip_all)]
pub async fn stop(engine: &Engine, caller: &Caller, id: ProjectId) -> Result<Option<TargetCheck>> {
    persons_project(engine, caller, id).await?;
    let live = engine.target_checks.0.lock().await.get(&id).cloned();
    if let Some(live) = live {
        live.cancel.cancel();
        live.ended.cancelled().await;
    }
    read(engine, caller, id).await
}

#[tracing::instrument(skip_all)]
pub async fn output(
    engine: &Engine,
    caller: &Caller,
    id: ProjectId,
    job: u32,
    after: u64,
) -> Result<JobOutput> {
    persons_project(engine, caller, id).await?;
    if !engine.store.is_target_check_job(id, job).await? {
        let problem = format!("no check of the target has a job {job}");
        return Err(Error::invalid(problem, "`muster project check --last` shows the newest one's jobs."));
    }
    Ok(jobs::output_of(engine, job, after))
}

/// Saves the suggestion that was just tried, without the checks that failed.
#[tracing::instrument(skip_all)]
pub async fn save_passed(engine: &Engine, caller: &Caller, id: ProjectId) -> Result<Settings> {
    let Settings { suggested, suggestion, version, .. } = settings::read(engine, caller, id).await?;
    persons_project(engine, caller, id).await?;
    let tried = engine.store.newest_target_check(id).await?.filter(|(_, record)| {
        Some(&record.commands) == suggestion.as_ref()
            && matches!(record.outcome, Some(JobState::Passed | JobState::Failed))
    });
    let (Some(mut config), Some((check, _))) = (suggested, tried) else {
        let hint = "Try them with `muster project check --suggested`.";
        return Err(Error::invalid("no suggested commands have been tried to the end", hint));
    };
    let mut passed = engine.store.target_check_jobs(check).await?;
    passed.retain(|job| job.state == JobState::Passed);
    if passed.is_empty() && (config.worktree.setup.is_some() || !config.checks.is_empty()) {
        let hint =
            "`muster project check --last` shows why. Mend that, or set commands with `muster config set`.";
        return Err(Error::invalid("none of the suggested commands passed", hint));
    }
    config.checks.retain(|name, _| passed.iter().any(|job| job.kind == JobKind::Check && job.name == *name));
    settings::save(engine, caller, id, SaveSettings { config, version }).await
}

async fn persons_project(engine: &Engine, caller: &Caller, id: ProjectId) -> Result<Project> {
    caller.require_person("check the target")?;
    lookup::project(engine, caller, id).await
}

/// The digest of the suggested commands, or else of the project's own.
async fn todays_digest(engine: &Engine, project: &Project) -> Option<String> {
    let config = config::as_written(engine, project).ok()?;
    suggestion(engine, project, &config).await.ok().flatten().unwrap_or(config).commands_digest()
}

async fn commands_to_run(engine: &Engine, project: &Project, new: &NewTargetCheck) -> Result<Trusted> {
    if let Some(shown) = &new.suggestion {
        // The person's consent covers only the commands that they saw, and only this run.
        let suggested = suggestion(engine, project, &config::as_written(engine, project)?).await?;
        let config = suggested.filter(|config| config.commands_digest().as_ref() == Some(shown));
        return Ok(Trusted { config: config.ok_or(Error::StaleSuggestion)?, digest: shown.clone() });
    }
    let trusted = config::read_trusted(engine, project).await?;
    if trusted.config.checks.is_empty() && trusted.config.worktree.setup.is_none() {
        return Err(Error::NothingToCheck);
    }
    Ok(trusted)
}

struct TargetCheckRun {
    project: Project,
    check: u32,
    record: TargetCheckRecord,
    trusted: Trusted,
    content: Changeset,
    cancel: CancellationToken,
}

impl TargetCheckRun {
    async fn finish(mut self, engine: &Engine) {
        let outcome = self.run_commands(engine).await;
        self.record.outcome = Some(Error::job_state(&outcome));
        if let Err(error) = outcome {
            self.record.problem = Some(self.explain(engine, &error).await);
        }

        let mut live = engine.target_checks.0.lock().await;
        let recorded = async {
            let mut tx = engine.store.begin().await?;
            tx.save_target_check(self.check, &self.record).await?;
            tx.commit().await
        };
        if let Err(error) = recorded.await {
            tracing::error!(%error, "could not record the end of a check of the target");
        }
        if let Some(live) = live.remove(&self.project.id) {
            live.ended.cancel();
        }
        engine.push(Push::TargetCheck { project: self.project.id });
    }

    async fn run_commands(&mut self, engine: &Engine) -> Result<()> {
        let mut session = CheckSession::on_target(
            engine,
            &self.project,
            self.check,
            &self.content,
            &self.trusted,
            &self.cancel,
        );
        let unignored = session.set_up().await?;
        self.record.unignored = unignored.iter().take(MOST_UNIGNORED).map(ToString::to_string).collect();
        let checks = session.due_checks().await?;
        session.run_checks(checks).await
    }

    /// Describes `error` with a hint that fits a check of the target, since the usual hints are about a task.
    async fn explain(&self, engine: &Engine, error: &Error) -> Problem {
        let problem = Problem::of(error);
        let failed = match error {
            Error::JobsFailed(jobs) => jobs,
            Error::Stopping => return Error::JobStopped("the check of the target".to_owned()).into(),
            _ => return problem,
        };
        let mut commands = self.trusted.config.commands();
        commands.retain(|(_, command)| failed.iter().any(|job| job.command == command.as_str()));
        match missing_programs(engine, &commands, self.record.suggested).await {
            Some(Problem { message, hint, .. }) => {
                Problem { message: format!("{}: {message}", problem.message), hint, code: problem.code }
            }
            None => Problem { hint: FAILS_UNTOUCHED.to_owned(), ..problem },
        }
    }
}
