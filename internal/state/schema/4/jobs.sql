-- The history of MapReduce jobs. Times are in milliseconds since 1970.
CREATE TABLE jobs (
    number   INTEGER PRIMARY KEY AUTOINCREMENT,
    started  INTEGER NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0,
    name     TEXT NOT NULL,
    user     TEXT NOT NULL,
    state    TEXT NOT NULL,
    -- Set by another command, for the job to see.
    kill     INTEGER NOT NULL DEFAULT FALSE,
    failure  TEXT NOT NULL DEFAULT '',
    counters BLOB NOT NULL DEFAULT '[]'
);
