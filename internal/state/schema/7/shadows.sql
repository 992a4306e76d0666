-- The shadow mounts whose end brings a hidden name back, each between spaces. * is any.
ALTER TABLE catalog_hidden ADD COLUMN shadows TEXT NOT NULL DEFAULT '';
