//! Finds, among untracked files, those that a tool is known to have made and can make again.
//!
//! A folder's name proves nothing. The proof is the record that the tool itself left there. A folder of installed
//! packages is deleted or kept as a whole, since half of one would break the next install.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

/// How a `CACHEDIR.TAG` begins: <https://bford.info/cachedir/>.
const CACHE_SIGNATURE: &[u8] = b"Signature: 8a477f597d28d172789f06886806bc55";
/// What Cargo writes in its target folder. People and other tools put files beside these.
const CARGO_OUTPUT: [&str; 8] = [
    "debug",
    "release",
    "doc",
    "tmp",
    "CACHEDIR.TAG",
    ".rustc_info.json",
    ".rustdoc_fingerprint.json",
    ".future-incompat-report.json",
];
/// npm, pnpm and Yarn write one of these in `node_modules` as an install ends.
const INSTALL_RECORDS: [&str; 4] =
    [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];
/// Where bundlers and test runners keep their caches in `node_modules`.
const NODE_CACHES: [&str; 3] = [".cache", ".vite", ".vite-temp"];
/// Name prefixes of the files that a new virtual environment has and that no package lists.
const VENV_FILES: [&str; 8] = [
    "pyvenv.cfg",
    ".gitignore",
    "CACHEDIR.TAG",
    ".lock",
    "_virtualenv.",
    "activate",
    "Activate.ps1",
    "deactivate",
];
/// The activation scripts are written together, within this time.
const MOMENT: Duration = Duration::from_secs(1);

pub(super) struct Search<'a> {
    /// Tracked files and their folders, which are never build output.
    pub tracked: &'a HashSet<PathBuf>,
    /// Folders that were cloned from the user's checkout, each with its original.
    pub seeded: &'a HashMap<PathBuf, PathBuf>,
}

impl Search<'_> {
    /// The files and folders within `root` that are safe to delete.
    pub fn within(&self, root: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        self.visit(root, None, &mut found);
        found
    }

    /// `install` is the record of the nearest install, which in a workspace is above the package.
    fn visit(&self, folder: &Path, install: Option<&Metadata>, found: &mut Vec<PathBuf>) {
        let records = INSTALL_RECORDS.map(|name| folder.join("node_modules").join(name).symlink_metadata());
        let own_install = records.into_iter().flatten().max_by_key(|record| record.modified().ok());
        let install = own_install.as_ref().or(install);
        let is_cargo_target = is_cargo_target(folder);
        for (path, file) in children(folder).unwrap_or_default() {
            let is_output = || {
                (is_cargo_target && is_cargo_output(&path, &file))
                    || is_bytecode(&path)
                    || (file.is_dir() && self.is_rebuildable_folder(&path, install))
            };
            if !self.tracked.contains(&path) && is_output() {
                found.push(path);
            } else if file.is_dir() && !is_repository(&path) && !is_installed_packages(&path) {
                self.visit(&path, install, found);
            }
        }
    }

    fn is_rebuildable_folder(&self, folder: &Path, install: Option<&Metadata>) -> bool {
        if self.seeded.get(folder).is_some_and(|original| is_unchanged_clone(folder, original)) {
            true
        } else if folder.join("pyvenv.cfg").is_file() {
            is_untouched_venv(folder)
        } else if folder.ends_with("node_modules") {
            let is_cache = |path: &Path| NODE_CACHES.iter().any(|name| path.starts_with(folder.join(name)));
            install.is_some_and(|record| {
                all_files(folder, &|path, file| is_cache(path) || is_bytecode(path) || predates(file, record))
            })
        } else {
            let is_next_build = folder.ends_with(".next") && folder.join("build-manifest.json").is_file();
            let is_cache = is_next_build || (has_cache_tag(folder) && !is_cargo_target(folder));
            is_cache && all_files(folder, &|_, _| true)
        }
    }
}

fn is_installed_packages(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.join("pyvenv.cfg").is_file()
}

pub(super) fn is_cargo_target(folder: &Path) -> bool {
    (folder.ends_with("target") || folder.join(".rustc_info.json").is_file()) && has_cache_tag(folder)
}

