ALTER TABLE members ADD COLUMN instructions TEXT;
ALTER TABLE members ADD COLUMN max_tasks INTEGER NOT NULL DEFAULT 1;
ALTER TABLE members ADD COLUMN reviews INTEGER NOT NULL DEFAULT 0;
UPDATE members SET reviews = role = 'reviewer';
ALTER TABLE members ADD COLUMN desk TEXT NOT NULL DEFAULT '{}'; -- JSON

CREATE TABLE goals (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project    INTEGER NOT NULL REFERENCES projects,
    text       TEXT NOT NULL,
    state      TEXT NOT NULL,
    plan_only  INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX goals_by_state ON goals (state);

ALTER TABLE tasks ADD COLUMN teamwork TEXT NOT NULL DEFAULT '{}'; -- JSON
ALTER TABLE tasks ADD COLUMN goal INTEGER REFERENCES goals;
CREATE INDEX tasks_by_goal ON tasks (goal) WHERE goal IS NOT NULL;

CREATE TABLE messages (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project    INTEGER NOT NULL REFERENCES projects,
    sender     TEXT NOT NULL COLLATE NOCASE,
    recipient  TEXT NOT NULL COLLATE NOCASE,
    text       TEXT NOT NULL,
    task       INTEGER, -- its number
    goal       INTEGER REFERENCES goals,
    reply_to   INTEGER REFERENCES messages,
    question   INTEGER NOT NULL, -- and not yet answered
    -- What the recipient's desk has to do about it: nothing, read it in its next turn, or take a turn for it.
    delivery   TEXT NOT NULL,
    turn       INTEGER, -- the desk's turn that read it
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX messages_by_project ON messages (project);
CREATE INDEX messages_by_recipient ON messages (project, recipient, turn);
CREATE INDEX messages_by_goal ON messages (goal) WHERE goal IS NOT NULL;
CREATE INDEX open_questions ON messages (project) WHERE question;

-- Each pair is stored both ways.
CREATE TABLE related (
    task  INTEGER NOT NULL REFERENCES tasks,
    other INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (task, other)
) STRICT;

CREATE TABLE task_keys (
    project INTEGER NOT NULL REFERENCES projects,
    name    TEXT NOT NULL,
    task    INTEGER NOT NULL REFERENCES tasks,
    request TEXT NOT NULL, -- a digest of what was asked for
    PRIMARY KEY (project, name)
) STRICT;
