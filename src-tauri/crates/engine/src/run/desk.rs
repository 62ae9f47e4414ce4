//! A member's turn at its desk: it reads its messages, with a copy of the target to look things up in.

use muster_agent::TurnEnd;
use muster_api::{DeskCommand, Goal, GoalState, Member, Message, Project, Push, RunState};
use muster_domain::ProjectId;
use muster_domain::actor::{PERSON, Role};
use muster_domain::edit::short_digest;
use muster_store::{Letter, Standing};

use super::briefings::Briefing;
use super::outcome::standing_after;
use super::spending::Account;
use super::turn::{Brief, Heard, Turn};
use super::{LiveRun, Seat, prompts};
use crate::{Caller, Engine, Error, Result, config};

/// What a turn was given.
struct Mail {
    messages: Vec<Message>,
    pauses: u32,
}

impl Engine {
    pub async fn act_on_desk(
        &self,
        caller: &Caller,
        project: ProjectId,
        name: &str,
        command: DeskCommand,
    ) -> Result<Member> {
        caller.require_person("steer a member")?;
        let name = self.member(project, name).await?.name;
        let live = self.runs.get(&Seat::Desk(project, name.clone()));
        match (command, live) {
            (DeskCommand::AnswerPermission { id, allow, always }, live) => {
                drop(self.answer(project, live.as_slice(), id, allow, always).await?);
            }
            (DeskCommand::Start, Some(_)) => return Err(Error::AgentBusy),
            (DeskCommand::Start, None) => self.set_desk(project, &name, RunState::Queued.into()).await?,
            (DeskCommand::Stop, live) => {
                if let Some(run) = live {
                    run.stop().await;
                }
                self.set_desk(project, &name, RunState::Stopped.into()).await?;
            }
        }
        self.push(Push::Desk { project });
        self.members(caller, project)
            .await?
            .into_iter()
            .find(|it| it.name == name)
            .ok_or(Error::UnknownMember(name))
    }

    /// After a crash.
    pub(crate) async fn recover_desks(&self, is_lost: impl Fn(ProjectId, &String) -> bool) -> Result<()> {
        let mut tx = self.store.begin().await?;
        for (project, name, desk) in self.store.busy_desks().await? {
            if desk.standing.state == RunState::Running && is_lost(project, &name) {
                tx.mark_unread(project, &name, desk.turns).await?;
                tx.change_desk(project, &name, |desk| desk.standing = RunState::Queued.into()).await?;
            }
        }
        Ok(tx.commit().await?)
    }

    pub(super) async fn run_desk(&self, project: ProjectId, name: &str, live: &LiveRun) -> Result<()> {
        let (mut turn, mail) = match self.begin_desk_turn(project, name).await {
            Ok(Some(begun)) => begun,
            Ok(None) => return Ok(()),
            Err(error) => return self.set_desk(project, name, standing_after(self, &Err(error), 0)).await,
        };
        let outcome = self.converse(&mut turn, live).await;
        turn.log_end(self, &outcome);
        if matches!(outcome, Ok(TurnEnd::Finished)) {
            self.conclude_desk_turn(&turn, &mail).await?;
        }
        let mut tx = self.store.begin().await?;
        let mut standing = standing_after(self, &outcome, mail.pauses);
        if standing.state != RunState::Idle {
            tx.mark_unread(project, name, turn.log.turn).await?;
        } else if tx.has_cause_to_wake(project, name).await? {
            standing.state = RunState::Queued;
        }
        turn.settle_account(&mut tx, &outcome).await?;
        tx.change_desk(project, name, |desk| desk.standing = standing).await?;
        tx.commit().await?;
        self.push(Push::Desk { project });
        Ok(())
    }

    /// `None` if it turns out that there is nothing to do.
    async fn begin_desk_turn(&self, id: ProjectId, name: &str) -> Result<Option<(Turn, Mail)>> {
        let mut tx = self.store.begin().await?;
        let has_cause = tx.has_cause_to_wake(id, name).await?;
        let desk = tx
            .change_desk(id, name, |desk| {
                if !has_cause {
                    desk.standing = RunState::Idle.into();
                }
            })
            .await?;
        tx.commit().await?;
        let Some(desk) =
            desk.filter(|desk| desk.standing.is_ready(muster_store::now()) && !self.stopping.is_cancelled())
        else {
            self.push(Push::Desk { project: id });
            return Ok(None);
        };
        let (project, worker) = (self.project(&Caller::Person, id).await?, self.worker_for(id, name).await?);
        let (config, target) = (config::read(&project.path)?, self.usual_target(&project));
        let folder = self.desks_of(&project).join(short_digest(name.as_bytes()));
        let (copy, _) = self.repos.open(&project)?.git(|git| {
            let tip = git.tip(&target)?;
            git.bench_with(
                &folder,
                &git.private_commit(&git.tree_of(&tip)?, &[&tip], &format!("A copy of {target}"))?,
            )
        })?;
        let stage = self.stage((&project, &config), &worker, (copy.worktree(), false), None).await?;
        let goals = if worker.is_lead() { self.store.goals(id).await? } else { Vec::new() };
        let (messages, goal) = next_batch(self.store.unread(id, name).await?, &goals);
        let brief = self.desk_brief(&project, &worker.member, &messages, goal).await?;

        let mut tx = self.store.begin().await?;
        let spending =
            Account { project: &project, budget: &config.budget, task: None }.open(&mut tx, name).await?;
        let (number, pauses) = (desk.turns + 1, desk.standing.pauses);
        tx.mark_read(&messages, number).await?;
        tx.change_desk(id, name, |desk| (desk.standing, desk.turns) = (RunState::Running.into(), number))
            .await?;
        tx.commit().await?;
        let turn = Turn {
            project,
            config,
            seat: Seat::Desk(id, name.to_owned()),
            task: None,
            goal: goal.map(|goal| goal.id),
            worker,
            stage,
            log: self.log_of_desk(id, name, number),
            brief,
            conversation: desk.conversation,
            env: Vec::new(),
            spending,
            heard: Heard::default(),
            duty: None,
        };
        Ok(Some((turn, Mail { messages, pauses })))
    }

