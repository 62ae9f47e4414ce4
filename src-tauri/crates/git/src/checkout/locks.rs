//! Holds git's own locks on indexes and on a branch, across several git commands.
//!
//! A shell holds the locks and releases them when its input closes, so a killed engine leaves no lock behind.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout};

use super::Move;
use crate::command::{Git, classify_failure};
use crate::{Error, Result};

/// The file name of a working copy of a locked index. The copy is deleted when the lock is released.
pub(super) const DRAFT_INDEX: &str = "muster-draft-index";

/// `set -C` creates a file only if there is none, which is how git takes a lock.
const HOLD: &str = r#"
    held=0
    name() { eval "folder=\$MUSTER_GIT_DIR_$held"; }
    release() {
        while [ "$held" -gt 0 ]; do
            held=$((held - 1)) && name
            rm -f -- "$folder/$MUSTER_DRAFT" "$folder/$MUSTER_DRAFT.lock" "$folder/index.lock"
        done
    }
    trap release EXIT
    trap 'exit 1' HUP INT TERM
    trap '' PIPE
    set -C
    while name && [ -n "$folder" ]; do
        true > "$folder/index.lock" || { echo "$held"; exit 1; }
        held=$((held + 1))
    done
    echo locked
    "$@" update-ref -m 'muster: fast-forward' --stdin
"#;

/// Dropping this releases every lock and abandons an uncommitted branch move.
pub(super) struct Locks {
    shell: Child,
    answers: BufReader<ChildStdout>,
}

impl Locks {
    /// Locks the index in each of `git_dirs`. `git` is the command that will later move the branch.
    pub fn on_indexes(mut git: Git, git_dirs: &[PathBuf]) -> Result<Self> {
        for (number, git_dir) in git_dirs.iter().enumerate() {
            git = git.env(&format!("MUSTER_GIT_DIR_{number}"), git_dir);
        }
        let mut shell = git.env("MUSTER_DRAFT", DRAFT_INDEX).into_script(HOLD).spawn_piped()?;
        let answers = BufReader::new(shell.stdout.take().expect("stdout is piped"));
        let mut locks = Self { shell, answers };
        let answer = locks.answer();
        if answer == "locked" {
            return Ok(locks);
        }
        let complaint = locks.complaint();
        let Some(git_dir) = answer.parse().ok().and_then(|number: usize| git_dirs.get(number)) else {
            return Err(Error::Unexpected(complaint));
        };
        let lock = git_dir.join("index.lock");
        // dash and bash word this error differently.
        if complaint.contains("File exists") || complaint.contains("existing file") || lock.exists() {
            Err(Error::Locked(lock))
        } else {
            Err(Error::at(lock)(io::Error::other(complaint)))
        }
    }

    /// Fails unless the branch is still at `tip`. If the branch is checked out, git locks `HEAD` too.
    pub fn lock_branch(&mut self, Move { branch, tip, commit }: Move, is_checked_out: bool) -> Result<()> {
        // Post-merge hooks compare against `ORIG_HEAD`.
        let previous = if is_checked_out { format!("update ORIG_HEAD {tip}\n") } else { String::new() };
        let name = format!("refs/heads/{branch}").replace('"', "\\\"");
        self.tell(&format!("start\nupdate \"{name}\" {commit} {tip}\n{previous}prepare\n"));
        self.expect("start: ok")?;
        self.expect("prepare: ok")
    }

    pub fn move_branch(mut self) -> Result<()> {
        self.tell("commit\n");
        self.await_move()
    }

    /// The shell's input, for another process to write `commit` to. The locks are held while it stays open.
    pub fn input(&self) -> Result<OwnedFd> {
        let input = self.shell.stdin.as_ref().map(ChildStdin::as_fd).expect("stdin is open until a failure");
        input.try_clone_to_owned().map_err(Error::GitMissing)
    }

    /// Waits for the branch to move. Call it after `commit` has been written to the shell's input.
    pub fn await_move(mut self) -> Result<()> {
        self.expect("commit: ok")
    }

    fn tell(&mut self, commands: &str) {
        if let Some(input) = &mut self.shell.stdin {
            // If git has stopped reading, the next `expect` fails and reports its error.
            let _ = input.write_all(commands.as_bytes());
        }
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.answer() == wanted {
            return Ok(());
        }
        Err(classify_failure("update-ref".to_owned(), self.complaint()))
    }

    /// Reads the shell's next line, which is empty if the shell has exited.
    fn answer(&mut self) -> String {
        let mut line = String::new();
        let _ = self.answers.read_line(&mut line);
        line.trim_end().to_owned()
    }

    fn complaint(&mut self) -> String {
        drop(self.shell.stdin.take());
        let mut text = Vec::new();
        if let Some(mut stderr) = self.shell.stderr.take() {
            let _ = stderr.read_to_end(&mut text);
        }
        String::from_utf8_lossy(&text).trim().to_owned()
    }
}

impl Drop for Locks {
    fn drop(&mut self) {
        // `wait` closes the shell's input first, which makes it release the locks.
        let _ = self.shell.wait();
    }
}
