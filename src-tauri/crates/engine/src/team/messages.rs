//! Sending and reading messages, and answering or dismissing questions.

use muster_api::{Message, MessageQuery, NewMessage, Speech};
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::history::Happening;
use muster_domain::task::TaskRecord;
use muster_domain::{GoalId, MessageId, ProjectId, naming};
use muster_store::{Delivery, OutgoingMessage, Tx};

use super::routing::{self, Place};
use crate::base::prompts;
use crate::project::{lookup, mail, roster};
use crate::turns::logs::{self, Words};
use crate::{Caller, Engine, Error, Result};

/// How many messages two agents may exchange, with nothing else happening, before they are stopped.
const MOST_EXCHANGED: u32 = 8;

#[tracing::instrument(skip_all)]
pub async fn list(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    query: MessageQuery,
) -> Result<Vec<Message>> {
    lookup::project(engine, caller, project).await?;
    let mut messages = engine.store.messages_before(project, query.before).await?;
    messages.retain(|message| may_read(caller, message));
    Ok(messages)
}

#[tracing::instrument(skip_all)]
pub async fn find(engine: &Engine, caller: &Caller, project: ProjectId, id: MessageId) -> Result<Message> {
    lookup::project(engine, caller, project).await?;
    engine
        .store
        .message(project, id)
        .await?
        .filter(|it| may_read(caller, it))
        .ok_or(Error::UnknownMessage(id))
}

#[tracing::instrument(skip_all)]
pub async fn dismiss_question(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    id: MessageId,
) -> Result<()> {
    caller.require_person("dismiss a question")?;
    let question = find(engine, caller, project, id).await?;
    if !question.open_question {
        return Ok(());
    }
    let about = match question.task {
        Some(number) => Some(lookup::task(engine, project, &number.to_string()).await?),
        None => None,
    };
    // Muster's own notices have no asker, and an asker may have left the team or its task.
    let place =
        routing::place_of(engine, project, &question.from, about, true).await.unwrap_or(Place::Person);
    let words = Words { from: PERSON, to: &question.from, speech: Speech::Dismissal, text: &question.text };
    let mut tx = engine.store.begin().await?;
    tx.settle_question(&question).await?;
    add_to_timeline(&mut tx, &question, &words).await?;
    log_as_heard(engine, project, &place, &words).await?;

    // Only an owner has a prompt of its own. Others find a message in their next turn.
    let mut notice = OutgoingMessage {
        from: SYSTEM.to_owned(),
        to: question.from.clone(),
        text: prompts::DISMISSED.to_owned(),
        task: question.task,
        goal: question.goal,
        reply_to: Some(id),
        ..OutgoingMessage::default()
    };
    match place {
        Place::Work(mut task) if question.task == Some(task.number) => {
            task.question_dismissed(prompts::DISMISSED.to_owned());
            task.commit(tx).await
        }
        Place::Review(mut task, name) => {
            mail::deliver(engine, &mut tx, project, notice).await?;
            task.reviewer_answered(&name);
            task.commit(tx).await
        }
        Place::Work(_) | Place::Desk(_) => {
            notice.delivery = Delivery::Quiet;
            mail::deliver(engine, &mut tx, project, notice).await?;
            Ok(tx.commit().await?)
        }
        Place::Person => Ok(tx.commit().await?),
    }
}

