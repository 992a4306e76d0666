-- Folders that a statement is renaming. See catalog.Move.
CREATE TABLE catalog_moves (
  source TEXT NOT NULL,
  target TEXT NOT NULL
) STRICT;
