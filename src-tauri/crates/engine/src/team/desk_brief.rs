//! What a member reads in one turn at its desk.

use muster_api::{GoalState, Member, Message, Project};
use muster_domain::GoalId;
use muster_domain::actor::{PERSON, Role, SYSTEM};
use muster_store::{Delivery, GoalWithTasks, Letter};

use crate::base::prompts;
use crate::project::config;
use crate::turns::briefings::Briefing;
use crate::turns::turn::TurnBrief;
use crate::{Engine, Result};

/// The messages for a member's next turn.
pub(super) struct Batch {
    pub messages: Vec<Message>,
    /// A turn of the lead's is about one goal at most, so that the tasks it makes have one to belong to.
    pub goal: Option<GoalId>,
}

pub(super) async fn next_batch(engine: &Engine, project: &Project, member: &Member) -> Result<Batch> {
    let mut unread = engine.store.unread(project.id, &member.name).await?;
    let is_lead = member.role == Role::Lead;
    let calls_to =
        |letter: &Letter| letter.message.goal.filter(|_| is_lead && letter.delivery == Delivery::Wake);
    let goal = unread.iter().find_map(calls_to);
    unread.retain(|letter| calls_to(letter).is_none_or(|other| Some(other) == goal));
    Ok(Batch { messages: unread.into_iter().map(|letter| letter.message).collect(), goal })
}

pub(super) async fn write(
    engine: &Engine,
    project: &Project,
    member: &Member,
    batch: &Batch,
) -> Result<TurnBrief> {
    let is_lead = member.role == Role::Lead;
    let goal = match batch.goal {
        Some(id) => engine.store.goal(project.id, id).await?,
        None => None,
    };
    let is_the_goal = |message: &Message| {
        goal.as_ref().is_some_and(|goal| message.goal == batch.goal && message.text == goal.record.text)
    };

    let mut setting = Vec::new();
    if is_lead {
        let team: Vec<_> = engine.store.members(project.id).await?.iter().map(roster_line).collect();
        setting.push(format!("## The team\n\n{}", team.join("\n")));
    }
    setting.extend(goal.as_ref().map(goal_section));

    // A new lead, or one with no memory, would otherwise plan without the person's earlier answers.
    let mut earlier = Vec::new();
    if let Some(goal) = goal.as_ref().filter(|goal| goal.record.state == GoalState::Planning) {
        earlier = engine.store.messages_about_goal(goal.record.id).await?;
        earlier.retain(|it| {
            it.from != SYSTEM && !is_the_goal(it) && batch.messages.iter().all(|new| new.id != it.id)
        });
    }

    let mut news = Vec::new();
    for message in batch.messages.iter().filter(|message| !is_the_goal(message)) {
        let replied = match message.reply_to {
            Some(id) => engine.store.message(project.id, id).await?,
            None => None,
        };
        news.push(prompts::message(message, replied.as_ref()));
    }
    if batch.messages.iter().any(|message| message.from == PERSON && message.reply_to.is_none()) {
        let questions = engine.store.open_questions(project.id).await?;
        let is_open_here = |it: &&Message| it.from == member.name && it.to == PERSON && it.goal == batch.goal;
        news.extend(questions.iter().filter(is_open_here).map(prompts::still_open));
    }
    news.push("The board's tools are the `muster` server's.".to_owned());

    let briefing = if is_lead { Briefing::LEAD } else { Briefing::MEMBER };
    let briefing =
        briefing.for_member(engine, project, member, &[("target", &config::usual_target(engine, project))]);
    let earlier = Vec::from_iter(prompts::said_so_far(earlier.iter()));
    Ok(TurnBrief {
        fresh: ([&[briefing][..], &setting, &earlier, &news].concat().join("\n\n"), Vec::new()),
        resumed: ([setting, news].concat().join("\n\n"), Vec::new()),
        is_command: false,
    })
}

fn goal_section(GoalWithTasks { record: goal, tasks, .. }: &GoalWithTasks) -> String {
    let tasks = Vec::from_iter(tasks.iter().map(|task| format!("#{task}"))).join(", ");
    let status = match goal.state {
        GoalState::Planning if tasks.is_empty() => "Plan it.".to_owned(),
        GoalState::Planning if goal.is_planned => format!(
            "Its tasks are {tasks}, and the person has not started them. If you change them, tell the person the \
             whole plan again."
        ),
        GoalState::Planning => format!("Finish planning it. You have made {tasks} so far."),
        GoalState::Stopped => "The person has stopped it, so start nothing of it.".to_owned(),
        GoalState::Done => format!("Its tasks were {tasks}. Report to the person, unless you have."),
        GoalState::Proposed | GoalState::Started => format!("Its tasks are {tasks}."),
    };
    format!("## Goal {}, from the person\n\n{}\n\n{status}", goal.id, goal.text)
}

fn roster_line(Member { name, role, agent, rubric, reviews, .. }: &Member) -> String {
    let duty = if *reviews { ", one of the board's reviewers" } else { "" };
    let rubric = rubric
        .as_ref()
        .map(|rubric| format!(". Reviews for: {}", rubric.replace('\n', " ")))
        .unwrap_or_default();
    format!("- {name}: {} on {agent}{duty}{rubric}", format!("{role:?}").to_lowercase())
}
