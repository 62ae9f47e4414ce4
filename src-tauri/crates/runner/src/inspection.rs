//! Tries a runner, and finds out which programs it has.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use muster_agent::RunnerError;
use tokio::time::timeout;

use crate::{Result, Site, locked};

const DEADLINE: Duration = Duration::from_secs(60);
/// With a path, a program is also looked for by its name, as when it is run.
const FIND: &str = r#"
    for program; do
        if command -v "$program" >/dev/null || command -v "${program##*/}" >/dev/null; then echo "$program"; fi
    done
"#;

/// Connects to the site, and returns those of `programs` that it has.
pub async fn inspect(site: &Arc<Site>, programs: &[String]) -> Result<Vec<String>> {
    let reason = Mutex::new("it did not answer".to_owned());
    let link = timeout(DEADLINE, site.link(&|latest| *locked(&reason) = latest.to_owned())).await.map_err(
        |_| {
            let cause =
                format!("the runner was not ready after {} seconds: {}", DEADLINE.as_secs(), locked(&reason));
            RunnerError::unusable(
                cause,
                "A task would go on waiting. Pull the image, or make room, and try again.",
            )
        },
    )??;
    let found = link.ask(&link.script().arguments(programs).then(FIND)).await?;
    Ok(programs.iter().filter(|it| found.lines().any(|line| line == *it)).cloned().collect())
}
