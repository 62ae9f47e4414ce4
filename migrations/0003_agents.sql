ALTER TABLE agents ADD COLUMN writable TEXT NOT NULL DEFAULT '[]'; -- JSON
ALTER TABLE members ADD COLUMN effort TEXT;
ALTER TABLE members ADD COLUMN permissions TEXT NOT NULL DEFAULT 'edits';
-- A slash command, which gets a turn to itself with nothing added.
ALTER TABLE prompts ADD COLUMN verbatim INTEGER NOT NULL DEFAULT 0;
-- JSON; derived from spending, and kept so that the board needs no sums.
ALTER TABLE tasks ADD COLUMN usage TEXT NOT NULL DEFAULT '{"turns": 0, "unpricedTurns": 0}';

-- One row for each turn that reached a model.
CREATE TABLE spending (
    id      INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects,
    task    INTEGER REFERENCES tasks,
    member  TEXT NOT NULL,
    day     TEXT NOT NULL, -- YYYY-MM-DD, local
    session TEXT,
    total   REAL, -- the conversation's cost so far, as the agent reported it
    dollars REAL, -- this turn's part of that
    context TEXT -- JSON
) STRICT;
CREATE INDEX spending_by_day ON spending (project, day);
CREATE INDEX spending_by_task ON spending (task);
CREATE INDEX spending_by_session ON spending (session);

CREATE TABLE rules (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects,
    member  TEXT NOT NULL COLLATE NOCASE,
    rule    TEXT NOT NULL,
    UNIQUE (project, member, rule)
) STRICT;

CREATE TABLE attachments (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task    INTEGER NOT NULL REFERENCES tasks,
    name    TEXT NOT NULL,
    size    INTEGER NOT NULL,
    comment INTEGER REFERENCES comments,
    turn    INTEGER -- the turn that delivered it
) STRICT;
CREATE INDEX attachments_by_task ON attachments (task);

CREATE TABLE slash_commands (
    task     INTEGER PRIMARY KEY REFERENCES tasks,
    commands TEXT NOT NULL -- JSON
) STRICT;
