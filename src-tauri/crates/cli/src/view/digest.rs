//! "While you were away".

use muster_api::{Digest, Milestone, Project};
use muster_domain::ProjectId;
use muster_domain::actor::SYSTEM;

use super::{cost, count, time};
use crate::page::{Page, Span, accent, bold, dim, good, plain};

pub fn page(digest: &Digest, projects: &[Project]) -> Page {
    let Digest { since, goals_done, finished, sent_back, usage, waiting } = digest;
    // With one project, naming it on each line would say nothing.
    let place = |id: ProjectId| {
        let project = projects.iter().find(|project| project.id == id && projects.len() > 1);
        dim(project.map(|project| format!(" ({})", project.name)).unwrap_or_default())
    };
    let mut page = Page::of([bold("While you were away"), dim(format!("  since {}", time(*since)))]);

    let goals = goals_done.iter().map(|it| {
        vec![accent(format!("Goal {} ", it.goal)), plain(&it.text), place(it.project), good(": done")]
    });
    let tasks = finished.iter().map(|it| {
        vec![
            accent(format!("#{} ", it.task)),
            plain(&it.title),
            place(it.project),
            good(format!(": {}", milestone(it.reached))),
        ]
    });
    section(&mut page, "Finished", goals.chain(tasks));

    let setbacks = sent_back.iter().map(|it| {
        let times = if it.times > 1 { format!("{} times, last ", it.times) } else { String::new() };
        let by = if it.by == SYSTEM { "Muster" } else { &it.by };
        let reason = it.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        vec![
            accent(format!("#{} ", it.task)),
            plain(&it.title),
            place(it.project),
            plain(format!(", {times}by {by}{reason}")),
        ]
    });
    section(&mut page, "Sent back", setbacks);

    let used = (usage.turns > 0)
        .then(|| vec![plain(format!("{}, for {}", cost(usage), count(usage.turns, "turn")))]);
    section(&mut page, "Cost", used.into_iter());

    let steps = waiting.iter().map(|it| {
        let frees = if it.frees > 0 { format!("  frees {}", count(it.frees, "task")) } else { String::new() };
        vec![bold(&it.step), plain(format!(": {}", it.about)), place(it.project), dim(frees)]
    });
    section(&mut page, "For you", steps);
    page
}

/// The heading stands before the first of the `lines`, so with none there is no heading either.
fn section(page: &mut Page, mut heading: &str, lines: impl Iterator<Item = Vec<Span>>) {
    for line in lines {
        page.line([dim(format!("  {:<11}", std::mem::take(&mut heading)))].into_iter().chain(line));
    }
}

fn milestone(reached: Milestone) -> &'static str {
    match reached {
        Milestone::Merged => "merged",
        Milestone::PullRequest => "in a pull request",
        Milestone::Approved => "approved",
        Milestone::Completed => "completed",
    }
}
