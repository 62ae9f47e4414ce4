//! Sends a message to where its recipient is: into the task that it is working on, or else to its desk.

use muster_api::{Message, MessageQuery, NewMessage, RunState};
use muster_domain::actor::{PERSON, SYSTEM};
use muster_domain::lifecycle::Status;
use muster_domain::{MessageId, ProjectId, naming};
use muster_store::{Assignment, Delivery, Letter, TaskRecord};

use crate::run::prompts;
use crate::{Caller, Engine, Error, Result};

/// Between two agents, with nothing else happening.
const MOST_EXCHANGED: u32 = 8;

impl Engine {
    pub async fn messages(
        &self,
        caller: &Caller,
        project: ProjectId,
        query: MessageQuery,
    ) -> Result<Vec<Message>> {
        self.project(caller, project).await?;
        let mut messages = self.store.messages_before(project, query.before).await?;
        messages.retain(|message| may_read(caller, message));
        Ok(messages)
    }

    pub async fn message(&self, caller: &Caller, project: ProjectId, id: MessageId) -> Result<Message> {
        self.project(caller, project).await?;
        self.store
            .message(project, id)
            .await?
            .filter(|it| may_read(caller, it))
            .ok_or(Error::UnknownMessage(id))
    }

    pub async fn dismiss_question(&self, caller: &Caller, project: ProjectId, id: MessageId) -> Result<()> {
        caller.require_person("dismiss a question")?;
        let question = self.message(caller, project, id).await?;
        let about = match question.task.filter(|_| question.open_question) {
            Some(number) => Some(self.find_task(project, &number.to_string()).await?),
            None => None,
        };
        let waiting = match about.filter(|task| is_worked_on_by(task, &question.from)) {
            Some(task) => Some(self.lock_own(task.key).await?),
            None => None,
        };
        let mut tx = self.store.begin().await?;
        tx.settle_question(&question).await?;
        match waiting.filter(|task| task.record.run_state != RunState::Stopped) {
            Some(mut task) => {
                task.record.teamwork.clarification = None;
                task.tell_owner(prompts::DISMISSED.to_owned());
                task.commit(tx).await
            }
            None => Ok(tx.commit().await?),
        }
    }

    pub async fn send(&self, caller: &Caller, project: ProjectId, new: NewMessage) -> Result<Message> {
        self.project(caller, project).await?;
        let (from, text) = (caller.name().to_owned(), naming::text("the message", &new.text)?);
        let replied = match new.reply_to {
            Some(id) => Some(self.message(caller, project, id).await?),
            None => None,
        };
        let to = self.addressee(caller, project, &new, replied.as_ref()).await?;
        self.refuse_loops(caller, project, &to).await?;

        // Unless it says which, a message answers the last thing that its recipient has asked.
        let questions = self.store.open_questions(project).await?.into_iter();
        let mut questions = questions
            .filter(|it| it.from == to && it.to == from && new.task.is_none_or(|task| it.task == Some(task)));
        let replied = replied.or_else(|| questions.next_back());
        let about = match (
            new.task.or(replied.as_ref().and_then(|it| it.task)),
            caller.grant().and_then(|it| it.seat.as_ref()?.task()),
        ) {
            (Some(number), _) => Some(self.find_task(project, &number.to_string()).await?),
            (None, Some(own)) => Some(self.store.task(own).await?),
            (None, None) => None,
        };
        let goals = [
            about.as_ref().map(|it| it.goal),
            replied.as_ref().map(|it| it.goal),
            caller.grant().map(|it| it.goal),
        ];
        let mut letter = Letter {
            is_question: caller.grant().is_some() && new.question.unwrap_or(text.contains(['?', '？'])),
            task: about.as_ref().map(|task| task.number),
            goal: goals.into_iter().flatten().flatten().next(),
            reply_to: replied.as_ref().map(|it| it.id),
            delivery: Delivery::None,
            from,
            to,
            text,
        };

        let mut workplace = match self.workplace(project, &letter.to, about).await? {
            Some(record) => Some(self.lock_own(record.key).await?).filter(|task| is_at_work(&task.record)),
            None => None,
        };
        if workplace.is_none() && letter.to != PERSON {
            letter.to = self.member(project, &letter.to).await?.name;
            letter.delivery = Delivery::Wake;
        }
        let mut tx = self.store.begin().await?;
        if let Some(question) =
            replied.as_ref().filter(|it| it.open_question && (it.to == letter.from || letter.from == PERSON))
        {
            tx.settle_question(question).await?;
        }
        let message = tx.send(project, &letter).await?;
        match &mut workplace {
            Some(task) => task.receive(&message, prompts::message(&message, replied.as_ref()), tx).await?,
            None => tx.commit().await?,
        }
        Ok(message)
    }

