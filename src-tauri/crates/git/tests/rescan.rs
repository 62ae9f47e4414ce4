//! Following a few edits gives the tree that a look at every file gives.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use muster_domain::RepoPath;
use muster_git::{Repository, Worktree};

/// The first three are tracked, and the repository ignores `*.log` although it tracks one. git sorts `src.txt` before
/// the folder `src`, and `src0` after it.
const PATHS: [&str; 9] =
    ["a.txt", "src/b.txt", "kept.log", "new.txt", "src/new.txt", "new.log", "src/*", "src.txt", "src0"];
const STEPS: usize = 80;

fn write(root: &Path, path: &str, text: &str) {
    let file = root.join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

/// Returns the path that a watcher would report.
fn make_some_edit(root: &Path, random: &mut fastrand::Rng) -> &'static str {
    let path = PATHS[random.usize(..PATHS.len())];
    let file = root.join(path);
    match random.u8(..12) {
        0 | 1 => drop(fs::remove_file(file)),
        2 if !file.is_symlink() => drop(fs::set_permissions(file, PermissionsExt::from_mode(0o755))),
        3 => drop(fs::remove_file(&file).and_then(|()| symlink("nowhere", file))),
        4 => {
            let _ = fs::remove_dir_all(root.join("src"));
            return "src";
        }
        // The texts have one length and are written within a second, so neither size nor time tells them apart.
        _ => {
            if file.is_symlink() {
                fs::remove_file(file).unwrap();
            }
            write(root, path, &format!("{}\n", random.digit(10)));
        }
    }
    path
}

/// A task's worktree, in a repository that has these files.
fn worktree_with(folder: &Path, files: &[(&str, &str)]) -> Worktree {
    let checkout = folder.join("checkout");
    for (path, text) in files {
        write(&checkout, path, text);
    }
    let repository = Repository::create_sample(&checkout, "Test", "test@example.com", "Start").unwrap();
    let tip = repository.tip("main").unwrap();
    repository.add_worktree(&folder.join("task"), "task", &tip, &tip).unwrap()
}

fn assert_followed(worktree: &Worktree, touched: &[&str], edit: impl FnOnce(&Path)) {
    let last = worktree.snapshot(&[]).unwrap().as_scan().unwrap();
    let before = last.tree.clone();
    edit(worktree.path());
    let touched = Vec::from_iter(touched.iter().copied().map(RepoPath::new));
    let scan = worktree.rescan(last, &touched, &[]).unwrap().unwrap();
    assert_ne!(scan.tree, before);
    assert_eq!(scan.tree, worktree.snapshot(&[]).unwrap().tree);
}

#[test]
fn many_files_are_followed_at_once_with_their_line_endings_as_git_stores_them() {
    let folder = tempfile::tempdir().unwrap();
    let paths = Vec::from_iter((0..250).map(|number| format!("{}/deep/{number}.txt", number % 7)));
    // git leaves the line endings of a file alone if it was committed with CRLF.
    let files = paths.iter().zip(["old\n", "old\r\n"].iter().cycle()).map(|(path, text)| (&path[..], *text));
    let worktree = worktree_with(folder.path(), &Vec::from_iter(files));
    write(worktree.path(), ".gitattributes", "/[0-3]/** text=auto\n");

    let paths = Vec::from_iter(paths.iter().map(String::as_str));
    assert_followed(&worktree, &paths, |root| {
        paths.iter().for_each(|path| write(root, path, &format!("{path}\r\n")));
    });
}

#[test]
fn a_file_may_take_the_place_of_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let worktree = worktree_with(folder.path(), &[("a/b/c", "1"), ("a/d", "2")]);
    assert_followed(&worktree, &["a/b"], |root| {
        fs::remove_dir_all(root.join("a/b")).unwrap();
        write(root, "a/b", "3");
    });
    assert_followed(&worktree, &["a"], |root| fs::remove_dir_all(root.join("a")).unwrap());
}

#[test]
fn what_only_the_whole_index_can_tell_is_left_to_a_snapshot() {
    for command in [["sparse-checkout", "set", "in"], ["config", "core.ignoreCase", "true"]] {
        let folder = tempfile::tempdir().unwrap();
        let worktree = worktree_with(folder.path(), &[("in/a", "1"), ("out/.gitignore", ".env\n")]);
        assert!(Command::new("git").args(command).current_dir(worktree.path()).status().unwrap().success());
        let last = worktree.snapshot(&[]).unwrap().as_scan();
        write(worktree.path(), "in/A", "2");
        let scan = last.and_then(|last| worktree.rescan(last, &[RepoPath::new("in/A")], &[]).unwrap());
        assert!(scan.is_none(), "{command:?}");
    }
}

#[test]
fn a_rescan_finds_what_a_snapshot_finds() {
    let folder = tempfile::tempdir().unwrap();
    let files = [(PATHS[0], "-\n"), (PATHS[1], "-\n"), (PATHS[2], "-\n"), (".gitignore", "*.log\n")];
    let worktree = worktree_with(folder.path(), &files);

    let mut random = fastrand::Rng::with_seed(1);
    let mut last = worktree.snapshot(&[]).unwrap().as_scan().unwrap();
    let mut followed = 0;
    for step in 0..STEPS {
        let touched = RepoPath::new(make_some_edit(worktree.path(), &mut random));
        let snapshot = worktree.snapshot(&[]).unwrap();
        last = match worktree.rescan(last, std::slice::from_ref(&touched), &[]).unwrap() {
            Some(scan) => {
                assert_eq!(scan.tree, snapshot.tree, "step {step}, after {touched}");
                followed += 1;
                scan
            }
            None => snapshot.as_scan().unwrap(),
        };
    }
    assert!(followed > STEPS / 2, "only {followed} steps were followed");
}
