//! What the board records as a turn of a task's own agent begins and as it ends.

use muster_agent::TurnEnd;
use muster_api::{LogEntry, Problem, TurnState};
use muster_domain::task::{RevisionRecord, TaskKey, TurnOutcome};
use muster_store::Prompt;

use super::briefings::Briefing;
use super::ending::resume_time;
use super::spending::Account;
use super::turn::{Heard, Turn, TurnBrief};
use super::{background, briefings, ending, logs, session, turn};
use crate::base::prompts;
use crate::checks::results;
use crate::exec::job_spec::port_variables;
use crate::exec::sandbox::worktree::WorktreeAccess;
use crate::exec::workers;
use crate::exec::workers::Worker;
use crate::live::slot::AgentSlot;
use crate::live::turns::LiveTurn;
use crate::project::{roster, rules};
use crate::review::snapshot;
use crate::task::LockedTask;
use crate::workspace::{attachments, revisions, supplies, worktrees};
use crate::{Engine, Error, Result, task};

pub(crate) async fn run(engine: &Engine, key: TaskKey, live: &LiveTurn) -> Result<()> {
    let mut task = task::lock_own(engine, key).await?;
    if !task.is_ready_to_run(muster_store::now()) || engine.stopping.is_cancelled() {
        return Ok(());
    }
    // The scheduler begins the turn again once the setup has run.
    if supplies::follow_runner(&mut task).await.unwrap_or(false) {
        return Ok(());
    }
    let (mut turn, began_with) = match begin_turn(&mut task).await {
        Ok(begun) => begun,
        Err(error) => {
            task.fail(error.into());
            return task.save().await;
        }
    };
    drop(task);
    let outcome = session::converse(engine, &mut turn, live).await;
    end_turn(&mut task::lock_own(engine, key).await?, &turn, &began_with, outcome).await
}

/// Recovers a turn that a crash interrupted. The agent may not have read its prompt, so that is delivered again.
pub(crate) async fn recover(task: &mut LockedTask<'_>) -> Result<()> {
    if let Err(error) = snapshot::take_if_started(task).await {
        task.notice(format!("No revision could be taken of the interrupted turn: {error}"));
    }
    let turn = task.engine.store.last_turn(task.key).await?;
    logs::of_owner(task, turn).append(LogEntry::End { stopped: true, problem: None });
    task.interrupt_turn();
    if task.turn.state == TurnState::Queued {
        task.notice("Muster stopped during the agent's turn, which now goes on.".to_owned());
    } else {
        task.notice("Muster stopped during the agent's turn. Start the task again to go on.".to_owned());
    }
    let mut tx = task.engine.store.begin().await?;
    tx.redeliver(task.key, turn).await?;
    task.commit(tx).await
}

/// `None` if the files are those of `newest`.
async fn revision_of_edits(
    task: &mut LockedTask<'_>,
    newest: &RevisionRecord,
) -> Result<Option<RevisionRecord>> {
    if revisions::peek(task).await? == newest.content {
        return Ok(None);
    }
    Ok(Some(snapshot::take(task).await?.revision))
}

