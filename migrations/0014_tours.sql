CREATE TABLE tours (
    task     INTEGER PRIMARY KEY REFERENCES tasks,
    author   TEXT NOT NULL,
    chapters TEXT NOT NULL
) STRICT;
