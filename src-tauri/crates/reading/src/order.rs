//! The order in which to read a diff's files: definitions before their uses, and each test after what it tests.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bstr::ByteSlice;
use muster_domain::RepoPath;
use muster_domain::audit::is_test;
use muster_domain::change::FileChange;

use crate::source::ParsedFile;
use crate::syntax::slice;

/// For each file, how many names it uses of those that each other file defines.
type Uses<'d> = HashMap<&'d RepoPath, BTreeMap<&'d RepoPath, usize>>;

/// Files that nothing relates keep the order of their paths.
pub(crate) fn of<'d>(files: &'d [FileChange], parsed: &[ParsedFile<'d>]) -> Vec<&'d RepoPath> {
    let uses = uses(parsed);
    let (tests, code): (Vec<_>, Vec<_>) =
        definitions_first(files, &uses).into_iter().partition(|path| is_test(path));

    let place_of: HashMap<_, _> = code.iter().enumerate().map(|(place, path)| (*path, place)).collect();
    let last_named: HashMap<_, _> =
        code.iter().enumerate().map(|(place, path)| (subject_of(path), place)).collect();
    let mut placed = Vec::from_iter(code.iter().enumerate().map(|(place, path)| (place, *path)));
    for test in tests {
        let used = uses.get(test).into_iter().flat_map(BTreeMap::keys).filter_map(|path| place_of.get(path));
        let after = used.chain(last_named.get(&subject_of(test))).max();
        placed.push((after.copied().unwrap_or(code.len()), test));
    }
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, path)| path).collect()
}

/// Only what the diff touches counts: the definitions that it changes, and the names in the lines that it adds.
fn uses<'d>(files: &[ParsedFile<'d>]) -> Uses<'d> {
    let mut defined_in = HashMap::<&[u8], BTreeSet<&RepoPath>>::new();
    for file in files {
        let definitions = file.new.syntax.iter().flat_map(|syntax| &syntax.definitions);
        for definition in
            definitions.filter(|it| !it.is_local && file.new.hunks_in(it.lines).next().is_some())
        {
            defined_in.entry(slice(file.new.text, &definition.name)).or_default().insert(file.path());
        }
    }
    // A name such as `new`, which several files define, says nothing.
    defined_in.retain(|_, paths| paths.len() == 1);

    let mut uses = Uses::new();
    for file in files.iter().filter(|file| file.new.syntax.is_some()) {
        let names =
            BTreeSet::from_iter(file.change.hunks.iter().flat_map(|hunk| file.new.names_in(hunk.span.new)));
        let sources = names.iter().filter_map(|name| defined_in.get(name)).flatten();
        for source in sources.filter(|source| **source != file.path()) {
            *uses.entry(file.path()).or_default().entry(source).or_default() += 1;
        }
    }
    uses
}

fn definitions_first<'d>(files: &'d [FileChange], uses: &Uses<'d>) -> Vec<&'d RepoPath> {
    let count = |user, source| uses.get(user).and_then(|sources| sources.get(source)).copied().unwrap_or(0);
    // Of two files that use each other, the one that is used more comes first.
    let sources_of = |user: &'d RepoPath| {
        let sources = uses.get(user).into_iter().flat_map(BTreeMap::keys).copied();
        sources.filter(move |source| count(user, *source) > count(*source, user))
    };
    let (mut order, mut visited) = (Vec::new(), BTreeSet::new());
    for first in by_folder(files) {
        let mut trail = Vec::new();
        if visited.insert(first) {
            trail.push((first, sources_of(first)));
        }
        while let Some((path, sources)) = trail.last_mut() {
            if let Some(source) = sources.find(|source| visited.insert(source)) {
                trail.push((source, sources_of(source)));
            } else {
                order.push(*path);
                trail.pop();
            }
        }
    }
    order
}

/// As in the window's tree: a folder's files stay together, and those at the root, such as the README, come last.
fn by_folder(files: &[FileChange]) -> Vec<&RepoPath> {
    let mut paths = Vec::from_iter(files.iter().map(|file| &file.entries.path));
    paths.sort_by_cached_key(|path| {
        (path.folder().is_empty(), path.folder().to_ascii_lowercase(), path.as_bytes().to_ascii_lowercase())
    });
    paths
}

/// What a file is about: `retry` for `retry.js`, `test_retry.py`, `RetryTest.java` and `retry/tests.rs`.
fn subject_of(path: &RepoPath) -> Vec<u8> {
    let stem = path.file_name().split_str(".").next().unwrap_or_default().to_ascii_lowercase();
    let mut subject = stem.as_slice();
    if is_test(path) {
        subject = subject.strip_prefix(b"test_").unwrap_or(subject);
        subject = ["tests", "test", "spec"]
            .iter()
            .find_map(|it| subject.strip_suffix(it.as_bytes()))
            .unwrap_or(subject);
    }
    match subject.trim_end_with(|sign| sign == '_' || sign == '-') {
        b"" | b"mod" | b"index" | b"__init" => path
            .folder()
            .rsplit_str("/")
            .find(|name| !name.is_empty())
            .unwrap_or_default()
            .to_ascii_lowercase(),
        subject => subject.to_vec(),
    }
}