#[tracing::instrument(skip_all)]
pub async fn send(engine: &Engine, caller: &Caller, project: ProjectId, new: NewMessage) -> Result<Message> {
    lookup::project(engine, caller, project).await?;
    let from = caller.name();
    let text = naming::text("the message", &new.text)?;
    let named = match new.reply_to {
        Some(id) => Some(find(engine, caller, project, id).await?),
        None => None,
    };
    let to = routing::addressee(engine, caller, project, &new, named.as_ref()).await?;
    refuse_loops(engine, caller, project, &to).await?;

    // Models often leave `reply_to` out, so an agent's message answers the last question that it was asked. The person's
    // may be about anything, and leaves that question open.
    let is_to_the_sender =
        |it: &Message| it.from == to && it.to == from && new.task.is_none_or(|task| it.task == Some(task));
    let last_question = engine.store.open_questions(project).await?.into_iter().rfind(is_to_the_sender);
    let (replied, left_open) = match (named, caller) {
        (Some(named), _) => (Some(named), None),
        (None, Caller::Agent(_)) => (last_question, None),
        (None, Caller::Person) => (None, last_question),
    };
    let topic = usual_topic(engine, caller, project, &to, left_open.as_ref()).await?;
    let context = replied.as_ref().or(left_open.as_ref().filter(|it| topic.is_none() || it.goal == topic));
    let answered = replied.as_ref().filter(|it| it.open_question && (it.to == from || from == PERSON));
    let about = subject(engine, caller, project, &new, context).await?;
    let goals =
        [about.as_ref().map(|it| it.goal), context.map(|it| it.goal), caller.grant().map(|it| it.goal)];
    let goal = goals.into_iter().flatten().flatten().next().or(topic.filter(|_| about.is_none()));
    let outgoing = OutgoingMessage {
        from: from.to_owned(),
        is_question: caller.grant().is_some()
            && new.question.unwrap_or(text.contains(naming::QUESTION_MARKS)),
        task: about.as_ref().map(|task| task.number),
        goal,
        reply_to: replied.as_ref().map(|it| it.id),
        delivery: Delivery::None,
        to,
        text,
    };
    let speech = match answered {
        _ if outgoing.is_question => Speech::Question,
        Some(_) => Speech::Answer,
        None => Speech::Message,
    };

    let place = routing::place_of(engine, project, &outgoing.to, about, answered.is_some()).await?;
    let outgoing = match &place {
        Place::Desk(name) => OutgoingMessage { to: name.clone(), delivery: Delivery::Wake, ..outgoing },
        _ => outgoing,
    };
    let mut tx = engine.store.begin().await?;
    if let Some(question) = answered {
        tx.settle_question(question).await?;
    }
    let message = mail::deliver(engine, &mut tx, project, outgoing).await?;
    let words = Words { from, to: &message.to, speech, text: &message.text };
    add_to_timeline(&mut tx, &message, &words).await?;
    log_as_heard(engine, project, &place, &words).await?;
    if let Some(slot) = caller.grant().and_then(|grant| grant.slot.as_ref())
        && let Some(log) = logs::of_slot(engine, slot).await?
    {
        words.log_as_spoken(&log);
    }
    match place {
        Place::Work(mut task) => {
            let mut prompt = vec![prompts::message(&message, replied.as_ref())];
            prompt.extend(left_open.as_ref().map(prompts::still_open));
            let sender = caller.actor_on(&task);
            task.act_as(sender);
            if task.require_goals_leave().await.is_ok() {
                task.receive_message(from, prompt.join("\n\n"));
            } else {
                task.leave_message(prompt.join("\n\n"));
            }
            task.commit(tx).await?;
        }
        Place::Review(mut task, name) => {
            task.reviewer_answered(&name);
            task.commit(tx).await?;
        }
        Place::Person | Place::Desk(_) => tx.commit().await?,
    }
    Ok(message)
}

/// The task that a message is about: the one that it names, else that of the message it follows, else the sender's own.
async fn subject(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    new: &NewMessage,
    context: Option<&Message>,
) -> Result<Option<TaskRecord>> {
    let own = caller.grant().and_then(|grant| grant.slot.as_ref()?.task());
    Ok(match (new.task.or(context.and_then(|it| it.task)), own) {
        (Some(number), _) => Some(lookup::task(engine, project, &number.to_string()).await?),
        (None, Some(own)) => Some(engine.store.task(own).await?),
        (None, None) => None,
    })
}

/// The goal that the person writes to the lead of, if nothing else says: the live one that the lead has asked about, or
/// else the newest live one.
async fn usual_topic(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    to: &str,
    open_question: Option<&Message>,
) -> Result<Option<GoalId>> {
    if caller.grant().is_some() || roster::lead(engine, project).await?.is_none_or(|lead| lead.name != to) {
        return Ok(None);
    }
    let live =
        Vec::from_iter(engine.store.live_goals(Some(project)).await?.iter().map(|goal| goal.record.id));
    let asked_about = open_question.and_then(|question| question.goal).filter(|goal| live.contains(goal));
    Ok(asked_about.or(live.last().copied()))
}

async fn add_to_timeline(tx: &mut Tx<'_>, message: &Message, words: &Words<'_>) -> Result<()> {
    if message.task.is_some() {
        let said =
            Happening::Said { to: words.to.to_owned(), speech: words.speech, text: words.text.to_owned() };
        tx.record(Some(message.project), message.task, words.from, &said).await?;
    }
    Ok(())
}

/// Comes before the commit that wakes the reader, so that the words stand above the turn that reads them.
async fn log_as_heard(
    engine: &Engine,
    project: ProjectId,
    place: &Place<'_>,
    words: &Words<'_>,
) -> Result<()> {
    if let Some(slot) = place.slot(project)
        && let Some(log) = logs::of_slot(engine, &slot).await?
    {
        words.log_as_heard(&log);
    }
    Ok(())
}

async fn refuse_loops(engine: &Engine, caller: &Caller, project: ProjectId, to: &str) -> Result<()> {
    let from = caller.name();
    if from == PERSON || to == PERSON || engine.store.exchanged(project, from, to).await? < MOST_EXCHANGED {
        return Ok(());
    }
    let (a, b) = (from.min(to), from.max(to));
    let text = format!(
        "@{a} and @{b} have exchanged {MOST_EXCHANGED} messages with no progress, so I have stopped them. A message from you lets them go on."
    );
    if engine.store.open_questions(project).await?.iter().all(|question| question.text != text) {
        let outgoing = OutgoingMessage {
            from: SYSTEM.to_owned(),
            to: PERSON.to_owned(),
            text,
            is_question: true,
            ..OutgoingMessage::default()
        };
        let mut tx = engine.store.begin().await?;
        mail::deliver(engine, &mut tx, project, outgoing).await?;
        tx.commit().await?;
    }
    Err(Error::MessageLoop(to.to_owned()))
}

fn may_read(caller: &Caller, message: &Message) -> bool {
    caller.grant().is_none_or(|grant| grant.lead || [&message.from, &message.to].contains(&&grant.name))
}
