//! Searching a project's board, and exporting it.

use muster_api::{BoardExport, ExportedTask, SearchHit};
use muster_domain::{ProjectId, naming};
use muster_store::Hit;

use crate::{Caller, Engine, Result, TaskAddress};

const EXPORT_FORMAT: u32 = 1;
const MOST_WORDS: usize = 16;
const LEAD_IN_BYTES: usize = 40;
const EXCERPT_CHARS: usize = 160;

impl Engine {
    pub async fn search(&self, caller: &Caller, project: ProjectId, text: &str) -> Result<Vec<SearchHit>> {
        let text = naming::text("the search", text)?;
        let words = Vec::from_iter(text.split_whitespace().take(MOST_WORDS));
        let hits = self.store.search(self.project(caller, project).await?.id, &words).await?.into_iter();
        let shown = |Hit { task, title, comment, text }| SearchHit {
            task,
            title,
            comment,
            excerpt: excerpt(&text, &words),
        };
        Ok(hits.map(shown).collect())
    }

    pub async fn export(&self, caller: &Caller, id: ProjectId) -> Result<BoardExport> {
        caller.require_person("export the board")?;
        let (project, mut tasks) = (self.project(caller, id).await?, Vec::new());
        for record in self.store.tasks(id).await? {
            let address = TaskAddress { project: id, task: record.number.to_string() };
            tasks.push(ExportedTask {
                detail: self.task_detail(caller, &address).await?,
                revisions: self.revisions(caller, &address).await?,
                timeline: self.timeline(caller, &address).await?,
            });
        }
        let mut messages = self.store.messages_before(id, None).await?;
        while let Some(first) = messages.first()
            && let earlier @ [_, ..] = &*self.store.messages_before(id, Some(first.id)).await?
        {
            messages.splice(..0, earlier.iter().cloned());
        }
        Ok(BoardExport {
            format: EXPORT_FORMAT,
            exported_at: muster_store::now(),
            project,
            members: self.members(caller, id).await?,
            tasks,
            goals: self.store.goals(id).await?,
            messages,
            runs: self.store.runs(id, None).await?,
        })
    }
}

fn excerpt(text: &str, words: &[&str]) -> String {
    let line = naming::one_line(text);
    let lower = line.to_ascii_lowercase();
    let Some(at) = words.iter().filter_map(|word| lower.find(&word.to_ascii_lowercase())).min() else {
        return String::new();
    };
    let start = line.floor_char_boundary(at.saturating_sub(LEAD_IN_BYTES));
    let shown: String = line[start..].chars().take(EXCERPT_CHARS).collect();
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", ellipsis(start > 0), ellipsis(start + shown.len() < line.len()))
}
