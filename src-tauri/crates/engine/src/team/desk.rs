//! A member's turn at its desk: it reads its messages, with a copy of the target to look things up in.

use muster_agent::TurnEnd;
use muster_api::{DeskCommand, GoalState, Member, Message, Push, TurnState};
use muster_domain::actor::PERSON;
use muster_domain::edit::short_digest;
use muster_domain::task::TurnStatus;
use muster_domain::{GoalId, MessageId, ProjectId, naming};
use muster_runner::Version;
use muster_store::{OutgoingMessage, Tx};

use super::desk_brief::Batch;
use super::{desk_brief, goals};
use crate::exec::sandbox::worktree::WorktreeAccess;
use crate::exec::workers;
use crate::live::sites::SiteFor;
use crate::live::slot::AgentSlot;
use crate::live::turns::LiveTurn;
use crate::project::{config, folders, lookup, mail, roster};

use crate::turns::ending::status_after;
use crate::turns::spending::Account;
use crate::turns::turn::{Heard, Turn};
use crate::turns::{ending, logs, permission, session, turn};
use crate::workspace::remote::Placement;
use crate::{Caller, Engine, Error, Result};

/// What a turn began with.
struct Mail {
    messages: Vec<Message>,
    /// The newest message then. Those that the member sends in this turn come after it.
    newest: Option<MessageId>,
    /// How many rate limits in a row came before the turn.
    pauses: u32,
}

#[tracing::instrument(skip_all)]
pub async fn act(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    name: &str,
    command: DeskCommand,
) -> Result<Member> {
    caller.require_person("steer a member")?;
    let name = roster::member(engine, project, name).await?.name;
    let live = engine.turns.get(&AgentSlot::Desk(project, name.clone()));
    match (command, live) {
        (DeskCommand::AnswerPermission { id, allow, always }, live) => {
            drop(permission::answer_request(engine, project, live.as_slice(), id, allow, always).await?);
        }
        (DeskCommand::Start, Some(_)) => return Err(muster_domain::Refusal::AgentBusy.into()),
        (DeskCommand::Start, None) => set_desk(engine, project, &name, TurnState::Queued.into()).await?,
        (DeskCommand::Stop, live) => {
            if let Some(run) = live {
                run.stop().await;
            }
            set_desk(engine, project, &name, TurnState::Stopped.into()).await?;
        }
    }
    engine.push(Push::Desk { project });
    roster::with_desks(engine, caller, project)
        .await?
        .into_iter()
        .find(|it| it.name == name)
        .ok_or(Error::UnknownMember(name))
}

/// Ends the member's turn, because what it was about is no longer wanted. The desk goes on with its other messages.
pub(crate) async fn call_off_turn(engine: &Engine, project: ProjectId, name: &str) -> Result<()> {
    let Some(run) = engine.turns.get(&AgentSlot::Desk(project, name.to_owned())) else { return Ok(()) };
    run.stop().await;
    let mut tx = engine.store.begin().await?;
    let status = if tx.has_cause_to_wake(project, name).await? { TurnState::Queued } else { TurnState::Idle };
    tx.change_desk(project, name, |desk| {
        if desk.status.state == TurnState::Stopped {
            desk.status = status.into();
        }
    })
    .await?;
    tx.commit().await?;
    engine.push(Push::Desk { project });
    Ok(())
}

/// Queues the interrupted desk turns that `is_lost` selects again, and marks their messages as unread.
pub(crate) async fn recover(engine: &Engine, is_lost: impl Fn(ProjectId, &String) -> bool) -> Result<()> {
    let mut tx = engine.store.begin().await?;
    for (project, name, desk) in engine.store.busy_desks().await? {
        if desk.status.state == TurnState::Running && is_lost(project, &name) {
            tx.mark_unread(project, &name, desk.turns).await?;
            tx.change_desk(project, &name, |desk| desk.status = TurnState::Queued.into()).await?;
        }
    }
    Ok(tx.commit().await?)
}

