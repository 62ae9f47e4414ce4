//! Exports a project's whole board.

use muster_api::{BoardExport, ExportedTask};
use muster_domain::ProjectId;

use crate::board::cards;
use crate::project::{lookup, roster};
use crate::team::goals;
use crate::workspace::revisions;
use crate::{Caller, Engine, Result, TaskAddress};

const EXPORT_FORMAT: u32 = 1;

#[tracing::instrument(skip_all)]
pub async fn board(engine: &Engine, caller: &Caller, id: ProjectId) -> Result<BoardExport> {
    caller.require_person("export the board")?;
    let project = lookup::project(engine, caller, id).await?;
    let mut tasks = Vec::new();
    for record in engine.store.tasks(id).await? {
        let address = TaskAddress { project: id, task: record.number.to_string() };
        tasks.push(ExportedTask {
            detail: cards::detail(engine, caller, &address).await?,
            revisions: revisions::list(engine, caller, &address).await?,
            timeline: cards::timeline(engine, caller, &address).await?,
        });
    }
    let mut messages = engine.store.messages_before(id, None).await?;
    while let Some(first) = messages.first()
        && let earlier @ [_, ..] = &*engine.store.messages_before(id, Some(first.id)).await?
    {
        messages.splice(..0, earlier.iter().cloned());
    }
    Ok(BoardExport {
        format: EXPORT_FORMAT,
        exported_at: muster_store::now(),
        project,
        members: roster::with_desks(engine, caller, id).await?,
        tasks,
        goals: goals::list(engine, caller, id).await?,
        messages,
        runs: engine.store.runs(id, None).await?,
    })
}
