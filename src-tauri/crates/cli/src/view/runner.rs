//! Runners, and how ready they are.

use muster_api::{Runner, RunnerHealth, RunnerTarget};

use crate::page::{Page, bold, dim, good, plain};

const INDENT: usize = 10;

pub fn table(runners: &[Runner]) -> Page {
    let rows = runners.iter().map(|runner| {
        let (kind, place) = match &runner.target {
            RunnerTarget::Ssh { host, as_sandbox: true } => ("ssh", format!("{host}, as a sandbox")),
            RunnerTarget::Ssh { host, .. } => ("ssh", host.clone()),
            RunnerTarget::Container { image } => ("container", image.clone()),
            RunnerTarget::Kubernetes(cluster) => {
                let context = cluster.context.as_deref().unwrap_or_default();
                ("kubernetes", format!("{} in {context}/{}", cluster.image, cluster.namespace))
            }
        };
        let slots = match runner.agents_at_once() {
            usize::MAX => "any".to_owned(),
            slots => slots.to_string(),
        };
        let sent = [&runner.env[..], &runner.files].concat().join(", ");
        [bold(&runner.name), plain(kind), plain(place), plain(slots), plain(sent)]
    });
    let empty = "No runners. `muster runner add NAME --ssh HOST` adds one.";
    Page::table(["NAME", "KIND", "WHERE", "SLOTS", "IS SENT"], rows, empty)
}

pub fn ready(health: &RunnerHealth) -> Page {
    let mut page = Page::of([bold(format!("{:<9} ", health.name)), good("ready")]);
    if !health.agents.is_empty() {
        page.quote(INDENT, dim, &format!("It has {}.", health.agents.join(", ")));
    }
    for lack in &health.lacks {
        page.quote(INDENT, plain, lack);
    }
    page
}
