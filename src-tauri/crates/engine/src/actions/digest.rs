//! "While you were away": an account of the person's absence, made from the events of that time.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use muster_api::{
    CommentKind, Digest, DigestQuery, DoneGoal, Event, FinishedTask, GoalActivity, NeedsYou, News,
    ProjectMember, SentBack, Timestamp, WaitingStep,
};
use muster_domain::blockers;
use muster_domain::digest::{Presence, Story, is_news, shows_presence};
use muster_domain::history::Happening;
use muster_domain::{ProjectId, TaskNumber};
use muster_store::Dependency;

use crate::project::lookup;
use crate::team::needs;
use crate::{Caller, Engine, Result};

/// How much of a reason, a goal or a question is quoted.
const QUOTED_CHARS: usize = 200;

/// The person is at the board now. Returns the account of the absence that they have just returned from.
#[tracing::instrument(skip_all)]
pub async fn note_presence(engine: &Engine, caller: &Caller) -> Result<News> {
    change_presence(engine, caller, |_| {}).await?;
    read(engine, caller, DigestQuery::default()).await
}

#[tracing::instrument(skip_all)]
pub async fn dismiss(engine: &Engine, caller: &Caller) -> Result<()> {
    change_presence(engine, caller, Presence::dismiss).await
}

#[tracing::instrument(skip_all)]
pub async fn read(engine: &Engine, caller: &Caller, query: DigestQuery) -> Result<News> {
    caller.require_person("read what happened while they were away")?;
    let absence = match query.since {
        Some(since) => Some((since, Timestamp::MAX)),
        None => engine.store.presence().await?.absence(),
    };
    let Some((since, until)) = absence else { return Ok(News::default()) };

    let projects = lookup::projects(engine, caller).await?;
    let mut events = engine.store.events_since(since).await?;
    events.retain(|event| {
        event.at <= until && projects.iter().any(|project| Some(project.id) == event.project)
    });
    let mut digest = Digest { since, usage: engine.store.usage_from(since).await?, ..Digest::default() };
    add_goals(engine, &mut digest, &events).await?;
    add_tasks(engine, &mut digest, &events).await?;
    if digest.finished.is_empty() && !events.iter().any(|event| is_news(&event.what)) {
        return Ok(News::default());
    }
    let needs = needs::list(engine, caller).await?;
    for project in projects {
        digest.waiting.extend(waiting_steps(engine, project.id, &needs).await?);
    }
    digest.waiting.sort_by_key(|step| Reverse(step.frees));
    Ok(News { digest: Some(digest) })
}

/// What the person has done on the command line counts as being there too.
async fn change_presence(engine: &Engine, caller: &Caller, change: impl FnOnce(&mut Presence)) -> Result<()> {
    caller.require_person("say that they are at the board")?;
    let mut presence = engine.store.presence().await?;
    let events = engine.store.events_since(presence.seen_at).await?;
    for event in events.iter().filter(|event| shows_presence(&event.actor, &event.what)) {
        presence.note(event.at);
    }
    presence.note(muster_store::now());
    change(&mut presence);
    let mut tx = engine.store.begin().await?;
    tx.save_presence(presence).await?;
    Ok(tx.commit().await?)
}

async fn add_goals(engine: &Engine, digest: &mut Digest, events: &[Event]) -> Result<()> {
    for event in events {
        if let (Some(project), Happening::GoalDone { goal }) = (event.project, &event.what)
            && digest.goals_done.iter().all(|done| done.goal != *goal)
            && let Some(stored) = engine.store.goal(project, *goal).await?.filter(|it| it.tally.open == 0)
        {
            digest.goals_done.push(DoneGoal { project, goal: *goal, text: first_line(&stored.record.text) });
        }
    }
    Ok(())
}

async fn add_tasks(engine: &Engine, digest: &mut Digest, events: &[Event]) -> Result<()> {
    let mut by_task = BTreeMap::<_, Vec<_>>::new();
    for event in events {
        if let Some(task) = event.project.zip(event.task) {
            by_task.entry(task).or_default().push((event.actor.as_str(), &event.what));
        }
    }
    for ((project, task), events) in by_task {
        let record = lookup::task(engine, project, &task.to_string()).await?;
        let mut requests = engine.store.comments(record.key).await?;
        requests.retain(|(_, comment)| comment.kind == CommentKind::ChangesRequested);
        let request =
            |id| requests.iter().find(|(other, _)| *other == id).map(|(_, comment)| comment.text.clone());
        let Story { reached, mut setbacks } = Story::of(events, request);

        let times = setbacks.len() as u32;
        if let Some(last) = setbacks.pop() {
            let (title, reason) = (record.title.clone(), last.reason.as_deref().map(first_line));
            digest.sent_back.push(SentBack { project, task, title, by: last.by, reason, times });
        }
        if let Some(reached) = reached {
            digest.finished.push(FinishedTask { project, task, title: record.title, reached });
        }
    }
    digest.finished.sort_by_key(|finished| finished.reached);
    Ok(())
}

/// The project's part of "Needs you", each entry with the number of tasks that it holds up.
async fn waiting_steps(engine: &Engine, project: ProjectId, needs: &NeedsYou) -> Result<Vec<WaitingStep>> {
    let links = engine.store.dependencies_of_open_tasks(project).await?;
    let links = Vec::from_iter(links.iter().filter_map(Dependency::open_link));
    let goals = engine.store.live_goals(Some(project)).await?;
    let behind_task = |task: TaskNumber| blockers::waiting_for(task, &links).len() as u32;
    let of_goal = |id| goals.iter().find(|goal| Some(goal.record.id) == id).map_or(0, |goal| goal.tally.open);

    let mut steps = Vec::new();
    let mut add = |task, step: String, about: &str, frees| {
        steps.push(WaitingStep { project, task, step, about: first_line(about), frees });
    };
    for ProjectMember { member, .. } in needs.desks.iter().filter(|desk| desk.project == project) {
        let asked = member.run.permissions.first().map(|permission| &permission.title);
        let about = asked.or(member.run.problem.as_ref().map(|problem| &problem.message));
        add(None, format!("See to {} at its desk", member.name), about.map_or("", String::as_str), 0);
    }
    for question in needs.questions.iter().filter(|question| question.project == project) {
        let frees = question.task.map_or_else(|| of_goal(question.goal), behind_task);
        add(question.task, format!("Answer {}", question.from), &question.text, frees);
    }
    for goal in needs.goals.iter().filter(|goal| goal.project == project) {
        let step = match goal.activity {
            Some(GoalActivity::PlanWaits) => "Start the plan of",
            Some(GoalActivity::NoLead) => "Add a lead for",
            _ => "Have the lead go on with",
        };
        add(None, format!("{step} goal {}", goal.id), &goal.text, of_goal(Some(goal.id)));
    }
    for task in needs.tasks.iter().filter(|task| task.project == project) {
        if let Some(remedy) = task.remedy {
            add(
                Some(task.id),
                format!("{} #{}", remedy.describe(), task.id),
                &task.title,
                behind_task(task.id),
            );
        }
    }
    Ok(steps)
}

fn first_line(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    let mut quoted = String::from_iter(line.chars().take(QUOTED_CHARS));
    if quoted.len() < line.len() {
        quoted.push('…');
    }
    quoted
}
