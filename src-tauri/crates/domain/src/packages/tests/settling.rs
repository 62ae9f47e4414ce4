use serde_json::Value;

use super::Npm;
use crate::RepoPath;
use crate::packages::Comparison;
use crate::packages::settle::{AfterTakeout, after_takeout};
use crate::test_changes::Blobs;

fn compare(old: &Npm, new: &Npm) -> Comparison {
    let mut blobs = Blobs::default();
    let (old, new) = (old.tree(&mut blobs), new.tree(&mut blobs));
    let Ok(comparison) = Comparison::of(&RepoPath::new("package-lock.json"), &old, &new, &blobs);
    comparison
}

#[test]
fn a_settled_lockfile_needs_a_review_only_for_what_neither_side_explains() {
    // The task adds `mine` and moves `one` in the lockfile alone. The target does the like with `theirs` and `two`.
    let project = |packages: &[&str]| Npm::with(&[&["*top 1.0.0 one two"], packages].concat());
    let base = project(&["one 1.0.0", "two 1.0.0"]);
    let task = project(&["one 1.1.0", "two 1.0.0", "*mine 1.0.0"]);
    let target = project(&["one 1.0.0", "two 1.1.0", "*theirs 1.0.0"]);
    let settled = |one, two, mine| project(&[one, two, mine, "*theirs 1.0.0"]);
    let right = || settled("one 1.1.0", "two 1.1.0", "*mine 1.0.0");
    let cases: [(Npm, &[&str]); 6] = [
        (right(), &[]),
        (settled("one 1.1.0", "two 1.1.0", "*mine 1.0.1"), &["mine 1.0.1 is new"]),
        (settled("one 1.0.0", "two 1.1.0", "*mine 1.0.0"), &["one 1.1.0 is gone"]),
        (settled("one 1.1.0", "two 1.0.0", "*mine 1.0.0"), &["no manifest asks for ~ two 1.1.0 → 1.0.0"]),
        (
            right().setting("mine", "integrity", "other"),
            &["mine 1.0.0 has another hash, source or install script"],
        ),
        (
            right().setting("theirs", "integrity", Value::Null),
            &[
                "theirs 1.0.0 has another hash, source or install script",
                "no manifest asks for ~ theirs 1.0.0",
            ],
        ),
    ];
    for (result, expected) in cases {
        assert_eq!(compare(&target, &result).differences_from(&compare(&base, &task)), expected);
    }
}

#[test]
fn a_rejected_upgrade_that_stays_in_the_lockfile_is_a_difference() {
    let (base, task) = (Npm::with(&["*a 1.0.0"]), Npm::with(&["*a 1.2.0"]));
    let left = Npm { manifest: base.manifest.clone(), lock: task.lock.clone() };
    assert_eq!(
        compare(&base, &left).differences_from(&compare(&base, &task)),
        ["no manifest asks for ~ a 1.0.0 → 1.2.0"]
    );
}

#[test]
fn the_package_manager_runs_only_when_a_rejection_leaves_other_changes() {
    let step = |seen: &[&str], manifest: &[&str]| {
        let left = Npm { manifest: Npm::with(manifest).manifest, lock: Npm::with(seen).lock };
        let mut blobs = Blobs::default();
        let trees = [Npm::with(&[]), Npm::with(seen), left].map(|it| it.tree(&mut blobs));
        let Ok(steps) = after_takeout(trees.each_ref(), &blobs);
        steps.first().map(|step| if matches!(step, AfterTakeout::Revert(_)) { "revert" } else { "relock" })
    };
    assert_eq!(step(&["*a 1.0.0"], &["*a 1.0.0"]), None);
    assert_eq!(step(&["*a 1.0.0"], &[]), Some("revert"));
    assert_eq!(step(&["*a 1.0.0", "*b 1.0.0"], &["*b 1.0.0"]), Some("relock"));
    assert_eq!(step(&["*a 1.0.0", "stray 1.0.0"], &[]), Some("relock"));
}

#[test]
fn an_upgrade_that_came_with_a_package_is_not_lost_to_the_targets_version() {
    let (base, task) = (
        Npm::with(&["*ms 2.0.0"]),
        Npm::with(&["*ms 2.0.0", "*mine 1.0.0 ms"]).setting("ms", "version", "2.1.3"),
    );
    let moved = |packages| Npm::with(packages).setting("ms", "version", "2.1.1");
    let settled = compare(&moved(&["*ms 2.0.0"]), &moved(&["*ms 2.0.0", "*mine 1.0.0 ms"]));
    assert_eq!(settled.differences_from(&compare(&base, &task)), ["ms 2.1.3 is gone"]);
}
