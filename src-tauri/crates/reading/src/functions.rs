//! The functions that a diff edits or removes. Their callers may need a change that they didn't get.

use std::collections::{BTreeMap, HashSet};

use muster_domain::HunkId;
use muster_domain::aids::ChangedFunction;
use muster_domain::text::escaped;

use crate::source::{ParsedFile, Source};
use crate::syntax::{Definition, slice};
use crate::tokens::is_name;

/// A hunk that only reformats changes no function.
pub(crate) fn changed(files: &[ParsedFile], reformatting: &HashSet<&HunkId>) -> Vec<ChangedFunction> {
    let still_defined: HashSet<_> =
        files.iter().flat_map(|file| functions_of(&file.new)).map(|(name, _)| name).collect();
    let mut changed = Vec::new();
    for file in files {
        let mut by_name = BTreeMap::<_, Vec<HunkId>>::new();
        for (name, definition) in functions_of(&file.old) {
            let hunks =
                file.old.hunk_ids_in(definition.lines).into_iter().filter(|id| !reformatting.contains(id));
            by_name.entry(name).or_default().extend(hunks);
        }
        // Lines that are added at a function's very end are outside its old lines.
        for (name, definition) in functions_of(&file.new) {
            if let Some(known) = by_name.get_mut(name) {
                let mut hunks = file.new.hunk_ids_in(definition.lines);
                hunks.retain(|id| !reformatting.contains(id) && !known.contains(id));
                known.extend(hunks);
            }
        }
        let touched = by_name.into_iter().filter(|(_, hunks)| !hunks.is_empty());
        changed.extend(touched.map(|(name, hunk_ids)| ChangedFunction {
            name: escaped(name),
            path: file.path().to_string(),
            removed: !still_defined.contains(name),
            hunk_ids,
        }));
    }
    changed
}

fn functions_of<'s, 'd>(source: &'s Source<'d>) -> impl Iterator<Item = (&'d [u8], &'s Definition)> {
    let definitions = source.syntax.iter().flat_map(|syntax| &syntax.definitions);
    let functions = definitions.filter(|it| it.is_function && !it.is_local);
    // A name such as `#secret` can't be looked up as a word.
    functions.map(|it| (slice(source.text, &it.name), it)).filter(|(name, _)| is_name(name))
}
