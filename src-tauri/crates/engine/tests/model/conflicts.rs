//! Seeded updates with conflicts of every kind, then resolutions, undo, redo and restarts. After every step the
//! open conflicts are exactly those that nobody has resolved, and none of them lets the task be approved. In the
//! end the target has the chosen side of each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use fastrand::Rng;
use muster_api::{MergeOptions, TaskCommand, Verdict};
use muster_domain::Explain;
use muster_domain::conflict::{ConflictKind as Kind, Resolution};
use muster_engine::Caller::Person;
use muster_engine::review::conflict_view;
use muster_engine::startup;

use crate::bench::{Bench, git};

/// Paths with their contents. `-> TARGET` is a symlink, `#!…` is executable, and `@DIGIT` is a submodule.
type Files = &'static [(&'static str, &'static str)];

struct Case {
    kind: Kind,
    /// Those that conflict.
    paths: &'static [&'static str],
    base: Files,
    mine: Files,
    target: Files,
    /// What taking both gives, where that is possible.
    both: Option<Files>,
}

const fn case(kind: Kind, paths: &'static [&'static str], [base, mine, target]: [Files; 3]) -> Case {
    Case { kind, paths, base, mine, target, both: None }
}

const CASES: [Case; 12] = [
    Case {
        both: Some(&[("text", "mine\ntarget\n")]),
        ..case(
            Kind::Content,
            &["text"],
            [&[("text", "base\n")], &[("text", "mine\n")], &[("text", "target\n")]],
        )
    },
    Case {
        both: Some(&[("added", "one\ntwo\n")]),
        ..case(Kind::AddAdd, &["added"], [&[], &[("added", "one\n")], &[("added", "two\n")]])
    },
    case(Kind::DeletedByTask, &["dropped"], [&[("dropped", "old\n")], &[], &[("dropped", "newer\n")]]),
    case(Kind::DeletedByTarget, &["gone"], [&[("gone", "former\n")], &[("gone", "later\n")], &[]]),
    case(Kind::Binary, &["image"], [&[("image", "\0a")], &[("image", "\0b")], &[("image", "\0c")]]),
    case(
        Kind::Rename,
        &["left", "name", "right"],
        [&[("name", "renamed\n")], &[("left", "renamed\n")], &[("right", "renamed\n")]],
    ),
    case(Kind::Rename, &["moved"], [&[("unmoved", "moving\n")], &[("moved", "moving\n")], &[]]),
    case(Kind::FileDirectory, &["place"], [&[], &[("place", "a file\n")], &[("place/in", "inside\n")]]),
    case(Kind::Mode, &["run"], [&[], &[("run", "#!run\n")], &[("run", "run\n")]]),
    case(Kind::Symlink, &["link"], [&[("link", "-> a")], &[("link", "-> b")], &[("link", "-> c")]]),
    case(Kind::Symlink, &["type"], [&[("type", "plain\n")], &[("type", "-> d")], &[("type", "edited\n")]]),
    case(Kind::Submodule, &["lib"], [&[("lib", "@1")], &[("lib", "@2")], &[("lib", "@3")]]),
];

/// The resolution of each case that has one, by its first path.
type Choices = BTreeMap<&'static str, Resolution>;

#[tokio::test(flavor = "multi_thread")]
async fn no_conflict_is_lost_or_merged_unresolved() {
    let mut reached = BTreeSet::new();
    for seed in crate::seeds() {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let cases: Vec<_> = CASES.iter().filter(|_| rng.u32(0..3) > 0).collect();
        reached.extend(cases.iter().map(|case| case.paths));
        let mut bench = conflicted(&cases).await;
        let choices = resolve_all(&mut bench, &cases, &mut rng).await;
        merge_and_compare(&bench, &cases, &choices).await;
        startup::close(&bench.engine).await;
    }
    assert_eq!(reached.len(), CASES.len(), "the sequences must reach every kind");
}

async fn conflicted(cases: &[&Case]) -> Bench {
    let bench = Bench::new(&[("README", "Read me\n".to_owned())]).await;
    let commit = |folder: &Path, change: fn(&Case) -> (Files, Files)| {
        for (old, new) in cases.iter().map(|case| change(case)) {
            for (path, _) in old {
                git(folder, &["rm", "--quiet", "--force", path]).unwrap();
            }
            new.iter().for_each(|(path, content)| add(folder, path, content));
        }
        git(folder, &["commit", "--allow-empty", "--message=Change"]).unwrap();
    };
    commit(&bench.checkout, |case| (&[], case.base));
    bench.act(TaskCommand::Update).await.unwrap();
    commit(&bench.worktree, |case| (case.base, case.mine));
    fs::write(bench.worktree.join("README"), "So that there is always something to merge\n").unwrap();
    commit(&bench.checkout, |case| (case.base, case.target));
    bench.act(TaskCommand::Update).await.unwrap();
    bench.act(TaskCommand::Complete).await.unwrap();
    bench
}