    /// An agent often answers in its own voice, and not with a tool. Those words are then its message.
    async fn conclude_desk_turn(&self, turn: &Turn, Mail { messages, .. }: &Mail) -> Result<()> {
        let (project, name, words) = (turn.project.id, turn.worker.name(), turn.heard.last_words.trim());
        let goal = match turn.goal {
            Some(id) => self.store.goal(project, id).await?,
            None => None,
        };
        let is_report = goal.as_ref().is_some_and(|it| it.state == GoalState::Done)
            && messages.iter().any(|it| it.task.is_none());
        let since = messages.last().map(|last| last.id);
        let recent = self.store.messages_before(project, None).await?;
        let has_answered = recent.iter().any(|it| Some(it.id) > since && it.from == name && it.to == PERSON);
        if (is_report || messages.iter().any(|it| it.from == PERSON)) && !has_answered && !words.is_empty() {
            let (from, to, is_question) = (name.to_owned(), PERSON.to_owned(), words.ends_with(['?', '？']));
            let mut tx = self.store.begin().await?;
            tx.send(
                project,
                &Letter {
                    from,
                    to,
                    text: words.to_owned(),
                    goal: turn.goal,
                    is_question,
                    ..Letter::default()
                },
            )
            .await?;
            tx.commit().await?;
        }
        match goal {
            Some(goal) => self.conclude_planning(&goal, name).await,
            None => Ok(()),
        }
    }

    async fn desk_brief(
        &self,
        project: &Project,
        member: &Member,
        messages: &[Message],
        goal: Option<&Goal>,
    ) -> Result<Brief> {
        let is_lead = member.role == Role::Lead;
        let mut parts = Vec::new();
        if is_lead {
            let team: Vec<_> = self.store.members(project.id).await?.iter().map(roster_line).collect();
            parts.push(format!("## The team\n\n{}", team.join("\n")));
        }
        let is_the_goal = |message: &Message| {
            goal.is_some_and(|goal| message.goal == Some(goal.id) && message.text == goal.text)
        };
        if let Some(goal) = goal {
            let tasks = Vec::from_iter(goal.tasks.iter().map(|task| format!("#{task}"))).join(", ");
            let standing = match goal.state {
                GoalState::Planning if tasks.is_empty() => "Plan it.".to_owned(),
                GoalState::Planning => format!("Finish planning it. You have made {tasks} so far."),
                GoalState::Proposed => format!("Its tasks are {tasks}, and the person has not started them."),
                GoalState::Done => format!("Its tasks were {tasks}. Report to the person, unless you have."),
                _ => format!("Its tasks are {tasks}."),
            };
            parts.push(format!("## Goal {}, from the person\n\n{}\n\n{standing}", goal.id, goal.text));
        }
        for message in messages.iter().filter(|message| !is_the_goal(message)) {
            let replied = match message.reply_to {
                Some(id) => self.store.message(project.id, id).await?,
                None => None,
            };
            parts.push(prompts::message(message, replied.as_ref()));
        }
        parts.push("The board's tools are the `muster` server's.".to_owned());
        let news = parts.join("\n\n");

        let briefing = if is_lead { Briefing::LEAD } else { Briefing::MEMBER };
        let briefing = briefing.for_member(&project.path, member, &[("target", &self.usual_target(project))]);
        Ok(Brief {
            fresh: (format!("{briefing}\n\n{news}"), Vec::new()),
            resumed: (news, Vec::new()),
            is_command: false,
        })
    }

    async fn set_desk(&self, project: ProjectId, name: &str, standing: Standing) -> Result<()> {
        let mut tx = self.store.begin().await?;
        tx.change_desk(project, name, |desk| desk.standing = standing).await?;
        tx.commit().await?;
        self.push(Push::Desk { project });
        Ok(())
    }
}

/// A turn is about one goal, so that the tasks it makes have one to belong to. Messages about another wait.
fn next_batch(mut unread: Vec<Message>, goals: &[Goal]) -> (Vec<Message>, Option<&Goal>) {
    let goal_of = |message: &Message| goals.iter().find(|goal| message.goal == Some(goal.id));
    let named = unread.iter().find_map(goal_of);
    unread.retain(|message| goal_of(message).is_none_or(|goal| Some(goal) == named));
    (unread, named.or_else(|| goals.iter().rfind(|goal| goal.state.is_live())))
}

fn roster_line(Member { name, role, agent, rubric, reviews, .. }: &Member) -> String {
    let duty = if *reviews { ", one of the board's reviewers" } else { "" };
    let rubric = rubric
        .as_ref()
        .map(|rubric| format!(". Reviews for: {}", rubric.replace('\n', " ")))
        .unwrap_or_default();
    format!("- {name}: {} on {agent}{duty}{rubric}", format!("{role:?}").to_lowercase())
}
