-- The ledger: no row is ever deleted.
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    task       INTEGER NOT NULL REFERENCES tasks,
    folder     TEXT NOT NULL UNIQUE, -- within the data folder's `runs`
    started_by TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER,
    glance     TEXT NOT NULL, -- JSON, as are the rest
    brief      TEXT NOT NULL,
    casting    TEXT NOT NULL,
    progress   TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_task ON runs (task);

CREATE TABLE run_answers (
    run    INTEGER NOT NULL REFERENCES runs,
    key    TEXT NOT NULL,
    answer TEXT NOT NULL, -- JSON
    PRIMARY KEY (run, key)
) STRICT;

-- What the person has done about a finding.
CREATE TABLE finding_marks (
    run       INTEGER NOT NULL REFERENCES runs,
    finding   INTEGER NOT NULL,
    claim     TEXT NOT NULL, -- JSON
    dismissal TEXT, -- the reason, which may be empty
    filed_as  INTEGER, -- a task's number
    PRIMARY KEY (run, finding)
) STRICT;

ALTER TABLE spending ADD COLUMN run INTEGER REFERENCES runs;
CREATE INDEX spending_by_run ON spending (run) WHERE run IS NOT NULL;
