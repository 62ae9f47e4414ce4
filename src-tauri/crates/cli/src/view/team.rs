//! A team: its members, goals and messages, and what it needs of the person.

use muster_api::{Goal, GoalState, Member, Message, NeedsYou, Project, ProjectMember, Run, RunState, Task};
use muster_domain::ProjectId;

use super::{task, time};
use crate::page::{Page, Span, accent, bad, bold, dim, good, plain, waiting};

pub fn members(members: &[Member]) -> Page {
    let rows = members.iter().map(|member| {
        [
            bold(&member.name),
            plain(format!("{:?}", member.role).to_lowercase()),
            plain(&member.agent),
            plain(member.model.as_deref().unwrap_or("default")),
            plain(format!("{:?}", member.permissions).to_lowercase()),
            plain(if member.reviews { "yes" } else { "" }),
            occupation(&member.run),
        ]
    });
    let empty = "No members yet. `muster team trio --agent AGENT` adds a lead and two developers.";
    Page::table(["NAME", "ROLE", "AGENT", "MODEL", "PERMISSIONS", "REVIEWS", "DESK"], rows, empty)
}

pub fn occupation(run: &Run) -> Span {
    match run.state {
        _ if !run.permissions.is_empty() => waiting("asks permission"),
        RunState::Idle => plain(""),
        RunState::Queued => accent("queued"),
        RunState::Running => accent("working"),
        RunState::Stopped => dim("stopped"),
        RunState::Interrupted => waiting("interrupted"),
        RunState::Unfinished => waiting("unfinished"),
        RunState::Failed => bad("failed"),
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
    if let Some(report) = &goal.report {
        page.gap();
        page.quote(2, plain, report);
    }
    if !tasks.is_empty() {
        page.append(task::list(tasks, false));
    }
    match goal.state {
        GoalState::Planning => page.line([dim(format!("Next: muster goal show {} --wait", goal.id))]),
        GoalState::Proposed => page.line([dim(format!("Next: muster goal start {}", goal.id))]),
        _ => {}
    }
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

/// The questions of one project, and its desks that are stuck.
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
        page.line([dim(format!("Next: muster member allow|deny {name} {}", permission.id))]);
    }
    if let Some(problem) = &run.problem {
        page.quote(2, bad, &problem.message);
        page.line([dim(format!("Next: muster member log {name}, then muster member start {name}"))]);
    }
    page
}

fn state(goal: &Goal) -> Span {
    match goal.state {
        GoalState::Planning => accent("being planned"),
        GoalState::Proposed => waiting("waits for you"),
        GoalState::Started => accent("under way"),
        GoalState::Stopped => dim("stopped"),
        GoalState::Done => good("done"),
    }
}
