//! Tasks: where each stands, and what the person is needed for.

use muster_api::{
    Activity, Attention, Conflict, JobState, Permission, Problem, Remedy, ReviewerView, Task, TaskDetail,
    TurnState, Usage,
};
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

pub fn detail(TaskDetail { task, comments, related, attachments, undo, redo, .. }: &TaskDetail) -> Page {
    let mut page = heading(task);
    let branch = task.branch.as_ref().map(|branch| format!("{branch} → {}", task.target));
    for (label, value) in [
        ("branch", branch),
        ("owner", task.owner.clone()),
        ("agent", task.agent.clone()),
        ("model", task.model.clone()),
        ("effort", task.effort.clone()),
        ("runner", task.runner.clone()),
        ("waits", task.runner_wait.clone()),
        ("used", (task.usage.turns > 0).then(|| usage(&task.usage))),
        ("sandbox", task.run.sandboxed.map(|is_in_one| if is_in_one { "yes" } else { "no" }.to_owned())),
        ("attached", Some(Vec::from_iter(attachments.iter().map(|it| it.name.as_str())).join(", "))),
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
        always(page, permission);
        page.line([dim(format!("Next: muster permission allow|deny {} {}", task.id, permission.id))]);
    }
}

/// Says what `--always` would allow.
pub fn always(page: &mut Page, permission: &Permission) {
    page.line([dim(match &permission.prefix {
        Some(prefix) => {
            format!("--always covers `{prefix}` with other arguments too, but no second command.")
        }
        None => "--always covers only exactly this.".to_owned(),
    })]);
}

pub fn heading(task: &Task) -> Page {
    let mut page = Page::of([accent(format!("#{} ", task.id)), bold(labelled(task))]);
    let now = now(task).into_iter().flat_map(|now| [dim(" · "), now]);
    field(&mut page, "state", [standing(task)].into_iter().chain(now));
    if let Some(revision) = task.revision.filter(|_| task.counts.total > 0 || task.counts.dropped > 0) {
        field(&mut page, "changes", diff::size(revision, task.counts));
        match task.column {
            // The whole remaining diff is approved, so show how much of it was read.
            Column::Approved => field(&mut page, "hunks", [reading(task.counts)]),
            _ => field(&mut page, "hunks", diff::decisions(task.counts)),
        }
    }
    for ReviewerView { name, run } in task.reviewer_runs.iter().filter(|it| it.run.state != TurnState::Idle) {
        field(&mut page, "reviewer", [plain(format!("{name} ")), team::occupation(run)]);
        page.quote(4, bad, run.problem.as_ref().map_or("", |problem| &problem.message));
    }
    ties(&mut page, task);
    gates(&mut page, task);
    if let Some(worktree) = &task.worktree {
        field(&mut page, "worktree", [plain(worktree.display())]);
    }
    page
}

