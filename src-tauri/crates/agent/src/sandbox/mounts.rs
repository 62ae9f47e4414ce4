//! The file system that a sandbox sees, as a table, and as bubblewrap's arguments.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

/// The most symlinks that Linux follows in one path.
const MOST_LINKS: u32 = 40;

/// What is at a path inside the sandbox. A variant's field is the outside path that it comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Mount {
    Read(PathBuf),
    Write(PathBuf),
    /// A writable folder of Muster's own. An earlier sandbox may have left anything in it.
    Diverted(PathBuf),
    Scratch,
    /// A read-only folder with nothing in it.
    Empty,
    /// Like `Empty`, but only where something would be seen otherwise.
    Hidden,
    Link(PathBuf),
}

/// The mounts, keyed by real path, so that a folder sorts before everything in it.
#[derive(Clone, Default)]
pub(super) struct Mounts(BTreeMap<PathBuf, Mount>);

impl Mounts {
    pub fn put(&mut self, real: PathBuf, mount: Mount) {
        self.0.insert(real, mount);
    }

    pub fn put_unless_taken(&mut self, real: PathBuf, mount: Mount) {
        self.0.entry(real).or_insert(mount);
    }

    /// Resolves `path`, which need not exist. Each symlink on the way is recreated inside the sandbox.
    pub fn follow(&mut self, path: &Path) -> PathBuf {
        self.follow_from(PathBuf::from("/"), path, &mut { MOST_LINKS })
    }

    fn follow_from(&mut self, mut real: PathBuf, path: &Path, links_left: &mut u32) -> PathBuf {
        for part in path.components() {
            if part == Component::ParentDir {
                real.pop();
                continue;
            }
            let next = real.join(part);
            real = match fs::read_link(&next) {
                Ok(target) if *links_left > 0 => {
                    *links_left -= 1;
                    self.put_unless_taken(next, Mount::Link(target.clone()));
                    self.follow_from(real, &target, links_left)
                }
                _ => next,
            };
        }
        real
    }

    /// The paths that are shown as they are outside, without those that lie within another.
    pub fn shown(&self) -> impl Iterator<Item = &Path> {
        let is_shown = |path: &Path, mount: &Mount| matches!(mount, Mount::Read(source) if source == path);
        let outermost = self.0.iter().filter(move |(path, mount)| {
            is_shown(path, mount) && !self.around(path).is_some_and(|(outer, mount)| is_shown(outer, mount))
        });
        outermost.map(|(path, _)| path.as_path())
    }

    /// Bubblewrap's arguments. This also creates the mount points that bubblewrap can't create safely.
    pub fn arguments(&self) -> Vec<OsString> {
        let mut arguments = Vec::new();
        let mut emptied = Vec::new();
        let mut add = |words: &[&OsStr]| arguments.extend(words.iter().map(|word| word.to_os_string()));
        for (path, mount) in self.0.iter().filter(|(path, mount)| self.prepare(path, mount)) {
            let at = path.as_os_str();
            match mount {
                Mount::Read(source) => add(&["--ro-bind".as_ref(), source.as_ref(), at]),
                Mount::Write(source) | Mount::Diverted(source) => {
                    add(&["--bind".as_ref(), source.as_ref(), at]);
                }
                Mount::Link(target) => add(&["--symlink".as_ref(), target.as_ref(), at]),
                Mount::Scratch => add(&["--tmpfs".as_ref(), at]),
                Mount::Hidden if !path.is_dir() => add(&["--ro-bind".as_ref(), "/dev/null".as_ref(), at]),
                Mount::Empty | Mount::Hidden => {
                    add(&["--tmpfs".as_ref(), at]);
                    emptied.push(at);
                }
            }
        }
        // These come last, because mount points within the folders must be created first.
        for folder in emptied {
            add(&["--remount-ro".as_ref(), folder]);
        }
        arguments
    }

    /// The nearest mount that holds `path`.
    fn around<'a>(&self, path: &'a Path) -> Option<(&'a Path, &Mount)> {
        let mut outer = path.ancestors().skip(1).filter_map(|outer| Some((outer, self.0.get(outer)?)));
        outer.find(|(_, mount)| !matches!(mount, Mount::Link(_)))
    }

    /// Readies the place of `mount`, and says whether bubblewrap still has to mount it.
    fn prepare(&self, path: &Path, mount: &Mount) -> bool {
        let Some((outer, around)) = self.around(path) else { return *mount != Mount::Hidden };
        let inner = path.strip_prefix(outer).expect("it is an ancestor");
        match (around, mount) {
            (Mount::Read(_) | Mount::Write(_), Mount::Link(_)) => false,
            (Mount::Read(folder), Mount::Read(source)) if folder.join(inner) == *source => false,
            // Such as pnpm's store, which lies within a folder on the PATH.
            (Mount::Read(folder), Mount::Diverted(_)) => {
                folder.join(inner).exists() || fs::create_dir(folder.join(inner)).is_ok()
            }
            (Mount::Read(folder) | Mount::Write(folder), _) => folder.join(inner).exists(),
            (_, Mount::Hidden) => false,
            (Mount::Diverted(folder), _) => {
                if let Err(error) = make_mount_point(folder, inner, mount) {
                    tracing::warn!(%error, path = %path.display(), "could not make a mount point");
                }
                !matches!(mount, Mount::Link(_))
            }
            _ => true,
        }
    }
}

/// Creates a mount point, replacing whatever is in the way. A symlink there would redirect the mount.
fn make_mount_point(folder: &Path, inner: &Path, mount: &Mount) -> io::Result<()> {
    let point = folder.join(inner);
    let mut on_the_way = folder.to_owned();
    for part in inner.parent().into_iter().flatten() {
        on_the_way.push(part);
        make_folder(&on_the_way)?;
    }
    match mount {
        Mount::Link(target) if fs::read_link(&point).is_ok_and(|it| it == *target) => Ok(()),
        Mount::Link(target) => remove(&point).and_then(|()| std::os::unix::fs::symlink(target, &point)),
        Mount::Read(source) | Mount::Write(source) | Mount::Diverted(source) if !source.is_dir() => {
            if point.symlink_metadata().is_ok_and(|it| it.is_file()) {
                return Ok(());
            }
            remove(&point).and_then(|()| File::create_new(&point).map(drop))
        }
        _ => make_folder(&point),
    }
}

fn make_folder(path: &Path) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        return Ok(());
    }
    remove(path).and_then(|()| fs::create_dir(path))
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(it) if it.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_link_left_in_a_cache_cannot_lead_a_mount_elsewhere() {
        let scratch = tempfile::tempdir().unwrap();
        let [cache, outside, tool] = ["cache", "outside", "tool"].map(|name| scratch.path().join(name));
        for folder in [&cache, &outside, &tool] {
            fs::create_dir(folder).unwrap();
        }
        symlink(&outside, cache.join("tools")).unwrap();

        let mut mounts = Mounts::default();
        mounts.put("/home/.cache".into(), Mount::Diverted(cache.clone()));
        mounts.put("/home/.cache/tools/bin".into(), Mount::Read(tool));
        mounts.arguments();
        assert!(!cache.join("tools").is_symlink() && cache.join("tools/bin").is_dir());
        assert!(!outside.join("bin").exists());
    }
}
