//! Comparing two versions' lines foresees the conflicts that git's merge finds.

use std::fs;

use muster_domain::edit::Mode;
use muster_domain::overlap::Replacements;
use muster_domain::takeout::TreeEdit;
use muster_domain::text::Text;
use muster_domain::{Contents, RepoPath};
use muster_git::{Merge, Repository};

const LINES: usize = 12;
const FILES: usize = 300;

/// The base with up to two edits. They are drawn from few, so that two versions often share one.
fn edited(base: &[String], random: &mut fastrand::Rng) -> String {
    let mut lines = base.to_vec();
    for _ in 0..2 {
        let at = random.usize(..LINES);
        lines[at] = match random.u8(..3) {
            0 => String::new(),
            1 => format!("changed {at}\n"),
            _ => format!("before {at}\n{}", base[at]),
        };
    }
    lines.concat()
}

#[test]
fn lines_conflict_just_where_a_merge_does() {
    let folder = tempfile::tempdir().unwrap();
    let lines = Vec::from_iter((0..LINES).map(|line| format!("line {line}\n")));
    let base = lines.concat();
    let names = Vec::from_iter((0..FILES).map(|file| format!("{file:03}")));
    for name in &names {
        fs::write(folder.path().join(name), &base).unwrap();
    }
    let repository = Repository::create_sample(folder.path(), "Test", "test@example.com", "Start").unwrap();
    let (tip, objects) = (repository.tip("main").unwrap(), repository.objects().unwrap());

    let mut random = fastrand::Rng::with_seed(1);
    let sides = [(); 2].map(|()| Vec::from_iter(names.iter().map(|_| edited(&lines, &mut random))));
    let [ours, theirs] = sides.each_ref().map(|texts| {
        let write = |(name, text): (&String, &String)| {
            TreeEdit::Write(RepoPath::new(name.as_str()), Mode::File, text.clone().into())
        };
        repository.edit_tree(&tip, names.iter().zip(texts).map(write).collect()).unwrap()
    });
    let Merge::Conflicts(found) = repository.merge_trees(&tip, &ours, &theirs).unwrap() else {
        panic!("no file conflicts");
    };

    let replacements = |text: &String| {
        let edits = objects.line_edits(base.as_bytes(), text.as_bytes()).unwrap();
        Replacements::new(&edits, &Text::new(text.as_bytes()))
    };
    let foreseen = (0..FILES)
        .filter(|&file| replacements(&sides[0][file]).conflict_with(&replacements(&sides[1][file])));
    assert_eq!(Vec::from_iter(foreseen.map(|file| RepoPath::new(names[file].as_str()))), found);
    assert!(found.len() < FILES);
}
