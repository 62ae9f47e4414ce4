//! Keeps git from running a task's files.
//!
//! git starts the commands in its settings at the top of the working tree. In a task's worktree, a filter
//! such as `./scripts/clean` or `python -m tidy` would be the task's own copy, and it would run outside the
//! sandbox. So wherever the files are not the user's, those commands are started in the user's checkout.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

use crate::Result;
use crate::command::{Git, INHERITED_LOCATIONS, records};

/// The commands that git may start while it reads or writes files, or fetches those that a clone lacks.
/// Hooks of either kind (see `no_hooks`) and the file monitor are always off,
/// and merge drivers only ever run in the user's checkout.
const COMMAND_KEYS: &str = concat!(
    r"^(filter\..+\.(clean|smudge|process)",
    r"|core\.(sshcommand|askpass)",
    r"|credential\.(.+\.)?helper",
    r"|lfs\.(customtransfer\..+\.path|extension\..+\.(clean|smudge)))$"
);

/// These filters read the file on disk, so they must run in the worktree. They execute nothing from it.
const STAY_IN_PLACE: [&str; 4] = ["git-lfs ", "git lfs ", "git-annex ", "git annex "];

const CHECKOUT_VARIABLE: &str = "MUSTER_GIT_CHECKOUT";

type Setting = (Vec<u8>, Vec<u8>);

/// Guards the git commands of one working tree. It reads git's settings on first use.
#[derive(Clone, Debug)]
pub(crate) struct Guard {
    checkout: PathBuf,
    overrides: Arc<OnceLock<Vec<Setting>>>,
}

impl Guard {
    pub fn new(checkout: &Path) -> Self {
        Self { checkout: checkout.to_owned(), overrides: Arc::default() }
    }

    /// Builds a command with `git`, and overrides the settings that could run a task's files.
    pub fn around(&self, git: impl Fn() -> Git) -> Git {
        let overrides = match self.overrides.get() {
            Some(overrides) => overrides,
            None => match self.read_overrides(git()) {
                Ok(overrides) => self.overrides.get_or_init(|| overrides),
                Err(error) => return git().failing_with(error),
            },
        };
        let mut git = git().env(CHECKOUT_VARIABLE, &self.checkout);
        // Unlike `-c`, `--config-env` accepts a key that contains `=`.
        for (index, (key, value)) in overrides.iter().enumerate() {
            let variable = format!("MUSTER_GIT_SETTING_{index}");
            let option = [b"--config-env=", &key[..], b"=", variable.as_bytes()].concat();
            git = git.arg(OsStr::from_bytes(&option)).env(&variable, OsStr::from_bytes(value));
        }
        git
    }

    fn read_overrides(&self, git: Git) -> Result<Vec<Setting>> {
        let listing = git.args(["config", "-z", "--get-regexp", COMMAND_KEYS]).ask()?.unwrap_or_default();
        // Credential helpers accumulate instead of overriding, so clear the list and then add each one again.
        let mut overrides = vec![(b"credential.helper".to_vec(), Vec::new())];
        for (key, command) in records(&listing).filter_map(|record| record.split_once_str("\n")) {
            overrides.push((key.to_vec(), self.moved(key, command)));
        }
        Ok(overrides)
    }

    fn moved(&self, key: &[u8], command: &[u8]) -> Vec<u8> {
        let program = command.fields().next().unwrap_or_default();
        let is_relative = program.contains(&b'/') && !program.starts_with(b"/");
        let takes_no_shell = key.starts_with(b"lfs.") || key == b"core.askpass";
        if program.is_empty() || stays_in_place(command) {
            command.to_vec()
        } else if key.starts_with(b"credential.") {
            // Any other helper is a full path, or the name of an installed one.
            match command.strip_prefix(b"!") {
                Some(command) => [b"!", &in_checkout(command)[..]].concat(),
                None => command.to_vec(),
            }
        } else if takes_no_shell && is_relative {
            [self.checkout.as_os_str().as_bytes(), b"/", command].concat()
        } else if takes_no_shell {
            command.to_vec()
        } else if key.ends_with(b".clean") && command.contains_str("%f") {
            in_checkout(&reading_the_right_file(command))
        } else {
            in_checkout(command)
        }
    }
}

fn stays_in_place(command: &[u8]) -> bool {
    let words = command.fields().skip_while(|word| *word == b"env" || word.contains(&b'='));
    let command = bstr::join(" ", words).replace("\"", "").replace("'", "");
    let program = command.fields().next().unwrap_or_default();
    let folder = program.rfind_byte(b'/').filter(|_| program.starts_with(b"/")).map_or(0, |slash| slash + 1);
    let is_one_command = command.find_byteset(b";&|`$<>").is_none();
    is_one_command && STAY_IN_PLACE.iter().any(|name| command[folder..].starts_with_str(name))
}

/// Makes `command` run in the user's checkout. Unsetting git's locations makes any git inside it use the checkout too.
fn in_checkout(command: &[u8]) -> Vec<u8> {
    let locations = INHERITED_LOCATIONS.join(" ");
    let moving = format!(r#"worktree=$PWD; cd "${CHECKOUT_VARIABLE}" || exit; unset {locations}; "#);
    [moving.as_bytes(), command].concat()
}

/// Wraps a clean filter that uses `%f`. A filter should read its input and treat `%f` only as a name (some use it as a
/// salt). One that leaves its input unread has opened the checkout's file instead, so it is rerun with the full path.
fn reading_the_right_file(command: &[u8]) -> Vec<u8> {
    let parts = command.split_str("%%").map(|part| part.replace("%f", r#""$worktree"/%f"#));
    let define = |name: &str, body: &[u8]| [name.as_bytes(), b"() (", body, b"\n)\n"].concat();
    let script = r#"
        scratch=$(mktemp -d) || exit
        trap 'rm -rf "$scratch"' EXIT
        cat > "$scratch/input" || exit
        cat "$scratch/input" | {
            as_written > "$scratch/output"
            status=$?
            if [ -s "$scratch/input" ] && cmp -s - "$scratch/input"; then
                with_full_path < "$scratch/input"
            else
                cat "$scratch/output" && exit $status
            fi
        }"#;
    [define("as_written", command), define("with_full_path", &bstr::join("%%", parts)), script.into()]
        .concat()
}
