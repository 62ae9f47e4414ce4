//! Runs git, with no prompts, and no hooks unless one is asked for by name. No shell reads its arguments.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use bstr::ByteSlice;
use muster_domain::{ObjectId, RepoPath};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::environment::{copy_surroundings, git_command, variable};
use crate::no_hooks::disable_configured_hooks;
use crate::{Error, Result};

/// Variables that are set when Muster starts from a git hook or alias. They would point git at another repository.
pub const INHERITED_LOCATIONS: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
];

const SETTINGS: [&str; 8] = [
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "submodule.recurse=false",
    "maintenance.auto=false",
    "gc.auto=0",
    // `git gc` locks every ref in turn, so wait a moment for a ref's lock.
    "core.filesRefLockTimeout=1000",
    "color.ui=never",
];

const HOOK_DEADLINE: Duration = Duration::from_secs(120);
const HOOK_OUTPUT_LIMIT: u64 = 2_000;

pub(crate) struct Git {
    command: Command,
    /// The subcommand, for messages.
    name: Option<String>,
    input: Option<Vec<u8>>,
    /// For streams that may be too large for memory.
    input_file: Option<File>,
    output_file: Option<File>,
    deadline: Option<Duration>,
    /// If set, running the command returns this error without starting git.
    obstacle: Option<Error>,
    /// Whether hooks defined in git's settings still have to be disabled, which needs the final environment.
    has_unwanted_hooks: bool,
}

impl Git {
    pub fn within(folder: &Path) -> Self {
        let git = Self { has_unwanted_hooks: true, ..Self::with_hooks(folder) }.without_relative_path();
        git.setting("core.hooksPath=/dev/null").env("GIT_LITERAL_PATHSPECS", "1").env("LC_ALL", "C")
    }

    pub fn with_hooks(folder: &Path) -> Self {
        let mut command = bare_command(folder);
        // Git's messages have to be English, but a hook needs the person's character set.
        command.envs([("LANGUAGE", "en"), ("GIT_OPTIONAL_LOCKS", "0")]);
        let git = Self {
            command,
            name: None,
            input: None,
            input_file: None,
            output_file: None,
            deadline: None,
            obstacle: None,
            has_unwanted_hooks: false,
        };
        SETTINGS.into_iter().fold(git, Self::setting)
    }

    /// With a folder such as `./bin` on `PATH`, a task could supply git itself.
    fn without_relative_path(self) -> Self {
        let Some(path) = variable(&self.command, "PATH") else { return self };
        match std::env::join_paths(std::env::split_paths(&path).filter(|folder| folder.is_absolute())) {
            Ok(absolute) if absolute != path => self.env("PATH", absolute),
            _ => self,
        }
    }

    /// Makes the command return `error` instead of running.
    pub fn failing_with(self, error: Error) -> Self {
        Self { obstacle: Some(error), ..self }
    }

    /// For a command that may wait for a network or a passphrase.
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// Settings come before the subcommand.
    pub fn setting(mut self, setting: &str) -> Self {
        self.command.args(["-c", setting]);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn args<'a>(mut self, args: impl IntoIterator<Item = &'a str>) -> Self {
        for arg in args {
            self.name.get_or_insert_with(|| arg.to_owned());
            self.command.arg(arg);
        }
        self
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn paths<'a>(mut self, paths: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        self.command.arg("--").args(paths.into_iter().map(os_path));
        self
    }

    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Some(bytes.into());
        self
    }

    pub fn input_from(self, file: File) -> Self {
        Self { input_file: Some(file), ..self }
    }

    pub fn output_to(self, file: File) -> Self {
        Self { output_file: Some(file), ..self }
    }

    /// Paths on standard input, for `-z --stdin`.
    pub fn input_paths<'a>(self, paths: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        self.input(paths.into_iter().flat_map(|path| [path.as_bytes(), b"\0"]).collect::<Vec<_>>().concat())
    }

    /// Wraps the command in a shell script, in which `"$@"` runs this git. Pass other values as variables.
    pub fn into_script(self, script: &'static str) -> Self {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script, "sh"]).arg(self.command.get_program()).args(self.command.get_args());
        copy_surroundings(&self.command, shell.process_group(0));
        Self { command: shell, ..self }
    }

    pub fn spawn_piped(mut self) -> Result<Child> {
        self.ready()?;
        let command = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().map_err(Error::GitMissing)
    }

    /// Runs a command that must finish even if the engine is killed. Stderr is a file, as a broken pipe would kill it.
    pub fn run_outliving(mut self, stdout: Stdio) -> Result<()> {
        self.ready()?;
        let run = || {
            let mut log = tempfile::tempfile()?;
            let mut stderr = Vec::new();
            let status =
                self.command.stdin(Stdio::null()).stdout(stdout).stderr(log.try_clone()?).status()?;
            log.rewind()?;
            log.read_to_end(&mut stderr)?;
            Ok(Output { status, stdout: Vec::new(), stderr })
        };
        let output = run().map_err(Error::GitMissing)?;
        if output.status.success() { Ok(()) } else { Err(self.failure(&output)) }
    }

    /// Standard output. Any exit code but 0 is an error.
    pub fn run(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    /// For commands that answer "no" with exit code 1.
    pub fn ask(self) -> Result<Option<Vec<u8>>> {
        self.run_yes_or_no().map(|(yes, stdout)| yes.then_some(stdout))
    }

    pub fn run_yes_or_no(mut self) -> Result<(bool, Vec<u8>)> {
        let output = self.output()?;
        match output.status.code() {
            Some(code @ (0 | 1)) => Ok((code == 0, output.stdout)),
            _ => Err(self.failure(&output)),
        }
    }

    pub fn object_id(self) -> Result<ObjectId> {
        parse_id(&self.run()?)
    }

    pub fn optional_id(self) -> Result<Option<ObjectId>> {
        self.ask()?.as_deref().map(parse_id).transpose()
    }

    /// The last step before the command starts.
    fn ready(&mut self) -> Result<()> {
        self.obstacle.take().map_or(Ok(()), Err)?;
        if std::mem::take(&mut self.has_unwanted_hooks) {
            disable_configured_hooks(&mut self.command);
        }
        Ok(())
    }

    fn output(&mut self) -> Result<Output> {
        self.ready()?;
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let stdin = self.input_file.take().map_or(stdin, Stdio::from);
        let stdout = self.output_file.take().map_or_else(Stdio::piped, Stdio::from);
        let command = self.command.stdin(stdin).stdout(stdout).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| match command.get_current_dir() {
            Some(folder) if !folder.is_dir() => Error::NoSuchFolder(folder.to_owned()),
            _ => Error::GitMissing(error),
        })?;
        let group = Pid::from_child(&child);
        let deadline = self.deadline;
        if let Some((mut pipe, input)) = child.stdin.take().zip(self.input.take()) {
            // If git stops reading, its exit code says why.
            thread::spawn(move || pipe.write_all(&input));
        }
        let wait = move || child.wait_with_output();
        let output = match deadline {
            Some(deadline) => wait_at_most(deadline, group, wait)
                .ok_or_else(|| Error::TimedOut { command: self.name.take().unwrap_or_default(), deadline })?,
            None => wait(),
        };
        output.map_err(Error::GitMissing)
    }

    fn failure(self, output: &Output) -> Error {
        classify_failure(self.name.unwrap_or_default(), output.stderr.trim().to_str_lossy().into_owned())
    }
}

