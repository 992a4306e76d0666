-- A partition's shape is the JSON form of catalog.Shape, or empty while it is the table's own.
-- Its definition holds the rest of catalog.Partition.
ALTER TABLE catalog_partitions ADD COLUMN shape TEXT NOT NULL DEFAULT '';
ALTER TABLE catalog_partitions ADD COLUMN definition TEXT NOT NULL DEFAULT '{}';
