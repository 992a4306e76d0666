-- Hive's catalog. Names are in lower case. Each definition is the JSON form of
-- the Go type in package catalog, so that a new attribute needs no migration.

CREATE TABLE catalog_databases (
  name       TEXT PRIMARY KEY,
  definition TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The id survives a rename, so that partitions and statistics can refer to it.
-- The database "default" always exists, and needs no row above.
CREATE TABLE catalog_tables (
  id         INTEGER PRIMARY KEY,
  database   TEXT NOT NULL,
  name       TEXT NOT NULL,
  definition TEXT NOT NULL,
  UNIQUE (database, name)
) STRICT;
