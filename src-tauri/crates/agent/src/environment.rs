//! The environment that child processes start with. An app launched from a desktop menu lacks the variables that the
//! user's shell sets, so they are read from a login shell.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;
use std::{env, thread};

use muster_domain::secrets::is_named;
use rustix::process::{Pid, Signal, kill_process_group};

/// A shell profile may wait forever for a key press.
const DEADLINE: Duration = Duration::from_secs(5);
/// Printed before the variables, to separate them from whatever the profile prints.
const MARK: &str = "MUSTER_LOGIN_ENVIRONMENT";
const OUTPUT_LIMIT: u64 = 4 << 20;
/// These variables describe the login shell or this engine, so the shell's values are ignored.
const NOT_FROM_THE_SHELL: [&str; 6] = ["_", "PWD", "OLDPWD", "SHLVL", "HOME", "MUSTER_HOME"];
/// Where the board listens.
const LOOPBACK: [&str; 2] = ["127.0.0.1", "localhost"];

static LOGIN: Mutex<Option<Environment>> = Mutex::new(None);

type Variables = BTreeMap<OsString, OsString>;

/// A set of variables. The default is this process's own.
#[derive(Clone)]
pub struct Environment(Arc<Variables>);

impl Default for Environment {
    fn default() -> Self {
        Self(Arc::new(env::vars_os().collect()))
    }
}

impl Environment {
    /// The variables that a command has in the user's terminal. The first call blocks while their shell starts.
    pub fn of_login() -> Self {
        let mut known = LOGIN.lock().unwrap_or_else(PoisonError::into_inner);
        let ask = || {
            let mut variables = merged(env::vars_os().collect(), ask_the_shell().unwrap_or_default());
            bypass_proxy_for_loopback(&mut variables);
            Self(Arc::new(variables))
        };
        known.get_or_insert_with(ask).clone()
    }

