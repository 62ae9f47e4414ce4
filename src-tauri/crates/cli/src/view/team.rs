//! A team: its members, goals and messages, and what it needs of the person.

use muster_api::{
    Goal, GoalActivity, GoalState, Member, Message, NeedsYou, Project, ProjectMember, Remedy, Task,
    TurnState, TurnView,
};
use muster_domain::{ProjectId, budget};

use super::{task, time};
use crate::page::{Page, Span, accent, bad, bold, dim, good, plain, waiting};
use muster_domain::TaskNumber;

pub fn members(members: &[Member]) -> Page {
    let rows = members.iter().map(|member| {
        [
            bold(&member.name),
            plain(format!("{:?}", member.role).to_lowercase()),
            plain(match &member.runner {
                Some(runner) => format!("{} on {runner}", member.agent),
                None => member.agent.clone(),
            }),
            plain(member.model.as_deref().unwrap_or("default")),
            plain(format!("{:?}", member.permissions).to_lowercase()),
            plain(if member.reviews { "yes" } else { "" }),
            occupation(&member.run),
        ]
    });
    let empty = "No members yet. `muster team trio --agent AGENT` adds a lead and two developers.";
    Page::table(["NAME", "ROLE", "AGENT", "MODEL", "PERMISSIONS", "REVIEWS", "DESK"], rows, empty)
}

pub fn occupation(run: &TurnView) -> Span {
    match run.state {
        _ if !run.permissions.is_empty() => waiting("asks permission"),
        TurnState::Idle => plain(""),
        TurnState::Queued => accent("queued"),
        TurnState::Running => accent("working"),
        TurnState::Stopped => dim("stopped"),
        TurnState::Interrupted => waiting("interrupted"),
        TurnState::Unfinished => waiting("unfinished"),
        TurnState::Failed => bad("failed"),
    }
}

pub fn goals(goals: &[Goal]) -> Page {
    let rows = goals.iter().map(|goal| {
        let summary = goal.text.lines().next().unwrap_or_default();
        [accent(goal.id), state(goal), plain(task::numbers(&goal.tasks)), plain(summary)]
    });
    Page::table(["GOAL", "STATE", "TASKS", "TEXT"], rows, "No goals yet. Set one with `muster ask TEXT`.")
}

pub fn goal(goal: &Goal, tasks: &[Task]) -> Page {
    let mut page = Page::of([accent(format!("Goal {} ", goal.id)), state(goal)]);
    page.quote(2, bold, &goal.text);
    if let Some(branch) = &goal.target {
        page.line([dim(format!("  Its tasks merge into {branch}."))]);
    }
    if let Some(report) = &goal.report {
        page.gap();
        page.quote(2, plain, report);
    }
    if !tasks.is_empty() {
        page.append(task::list(tasks, false));
    }
    let id = goal.id;
    let next = match goal.activity {
        Some(GoalActivity::Planning | GoalActivity::Revising | GoalActivity::AsksYou) => {
            format!("muster goal show {id} --wait")
        }
        Some(GoalActivity::PlanWaits | GoalActivity::LeadStopped | GoalActivity::LeadFailed) => {
            format!("muster goal start {id}")
        }
        Some(GoalActivity::NoTasks) => {
            format!(
                "muster message send TEXT to tell the lead more, muster goal start {id} to try again, or muster goal stop {id}"
            )
        }
        Some(GoalActivity::NoLead) => {
            format!("muster member add NAME --role lead --agent AGENT, or muster goal stop {id}")
        }
        None if goal.state == GoalState::Done => {
            let Some(branch) = &goal.target else { return page };
            format!(
                "muster goal diff {id}; then merge {branch} with git, or review it again with muster task add TITLE --from {branch}"
            )
        }
        Some(GoalActivity::UnderWay) | None => return page,
    };
    page.line([dim(format!("Next: {next}"))]);
    page
}

