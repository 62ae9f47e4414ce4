//! `muster remote`.

use clap::Subcommand;
use muster_api::Remote;

use crate::output::Output;
use crate::page::{Page, bold, plain};
use crate::{Result, scope};

#[derive(Subcommand)]
pub enum Command {
    /// Say how far the target is ahead of its remote and behind it, as of the last fetch
    Status,
    /// Fetch, fast-forward the target, and ask gh about open pull requests
    Sync,
    /// Push the target; never by force
    Push,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        let project = scope::project()?;
        let remote: Remote = match self {
            Self::Status => project.get("/remote"),
            Self::Sync => project.post("/remote/sync", &()),
            Self::Push => project.post("/remote/push", &()),
        }?;
        let standing = match (&remote.remote, remote.ahead, remote.behind) {
            (None, ..) => "has no remote".to_owned(),
            (Some(name), ..) if !remote.published => format!("is not on {name} yet"),
            (Some(name), 0, 0) => format!("is level with {name}"),
            (Some(name), ahead, behind) => format!("is {ahead} ahead of {name}, and {behind} behind"),
        };
        output.show(&remote, &Page::of([bold(&remote.branch), plain(format!(" {standing}."))]))
    }
}
