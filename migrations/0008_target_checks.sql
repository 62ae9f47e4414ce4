-- A run of the setup and the checks on a project's target, with no task.
CREATE TABLE target_checks (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects,
    record  TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX target_checks_by_project ON target_checks (project);

-- A job now belongs to a task or to one of those. SQLite can only drop NOT NULL by making the table again.
CREATE TABLE new_jobs (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    task         INTEGER REFERENCES tasks,
    kind         TEXT NOT NULL,
    place        TEXT NOT NULL,
    name         TEXT NOT NULL,
    command      TEXT NOT NULL,
    commands     TEXT NOT NULL, -- a digest of all the project's commands, since setup bears on a check's result
    state        TEXT NOT NULL,
    detail       TEXT,
    tree         TEXT,
    started_at   INTEGER NOT NULL,
    ended_at     INTEGER,
    target_check INTEGER REFERENCES target_checks,
    CHECK ((task IS NULL) != (target_check IS NULL))
) STRICT;
INSERT INTO new_jobs SELECT *, NULL FROM jobs;
DROP TABLE jobs;
ALTER TABLE new_jobs RENAME TO jobs;
CREATE INDEX jobs_by_task ON jobs (task);
CREATE INDEX jobs_by_tree ON jobs (tree);
CREATE INDEX jobs_by_target_check ON jobs (target_check) WHERE target_check IS NOT NULL;