pub(crate) async fn run(engine: &Engine, project: ProjectId, name: &str, live: &LiveTurn) -> Result<()> {
    let (mut turn, mail) = match begin_desk_turn(engine, project, name).await {
        Ok(Some(begun)) => begun,
        Ok(None) => return Ok(()),
        Err(error) => return set_desk(engine, project, name, status_after(engine, &Err(error), 0)).await,
    };
    let outcome = session::converse(engine, &mut turn, live).await;
    ending::log_end(&turn, &outcome);
    let has_finished = matches!(outcome, Ok(TurnEnd::Finished));
    let words = if has_finished { words_to_the_person(engine, &turn, &mail).await? } else { None };
    let goal = turn.goal.filter(|_| has_finished);
    if let Some(id) = goal {
        let (mut goal, around) = goals::load(engine, project, id).await?;
        if goal.lead_turn_ended(words.as_deref(), &around) {
            goals::release_tasks(engine, project, id).await?;
        }
    }

    let mut tx = engine.store.begin().await?;
    if let Some(id) = goal {
        conclude_goals_turn(engine, &mut tx, &turn, id, words.as_deref()).await?;
    }
    let mut status = status_after(engine, &outcome, mail.pauses);
    if status.state != TurnState::Idle {
        tx.mark_unread(project, name, turn.log.turn).await?;
    } else if tx.has_cause_to_wake(project, name).await? {
        status.state = TurnState::Queued;
    }
    ending::settle_account(&turn, &mut tx, &outcome).await?;
    tx.change_desk(project, name, |desk| desk.status = status).await?;
    tx.commit().await?;
    engine.push(Push::Desk { project });
    Ok(())
}

/// `None` if it turns out that there is nothing to do.
async fn begin_desk_turn(engine: &Engine, id: ProjectId, name: &str) -> Result<Option<(Turn, Mail)>> {
    let mut tx = engine.store.begin().await?;
    let has_cause = tx.has_cause_to_wake(id, name).await?;
    let desk = tx
        .change_desk(id, name, |desk| {
            if !has_cause {
                desk.status = TurnState::Idle.into();
            }
        })
        .await?;
    tx.commit().await?;
    let Some(desk) =
        desk.filter(|desk| desk.status.is_ready(muster_store::now()) && !engine.stopping.is_cancelled())
    else {
        engine.push(Push::Desk { project: id });
        return Ok(None);
    };
    let project = lookup::project_by_id(engine, id).await?;
    let worker = workers::of_member(engine, id, name).await?;
    let config = config::read(engine, &project)?;
    let target = config::usual_target(engine, &project);
    let folder = folders::desks(engine, &project).join(short_digest(name.as_bytes()));
    let (copy, version) = engine.repos.open(&project)?.git(|git| {
        let tip = git.tip(&target)?;
        let tree = git.tree_of(&tip)?;
        let head = git.private_commit(&tree, &[&tip], &format!("A copy of {target}"))?;
        Ok((git.check_worktree_with(&folder, &head)?, Version { head, tree }))
    })?;
    let conversation =
        engine.home.conversations().join(format!("desk-{id}-{}", short_digest(name.as_bytes())));
    let access = (copy.worktree(), WorktreeAccess::Read);
    let context = match worker.runner(engine).await? {
        Some(runner) => {
            let site = (&runner, SiteFor::Desk(&format!("{id} {name}")));
            let placement = Placement::in_copy((engine, &project), None, site, (&folder, version)).await?;
            turn::AgentContext::on_runner(
                engine,
                placement.with_refs_of(&target).for_agent(None, Some(&conversation)),
                false,
            )?
        }
        None => {
            turn::in_worktree(engine, (&project, &config), &worker, access, None, Some(conversation)).await?
        }
    };
    let batch = desk_brief::next_batch(engine, &project, &worker.member).await?;
    let brief = desk_brief::write(engine, &project, &worker.member, &batch).await?;

    let mut tx = engine.store.begin().await?;
    // The messages' goal may have been stopped meanwhile. The desk is still queued, so it is tried again.
    let now_due = desk_brief::next_batch(engine, &project, &worker.member).await?;
    if batch.messages.is_empty()
        || batch.messages.iter().any(|it| now_due.messages.iter().all(|due| due.id != it.id))
    {
        return Ok(None);
    }
    let Batch { messages, goal } = batch;
    let account = Account { engine, project: &project, budget: &config.budget, task: None };
    let spending = account.open(&mut tx, name).await?;
    let number = desk.turns + 1;
    let pauses = desk.status.pauses;
    let newest = engine.store.newest_message().await?;
    tx.mark_read(&messages, number).await?;
    tx.change_desk(id, name, |desk| {
        desk.status = TurnState::Running.into();
        desk.turns = number;
    })
    .await?;
    tx.commit().await?;
    engine.push(Push::Desk { project: id });
    let turn = Turn {
        project,
        config,
        slot: AgentSlot::Desk(id, name.to_owned()),
        task: None,
        goal,
        worker,
        context,
        log: logs::of_desk(engine, id, name, number),
        own_turn: number,
        brief,
        conversation: desk.conversation,
        env: Vec::new(),
        spending,
        heard: Heard::default(),
        duty: None,
    };
    Ok(Some((turn, Mail { messages, newest, pauses })))
}

