//! Tasks: where each stands, and what the person is needed for.

use muster_api::{Attention, Conflict, JobState, Problem, ReviewerRun, RunState, Task, TaskDetail, Usage};
use muster_domain::lifecycle::{Column, Status};
use muster_domain::review::Counts;
use muster_domain::{ObjectId, TaskNumber};

use super::{audit, comment, cost, count, diff, job, team, time, workflow};
use crate::page::{Page, Span, accent, bad, bold, dim, good, plain, waiting};

pub fn list(tasks: &[Task], deleted: bool) -> Page {
    let rows = tasks.iter().map(|task| {
        let counts = task.counts;
        let decided = format!("{}/{}", counts.total - counts.pending, counts.total);
        [
            accent(format!("#{}", task.id)),
            standing(task),
            plain(task.owner.as_ref().or(task.agent.as_ref()).map_or("", String::as_str)),
            plain(if counts.total == 0 { "" } else { &decided }),
            now(task).unwrap_or_else(|| plain("")),
            plain(labelled(task)),
        ]
    });
    let empty =
        if deleted { "No deleted tasks." } else { "No tasks yet. Add one with `muster task add TITLE`." };
    Page::table(["ID", "STATE", "OWNER", "DECIDED", "NOW", "TITLE"], rows, empty)
}

fn labelled(task: &Task) -> String {
    task.labels.iter().fold(task.title.clone(), |text, label| format!("{text} [{label}]"))
}

/// What a command prints after it has acted on a task.
pub fn summary(task: &Task) -> Page {
    let mut page = heading(task);
    needs(&mut page, task);
    page
}

pub fn detail(
    TaskDetail { task, comments, related, attachments, commands, undo, redo }: &TaskDetail,
) -> Page {
    let mut page = heading(task);
    let branch = task.branch.as_ref().map(|branch| format!("{branch} → {}", task.target));
    for (label, value) in [
        ("branch", branch),
        ("owner", task.owner.clone()),
        ("agent", task.agent.clone()),
        ("model", task.model.clone()),
        ("effort", task.effort.clone()),
        ("used", (task.usage.turns > 0).then(|| usage(&task.usage))),
        ("sandbox", task.run.sandboxed.map(|is_in_one| if is_in_one { "yes" } else { "no" }.to_owned())),
        ("attached", Some(Vec::from_iter(attachments.iter().map(|it| it.name.as_str())).join(", "))),
        ("commands", Some(Vec::from_iter(commands.iter().map(|it| format!("/{}", it.name))).join(" "))),
        ("reviewers", Some(task.reviewers.join(", "))),
        ("approved", Some(task.approved_by.join(", "))),
        ("blockers", Some(numbers(&task.blocked_by))),
        (
            "ports",
            Some(Vec::from_iter(task.ports.iter().map(|(name, port)| format!("{name} {port}"))).join(", ")),
        ),
        ("related", Some(numbers(related))),
        ("goal", task.goal.map(|goal| goal.to_string())),
        ("undo", undo.clone()),
        ("redo", redo.clone()),
    ] {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            field(&mut page, label, [plain(value)]);
        }
    }
    if !task.description.is_empty() {
        page.gap();
        page.quote(2, plain, &task.description);
    }
    comment::threads(&mut page, comments);
    let mut needed = Page::default();
    needs(&mut needed, task);
    page.append(needed);
    page
}

pub fn permissions(page: &mut Page, task: &Task) {
    for permission in &task.run.permissions {
        page.line([waiting(format!("{} asks permission: ", permission.member)), bold(&permission.title)]);
        page.quote(
            2,
            plain,
            permission.detail.as_deref().filter(|detail| *detail != permission.title).unwrap_or_default(),
        );
        page.line([dim(format!("Next: muster permission allow|deny {} {}", task.id, permission.id))]);
    }
}

fn heading(task: &Task) -> Page {
    let mut page = Page::of([accent(format!("#{} ", task.id)), bold(labelled(task))]);
    let now = now(task).into_iter().flat_map(|now| [dim(" · "), now]);
    field(&mut page, "state", [standing(task)].into_iter().chain(now));
    if let Some(revision) = task.revision.filter(|_| task.counts.total > 0) {
        field(&mut page, "changes", diff::size(revision, task.counts));
        match task.column {
            // All that is left of the diff is approved, so what matters is how much of it was read.
            Column::Approved => field(&mut page, "hunks", [reading(task.counts)]),
            _ => field(&mut page, "hunks", diff::decisions(task.counts)),
        }
    }
    for ReviewerRun { name, run } in task.reviewer_runs.iter().filter(|it| it.run.state != RunState::Idle) {
        field(&mut page, "reviewer", [plain(format!("{name} ")), team::occupation(run)]);
        page.quote(4, bad, run.problem.as_ref().map_or("", |problem| &problem.message));
    }
    gates(&mut page, task);
    if let Some(worktree) = &task.worktree {
        field(&mut page, "worktree", [plain(worktree.display())]);
    }
    page
}

