-- The part of the board that lists the task. It is derived from `state`, and kept so that a page of it is one range
-- of an index.
ALTER TABLE tasks ADD COLUMN section TEXT NOT NULL DEFAULT 'todo';
UPDATE tasks SET section = CASE
    WHEN state ->> 'deleted' THEN 'deleted'
    WHEN state ->> 'ending' = 'closed' THEN 'closed'
    WHEN state ->> 'ending' IS NOT NULL THEN 'merged'
    WHEN state ->> 'review' != 'none' THEN state ->> 'review'
    WHEN state ->> 'progress' = 'in_progress' THEN 'inProgress'
    WHEN state ->> 'progress' = 'completed' THEN 'completed'
    ELSE 'todo'
END;
-- Open tasks are in the person's order, and ended ones newest first.
ALTER TABLE tasks ADD COLUMN sort_key REAL GENERATED ALWAYS AS (
    CASE WHEN section IN ('merged', 'closed', 'deleted') THEN -updated_at ELSE coalesce(position, number) END
) VIRTUAL;
CREATE INDEX tasks_by_section ON tasks (project, section, sort_key);

-- With these, start-up and "Needs you" read no task, job or run that they have nothing to do with.
CREATE INDEX tasks_begun ON tasks (project)
    WHERE (revision NOT NULL OR run_state != 'idle' OR goal NOT NULL) AND state ->> 'ending' IS NULL;
CREATE INDEX tasks_with_a_worktree ON tasks (key) WHERE workspace ->> 'worktree' IS NOT NULL;
CREATE INDEX tasks_with_their_own_agent ON tasks (project, number)
    WHERE assignment ->> 'agent' IS NOT NULL AND assignment ->> 'owner' IS NULL;
CREATE INDEX unended_jobs ON jobs (id) WHERE ended_at IS NULL;
CREATE INDEX old_runs ON runs (task) WHERE glance ->> 'risks' IS NULL;

ALTER TABLE tasks ADD COLUMN is_pruned INTEGER NOT NULL DEFAULT 0;
CREATE TABLE pruning (
    began_at INTEGER NOT NULL, -- nothing counts as older than this, so an upgrade removes nothing at once
    last_at  INTEGER NOT NULL
) STRICT;
INSERT INTO pruning VALUES (unixepoch() * 1000, unixepoch() * 1000);
