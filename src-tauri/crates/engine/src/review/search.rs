//! Finds text in a diff, for a client that holds only some of its pages.

use std::collections::BTreeMap;

use muster_api::{DiffFile, DiffMatches, DiffQuery, DiffScope, DiffSearchQuery, FileMatches, Hunk};
use muster_domain::search::Phrase;
use rayon::prelude::*;
use tokio::task::block_in_place;

use super::rendering::Renderer;
use super::sides::Sides;
use crate::{Caller, Engine, Result, TaskAddress, task};

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn find(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    scope: DiffScope,
    search: DiffSearchQuery,
) -> Result<DiffMatches> {
    let query = DiffQuery::from(scope);
    let task = task::load(engine, caller, address).await?;
    let sides = Sides::at(&task, &query, search.revision).await?;
    let mut files = Vec::new();
    let Some(phrase) = Phrase::new(&search.text) else { return Ok(DiffMatches { files }) };

    let renderer = Renderer::new(&task, sides, query, |_| true)?;
    for batch in renderer.batches(&renderer.outline(&task)?) {
        let rendered = renderer.lines(&task, &batch)?;
        block_in_place(|| files.par_extend(rendered.par_iter().filter_map(|file| matches_in(file, &phrase))));
        // A client that has typed on drops its request, which ends the search here.
        tokio::task::yield_now().await;
    }
    Ok(DiffMatches { files })
}

fn matches_in(file: &DiffFile, phrase: &Phrase) -> Option<FileMatches> {
    let mut count = 0;
    // By line number, because the context of neighbouring changes overlaps.
    let mut new_lines = BTreeMap::new();
    for change in file.hunks.iter().flat_map(Hunk::changes_to_read) {
        count += phrase.count_in(&change.removed);
        let first = change.new_range().start - change.context_before.lines().count() as u32;
        let texts = [&change.context_before, &change.added, &change.context_after];
        new_lines.extend((first..).zip(texts.into_iter().flat_map(|text| text.lines())));
    }
    count += new_lines.values().map(|line| phrase.count_in(line)).sum::<usize>();
    (count > 0).then(|| FileMatches { path: file.path.clone(), count: count as u32 })
}
