CREATE TABLE users (
    name         TEXT PRIMARY KEY COLLATE NOCASE,
    token_sha256 TEXT NOT NULL UNIQUE,
    record       TEXT NOT NULL -- JSON
) STRICT;

ALTER TABLE jobs ADD COLUMN participant TEXT; -- null for an administrator's job
CREATE INDEX jobs_by_participant ON jobs (participant, number);
