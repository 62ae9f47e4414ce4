ALTER TABLE tasks ADD COLUMN gates TEXT NOT NULL DEFAULT '{}'; -- JSON
-- Derived: its agent, setup, checks or merge is waiting or under way. The scheduler reads only these.
ALTER TABLE tasks ADD COLUMN due INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET due = run_state = 'queued';
CREATE INDEX tasks_due ON tasks (key) WHERE due;

CREATE TABLE jobs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    task       INTEGER NOT NULL REFERENCES tasks,
    kind       TEXT NOT NULL,
    place      TEXT NOT NULL,
    name       TEXT NOT NULL,
    command    TEXT NOT NULL,
    commands   TEXT NOT NULL, -- a digest of all the project's commands, since setup bears on a check's result
    state      TEXT NOT NULL,
    detail     TEXT,
    tree       TEXT,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER
) STRICT;
CREATE INDEX jobs_by_task ON jobs (task);
CREATE INDEX jobs_by_tree ON jobs (tree);

CREATE TABLE waivers (
    task    INTEGER NOT NULL REFERENCES tasks,
    finding TEXT NOT NULL,
    reason  TEXT NOT NULL,
    PRIMARY KEY (task, finding)
) STRICT;
