//! Bubblewrap. The whole machine stays in view, read-only, and the network is shared, so that the user's
//! settings, tools and local services work as they do outside.

use std::collections::BTreeSet;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

use tokio::process::Command;

use crate::preset::State;
use crate::{Host, Preset};

const TEMPORARY: &str = "/tmp";
/// `nobody`. Inside, root would be able to undo the mounts.
const IN_PLACE_OF_ROOT: &str = "65534";

/// Where package managers download to, in the home folder. Each is made if the folder above it is there.
const CACHES: [&str; 13] = [
    ".cache",
    ".npm",
    ".cargo/registry",
    ".cargo/git",
    ".bun/install",
    ".yarn/berry",
    ".local/share/pnpm/store",
    ".local/share/uv/python",
    "go/pkg",
    ".m2/repository",
    ".gradle/caches",
    ".gradle/wrapper",
    ".nuget/packages",
];
const CACHE_FILES: [&str; 3] =
    [".cargo/.package-cache", ".cargo/.package-cache-mutate", ".cargo/.global-cache"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    Hidden,
    Write,
    Read,
}

/// Of two rules, the one for the deeper path holds, and on the same path reading wins over writing.
#[derive(Clone)]
pub struct Sandbox {
    bwrap: PathBuf,
    rules: BTreeSet<(PathBuf, Access)>,
}

impl Sandbox {
    /// One in which nothing of the machine's can be written, or why this machine can have none.
    pub async fn find(host: &Host) -> Result<Self, String> {
        if !cfg!(target_os = "linux") {
            return Err("it needs Linux".to_owned());
        }
        let bwrap = host.locate("bwrap").ok_or("bubblewrap is not installed")?;
        let sandbox = Self { bwrap, rules: BTreeSet::new() };
        let trial = sandbox
            .command(Path::new("/"), [])
            .args(["/bin/sh", "-c", ":"])
            .stdin(Stdio::null())
            .output()
            .await;
        match trial {
            Ok(output) if output.status.success() => Ok(sandbox),
            Ok(output) => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
            Err(error) => Err(format!("bubblewrap can't be started: {error}")),
        }
    }

    pub fn hide(&mut self, folder: &Path) {
        self.add(folder, Access::Hidden);
    }

    pub fn let_read(&mut self, path: &Path) {
        self.add(path, Access::Read);
    }

    pub fn let_write(&mut self, path: &Path) {
        self.add(path, Access::Write);
    }

    /// Makes a path within a writable folder read-only. A link may have been put there from inside, so none
    /// is followed.
    pub fn pin(&mut self, path: &Path) {
        if !path.is_symlink() {
            self.let_read(path);
        }
    }

    /// Makes the folder if nothing is there, since that could not be done from inside.
    pub fn let_keep_state_in(&mut self, path: &Path) {
        let _ = fs::create_dir_all(path);
        self.let_write(path);
    }

    pub fn open_caches(&mut self) {
        let Some(home) = dirs::home_dir() else { return };
        for cache in CACHES.map(|cache| home.join(cache)).into_iter().chain(dirs::cache_dir()) {
            let _ = fs::create_dir(&cache);
            self.let_write(&cache);
        }
        CACHE_FILES.iter().for_each(|file| self.let_write(&home.join(file)));
    }

    pub fn open_state_of(&mut self, preset: &Preset) {
        let Some(home) = dirs::home_dir() else { return };
        let moved = |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        for (index, state) in preset.state.iter().enumerate() {
            let folder = match *state {
                State::File(usual) => {
                    self.let_write(&home.join(usual));
                    continue;
                }
                State::Folder(usual, variable) => moved(variable).unwrap_or_else(|| home.join(usual)),
                State::Within(usual, variable) => moved(variable).map_or_else(
                    || home.join(usual),
                    |it| it.join(usual.rsplit('/').next().unwrap_or(usual)),
                ),
            };
            self.let_keep_state_in(&folder);
            preset.settings.iter().filter(|_| index == 0).for_each(|file| self.pin(&folder.join(file)));
        }
    }

    /// Ready for the program and its arguments. `needed` are paths that must not vanish with the real `/tmp`.
    pub(crate) fn command(&self, cwd: &Path, needed: impl IntoIterator<Item = PathBuf>) -> Command {
        let mut all = self.clone();
        let mentioned = self.rules.iter().map(|(path, _)| path.clone()).chain(needed).chain(dirs::home_dir());
        for path in mentioned.chain(service_sockets()) {
            if let Some(top) = path.ancestors().find(|it| it.parent() == Some(Path::new(TEMPORARY)))
                && self.rules.iter().all(|(other, _)| other != top)
            {
                all.let_read(top);
            }
        }
        // With these, anything could be started outside.
        let session =
            dirs::runtime_dir().into_iter().flat_map(|folder| [folder.join("systemd"), folder.join("bus")]);
        session.for_each(|path| all.hide(&path));

        let mut bwrap = Command::new(&self.bwrap);
        bwrap.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", TEMPORARY]);
        // No `--die-with-parent`: its parent is a thread, which the runtime may retire at any time.
        bwrap.args(["--unshare-pid", "--unshare-ipc", "--new-session", "--setenv", "TMPDIR", TEMPORARY]);
        if rustix::process::geteuid().is_root() {
            bwrap.args([
                "--unshare-user",
                "--uid",
                IN_PLACE_OF_ROOT,
                "--gid",
                IN_PLACE_OF_ROOT,
                "--cap-drop",
                "ALL",
            ]);
        }
        for (path, access) in &all.rules {
            match access {
                Access::Hidden if path.is_dir() => bwrap.arg("--tmpfs").arg(path),
                Access::Hidden => bwrap.args(["--ro-bind", "/dev/null"]).arg(path),
                Access::Write => bwrap.arg("--bind").args([path, path]),
                Access::Read => bwrap.arg("--ro-bind").args([path, path]),
            };
        }
        for (path, _) in all.rules.iter().filter(|(path, access)| *access == Access::Hidden && path.is_dir())
        {
            bwrap.arg("--remount-ro").arg(path);
        }
        bwrap.arg("--chdir").arg(cwd).arg("--");
        bwrap
    }

    /// A path that doesn't exist needs no rule.
    fn add(&mut self, path: &Path, access: Access) {
        self.rules.extend(path.canonicalize().map(|real| (real, access)));
    }
}

/// Those that databases keep in `/tmp`.
fn service_sockets() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(TEMPORARY).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_socket())).map(|entry| entry.path())
}
