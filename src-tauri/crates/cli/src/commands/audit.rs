//! `muster audit`.

use std::process::ExitCode;

use clap::Args;
use muster_api::{Audit, AuditCounts, Waive};

use crate::output::Output;
use crate::scope::TaskId;
use crate::{Result, view};

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    id: TaskId,
    /// Let this finding pass, and exit with 0
    #[arg(long, value_name = "FINDING", requires = "message")]
    waive: Option<String>,
    /// Why it may pass
    #[arg(short, long, value_name = "REASON", requires = "waive", allow_hyphen_values = true)]
    message: Option<String>,
    /// Withdraw a waiver, and exit with 0
    #[arg(long, value_name = "FINDING", conflicts_with = "waive")]
    unwaive: Option<String>,
}

impl Show {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let routes = self.id.routes()?;
        let changed: Option<Audit> = match (self.waive.zip(self.message), self.unwaive) {
            (Some((finding, reason)), _) => {
                Some(routes.under("waivers", finding).put("", &Waive { reason })?)
            }
            (_, Some(finding)) => Some(routes.under("waivers", finding).delete()?),
            (None, None) => None,
        };
        let audit = changed.clone().map_or_else(|| routes.get("/audit"), Ok)?;
        output.show(&audit, &view::audit::page(&audit))?;
        Ok(ExitCode::from(match audit.counts {
            _ if changed.is_some() => 0,
            AuditCounts { failures: 1.., .. } => 2,
            AuditCounts { warnings, .. } => u8::from(warnings > 0),
        }))
    }
}
