//! `muster sandbox`.

use clap::Subcommand;
use muster_api::{SandboxPolicy, SandboxStatus};

use crate::output::Output;
use crate::page::{Page, good, plain, waiting};
use crate::{Result, scope, view};

#[derive(Subcommand)]
pub enum Command {
    /// Say whether there is a sandbox, and what is open in it
    Show,
    /// Where this machine has no sandbox, let agents and commands run as you
    Optional,
    /// Where this machine has no sandbox, run no agent and no command. This is the default
    Required,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        let engine = scope::engine()?;
        let status: SandboxStatus = match self {
            Self::Show => engine.get("/sandbox")?,
            Self::Optional => engine.put("/sandbox", &SandboxPolicy { required: false })?,
            Self::Required => engine.put("/sandbox", &SandboxPolicy { required: true })?,
        };
        let mut page = Page::default();
        match &status.problem {
            None => page.line([good("The sandbox is ready.")]),
            Some(problem) => {
                page.quote(0, waiting, &problem.message);
                page.quote(0, plain, if status.required { &problem.hint } else { "" });
            }
        }
        page.append(view::sandbox::details(&status, 0));
        output.show(&status, &page)
    }
}
