-- This defines Pigeon's functions, which are named as in PostGIS.
IMPORT 'pigeon_import.pig';

wells = LOAD 'sengi_wells/wells.csv' USING PigStorage(',') AS (x:double, y:double);
farms = LOAD 'sengi_wells/farms.tsv' AS (name:chararray, outline:chararray);

-- CROSS tries every well with every farm. That suits a few farms; for many, use shadoop sj.
pairs = CROSS farms, wells;
inside = FILTER pairs BY ST_Contains(outline, ST_MakePoint(x, y));
counts = FOREACH (GROUP inside BY (name, outline))
    GENERATE group.name AS name, ST_Area(group.outline) / 10000 AS hectares, COUNT(inside) AS wells;
by_name = ORDER counts BY name;
DUMP by_name;