fn gates(page: &mut Page, task: &Task) {
    if let Some(setup) = task.setup.as_ref().filter(|setup| setup.state != JobState::Passed) {
        field(page, "setup", [job::state(setup.state)]);
    }
    if let Some(checks) = task.checks.as_ref().filter(|_| task.merged_commit.is_none()) {
        let age = if checks.stale { ", which is out of date" } else { "" };
        field(
            page,
            "checks",
            [job::state(checks.state), dim(format!(" on revision {}{age}", checks.revision))],
        );
    }
    if let Some(counts) = audit::counts(task.audit) {
        field(page, "audit", [counts]);
    }
    if let Some(run) = &task.workflow {
        let age = if run.stale { ", on older files" } else { "" };
        field(
            page,
            "workflow",
            [
                plain(format!("{} ", run.workflow)),
                workflow::outcome(run),
                dim(format!(" (run {}{age})", run.id)),
            ],
        );
    }
    for conflict in &task.conflicts {
        field(
            page,
            "conflict",
            [bad(rival(task, conflict)), plain(format!(" in {}", conflict.files.join(", ")))],
        );
    }
    if task.merged_commit.is_none() && !task.landed.is_empty() {
        let commits = Vec::from_iter(task.landed.iter().map(ObjectId::short)).join(", ");
        field(page, "merged", [good("in part"), plain(format!(" as {commits} on {}", task.target))]);
    }
    if let Some(request) = &task.pull_request {
        field(page, "request", [plain(&request.url)]);
    }
}

fn usage(usage: &Usage) -> String {
    let context = usage.context.map(|it| format!(", context {} of {} tokens", it.used, it.size));
    format!("{}, cost {}{}", count(usage.turns, "turn"), cost(usage), context.unwrap_or_default())
}

fn rival(task: &Task, conflict: &Conflict) -> String {
    conflict.task.map_or(format!("with {}", task.target), |other| format!("with #{other}"))
}

fn reading(Counts { total, unread, .. }: Counts) -> Span {
    if unread == 0 { good(format!("{total} read")) } else { waiting(format!("{unread} of {total} unread")) }
}

fn field(page: &mut Page, label: &str, value: impl IntoIterator<Item = Span>) {
    page.line([dim(format!("  {label:<10}"))].into_iter().chain(value));
}

fn standing(task: &Task) -> Span {
    match task.column {
        _ if task.status == Status::Deleted => dim("Deleted"),
        _ if task.merged_commit.is_some() => good("Merged"),
        _ if task.closed => dim("Closed"),
        Column::Todo => plain("To do"),
        Column::InProgress => accent("In progress"),
        Column::Completed => plain("Completed"),
        Column::Review => waiting("Review"),
        Column::NeedsFix => bad("Needs fix"),
        Column::Approved => good("Approved"),
    }
}

/// A few words on what is happening to it.
pub fn now(task: &Task) -> Option<Span> {
    if let Some(commit) = &task.merged_commit {
        return Some(dim(format!("{} on {}", commit.short(), task.target)));
    }
    let checks =
        task.checks.as_ref().filter(|checks| !checks.stale && !task.closed).map(|checks| checks.state);
    Some(match (task.attention, task.run.state) {
        (Some(Attention::Permission), _) => waiting("asks permission"),
        _ if task.setup.as_ref().is_some_and(|setup| setup.state.is_active()) => accent("setting up"),
        (Some(Attention::Workflow), _) => waiting("workflow needs you"),
        _ if task.workflow.as_ref().is_some_and(|run| run.outcome.is_none()) => accent("in a workflow"),
        (Some(Attention::Plan), _) => waiting("plan waits for you"),
        (Some(Attention::Agent), RunState::Running) => waiting("agent is silent"),
        (_, RunState::Queued) if task.run.resume_at.is_some() => {
            waiting(format!("rate limited until {}", time(task.run.resume_at.unwrap_or_default())))
        }
        (_, RunState::Queued) => accent("agent queued"),
        (_, RunState::Running) => accent("agent working"),
        _ if task.merging.as_ref().is_some_and(|merging| merging.running) => accent("merging"),
        _ if task.merging.is_some() => accent("queued to merge"),
        _ if checks.is_some_and(JobState::is_active) => accent("checking"),
        _ if task.reviewer_runs.iter().any(|it| it.run.state.is_busy()) => accent("agent reviewing"),
        _ if task.needs_clarification.is_some() => waiting("has a question"),
        (None, _) if task.pull_request.is_some() && task.column == Column::Approved => {
            accent("pull request open")
        }
        (Some(Attention::Review | Attention::Merge), _) if checks == Some(JobState::Failed) => {
            bad("checks failed")
        }
        (Some(Attention::Review | Attention::Merge), _) if !task.conflicts.is_empty() => {
            bad(format!("conflicts {}", rival(task, &task.conflicts[0])))
        }
        (Some(Attention::Review), _) => waiting("your turn"),
        (Some(Attention::Merge), _) if task.merge_problem.is_some() => bad("merge refused"),
        (Some(Attention::Merge), _) => good("ready to merge"),
        (Some(Attention::Agent), RunState::Failed) => bad("agent failed"),
        (Some(Attention::Agent), RunState::Interrupted) => waiting("agent interrupted"),
        (Some(Attention::Agent), _) => waiting("agent left it unfinished"),
        (None, RunState::Stopped) if task.status == Status::InProgress => dim("agent stopped"),
        (None, _) if !task.waiting_for.is_empty() => dim(format!("waits for {}", numbers(&task.waiting_for))),
        (None, _) if task.starts_itself && task.status == Status::Pending => dim("waits for its owner"),
        (None, _) => return None,
    })
}