pub(crate) fn classify_failure(command: String, stderr: String) -> Error {
    let held_lock = stderr.split('\'').find(|part| part.ends_with(".lock") && stderr.contains("File exists"));
    // The first is a partial clone's complaint, and the second is LFS's.
    let unfetched = |line: &&str| line.contains("promisor remote") || line.contains("Smudge error");
    match (held_lock, stderr.lines().find(unfetched)) {
        (Some(path), _) => Error::Locked(path.into()),
        (_, Some(cause)) => Error::Unfetchable(cause.trim_start_matches("fatal: ").to_owned()),
        _ => Error::Failed { command, stderr },
    }
}

/// Runs one of the repository's hooks in a checkout, and describes its failure if it has one.
pub(crate) fn run_hook(checkout: &Path, hook: &str, args: &[&str]) -> Option<String> {
    let outcome = hook_failure(checkout, hook, args, HOOK_DEADLINE);
    outcome
        .unwrap_or_else(|error| Some(format!("could not be run: {error}")))
        .map(|why| format!("The {hook} hook {why}"))
}

fn hook_failure(
    checkout: &Path,
    hook: &str,
    args: &[&str],
    deadline: Duration,
) -> std::io::Result<Option<String>> {
    // Output goes to a file, because any process that the hook leaves running would hold a pipe open.
    let mut log = tempfile::tempfile()?;
    let mut command = bare_command(checkout);
    command.args(["hook", "run", "--ignore-missing", hook, "--"]).args(args);
    let mut child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
    let group = Pid::from_child(&child);
    let Some(status) = wait_at_most(deadline, group, move || child.wait()) else {
        return Ok(Some(format!("was ended after {} seconds", deadline.as_secs())));
    };
    if status?.success() {
        return Ok(None);
    }
    let mut output = Vec::new();
    log.rewind()?;
    log.take(HOOK_OUTPUT_LIMIT).read_to_end(&mut output)?;
    Ok(Some(format!("failed. {}", output.trim().to_str_lossy()).trim_end().to_owned()))
}

/// Kills `group` if `wait` has not returned in time.
fn wait_at_most<T: Send + 'static>(
    deadline: Duration,
    group: Pid,
    wait: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (done, exit) = mpsc::channel();
    thread::spawn(move || done.send(wait()));
    exit.recv_timeout(deadline).inspect_err(|_| _ = kill_process_group(group, Signal::KILL)).ok()
}

fn bare_command(folder: &Path) -> Command {
    let mut command = git_command();
    // A separate process group keeps a Ctrl-C meant for the engine from interrupting an index update.
    command.current_dir(folder).env("GIT_TERMINAL_PROMPT", "0").process_group(0);
    for name in INHERITED_LOCATIONS {
        command.env_remove(name);
    }
    command
}

pub(crate) fn parse_id(output: &[u8]) -> Result<ObjectId> {
    let text = output.trim().to_str_lossy().into_owned();
    ObjectId::try_from(text.clone()).map_err(|_| Error::Unexpected(text))
}

/// The records of `-z` output.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

pub(crate) fn os_path(path: &RepoPath) -> &Path {
    Path::new(OsStr::from_bytes(path.as_bytes()))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_hook_that_never_ends_is_ended() {
        let folder = tempfile::tempdir().unwrap();
        Git::within(folder.path()).args(["init", "--quiet"]).run().unwrap();
        Git::within(folder.path()).args(["config", "core.hooksPath", "."]).run().unwrap();
        let hook = folder.path().join("post-checkout");
        std::fs::write(&hook, "#!/bin/sh\ntail -f /dev/null\n").unwrap();
        std::fs::set_permissions(&hook, PermissionsExt::from_mode(0o755)).unwrap();

        let failure = hook_failure(folder.path(), "post-checkout", &[], Duration::ZERO).unwrap();
        assert_eq!(failure.as_deref(), Some("was ended after 0 seconds"));
    }
}
