//! `muster doctor`.

use muster_api::{Doctor, Problem};

use crate::output::Output;
use crate::page::{Page, bold, dim, good, plain, waiting};
use crate::{Result, scope, view};

const INDENT: usize = 10;

pub fn run(output: Output) -> Result {
    let doctor: Doctor = scope::engine()?.get("/doctor")?;
    let mut page = Page::default();
    report(&mut page, "git", doctor.git.as_ref());
    report(&mut page, "sandbox", doctor.sandbox.as_ref());
    page.append(view::sandbox::details(&doctor.sandbox_status, INDENT));
    for health in &doctor.agents {
        report(&mut page, &health.agent.name, health.problem.as_ref());
    }
    for health in &doctor.runners {
        match &health.problem {
            Some(problem) => report(&mut page, &health.name, Some(problem)),
            None => page.append(view::runner::ready(health)),
        }
    }
    for project in &doctor.projects {
        page.line([
            bold(format!("{:<9} ", project.name)),
            waiting(format!("not ready: {}", project.problem.message)),
        ]);
        page.quote(10, plain, &project.problem.hint);
    }
    output.show(&doctor, &page)
}

fn report(page: &mut Page, name: &str, problem: Option<&Problem>) {
    let name = bold(format!("{name:<9} "));
    match problem {
        None => page.line([name, good("ready")]),
        Some(Problem { message, hint, .. }) => {
            let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
            page.line([name, waiting(first)]);
            page.quote(INDENT, dim, rest);
            page.quote(INDENT, plain, hint);
        }
    }
}
