-- What an added agent needs in the sandbox, besides what it writes to. Both are JSON lists.
ALTER TABLE agents ADD COLUMN readable TEXT NOT NULL DEFAULT '[]';
ALTER TABLE agents ADD COLUMN env TEXT NOT NULL DEFAULT '[]';