/// Prepares the turn, and returns it with the revision that it begins from.
async fn begin_turn(task: &mut LockedTask<'_>) -> Result<(Turn, RevisionRecord)> {
    let (engine, key, number) = (task.engine, task.key, task.number);
    let worker = workers::of_task(task).await?;
    let config = task.config()?;
    let mut newest = task.newest_revision().await?;
    let worktree = worktrees::ensure(task, &newest).await?;
    supplies::provide_ports(task, &config);
    // The person's edits get a revision of their own, or they would be credited to the agent.
    match revision_of_edits(task, &newest).await {
        Ok(taken) => newest = taken.unwrap_or(newest),
        // The agent may be the one who can clear that up.
        Err(error) if error.excess().is_some() => {}
        Err(error) => return Err(error),
    }
    let access =
        if task.assignment.is_planning() { WorktreeAccess::Read } else { turn::authors_access(task) };
    let conversation = Some(worktrees::conversation_folder(task));
    let context = turn::in_own_worktree((task, &config), &worker, (&worktree, access), conversation).await?;
    let log = logs::of_owner(task, engine.store.last_turn(key).await? + 1);
    let prompts = engine.store.prompts(key).await?;
    let due = next_batch(&prompts);
    let brief = write_brief(task, &worker, &prompts, &due, &newest).await?;
    let log_offset = log.size()?;

    let mut tx = engine.store.begin().await?;
    let account =
        Account { engine, project: &task.project, budget: &config.budget, task: Some((key, number)) };
    let spending = account.open(&mut tx, worker.name()).await?;
    tx.add_turn(key, log.turn, log_offset, &due).await?;
    let leaves_prompts = prompts.iter().filter(|prompt| !prompt.delivered).count() > due.len();
    task.turn_started(worker.name(), log.turn, leaves_prompts);
    task.commit(tx).await?;

    let turn = Turn {
        project: task.project.clone(),
        config,
        slot: AgentSlot::Owner(key),
        task: Some((key, number)),
        goal: None,
        worker,
        context,
        own_turn: task.teamwork.shifts.own_turn(log.turn),
        log,
        brief,
        conversation: task.assignment.conversation.clone(),
        env: port_variables(&task.workspace.ports),
        spending,
        heard: Heard::default(),
        duty: None,
    };
    Ok((turn, newest))
}

/// A resumed conversation gets only what is new; a fresh one gets the task and all that was said since.
async fn write_brief(
    task: &LockedTask<'_>,
    worker: &Worker,
    all: &[Prompt],
    due: &[&Prompt],
    newest: &RevisionRecord,
) -> Result<TurnBrief> {
    if let [Prompt { text, verbatim: true, .. }] = due {
        return Ok(TurnBrief {
            fresh: (text.clone(), Vec::new()),
            resumed: (text.clone(), Vec::new()),
            is_command: true,
        });
    }
    let has_work = !task.repo()?.diff(&newest.content.base, &newest.content.tree)?.is_empty();
    let earlier = all.iter().filter(|prompt| prompt.delivered && !prompt.verbatim);
    let (attached, new) = (attachments::list(task, false).await?, attachments::list(task, true).await?);
    let rules = prompts::standing_rules(&rules::read(task.engine, &task.project)?);
    let mut background = background::of(task, &newest.content.base).await?;
    background.extend(rules.clone());
    let fresh = prompts::first_turn(
        task.record(),
        briefings::for_task(task, Briefing::OWNER, &worker.member),
        background,
        has_work,
        earlier.chain(due.iter().copied()),
        &attached,
    );
    let mut resumed = prompts::later_turn(task.record(), due, rules, &new);
    if task.turn.waits_for_its_runner() {
        resumed = format!("{}\n\n{resumed}", prompts::AFTER_A_LOST_RUNNER);
    }
    Ok(TurnBrief { fresh: (fresh, attached), resumed: (resumed, new), is_command: false })
}

async fn end_turn(
    task: &mut LockedTask<'_>,
    turn: &Turn,
    began_with: &RevisionRecord,
    outcome: Result<TurnEnd>,
) -> Result<()> {
    let (store, key) = (&task.engine.store, task.key);
    let revision = secure_turn(task, turn, began_with).await;
    let (outcome, revision) = match (outcome, revision) {
        (Ok(_), Err(error)) => (Err(error), None),
        (outcome, revision) => (outcome, revision.ok().flatten()),
    };
    // Releasing saves the task, so it comes first: a waiter must not see the failure before the start is undone.
    let never_began = outcome.as_ref().is_err_and(is_about_set_up) && task.is_untouched();
    if never_began {
        worktrees::release(task).await?;
    }
    ending::log_end(turn, &outcome);
    let has_more_to_read = !next_batch(&store.prompts(key).await?).is_empty();
    let ending = outcome_for_the_task(task, turn, &outcome, has_more_to_read);
    let has_finished = matches!(ending, TurnOutcome::Finished { .. });
    task.turn_ended(turn.worker.name(), turn.log.turn, ending);
    if has_finished {
        look_at_finished_turn(task, turn.worker.name(), revision).await?;
    }
    if !never_began && let Err(error) = snapshot::align_branch(task).await {
        tracing::warn!(%error, "could not move a task's branch after its turn");
    }

    let mut tx = store.begin().await?;
    if ending::was_lost(turn, &outcome) {
        tx.redeliver(key, turn.log.turn).await?;
    }
    ending::settle_account(turn, &mut tx, &outcome).await?;
    if never_began && task.workspace.worktree.is_none() {
        tx.forget_revisions(key).await?;
        task.take_back_start();
    }
    task.commit(tx).await
}

