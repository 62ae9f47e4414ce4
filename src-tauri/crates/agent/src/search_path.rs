//! Where programs are looked for. An app that starts from a menu has none of what a shell's profile adds.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::{Host, Job};

/// A profile may wait for a key that nobody will press.
const DEADLINE: Duration = Duration::from_secs(5);
/// A profile may also print anything.
const MARK: &str = "MUSTER_LOGIN_PATH=";

/// This process's `PATH`, with what the user's login shell adds to it.
pub async fn search_path() -> OsString {
    let own = env::var_os("PATH").unwrap_or_default();
    let Some(login) = login_path().await else { return own };
    env::join_paths(merged(env::split_paths(&own).collect(), env::split_paths(&login).collect()))
        .unwrap_or(own)
}

async fn login_path() -> Option<OsString> {
    // By way of `sh`, since not every shell spells a variable alike.
    let print = format!(r#"/bin/sh -c 'printf "\n{MARK}%s\n" "$PATH"'"#);
    let job = Job {
        program: env::var_os("SHELL").filter(|shell| !shell.is_empty())?,
        args: ["-l", "-i", "-c", &print].map(Into::into).into(),
        cwd: dirs::home_dir()?,
        env: Vec::new(),
        host: Host::default(),
        time_limit: Some(DEADLINE),
        output_limit: Some(1 << 20),
        // It may start the user's SSH agent.
        spares_strays: true,
    };
    let mut output = Vec::new();
    job.run(&CancellationToken::new(), |bytes| output.extend_from_slice(bytes)).await.ok()?;
    let path = output.split(|byte| *byte == b'\n').find_map(|line| line.strip_prefix(MARK.as_bytes()))?;
    Some(OsStr::from_bytes(path).to_owned())
}

/// What the profile puts before the system's folders goes first, as it does in a terminal.
fn merged(own: Vec<PathBuf>, mut login: Vec<PathBuf>) -> Vec<PathBuf> {
    login.retain(|folder| folder.is_absolute());
    let mut later = login.split_off(login.iter().position(|folder| own.contains(folder)).unwrap_or(0));
    later.retain(|folder| !own.contains(folder));
    [login, own, later].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_adds_to_the_path_without_reordering_it() {
        let split = |path| env::split_paths(path).collect();
        assert_eq!(
            merged(split("/venv:/usr/bin"), split("/nvm:.:/usr/bin:/snap:/venv")),
            split("/nvm:/venv:/usr/bin:/snap")
        );
    }
}
