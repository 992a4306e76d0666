-- Some files of format 1 have this table already, and others do not.
-- A partition's name is its path below the table, such as year=2020/month=1.
CREATE TABLE IF NOT EXISTS catalog_partitions (
  table_id   INTEGER NOT NULL REFERENCES catalog_tables (id) ON DELETE CASCADE,
  name       TEXT NOT NULL,
  location   TEXT NOT NULL,
  PRIMARY KEY (table_id, name)
) STRICT, WITHOUT ROWID;

CREATE INDEX IF NOT EXISTS catalog_partitions_by_location ON catalog_partitions (location);

-- A partition's shape is the JSON form of catalog.Shape, or empty while it is the table's own.
-- Its definition holds the rest of catalog.Partition.
ALTER TABLE catalog_partitions ADD COLUMN shape TEXT NOT NULL DEFAULT '';
ALTER TABLE catalog_partitions ADD COLUMN definition TEXT NOT NULL DEFAULT '{}';
