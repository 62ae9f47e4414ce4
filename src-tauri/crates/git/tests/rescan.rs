//! Following a few edits gives the tree that a look at every file gives.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use muster_domain::RepoPath;
use muster_git::Repository;

/// The first three are tracked, and the repository ignores `*.log` although it tracks one.
const PATHS: [&str; 7] = ["a.txt", "src/b.txt", "kept.log", "new.txt", "src/new.txt", "new.log", "src/*"];
const STEPS: usize = 80;

fn write(root: &Path, path: &str, text: &str) {
    fs::create_dir_all(root.join("src")).unwrap();
    fs::write(root.join(path), text).unwrap();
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

#[test]
fn a_rescan_finds_what_a_snapshot_finds() {
    let folder = tempfile::tempdir().unwrap();
    let (checkout, root) = (folder.path().join("checkout"), folder.path().join("task"));
    for path in &PATHS[..3] {
        write(&checkout, path, "-\n");
    }
    write(&checkout, ".gitignore", "*.log\n");
    let repository = Repository::create_sample(&checkout, "Test", "test@example.com", "Start").unwrap();
    let tip = repository.tip("main").unwrap();
    let worktree = repository.add_worktree(&root, "task", &tip, &tip).unwrap();

    let mut random = fastrand::Rng::with_seed(1);
    let mut last = worktree.begin_scans(&worktree.snapshot(&[]).unwrap()).unwrap();
    let mut followed = 0;
    for step in 0..STEPS {
        let touched = RepoPath::new(make_some_edit(&root, &mut random));
        let snapshot = worktree.snapshot(&[]).unwrap();
        last = match worktree.rescan(last, std::slice::from_ref(&touched), &[]).unwrap() {
            Some(scan) => {
                assert_eq!(scan.tree, snapshot.tree, "step {step}, after {touched}");
                followed += 1;
                scan
            }
            None => worktree.begin_scans(&snapshot).unwrap(),
        };
    }
    assert!(followed > STEPS / 2, "only {followed} steps were followed");
}