fn is_cargo_output(path: &Path, file: &Metadata) -> bool {
    let is_cargos =
        CARGO_OUTPUT.iter().any(|name| path.ends_with(name)) || path.join(".fingerprint").is_dir();
    is_cargos && (!file.is_dir() || all_files(path, &|_, _| true))
}

fn has_cache_tag(folder: &Path) -> bool {
    let tag = folder.join("CACHEDIR.TAG");
    let mut start = [0; CACHE_SIGNATURE.len()];
    tag.is_file()
        && File::open(tag).and_then(|mut it| it.read_exact(&mut start)).is_ok()
        && start == CACHE_SIGNATURE
}

fn is_bytecode(path: &Path) -> bool {
    path.extension() == Some(OsStr::new("pyc")) && path.parent().is_some_and(|it| it.ends_with("__pycache__"))
}

/// A clone keeps each file's size and time.
fn is_unchanged_clone(folder: &Path, original: &Path) -> bool {
    all_files(folder, &|path, file| {
        let twin =
            path.strip_prefix(folder).ok().and_then(|rest| original.join(rest).symlink_metadata().ok());
        twin.is_some_and(|twin| twin.len() == file.len() && twin.modified().ok() == file.modified().ok())
    })
}

/// Whether each file is the environment's own, or is listed by an installed package and no newer than the list.
fn is_untouched_venv(venv: &Path) -> bool {
    let listed = installed_python_files(venv);
    let made = venv.join("bin/activate.fish").metadata().and_then(|it| it.modified()).ok();
    all_files(venv, &|path, file| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_own = VENV_FILES.iter().any(|start| name.starts_with(start)) || name == "pydoc.bat";
        let is_as_made = made.zip(file.modified().ok()).is_some_and(|(made, time)| time <= made + MOMENT);
        file.is_symlink()
            || is_bytecode(path)
            || (is_own && (is_as_made || file.len() == 0))
            || listed.get(path).is_some_and(|record| predates(file, record))
    })
}

/// Each file that a package's `RECORD` names, with that record. Its lines are `PATH,HASH,SIZE`.
fn installed_python_files(venv: &Path) -> HashMap<PathBuf, Metadata> {
    let mut listed = HashMap::new();
    for (version, _) in children(&venv.join("lib")).unwrap_or_default() {
        let packages = version.join("site-packages");
        for (package, _) in children(&packages).unwrap_or_default() {
            let path = package.join("RECORD");
            let Some(record) = path.symlink_metadata().ok().filter(Metadata::is_file) else { continue };
            for line in fs::read_to_string(path).unwrap_or_default().lines() {
                let name = line.rsplitn(3, ',').last().unwrap_or_default().trim_matches('"');
                listed.insert(joined(&packages, Path::new(name)), record.clone());
            }
        }
    }
    listed
}

/// `folder.join(relative)`, with each `..` worked out.
fn joined(folder: &Path, relative: &Path) -> PathBuf {
    let mut path = folder.to_owned();
    for part in relative.components() {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
    }
    path
}

/// Whether `file` is no newer than `record`. The ctime also catches an old file that was moved in later. It is ignored
/// for hard-linked files, because each new link updates it, and pnpm and uv link their files from a store.
fn predates(file: &Metadata, record: &Metadata) -> bool {
    let changed = |it: &Metadata| (it.ctime(), it.ctime_nsec());
    file.modified().ok() <= record.modified().ok() && (changed(file) <= changed(record) || file.nlink() > 1)
}

/// Whether every file passes `test`. False if the folder holds a repository or can't be read. Follows no link.
fn all_files(folder: &Path, test: &dyn Fn(&Path, &Metadata) -> bool) -> bool {
    let passes = |(path, file): &(PathBuf, Metadata)| {
        if file.is_dir() { all_files(path, test) } else { test(path, file) }
    };
    !is_repository(folder) && children(folder).is_some_and(|children| children.iter().all(passes))
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists() || (folder.join("HEAD").is_file() && folder.join("objects").is_dir())
}

pub(super) fn children(folder: &Path) -> Option<Vec<(PathBuf, Metadata)>> {
    let child = |entry: std::io::Result<fs::DirEntry>| {
        let entry = entry.ok()?;
        Some((entry.path(), entry.metadata().ok()?))
    };
    fs::read_dir(folder).ok()?.map(child).collect()
}
