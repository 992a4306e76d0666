-- The files that migrations have copied. See migrate.record.
CREATE TABLE copies (
  target   TEXT PRIMARY KEY,
  origin   TEXT NOT NULL,
  made     INTEGER NOT NULL,
  source   TEXT NOT NULL,
  copy     TEXT NOT NULL,
  checksum TEXT NOT NULL,
  earlier  TEXT NOT NULL
) STRICT, WITHOUT ROWID;
