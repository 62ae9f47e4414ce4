//! `muster usage`.

use muster_api::{UsageReport, UsageRow};

use crate::output::Output;
use crate::page::{Page, bold, plain, waiting};
use crate::{Result, scope, view};

pub fn run(output: Output) -> Result {
    let report: UsageReport = scope::project()?.get("/usage")?;
    let rows = report.days.iter().chain(&report.members).map(|UsageRow { day, member, usage }| {
        [
            plain(day.as_deref().unwrap_or("30 days")),
            bold(member),
            plain(usage.turns),
            plain(view::cost(usage)),
        ]
    });
    let mut page =
        Page::table(["DAY", "MEMBER", "TURNS", "COST"], rows, "No agent has had a turn in the last 30 days.");
    page.quote(
        0,
        waiting,
        &report.warning.as_ref().map(|warning| format!("Budget: {warning}.")).unwrap_or_default(),
    );
    output.show(&report, &page)
}
