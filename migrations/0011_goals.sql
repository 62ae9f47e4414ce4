-- A goal keeps its plan and its report, which used to be whatever the lead had last said of it.
ALTER TABLE goals ADD COLUMN plan TEXT;
ALTER TABLE goals ADD COLUMN report TEXT;
ALTER TABLE goals ADD COLUMN is_planned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE goals ADD COLUMN plan_is_stale INTEGER NOT NULL DEFAULT 0;
ALTER TABLE goals ADD COLUMN came_to_nothing INTEGER NOT NULL DEFAULT 0;
UPDATE goals SET
    plan_is_stale = state = 'planning',
    is_planned = state != 'planning' AND EXISTS (SELECT 1 FROM tasks WHERE goal = goals.id),
    plan = (
        SELECT iif(sender = 'muster', NULL, text) FROM messages
        WHERE goal = goals.id AND task IS NULL AND (recipient = 'user') != (sender = 'muster')
        ORDER BY id DESC LIMIT 1
    );
UPDATE goals SET report = plan, plan = NULL WHERE state = 'done';

-- A run records that it was abandoned, which only its reason used to say.
UPDATE runs SET
    glance = json_set(glance, '$.cause', 'abandoned'),
    progress = json_set(progress, '$.ending.cause', 'abandoned')
WHERE glance ->> 'reason' = 'The person abandoned it.';
UPDATE tasks SET gates = json_set(gates, '$.workflow.cause', 'abandoned')
WHERE gates ->> '$.workflow.reason' = 'The person abandoned it.';

-- A limit that the person has raised for one run, task or day.
CREATE TABLE raised_budgets (
    project INTEGER NOT NULL REFERENCES projects,
    scope   TEXT NOT NULL,
    subject TEXT NOT NULL, -- the run's id, the task's number or the day
    unit    TEXT NOT NULL,
    amount  REAL NOT NULL,
    PRIMARY KEY (project, scope, subject, unit)
) STRICT;

-- When the turn began, or last reported its cost.
ALTER TABLE spending ADD COLUMN active_at INTEGER;
CREATE INDEX spending_by_time ON spending (active_at) WHERE active_at IS NOT NULL;

-- One row: when the person was last at the board, and their last absence.
CREATE TABLE presence (
    seen_at     INTEGER NOT NULL,
    left_at     INTEGER,
    returned_at INTEGER NOT NULL
) STRICT;
INSERT INTO presence VALUES (unixepoch() * 1000, NULL, 0);