    /// Clears the cached login environment, in case the user has changed their profile.
    pub fn forget_login() {
        *LOGIN.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    pub fn variables(&self) -> &Arc<Variables> {
        &self.0
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// The variable, if it holds an absolute path.
    pub fn path_in(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    pub fn append_to_search_path(&mut self, folder: &Path) {
        let path = Arc::make_mut(&mut self.0).entry("PATH".into()).or_default();
        if !path.is_empty() {
            path.push(":");
        }
        path.push(folder);
    }
}

fn ask_the_shell() -> Option<Variables> {
    // Output goes to a file, because a process that the profile leaves running would hold a pipe open.
    let mut printed = tempfile::tempfile().ok()?;
    // Use `sh`, since `printf` differs between shells.
    let print = format!(r#"/bin/sh -c 'printf "\000{MARK}\000"; /usr/bin/env -0; printf "\000"'"#);
    let mut shell = Command::new(env::var_os("SHELL")?);
    shell.args(["-l", "-i", "-c", &print]).current_dir(dirs::home_dir()?).process_group(0);
    shell.stdin(Stdio::null()).stdout(printed.try_clone().ok()?).stderr(Stdio::null());
    let mut shell = shell.spawn().ok()?;

    let group = Pid::from_child(&shell);
    let (done, exit) = mpsc::channel();
    thread::spawn(move || done.send(shell.wait()));
    if exit.recv_timeout(DEADLINE).is_err() {
        tracing::warn!("the login shell did not answer in time, so its variables are missing");
        let _ = kill_process_group(group, Signal::KILL);
    }
    let mut output = Vec::new();
    printed.rewind().and_then(|()| printed.take(OUTPUT_LIMIT).read_to_end(&mut output)).ok()?;
    Some(variables_in(&output))
}

fn variables_in(output: &[u8]) -> Variables {
    let records = output.split(|byte| *byte == 0).skip_while(|record| *record != MARK.as_bytes());
    let variable = |record: &[u8]| {
        let (name, rest) = record.split_at(record.iter().position(|byte| *byte == b'=')?);
        Some((OsStr::from_bytes(name).to_owned(), OsStr::from_bytes(&rest[1..]).to_owned()))
    };
    records.take_while(|record| !record.is_empty()).filter_map(variable).collect()
}

/// On a conflict, this process's own value wins if it was started from a terminal. Otherwise the profile's wins.
fn merged(mut own: Variables, mut login: Variables) -> Variables {
    let is_from_terminal = own.contains_key(OsStr::new("TERM"));
    if let Some(login_path) = login.remove(OsStr::new("PATH")) {
        let own_path = own.entry("PATH".into()).or_default();
        let folders =
            merged_path(env::split_paths(own_path).collect(), env::split_paths(&login_path).collect());
        *own_path = env::join_paths(folders).expect("each folder came from a search path");
    }
    login.retain(|name, _| !is_named(&name.to_string_lossy(), &NOT_FROM_THE_SHELL));
    login.retain(|name, _| !(is_from_terminal && own.contains_key(name)));
    own.extend(login);
    own
}

/// What the profile puts before the system's folders goes first, as it does in a terminal.
fn merged_path(mut own: Vec<PathBuf>, mut login: Vec<PathBuf>) -> Vec<PathBuf> {
    own.retain(|folder| !folder.as_os_str().is_empty());
    login.retain(|folder| folder.is_absolute());
    let mut later = login.split_off(login.iter().position(|folder| own.contains(folder)).unwrap_or(0));
    later.retain(|folder| !own.contains(folder));
    [login, own, later].concat()
}

/// Adds the loopback hosts to both `no_proxy` and `NO_PROXY`, since programs differ in which they read. This is done
/// even if no proxy variable is set, because an agent's own settings may name a proxy.
fn bypass_proxy_for_loopback(variables: &mut Variables) {
    const SPELLINGS: [&str; 2] = ["no_proxy", "NO_PROXY"];
    let written = SPELLINGS.iter().filter_map(|name| variables.get(OsStr::new(name))?.to_str());
    let mut exceptions = Vec::new();
    for host in written.flat_map(|list| list.split(',')).map(str::trim).chain(LOOPBACK) {
        if !host.is_empty() && !exceptions.contains(&host) {
            exceptions.push(host);
        }
    }
    // A star means "every host" only when it stands alone.
    let list = if exceptions.contains(&"*") { "*".to_owned() } else { exceptions.join(",") };
    variables.extend(SPELLINGS.map(|name| (name.into(), list.clone().into())));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variables(pairs: &[(&str, &str)]) -> Variables {
        pairs.iter().map(|(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn a_profile_adds_to_the_path_without_reordering_it() {
        let split = |path| env::split_paths(path).collect();
        assert_eq!(
            merged_path(split("/venv:/usr/bin"), split("/nvm:.:/usr/bin:/snap:/venv")),
            split("/nvm:/venv:/usr/bin:/snap")
        );
    }

    #[test]
    fn the_profile_wins_over_a_menu_and_a_terminal_over_the_profile() {
        let login = || variables(&[("A", "profile"), ("B", "profile"), ("PWD", "/home")]);
        assert_eq!(
            merged(variables(&[("A", "menu")]), login()),
            variables(&[("A", "profile"), ("B", "profile")])
        );
        assert_eq!(
            merged(variables(&[("A", "typed"), ("TERM", "xterm")]), login()),
            variables(&[("A", "typed"), ("B", "profile"), ("TERM", "xterm")])
        );
    }

    #[test]
    fn what_a_profile_prints_is_no_variable() {
        let output = format!("Hello=there\n\0{MARK}\0A=one\ntwo=2\0\0Goodbye=now");
        assert_eq!(variables_in(output.as_bytes()), variables(&[("A", "one\ntwo=2")]));
    }

    #[test]
    fn the_persons_own_exceptions_to_the_proxy_stay() {
        let mut given = variables(&[("NO_PROXY", ".corp, localhost")]);
        bypass_proxy_for_loopback(&mut given);
        let list = ".corp,localhost,127.0.0.1";
        assert_eq!(given, variables(&[("NO_PROXY", list), ("no_proxy", list)]));
    }
}