fn outcome_for_the_task(
    task: &LockedTask<'_>,
    turn: &Turn,
    outcome: &Result<TurnEnd>,
    has_more_to_read: bool,
) -> TurnOutcome {
    match outcome {
        Ok(TurnEnd::Finished) if has_more_to_read => TurnOutcome::MoreToRead,
        Ok(TurnEnd::Finished) if turn.brief.is_command => TurnOutcome::Finished { if_unfinished: None },
        Ok(TurnEnd::Finished) => {
            let words = ending::last_words(turn);
            let error =
                if turn.heard.board { Error::Unfinished(words) } else { Error::BoardUnreached(words) };
            TurnOutcome::Finished { if_unfinished: Some(error.into()) }
        }
        Ok(TurnEnd::Cancelled) if task.engine.stopping.is_cancelled() => TurnOutcome::Interrupted,
        Ok(TurnEnd::Cancelled) => TurnOutcome::Stopped,
        Err(error) => TurnOutcome::Failed {
            problem: Problem::of(error),
            resume_at: resume_time(error, task.turn.pauses),
        },
    }
}

/// Checks what the owner has handed in, or asks why it has handed in nothing.
async fn look_at_finished_turn(
    task: &mut LockedTask<'_>,
    owner: &str,
    revision: Option<RevisionRecord>,
) -> Result<()> {
    if let Some(revision) = revision.filter(|_| task.state.is_handed_in()) {
        let policy = task.policy();
        task.renew_checks(&revision, &policy);
    }
    results::report(task).await?;
    if task.turn.state == TurnState::Unfinished {
        let team = roster::team(task.engine, task.project.id).await?;
        let asked = team.asked_by_owner(task);
        task.nudge_or_escalate(owner, asked, prompts::NUDGE);
    }
    Ok(())
}

/// Takes the turn's revision. Without a sandbox a read-only turn can still edit files, so such edits are reverted.
async fn secure_turn(
    task: &mut LockedTask<'_>,
    turn: &Turn,
    began_with: &RevisionRecord,
) -> Result<Option<RevisionRecord>> {
    let Some(now) = snapshot::take_if_started(task).await? else { return Ok(None) };
    if let Err(error) = task.git(|_| now.worktree.take_private_commits()) {
        task.notice(format!("The diff has all of the agent's files, but {error}."));
    }
    if turn.context.is_writable
        || turn.context.host.sandbox.is_some()
        || now.revision.content == began_with.content
    {
        return Ok(Some(now.revision));
    }
    task.notice(format!(
        "Files changed before the plan was approved. They are put back; revision {} has them.",
        now.revision.number
    ));
    snapshot::move_work(task, &now, began_with.content.clone()).await.map(Some)
}

/// The prompts that the next turn delivers: one slash command, or all up to the next.
fn next_batch(prompts: &[Prompt]) -> Vec<&Prompt> {
    let mut waiting: Vec<_> = prompts.iter().filter(|prompt| !prompt.delivered).collect();
    waiting.truncate(waiting.iter().position(|prompt| prompt.verbatim).map_or(usize::MAX, |at| at.max(1)));
    waiting
}

/// Whether the agent itself is not set up. That undoes a first start, so that another agent can begin afresh.
fn is_about_set_up(error: &Error) -> bool {
    use muster_agent::Error::{ModelRefused, NotInstalled, NotOffered, NotSignedIn, TooOld};
    matches!(
        error,
        Error::Agent(
            NotInstalled { .. }
                | TooOld { .. }
                | NotSignedIn { .. }
                | NotOffered { .. }
                | ModelRefused { .. }
        )
    )
}
