CREATE TABLE packages (
    id     TEXT PRIMARY KEY,
    record TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE jobs (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT NOT NULL UNIQUE,
    status      TEXT NOT NULL,
    finished_us INTEGER, -- null while the job is live
    trace       TEXT,    -- paths of the job's files
    transcript  TEXT,
    record      TEXT NOT NULL -- JSON, without the result
) STRICT;
CREATE INDEX jobs_by_status ON jobs (status, number);
CREATE INDEX jobs_by_finish ON jobs (finished_us);

CREATE TABLE results (
    job_id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    result TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE frames (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    id     INTEGER NOT NULL,
    event  TEXT NOT NULL,
    data   TEXT NOT NULL, -- JSON
    PRIMARY KEY (job_id, id)
) STRICT;