/// What stands in the task's way, and the command that moves it on.
fn needs(page: &mut Page, task: &Task) {
    if !task.run.permissions.is_empty() {
        return permissions(page, task);
    }
    let run_problem = task
        .run
        .problem
        .as_ref()
        .filter(|_| task.attention == Some(Attention::Agent) || task.run.resume_at.is_some());
    let of_setup = task.setup.as_ref().and_then(|setup| setup.problem.as_ref());
    let of_checks = task
        .checks
        .as_ref()
        .filter(|it| !it.stale && task.merged_commit.is_none())
        .and_then(|it| it.problem.as_ref());
    let mut problems: Vec<_> =
        [run_problem, of_setup, of_checks, task.merge_problem.as_ref()].into_iter().flatten().collect();
    problems.dedup();
    for Problem { message, hint, .. } in problems {
        page.quote(2, bad, message);
        page.quote(2, plain, hint);
    }
    page.quote(2, waiting, task.waits_for_person.as_deref().unwrap_or_default());
    if let Some(step) = next_step(task) {
        page.line([dim(format!("Next: {step}"))]);
    }
}

fn next_step(task: &Task) -> Option<String> {
    let id = task.id;
    Some(match task.column {
        _ if task.status == Status::Deleted => format!("muster task restore {id} brings it back"),
        _ if task.closed || task.merged_commit.is_some() || !task.waiting_for.is_empty() => return None,
        _ if task.attention == Some(Attention::Plan) => {
            format!(
                "muster task show {id}, then muster task approve-plan {id} or muster task follow-up {id} TEXT"
            )
        }
        _ if task.attention == Some(Attention::Workflow)
            || task.workflow.as_ref().is_some_and(|run| run.outcome.is_none()) =>
        {
            format!("muster workflow show {}", task.workflow.as_ref()?.id)
        }
        _ if task.run.state.is_busy() => format!("muster task log {id} --follow"),
        _ if task.attention == Some(Attention::Agent) => {
            format!("muster task log {id}, then muster task start {id} or muster task follow-up {id} TEXT")
        }
        _ if task.run.state == RunState::Stopped && task.status == Status::InProgress => {
            format!("muster task start {id} to go on, or muster task complete {id}")
        }
        _ if task.reviewer_runs.iter().any(|it| it.run.state.is_busy()) => return None,
        Column::Todo if task.starts_itself => return None,
        Column::Todo if task.owner.is_some() || task.agent.is_some() => format!("muster task start {id}"),
        Column::Todo => format!("muster task start {id} --agent AGENT, or --manual"),
        Column::InProgress | Column::NeedsFix if task.status == Status::InProgress => {
            format!("work in the worktree, then muster task complete {id}")
        }
        Column::NeedsFix => format!("edit the worktree or comment, then muster review request {id}"),
        _ if task.merging.is_some() => return None,
        _ if task.conflicts.iter().any(|conflict| conflict.task.is_none()) => {
            format!("muster task update {id}")
        }
        Column::Approved if task.pull_request.is_some() && task.attention.is_none() => {
            format!("muster task refresh {id}, once it is merged")
        }
        Column::Approved => format!("muster merge {id}"),
        _ => format!("muster diff {id}, then muster review approve|request-changes {id}"),
    })
}

pub fn numbers(tasks: &[TaskNumber]) -> String {
    tasks.iter().map(|task| format!("#{task}")).collect::<Vec<_>>().join(", ")
}