fn ties(page: &mut Page, task: &Task) {
    if let Some(stack) = &task.stack {
        let name = |id| if id == task.id { bold(format!("#{id}")) } else { plain(format!("#{id}")) };
        let names = stack.tasks.iter().flat_map(|it| [dim(" ← "), name(it.id)]);
        let behind = stack.behind.then(|| waiting(", and it has yet to follow a change under it"));
        field(page, "stack", [plain(&task.target)].into_iter().chain(names).chain(behind));
    }
    if let Some(reason) = &task.waits_because {
        field(page, "waits", [plain(format!("because {reason}"))]);
    }
    if let Some(attempts) = &task.attempts {
        let count = attempts.statuses.len();
        let text = match attempts.picked {
            _ if attempts.card != task.id => {
                format!("this is attempt {} of {count} at #{}", attempts.own, attempts.card)
            }
            Some(picked) => format!("attempt {picked} of {count} is picked"),
            None => format!("{count}, and none is picked; what follows is of attempt {}", attempts.own),
        };
        field(page, "attempts", [plain(text)]);
    }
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
    if let Some(evidence) =
        task.evidence.as_ref().filter(|it| it.counts.total > 0 && task.merged_commit.is_none())
    {
        field(page, "evidence", super::evidence::glance(evidence));
    }
    if let Some(dependencies) = &task.dependencies {
        field(page, "packages", super::packages::glance(dependencies));
    }
    for failure in &task.target_failures {
        let since = match failure.fix {
            Some(fix) => format!("; #{fix} is to fix it"),
            None if failure.target_has_moved => format!("; {} has moved since", task.target),
            None => String::new(),
        };
        let failed = format!("{} failed on {} too", failure.check, task.target);
        field(page, "target", [waiting(failed), dim(format!(", at {}{since}", failure.commit.short()))]);
    }
    if let Some(counts) = audit::counts(task.audit) {
        field(page, "audit", [counts]);
    }
    if let Some(run) = &task.workflow {
        let age = if run.stale && run.qualified_pass().is_none() { ", on older files" } else { "" };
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
    if task.workflow_risks > 0 && task.merged_commit.is_none() {
        field(page, "findings", [waiting(format!("{} unfixed", task.workflow_risks))]);
    }
    if !task.owed_workflows.is_empty() {
        field(page, "required", [waiting(format!("a pass of {}", task.owed_workflows.join(", ")))]);
    }
    if let Some(start) = &task.started_behind {
        let behind = format!("{} behind {}", count(start.commits, "commit"), start.upstream);
        field(page, "started", [waiting(behind)]);
        let way_on = format!("To catch up: muster remote sync && muster task update {}", task.id);
        field(page, "", [dim(way_on)]);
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
    if let Some(issue) = &task.issue {
        field(page, "issue", [plain(&issue.url)]);
    }
    if let Some(request) = &task.request {
        super::forge::request(page, request);
    }
}

fn usage(usage: &Usage) -> String {
    let context = usage.context.map(|it| format!(", context {} of {} tokens", it.used, it.size));
    format!("{}, cost {}{}", count(usage.turns, "turn"), cost(usage), context.unwrap_or_default())
}

fn rival(task: &Task, conflict: &Conflict) -> String {
    conflict.task.or(task.on).map_or(format!("with {}", task.target), |other| format!("with #{other}"))
}

fn reading(Counts { total, unread, .. }: Counts) -> Span {
    if unread == 0 { good(format!("{total} read")) } else { waiting(format!("{unread} of {total} unread")) }
}

pub fn field(page: &mut Page, label: &str, value: impl IntoIterator<Item = Span>) {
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

/// A few words on what is happening to the task.
pub fn now(task: &Task) -> Option<Span> {
    Some(match task.activity? {
        Activity::Merged => dim(format!("{} on {}", task.merged_commit.as_ref()?.short(), task.target)),
        Activity::AsksPermission => waiting("asks permission"),
        Activity::AgentSilent => waiting("agent is silent"),
        Activity::SettingUp => accent("setting up"),
        Activity::WorkflowNeedsYou => waiting("workflow needs you"),
        Activity::InWorkflow => accent("in a workflow"),
        Activity::PlanWaits => waiting("plan waits for you"),
        Activity::RateLimited => waiting(format!("rate limited until {}", time(task.run.resume_at?))),
        Activity::RunnerLost => waiting(format!("runner lost, next try at {}", time(task.run.resume_at?))),
        Activity::AgentQueued => accent("agent queued"),
        Activity::AgentWorking => accent("agent working"),
        Activity::Merging => accent("merging"),
        Activity::QueuedToMerge => accent("queued to merge"),
        Activity::Checking => accent("checking"),
        Activity::AgentReviewing => accent("agent reviewing"),
        Activity::HasQuestion => waiting("has a question"),
        Activity::ForgeFailed => bad("the forge could not be asked"),
        Activity::ForgeChecksFailed => bad("checks failed on the forge"),
        Activity::ForgeComments => waiting("comments on the forge"),
        Activity::ReviewUnpublished => waiting("review not published"),
        Activity::RequestEnded => waiting("the request has ended"),
        Activity::PullRequestOpen => accent("pull request open"),
        Activity::ChecksFailed | Activity::MergeRefused if !task.target_failures.is_empty() => {
            bad(format!("checks failed, on {} too", task.target))
        }
        Activity::ChecksFailed => bad("checks failed"),
        Activity::Conflicts => bad(format!("conflicts {}", rival(task, task.conflicts.first()?))),
        Activity::NeedsWorkflow => waiting(format!("needs {}", task.owed_workflows.join(", "))),
        Activity::YourTurn => waiting("your turn"),
        Activity::MergeRefused => bad("merge refused"),
        Activity::ReadyToMerge => good("ready to merge"),
        Activity::AgentFailed if task.remedy == Some(Remedy::RaiseBudget) => waiting("over budget"),
        Activity::AgentFailed => bad("agent failed"),
        Activity::AgentInterrupted => waiting("agent interrupted"),
        Activity::AgentUnfinished => waiting("agent left it unfinished"),
        Activity::AgentStopped => dim("agent stopped"),
        Activity::AgentIdle => waiting("agent has nothing to do"),
        Activity::NotStarted => waiting("not started, and waited for"),
        Activity::Following => accent("following its stack"),
        Activity::WaitsForStack => dim(format!("merges after #{}", task.on?)),
        Activity::Attempting => accent("attempts under way"),
        Activity::AttemptsReady => waiting("attempts to compare"),
        Activity::Blocked => dim(format!("waits for {}", numbers(&task.waiting_for))),
        Activity::WaitsForOwner => dim("waits for its owner"),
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
    let of_request = task.request.as_ref().and_then(|request| request.problem.as_ref());
    let of_stack = task.stack.as_ref().and_then(|stack| stack.problem.as_ref());
    let mut problems: Vec<_> =
        [run_problem, of_stack, of_setup, of_checks, task.merge_problem.as_ref(), of_request]
            .into_iter()
            .flatten()
            .collect();
    problems.dedup();
    for Problem { message, hint, .. } in problems {
        page.quote(2, bad, message);
        page.quote(2, plain, hint);
    }
    if let Some(too_large) = &task.too_large {
        page.quote(2, bad, &format!("Too large to review: {}", too_large.message));
        if too_large.leave_out.is_some() {
            return page.line([dim(format!("Next: muster task leave-out {}", task.id))]);
        }
    }
    page.quote(2, waiting, task.waits_for_person.as_deref().unwrap_or_default());
    if let Some(it) =
        task.dependencies.as_ref().filter(|it| task.merged_commit.is_some() && !it.install.is_empty())
    {
        page.line([waiting(format!(
            "The dependencies changed. Run `{}` in your checkout.",
            it.install.join(" && ")
        ))]);
    }
    if let Some(step) = next_step(task) {
        page.line([dim(format!("Next: {step}"))]);
    }
}

fn next_step(task: &Task) -> Option<String> {
    let id = task.id;
    Some(match task.column {
        _ if task.attempts.as_ref().is_some_and(|it| it.card != id) => {
            format!("muster attempt list {}", task.attempts.as_ref()?.card)
        }
        _ if task.status == Status::Deleted => format!("muster task restore {id} brings it back"),
        _ if task.closed => format!("muster task reopen {id} brings it back"),
        _ if task.remedy == Some(Remedy::RaiseBudget) => format!("muster budget raise {id}"),
        _ if task.remedy == Some(Remedy::ChooseOwner) && task.run.state == TurnState::Failed => {
            format!("muster task edit {id} --owner MEMBER")
        }
        _ if task.merged_commit.is_some() || !task.waiting_for.is_empty() => return None,
        _ if task.activity == Some(Activity::HasQuestion) && task.attention.is_none() => {
            "muster inbox".to_owned()
        }
        _ if task.remedy == Some(Remedy::ResumeRun) && task.attention == Some(Attention::Agent) => {
            format!("muster workflow resume {}", task.workflow.as_ref()?.id)
        }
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
        _ if task.attempts.as_ref().is_some_and(|it| it.picked.is_none()) => {
            format!("muster attempt list {id}")
        }
        _ if task.activity == Some(Activity::ForgeChecksFailed) => format!("muster pr send-logs {id}"),
        _ if task.activity == Some(Activity::ForgeComments) => {
            format!("muster task show {id}, then muster pr send-threads {id} COMMENT, or reply")
        }
        _ if task.activity == Some(Activity::RequestEnded) => format!("muster task close {id}"),
        _ if task.remedy == Some(Remedy::Publish) => format!("muster pr publish {id}"),
        _ if task.attention.is_none() && task.request.as_ref().is_some_and(|it| it.is_published) => {
            "muster remote sync, once its author has answered".to_owned()
        }
        _ if task.run.state.is_busy() => format!("muster task log {id} --follow"),
        _ if task.attention == Some(Attention::Agent) && task.activity != Some(Activity::NotStarted) => {
            format!("muster task log {id}, then muster task start {id} or muster task follow-up {id} TEXT")
        }
        _ if task.run.state == TurnState::Stopped && task.status == Status::InProgress => {
            format!("muster task start {id} to go on, or muster task complete {id}")
        }
        _ if task.reviewer_runs.iter().any(|it| it.run.state.is_busy()) => return None,
        _ if !task.open_conflicts.is_empty() => {
            format!(
                "muster conflict list {id}, then muster conflict resolve {id} PATH [--mine|--target|--both]"
            )
        }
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
        _ if task.remedy == Some(Remedy::FixTarget) => format!("muster task fix-target {id}"),
        Column::Approved if task.pull_request.is_some() && task.attention.is_none() => {
            "merge it on the forge; Muster notices that by itself".to_owned()
        }
        Column::Approved if task.request.as_ref().is_some_and(|it| it.author.is_some()) => {
            format!("muster pr publish {id}")
        }
        Column::Approved if task.on.is_some() => {
            format!("muster merge {id} --stack, once those under it are approved")
        }
        Column::Approved => format!("muster merge {id}"),
        _ if task.target_failures.iter().any(|failure| failure.target_has_moved) => {
            format!("muster task update {id}")
        }
        _ if !task.owed_workflows.is_empty() => {
            format!("muster workflow run {} {id}", task.owed_workflows[0])
        }
        _ => format!(
            "muster review {id}; or muster diff {id}, then muster review approve|request-changes {id}"
        ),
    })
}

pub fn numbers(tasks: &[TaskNumber]) -> String {
    tasks.iter().map(|task| format!("#{task}")).collect::<Vec<_>>().join(", ")
}
