-- Times are milliseconds since the Unix epoch. Columns marked JSON hold a type of the same name
-- from the domain or store crate.

CREATE TABLE projects (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    name    TEXT NOT NULL,
    path    TEXT NOT NULL UNIQUE,
    target  TEXT NOT NULL,
    demo    INTEGER NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0, -- it is not listed, and adding it again brings it back
    trusted TEXT -- a digest of the commands in muster.toml that the person has trusted
) STRICT;

CREATE TABLE agents (
    name    TEXT PRIMARY KEY COLLATE NOCASE,
    command TEXT NOT NULL, -- JSON
    sandbox INTEGER NOT NULL
) STRICT;

CREATE TABLE members (
    project INTEGER NOT NULL REFERENCES projects,
    name    TEXT NOT NULL COLLATE NOCASE,
    agent   TEXT NOT NULL,
    model   TEXT,
    role    TEXT NOT NULL,
    rubric  TEXT,
    UNIQUE (project, name)
) STRICT;

CREATE TABLE tasks (
    key           INTEGER PRIMARY KEY,
    project       INTEGER NOT NULL REFERENCES projects,
    number        INTEGER NOT NULL,
    uuid          TEXT NOT NULL UNIQUE,
    title         TEXT NOT NULL,
    description   TEXT NOT NULL,
    target        TEXT NOT NULL,
    state         TEXT NOT NULL, -- JSON; the one home of status and review state
    assignment    TEXT NOT NULL, -- JSON
    workspace     TEXT NOT NULL, -- JSON
    revision      INTEGER,
    counts        TEXT NOT NULL, -- JSON; derived from the diff, and kept so that the board needs no git
    sent_back     INTEGER NOT NULL,
    run_state     TEXT NOT NULL,
    run_problem   TEXT NOT NULL, -- JSON
    merge_problem TEXT NOT NULL, -- JSON
    created_at    INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL,
    UNIQUE (project, number)
) STRICT;
CREATE INDEX tasks_by_run_state ON tasks (run_state);

CREATE TABLE blockers (
    task    INTEGER NOT NULL REFERENCES tasks,
    blocker INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (task, blocker)
) STRICT;
CREATE INDEX blockers_by_blocker ON blockers (blocker);

CREATE TABLE revisions (
    task       INTEGER NOT NULL REFERENCES tasks,
    number     INTEGER NOT NULL,
    base       TEXT NOT NULL,
    tree       TEXT NOT NULL,
    head       TEXT NOT NULL,
    author     TEXT NOT NULL,
    turn       INTEGER,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (task, number)
) STRICT;

-- The newest revision that each reader has been shown, and the hunks. A view may leave some out.
CREATE TABLE readers (
    task     INTEGER NOT NULL REFERENCES tasks,
    actor    TEXT NOT NULL,
    revision INTEGER NOT NULL,
    hunks    TEXT NOT NULL DEFAULT '[]', -- JSON
    PRIMARY KEY (task, actor)
) STRICT;

-- What can be undone: a decision, a verdict, or a restored revision.
CREATE TABLE steps (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    task   INTEGER NOT NULL REFERENCES tasks,
    actor  TEXT NOT NULL,
    label  TEXT NOT NULL,
    effect TEXT NOT NULL, -- JSON
    undone INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX steps_by_task ON steps (task);

CREATE TABLE marks (
    id   INTEGER PRIMARY KEY,
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    mark TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX marks_by_step ON marks (step);

CREATE TABLE comments (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    task       INTEGER NOT NULL REFERENCES tasks,
    kind       TEXT NOT NULL,
    author     TEXT NOT NULL,
    text       TEXT NOT NULL,
    reply_to   INTEGER REFERENCES comments,
    anchor     TEXT NOT NULL, -- JSON
    revision   INTEGER,
    resolved   INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX comments_by_task ON comments (task);

CREATE TABLE drafts (
    task INTEGER NOT NULL REFERENCES tasks,
    key  TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (task, key)
) STRICT;

-- Messages for a task's agent. One that a verdict wrote counts only while that verdict stands.
CREATE TABLE prompts (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    task INTEGER NOT NULL REFERENCES tasks,
    step INTEGER REFERENCES steps ON DELETE CASCADE,
    text TEXT NOT NULL,
    turn INTEGER -- the turn that delivered it
) STRICT;
CREATE INDEX prompts_by_task ON prompts (task);

CREATE TABLE turns (
    task       INTEGER NOT NULL REFERENCES tasks,
    number     INTEGER NOT NULL,
    log_offset INTEGER NOT NULL,
    PRIMARY KEY (task, number)
) STRICT;

-- Git and SQLite share no transaction, so work in git is announced here before it begins.
CREATE TABLE intents (
    task   INTEGER PRIMARY KEY REFERENCES tasks,
    intent TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE events (
    seq     INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER REFERENCES projects,
    task    INTEGER, -- its number
    actor   TEXT NOT NULL,
    at      INTEGER NOT NULL,
    what    TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX events_by_task ON events (project, task);
