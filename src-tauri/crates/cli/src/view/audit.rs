//! The audit's findings.

use muster_api::{Audit, AuditCounts, AuditFinding};
use muster_domain::audit::Severity;

use super::count;
use crate::page::{Page, Span, accent, bad, dim, good, plain, waiting};

pub fn page(audit: &Audit) -> Page {
    let mut page = findings(&audit.findings);
    page.line([
        plain(format!("Revision {}: ", audit.revision)),
        counts(audit.counts).unwrap_or_else(|| good("passed")),
    ]);
    page
}

pub fn findings(findings: &[AuditFinding]) -> Page {
    let mut page = Page::default();
    for finding in findings {
        let standing = match (&finding.waiver, finding.severity) {
            (Some(_), _) => dim("waived  "),
            (None, Severity::Failure) => bad("failure "),
            (None, Severity::Warning) => waiting("warning "),
        };
        page.line([standing, accent(&finding.id), plain(format!("  {finding}"))]);
        page.quote(8, dim, finding.waiver.as_deref().unwrap_or_default());
    }
    page
}

pub fn counts(AuditCounts { failures, warnings }: AuditCounts) -> Option<Span> {
    match (failures, warnings) {
        (0, 0) => None,
        (0, _) => Some(waiting(count(warnings, "warning"))),
        _ => Some(bad(format!("{}, {}", count(failures, "failure"), count(warnings, "warning")))),
    }
}
