CREATE TABLE runners (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    settings TEXT NOT NULL -- JSON
) STRICT;

-- NULL for this machine.
ALTER TABLE members ADD COLUMN runner TEXT;
