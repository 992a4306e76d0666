-- The databases, tables and functions of a Hive metastore that were dropped here, or copied to here.
-- The metastore still has them, and sengi no longer shows them. A database has an empty name.
CREATE TABLE catalog_hidden (
  database TEXT NOT NULL,
  kind     TEXT NOT NULL,
  name     TEXT NOT NULL,
  PRIMARY KEY (database, kind, name)
) STRICT, WITHOUT ROWID;
