//! Setup, checks, hooks and run commands.

use muster_api::{Job, JobKind, JobState, Place};

use crate::page::{Page, Span, accent, bad, bold, dim, good, plain, waiting};

pub fn list(jobs: &[Job]) -> Page {
    let rows = jobs.iter().map(|job| {
        let about = job.url.as_ref().or(job.detail.as_ref()).map_or("", String::as_str);
        [
            accent(job.id),
            bold(&job.name),
            plain(purpose(job)),
            state(job.state),
            plain(duration(job)),
            plain(about),
        ]
    });
    let mut page = Page::table(
        ["JOB", "NAME", "FOR", "STATE", "TOOK", ""],
        rows,
        "Muster has run no command for this task.",
    );
    for job in jobs.iter().filter(|job| !job.failed_tests.is_empty()) {
        page.gap();
        page.line([bad(format!("These tests failed in job {}:", job.id))]);
        for test in &job.failed_tests {
            page.quote(2, bold, &test.name);
            page.quote(4, plain, &test.message);
        }
    }
    page
}

pub fn opening(job: &Job) -> Page {
    Page::of([bold(&job.name), dim(format!("  {}  $ {}", purpose(job), job.command))])
}

pub fn output(page: &mut Page, text: &str) {
    for line in text.lines() {
        // A progress bar redraws one line many times, so show only its last state.
        page.line([
            plain("  "),
            plain(line.rsplit('\r').find(|drawn| !drawn.is_empty()).unwrap_or_default()),
        ]);
    }
}

pub fn ending(job: &Job) -> [Span; 3] {
    let detail = job.detail.as_ref().map(|detail| format!(", {detail}")).unwrap_or_default();
    [bold(format!("{} ", job.name)), state(job.state), dim(format!("  {}{detail}", duration(job)))]
}

pub fn state(state: JobState) -> Span {
    match state {
        JobState::Queued => accent("queued"),
        JobState::Running => accent("running"),
        JobState::Passed => good("passed"),
        JobState::Failed => bad("failed"),
        JobState::Stopped => dim("stopped"),
        JobState::Skipped => dim("skipped"),
        JobState::Untrusted => waiting("not run"),
    }
}

fn purpose(job: &Job) -> &'static str {
    match (job.kind, job.place) {
        (JobKind::Run, _) => "preview",
        (_, Place::Worktree) => "worktree",
        (_, Place::Checks) => "checks",
        (_, Place::Merge) => "merge",
    }
}

fn duration(job: &Job) -> String {
    job.ended_at.map(|end| format!("{:.1} s", (end - job.started_at) as f64 / 1000.0)).unwrap_or_default()
}