    async fn addressee(
        &self,
        caller: &Caller,
        project: ProjectId,
        new: &NewMessage,
        replied: Option<&Message>,
    ) -> Result<String> {
        let members = self.store.members(project).await?;
        // A notice of Muster's can't be answered, but those whom it names can.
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
            // It may be an agent that has a task and is no member.
            (Some(name), Some(asker), _) if name == asker => asker.clone(),
            (Some(name), ..) => self.member(project, name).await?.name,
            (None, Some(asker), _) => asker.clone(),
            (None, None, Some(member)) => member.name.clone(),
            (None, None, None) => self.lead(project).await?.ok_or(Error::NoLead)?.name,
        };
        if to == caller.name() {
            return Err(Error::invalid(
                "the message is to its own sender",
                "Name a member, or `user` for the person.",
            ));
        }
        Ok(to)
    }

    async fn refuse_loops(&self, caller: &Caller, project: ProjectId, to: &str) -> Result<()> {
        let from = caller.name();
        if from == PERSON || to == PERSON || self.store.exchanged(project, from, to).await? < MOST_EXCHANGED {
            return Ok(());
        }
        let (a, b) = (from.min(to), from.max(to));
        let text = format!(
            "@{a} and @{b} have exchanged {MOST_EXCHANGED} messages with no progress, so I have stopped them. A message from you lets them go on."
        );
        if self.store.open_questions(project).await?.iter().all(|question| question.text != text) {
            let letter = Letter {
                from: SYSTEM.to_owned(),
                to: PERSON.to_owned(),
                text,
                is_question: true,
                ..Letter::default()
            };
            let mut tx = self.store.begin().await?;
            tx.send(project, &letter).await?;
            tx.commit().await?;
        }
        Err(Error::MessageLoop(to.to_owned()))
    }

    /// The task that a message for `name` belongs in: the one that it is about, or a developer's only one.
    async fn workplace(
        &self,
        project: ProjectId,
        name: &str,
        about: Option<TaskRecord>,
    ) -> Result<Option<TaskRecord>> {
        // A member may have the name of an agent that works on tasks with no owner.
        let is_member = self.member(project, name).await.is_ok();
        let is_theirs = |task: &TaskRecord| {
            is_worked_on_by(task, name) && (task.assignment.owner.is_some() || !is_member)
        };
        if name == PERSON || about.as_ref().is_some_and(is_theirs) {
            return Ok(about.filter(is_theirs));
        }
        if self.lead(project).await?.is_some_and(|lead| lead.name == name) {
            return Ok(None);
        }
        let mut theirs = self.started_tasks(project).await?;
        theirs.retain(|task| task.assignment.owner.is_some() && is_theirs(task));
        Ok(theirs.pop().filter(|_| theirs.is_empty()))
    }
}

fn is_worked_on_by(task: &TaskRecord, name: &str) -> bool {
    let Assignment { owner, agent, .. } = &task.assignment;
    is_at_work(task) && owner.as_deref().or(agent.as_deref()) == name.split('#').next()
}

fn is_at_work(task: &TaskRecord) -> bool {
    task.state.is_open() && task.state.status() == Status::InProgress && task.assignment.is_delegated()
}

fn may_read(caller: &Caller, message: &Message) -> bool {
    caller.grant().is_none_or(|grant| grant.lead || [&message.from, &message.to].contains(&&grant.name))
}
