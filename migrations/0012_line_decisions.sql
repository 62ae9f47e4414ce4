-- The lines that the person has rejected, so that a diff finds them without reading other tasks' marks.
-- Of a task's rows for one line, the newest whose step stands is the one that counts.
CREATE TABLE line_decisions (
    project     INTEGER NOT NULL REFERENCES projects,
    line        TEXT NOT NULL, -- a digest
    task        INTEGER NOT NULL REFERENCES tasks,
    step        INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    is_rejected INTEGER NOT NULL, -- 0 takes an earlier rejection back
    reason      TEXT,
    PRIMARY KEY (project, line, task, step)
) STRICT, WITHOUT ROWID;
CREATE INDEX line_decisions_by_step ON line_decisions (step);
