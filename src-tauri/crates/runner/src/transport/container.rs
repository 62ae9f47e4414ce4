//! A container, through Podman or Docker. The keeper is its first process, so it ends with the link.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use muster_agent::{Host, RunnerError};
use muster_domain::runner::{is_devcontainer, require_word};
use serde::Deserialize;
use tokio::process::Command;

use super::{OnWait, Shell, Transport};
use crate::script::SHELL;
use crate::{Result, SiteSpec};

pub(super) struct Container {
    here: Host,
    program: PathBuf,
    name: String,
    image: String,
}

impl Container {
    pub fn new(site: &SiteSpec, image: &str) -> Result<Self> {
        let program = ["podman", "docker"].into_iter().find_map(|name| site.here.locate(name));
        let missing =
            || RunnerError::unusable("neither Podman nor Docker is installed", "Install one of them.");
        Ok(Self {
            here: site.here.clone(),
            program: program.ok_or_else(missing)?,
            name: site.name.clone(),
            image: image.to_owned(),
        })
    }

    fn command(&self, args: &[&str]) -> Command {
        self.here.command(self.program.as_os_str(), args, Path::new("/"))
    }
}

#[async_trait]
impl Transport for Container {
    async fn connect(&self, on_wait: OnWait<'_>) -> Result<Shell> {
        let image = if is_devcontainer(&self.image) { image_in(&self.image)? } else { self.image.clone() };
        on_wait(&format!("Starting a container from {image}"));
        let mut run = self.command(&["run", "--rm", "--interactive", "--name", &self.name]);
        run.args(["--label=app.kubernetes.io/managed-by=muster", "--security-opt=no-new-privileges"]);
        // Nothing in it needs time to end.
        run.arg("--stop-timeout=0");
        // The keeper's output would otherwise be stored as the container's log.
        run.arg("--log-driver=none");
        if self.program.ends_with("podman") {
            // Podman would pass on the proxy's variables, which may hold a password.
            run.arg("--http-proxy=false");
        }
        run.args(["--entrypoint", SHELL[0], &image]).args(&SHELL[1..]);
        Shell::through(run)
    }

    async fn shell(&self) -> Result<Shell> {
        let mut exec = self.command(&["exec", "--interactive", &self.name]);
        exec.args(SHELL);
        Shell::through(exec)
    }

    fn refusal(&self, printed: &str) -> RunnerError {
        let program = self.program.file_name().unwrap_or_default().display();
        RunnerError::unusable(
            format!("no container could be started from {}: {printed}", self.image),
            format!("Build or pull the image, and see that `{program} run` works with it."),
        )
    }

    async fn fate(&self) -> Option<String> {
        Some("its container has stopped".to_owned())
    }

    async fn remove(&self) -> Result<()> {
        let mut remove = self.command(&["rm", "--force", "--volumes", &self.name]);
        if self.program.ends_with("podman") {
            remove.arg("--ignore");
        }
        let output = remove.kill_on_drop(true).output().await?;
        let printed = String::from_utf8_lossy(&output.stderr);
        // Docker refuses while `--rm` is already removing it.
        if output.status.success() || printed.contains("already in progress") {
            return Ok(());
        }
        Err(self.refusal(printed.trim()))
    }
}

/// The image that a `devcontainer.json` names.
pub fn image_in(file: &str) -> Result<String> {
    let text = std::fs::read_to_string(file).map_err(|error| error.to_string());
    text.and_then(|text| parse_image(&text)).map_err(|flaw| {
        RunnerError::unusable(
            format!("{file} gives no image: {flaw}"),
            "Muster builds none. Build the image yourself, and add the runner again with its name.",
        )
    })
}

fn parse_image(devcontainer: &str) -> std::result::Result<String, String> {
    #[derive(Deserialize)]
    struct Devcontainer {
        image: String,
    }
    let text = devcontainer.trim_start_matches('\u{feff}');
    let Devcontainer { image } =
        jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|error| error.to_string())?;
    require_word("image", &image).map(|()| image).map_err(|flaw| flaw.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_devcontainer_is_read_as_editors_save_it() {
        let saved =
            "\u{feff}// Ours\r\n{ \"name\": \"a // b\", /* pinned */ \"image\": \"node:22\",\r\n}\r\n";
        assert_eq!(parse_image(saved).unwrap(), "node:22");
        assert!(
            parse_image(r#"{ "build": { "dockerfile": "Dockerfile" } }"#).unwrap_err().contains("`image`")
        );
        assert!(parse_image(r#"{ "image": "--privileged" }"#).is_err());
    }
}