/// The last that the member has written to the person in this turn. An agent often answers in plain text instead of with
/// a tool, so if it owes the person a word, its last words are sent as its message.
async fn words_to_the_person(
    engine: &Engine,
    turn: &Turn,
    Mail { messages, newest, .. }: &Mail,
) -> Result<Option<String>> {
    let (project, name) = (turn.project.id, turn.worker.name());

    let mut recent = engine.store.messages_before(project, None).await?.into_iter();
    if let Some(sent) = recent.rfind(|it| Some(it.id) > *newest && it.from == name && it.to == PERSON) {
        return Ok(Some(sent.text));
    }

    let goal = match turn.goal {
        Some(id) => engine.store.goal(project, id).await?,
        None => None,
    };
    let goal_owes_a_word = goal.as_ref().is_some_and(|goal| match goal.record.state {
        GoalState::Planning => true,
        GoalState::Done => messages.iter().any(|it| it.task.is_none()),
        _ => false,
    });
    let words = turn.heard.last_words.trim();
    if words.is_empty() || !(goal_owes_a_word || messages.iter().any(|it| it.from == PERSON)) {
        return Ok(None);
    }
    // With no task to show for it, a question anywhere in the words is what the lead waits on.
    let has_no_plan =
        goal.is_some_and(|goal| goal.record.state == GoalState::Planning && goal.tally.open == 0);
    let is_question =
        words.ends_with(naming::QUESTION_MARKS) || (has_no_plan && words.contains(naming::QUESTION_MARKS));
    let message = OutgoingMessage {
        from: name.to_owned(),
        to: PERSON.to_owned(),
        text: words.to_owned(),
        goal: turn.goal,
        is_question,
        ..OutgoingMessage::default()
    };
    let mut tx = engine.store.begin().await?;
    let sent = mail::deliver(engine, &mut tx, project, message).await?;
    tx.commit().await?;
    Ok(Some(sent.text))
}

/// Moves the goal on in the transaction that ends the lead's turn, so that neither is ever seen without the other.
async fn conclude_goals_turn(
    engine: &Engine,
    tx: &mut Tx<'_>,
    turn: &Turn,
    id: GoalId,
    words: Option<&str>,
) -> Result<()> {
    let (project, lead) = (turn.project.id, turn.worker.name());
    let (before, around) = goals::load(engine, project, id).await?;
    let is_planned = tx.change_goal(id, lead, |goal| {
        goal.lead_turn_ended(words, &around);
        goal.is_planned
    });
    if is_planned.await? && !before.is_planned {
        tx.settle_overtaken_questions(project, lead, (None, Some(id))).await?;
    }
    Ok(())
}

async fn set_desk(engine: &Engine, project: ProjectId, name: &str, status: TurnStatus) -> Result<()> {
    let mut tx = engine.store.begin().await?;
    tx.change_desk(project, name, |desk| desk.status = status).await?;
    tx.commit().await?;
    engine.push(Push::Desk { project });
    Ok(())
}