pub fn messages(messages: &[Message]) -> Page {
    let mut page = Page::default();
    for message in messages {
        let about = message.task.map(|task| format!(" on #{task}")).unwrap_or_default();
        page.gap();
        page.line([
            accent(format!("{} ", message.id)),
            bold(&message.from),
            plain(format!(" to {}{about} ", message.to)),
            dim(time(message.created_at)),
            waiting(if message.open_question { " unanswered" } else { "" }),
        ]);
        page.quote(2, plain, &message.text);
    }
    if messages.is_empty() { Page::of([plain("No messages yet.")]) } else { page }
}

pub fn inbox(needs: &NeedsYou, projects: &[Project]) -> Page {
    let mut page = Page::default();
    for project in projects {
        let tasks = Vec::from_iter(needs.tasks.iter().filter(|task| task.project == project.id).cloned());
        let mut own = if tasks.is_empty() { Page::default() } else { task::list(&tasks, false) };
        if let Some(task) = tasks.iter().find(|task| task.remedy == Some(Remedy::FixTarget)) {
            own.line([dim(format!("Next: muster task fix-target {}", task.id))]);
        }
        for plan in needs.goals.iter().filter(|goal| goal.project == project.id) {
            own.append(goal(plan, &[]));
        }
        own.append(requests(needs, project.id));
        if !own.is_empty() {
            page.append(Page::of([bold(&project.name), dim(format!("  {}", project.path.display()))]));
            page.append(own);
        }
    }
    if page.is_empty() { Page::of([plain("Nothing needs you.")]) } else { page }
}

pub fn unpushed(project: &str, branch: &str, tasks: &[TaskNumber]) -> Page {
    let tasks = Vec::from_iter(tasks.iter().map(|task| format!("#{task}"))).join(", ");
    let mut page =
        Page::of([bold(project), plain(format!("  Merged into {branch}, but not pushed: {tasks}"))]);
    page.line([dim("Next: muster remote push")]);
    page
}

/// One project's open questions, and its members who are stuck at their desks.
pub fn requests(needs: &NeedsYou, project: ProjectId) -> Page {
    let mut page = Page::default();
    for question in needs.questions.iter().filter(|question| question.project == project) {
        page.append(messages(std::slice::from_ref(question)));
        page.line([dim(format!("Next: muster message send TEXT --reply-to {}", question.id))]);
    }
    for ProjectMember { member, .. } in needs.desks.iter().filter(|desk| desk.project == project) {
        page.append(desk(member));
    }
    page
}

pub fn desk(Member { name, run, .. }: &Member) -> Page {
    let mut page = Page::of([bold(format!("{name} ")), occupation(run)]);
    for permission in &run.permissions {
        page.quote(2, bold, &permission.title);
        page.quote(2, plain, permission.detail.as_deref().unwrap_or_default());
        super::task::always(&mut page, permission);
        page.line([dim(format!("Next: muster member allow|deny {name} {}", permission.id))]);
    }
    if let Some(problem) = &run.problem {
        page.quote(2, bad, &problem.message);
        page.line([dim(match problem.code.as_str() {
            budget::SPENT => "Next: muster budget raise".to_owned(),
            _ => format!("Next: muster member log {name}, then muster member start {name}"),
        })]);
    }
    page
}

fn state(goal: &Goal) -> Span {
    match goal.activity {
        Some(GoalActivity::Planning) => accent("being planned"),
        Some(GoalActivity::Revising) => accent("being revised"),
        Some(GoalActivity::AsksYou) => waiting("the lead asks you"),
        Some(GoalActivity::LeadFailed) => bad("the lead has failed"),
        Some(GoalActivity::LeadStopped) => waiting("the lead is stopped"),
        Some(GoalActivity::NoLead) => waiting("has no lead"),
        Some(GoalActivity::NoTasks) => waiting("the lead made no task"),
        Some(GoalActivity::PlanWaits) => waiting("waits for you"),
        Some(GoalActivity::UnderWay) => accent("under way"),
        None if goal.state == GoalState::Done => good("done"),
        None => dim("stopped"),
    }
}
