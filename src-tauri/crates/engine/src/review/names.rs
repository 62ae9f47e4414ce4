//! Finds where a revision defines and uses a name, in unchanged files too.

use muster_api::{NameQuery, NameUses, Occurrence};
use muster_domain::edit::Entry;
use muster_domain::lifecycle::Changeset;
use muster_domain::text::escaped;
use muster_domain::{Contents, RepoPath};
use rayon::prelude::*;

use crate::task::TaskHandle;
use crate::{Caller, Engine, Error, Result, TaskAddress, task};

const MOST_FILES: usize = 300;
const MOST_OCCURRENCES: usize = 1_000;
const LONGEST_NAME: usize = 500;
const LINE_CHARS: usize = 200;

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn find(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    query: NameQuery,
) -> Result<NameUses> {
    let name = query.name.trim();
    if name.len() > LONGEST_NAME || !muster_reading::is_name(name.as_bytes()) {
        return Err(Error::invalid("that is not a name", "Give one word, such as the name of a function."));
    }
    let task = task::load(engine, caller, address).await?;
    uses_in(&task, &task.stored_revision(query.revision).await?.content, name)
}

pub(super) fn uses_in(task: &TaskHandle<'_>, content: &Changeset, name: &str) -> Result<NameUses> {
    let repo = task.repo()?;
    let diff = repo.diff(&content.base, &content.tree)?;
    let change_of =
        |path: &RepoPath| Some(&diff[diff.binary_search_by(|it| it.entries.path.cmp(path)).ok()?]);

    let mut paths = repo.git(|git| git.files_with_word(&content.tree, name))?;
    paths.retain(|path| !path.looks_generated());
    let has_more_files = paths.len() > MOST_FILES;
    paths.sort_by_key(|path| change_of(path).is_none());
    paths.truncate(MOST_FILES);

    let by_file: Vec<Vec<Occurrence>> = repo.git(|git| {
        let objects = git.objects()?;
        let in_file = |(path, Entry { object, .. }): (RepoPath, Entry)| {
            let text = objects.text(&object)?.unwrap_or_default();
            let hunks = change_of(&path).map_or(&[][..], |file| &file.hunks);
            let lines = repo.reader.occurrences(name, &path, &object, &text).into_iter();
            let found = lines.take(MOST_OCCURRENCES + 1).map(|(line, role)| Occurrence {
                path: path.to_string(),
                blob: object.clone(),
                line: line + 1,
                text: escaped(text.line(line).trim_ascii()).chars().take(LINE_CHARS).collect(),
                role,
                changed: hunks.iter().any(|hunk| hunk.span.new.lines().contains(&line)),
            });
            Ok(found.collect())
        };
        git.entries_within(&content.tree, &paths)?.into_par_iter().map(in_file).collect()
    })?;

    let mut occurrences = by_file.concat();
    let truncated = has_more_files || occurrences.len() > MOST_OCCURRENCES;
    // What is cut off is the least telling.
    occurrences.sort_by_key(|it| it.role);
    occurrences.truncate(MOST_OCCURRENCES);
    occurrences.sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
    Ok(NameUses { name: name.to_owned(), occurrences, truncated })
}
