//! What is open in the sandbox.

use muster_api::SandboxStatus;

use crate::page::{Page, dim, waiting};

pub fn details(status: &SandboxStatus, indent: usize) -> Page {
    let mut page = Page::default();
    if status.problem.is_some() {
        if !status.required {
            let warning = "You have made it optional, so agents and commands run as you. \
                           To undo that: muster sandbox required";
            page.quote(indent, waiting, warning);
        }
        return page;
    }
    let mut list = |heading: &str, items: &[String]| {
        if !items.is_empty() {
            page.quote(indent, dim, &format!("{heading}: {}", items.join(", ")));
        }
    };
    let toolchains: Vec<_> = status.toolchains.iter().map(|path| path.display().to_string()).collect();
    list("Readable toolchains", &toolchains);
    list("Withheld variables", &status.withheld);
    let off: Vec<_> =
        status.openings.iter().filter(|it| !it.enabled).map(|it| it.opened_for.clone()).collect();
    list("Turned off for", &off);
    for opening in status.openings.iter().filter(|opening| opening.enabled) {
        list(&format!("Readable for {}", opening.opened_for), &opening.readable);
        list(&format!("Writable for {}", opening.opened_for), &opening.writable);
        list(&format!("Variables for {}", opening.opened_for), &opening.env);
    }
    page
}
