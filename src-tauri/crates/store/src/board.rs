//! The board as a whole: the order of its tasks, and searching them.

use muster_domain::{CommentId, ProjectId, TaskNumber};
use sqlx::{query, query_as};

use crate::{Result, Store, TaskKey, Tx};

const MOST_HITS: u32 = 200;

/// A task, or one of its comments, that holds all the words.
pub struct Hit {
    pub task: TaskNumber,
    pub title: String,
    pub comment: Option<CommentId>,
    /// The description, or the comment.
    pub text: String,
}

impl Store {
    /// Tasks come first, and the newest first. Only ASCII letters match in either case.
    pub async fn search(&self, project: ProjectId, words: &[&str]) -> Result<Vec<Hit>> {
        let hits = query_as(
            "SELECT number, title, comment, text FROM (
                 SELECT number, title, state, NULL AS comment, description AS text,
                     concat_ws(' ', '#' || number, title, description, (SELECT group_concat(value, ' ') FROM json_each(labels))) AS words
                 FROM tasks WHERE project = ?1
                 UNION ALL
                 SELECT number, title, state, id, text, text FROM comments JOIN tasks ON key = task WHERE project = ?1
             )
             WHERE NOT EXISTS (SELECT 1 FROM json_each(?2) WHERE NOT instr(lower(words), lower(value)))
                 AND state ->> 'deleted' IS NOT 1
             ORDER BY comment IS NOT NULL, number DESC, comment DESC LIMIT ?3",
        );
        let hits = hits
            .bind(project.0)
            .bind(sqlx::types::Json(words))
            .bind(MOST_HITS)
            .fetch_all(&self.readers)
            .await?;
        let hit = |(task, title, comment, text): (_, _, Option<u32>, _)| Hit {
            task: TaskNumber(task),
            title,
            comment: comment.map(CommentId),
            text,
        };
        Ok(hits.into_iter().map(hit).collect())
    }
}

impl Tx<'_> {
    /// Puts a task just ahead of another, or last.
    pub async fn move_task(
        &mut self,
        project: ProjectId,
        task: TaskKey,
        before: Option<TaskKey>,
    ) -> Result<()> {
        loop {
            let gap = query_as(
                "WITH placed AS (SELECT key, number, coalesce(position, number) AS place FROM tasks WHERE project = ?1),
                     next AS (SELECT coalesce((SELECT place FROM placed WHERE key = ?2), max(number) + 1) AS high FROM placed)
                 SELECT 1.0 * coalesce((SELECT max(place) FROM placed WHERE place < high), high - 2), 1.0 * high FROM next",
            );
            let (low, high): (f64, f64) =
                gap.bind(project.0).bind(before.map(|key| key.0)).fetch_one(&mut *self.sql).await?;
            let middle = low.midpoint(high);
            if low < middle && middle < high {
                query("UPDATE tasks SET position = ? WHERE key = ?")
                    .bind(middle)
                    .bind(task.0)
                    .execute(&mut *self.sql)
                    .await?;
                return Ok(());
            }
            let spread = query(
                "UPDATE tasks SET position = rank FROM (
                     SELECT key AS ranked, row_number() OVER (ORDER BY coalesce(position, number)) AS rank FROM tasks WHERE project = ?
                 ) WHERE key = ranked",
            );
            spread.bind(project.0).execute(&mut *self.sql).await?;
        }
    }
}
