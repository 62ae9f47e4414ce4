//! Searching a project's board.

use muster_api::{SearchHit, SearchQuery};
use muster_domain::search::Words;
use muster_domain::{ProjectId, naming};
use muster_store::Searchable;

use crate::project::lookup;
use crate::{Caller, Engine, Result};

const MOST_HITS: usize = 200;
const LEAD_IN_BYTES: usize = 40;
const EXCERPT_CHARS: usize = 160;

#[tracing::instrument(skip_all)]
pub async fn search(
    engine: &Engine,
    caller: &Caller,
    project: ProjectId,
    query: &SearchQuery,
) -> Result<Vec<SearchHit>> {
    let words = Words::new(&naming::text("the search", &query.q)?);
    let all = engine.store.searchable(lookup::project(engine, caller, project).await?.id).await?;
    let is_hit = |it: &Searchable| {
        (query.deleted || !it.deleted) && words.are_all_in(&format!("{} {}", it.heading, it.text))
    };
    let shown = |Searchable { task, title, deleted, comment, is_reason, text, .. }| SearchHit {
        task,
        title,
        deleted,
        comment,
        is_reason,
        excerpt: excerpt(&text, &words),
    };
    Ok(all.into_iter().filter(is_hit).take(MOST_HITS).map(shown).collect())
}

pub(super) fn excerpt(text: &str, words: &Words) -> String {
    let line = naming::one_line(text);
    let Some(at) = words.first_in(&line) else { return String::new() };
    let start = line.floor_char_boundary(at.saturating_sub(LEAD_IN_BYTES));
    let shown: String = line[start..].chars().take(EXCERPT_CHARS).collect();
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", ellipsis(start > 0), ellipsis(start + shown.len() < line.len()))
}