fn add(folder: &Path, path: &str, content: &str) {
    let file = folder.join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    if let Some(digit) = content.strip_prefix('@') {
        fs::create_dir_all(file).unwrap();
        let entry = format!("160000,{},{path}", digit.repeat(40));
        git(folder, &["update-index", "--add", "--cacheinfo", &entry]).unwrap();
        return;
    }
    if let Some(target) = content.strip_prefix("-> ") {
        symlink(target, file).unwrap();
    } else if let Some(script) = content.strip_prefix("#!") {
        fs::write(&file, script).unwrap();
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    } else {
        fs::write(file, content).unwrap();
    }
    git(folder, &["add", path]).unwrap();
}

async fn resolve_all(bench: &mut Bench, cases: &[&Case], rng: &mut Rng) -> Choices {
    let (mut done, mut undone) = (Vec::<(&'static str, Resolution)>::new(), Vec::new());
    loop {
        let choices = Choices::from_iter(done.iter().copied());
        let open: Vec<_> =
            cases.iter().copied().filter(|case| !choices.contains_key(case.paths[0])).collect();
        check_open(bench, &open).await;
        let Some(case) = rng.choice(open) else { return choices };
        match rng.u32(0..10) {
            0 | 1 if !done.is_empty() => {
                bench.act(TaskCommand::Undo).await.unwrap();
                undone.extend(done.pop());
            }
            2 | 3 if !undone.is_empty() => {
                bench.act(TaskCommand::Redo).await.unwrap();
                done.extend(undone.pop());
            }
            4 => bench.restart().await,
            _ => {
                let resolution =
                    rng.choice([Resolution::Mine, Resolution::Target, Resolution::Both]).unwrap();
                let path = rng.choice(case.paths).unwrap().to_string();
                let outcome = bench.act(TaskCommand::ResolveConflict { path, resolution }).await;
                if resolution == Resolution::Both && case.both.is_none() {
                    assert_eq!(outcome.unwrap_err().code(), "invalid_input");
                } else {
                    outcome.unwrap();
                    done.push((case.paths[0], resolution));
                    undone.clear();
                }
            }
        }
    }
}

async fn check_open(bench: &Bench, open: &[&Case]) {
    let expected = open.iter().flat_map(|case| case.paths.iter().map(|path| (path.to_string(), case.kind)));
    let listed = conflict_view::list(&bench.engine, &Person, &bench.task).await.unwrap();
    let listed = BTreeSet::from_iter(listed.into_iter().map(|conflict| (conflict.path, conflict.kind)));
    assert_eq!(listed, BTreeSet::from_iter(expected));
    if !open.is_empty() {
        bench.diff_for(&Person).await;
        let refusal = bench.act(TaskCommand::Approve(Verdict::default())).await.unwrap_err();
        assert!(["open_conflicts", "conflict_markers"].contains(&refusal.code()), "{refusal}");
    }
}

async fn merge_and_compare(bench: &Bench, cases: &[&Case], choices: &Choices) {
    bench.diff_for(&Person).await;
    bench.act(TaskCommand::Approve(Verdict::default())).await.unwrap();
    bench.act(TaskCommand::Merge(MergeOptions::default())).await.unwrap();

    let chosen = cases.iter().flat_map(|case| match choices[case.paths[0]] {
        Resolution::Mine => case.mine,
        Resolution::Target => case.target,
        _ => case.both.unwrap(),
    });
    let expected = BTreeMap::from_iter(chosen.map(|(path, content)| (path.to_string(), content.to_string())));
    let listing = git(&bench.checkout, &["ls-tree", "-r", "main"]).unwrap();
    let merged = listing.lines().filter(|line| !line.ends_with("README")).map(|line| {
        let [mode, _, object, path] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let blob = || git(&bench.checkout, &["cat-file", "blob", object]).unwrap();
        let content = match mode {
            "160000" => format!("@{}", &object[..1]),
            "120000" => format!("-> {}", blob()),
            "100755" => format!("#!{}", blob()),
            _ => blob(),
        };
        (path.to_owned(), content)
    });
    assert_eq!(BTreeMap::from_iter(merged), expected, "after {choices:?}");
}
