-- The program and subcommand that a rule allows with other arguments too. With none, a rule matches exactly.
ALTER TABLE rules ADD COLUMN prefix TEXT;
