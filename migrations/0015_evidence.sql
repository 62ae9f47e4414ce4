ALTER TABLE jobs ADD COLUMN failed_tests TEXT NOT NULL DEFAULT '[]';

CREATE TABLE evidence (
    task     INTEGER PRIMARY KEY REFERENCES tasks,
    revision INTEGER NOT NULL,
    results  TEXT NOT NULL
) STRICT;

CREATE TABLE experiments (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    task        INTEGER NOT NULL REFERENCES tasks,
    revision    INTEGER NOT NULL, -- the newest whose evidence uses it
    trial       TEXT NOT NULL,    -- a digest of the tree, the commands and the reports' paths
    observation TEXT NOT NULL
) STRICT;
CREATE INDEX experiments_by_trial ON experiments (task, trial);
