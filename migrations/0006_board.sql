ALTER TABLE tasks ADD COLUMN labels TEXT NOT NULL DEFAULT '[]'; -- JSON
-- Its place on the board, where it has been moved. Otherwise its number is.
ALTER TABLE tasks ADD COLUMN position REAL;
