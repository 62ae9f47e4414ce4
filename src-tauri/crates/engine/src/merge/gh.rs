//! The user's own `gh`, which has their sign-in and knows which repository a checkout belongs to.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use muster_agent::Host;
use muster_api::Project;
use muster_domain::ObjectId;
use serde::Deserialize;
use tokio::io::AsyncWriteExt;

use crate::{Engine, Error, Result};

const DEADLINE: Duration = Duration::from_secs(90);

pub(super) struct Gh {
    host: Host,
    checkout: PathBuf,
}

#[derive(Deserialize)]
#[serde(tag = "state", rename_all = "UPPERCASE", rename_all_fields = "camelCase")]
pub(super) enum Fate {
    Open,
    Closed,
    Merged { merge_commit: Option<Commit> },
}

#[derive(Deserialize)]
pub(super) struct Commit {
    pub oid: ObjectId,
}

impl Gh {
    pub async fn find(engine: &Engine, project: &Project) -> Result<Self> {
        let host = engine.found().await.host.clone();
        host.locate("gh").map(|_| Self { host, checkout: project.path.clone() }).ok_or(Error::GhMissing)
    }

    /// Returns its address, also if the branch has one already.
    pub async fn create(&self, head: &str, base: &str, title: &str, body: &str) -> Result<String> {
        let args = ["create", "--head", head, "--base", base, "--title", title, "--body-file", "-"];
        let said = match self.pr(&args, body).await {
            Err(Error::Gh(complaint)) if complaint.contains("already exists") => complaint,
            other => other?,
        };
        let address =
            said.split_whitespace().rfind(|word| word.starts_with("https://") || word.starts_with("http://"));
        address.map(str::to_owned).ok_or_else(|| Error::Gh(format!("it printed no address: {said}")))
    }

    pub async fn set_body(&self, url: &str, body: &str) -> Result<()> {
        self.pr(&["edit", url, "--body-file", "-"], body).await.map(drop)
    }

    pub async fn fate(&self, url: &str) -> Result<Fate> {
        let json = self.pr(&["view", url, "--json", "state,mergeCommit"], "").await?;
        serde_json::from_str(&json).map_err(|error| Error::Gh(format!("its answer can't be read: {error}")))
    }

    async fn pr(&self, args: &[&str], input: &str) -> Result<String> {
        let mut gh = self.host.command("gh".as_ref(), &[&["pr"], args].concat(), &self.checkout);
        gh.envs([("GH_PROMPT_DISABLED", "1"), ("NO_COLOR", "1")]);
        gh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let run = async {
            let mut child = gh.spawn()?;
            // If it stops reading, its exit code says why.
            let _ = child.stdin.take().expect("stdin is piped").write_all(input.as_bytes()).await;
            child.wait_with_output().await
        };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
        match tokio::time::timeout(DEADLINE, run).await {
            Ok(Ok(output)) if output.status.success() => Ok(text(&output.stdout)),
            Ok(Ok(output)) => Err(Error::Gh(text(&output.stderr))),
            Ok(Err(error)) => Err(Error::Gh(error.to_string())),
            Err(_) => Err(Error::Gh(format!("it gave no answer in {} seconds", DEADLINE.as_secs()))),
        }
    }
}
