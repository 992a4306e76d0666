#!/usr/bin/env bash
# Where are a valley's wells? Each is a point, in metres, and each farm is a polygon.
# SpatialHadoop indexes the points and searches them. Pigeon gives Pig the same geometry.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data wells .

hadoop fs -rm -r -f -skipTrash sengi_wells >&2
hadoop fs -mkdir -p sengi_wells
hadoop fs -put data/wells.csv data/farms.tsv sengi_wells

# With an index, a query reads only the parts that could hold its answer.
shadoop index sengi_wells/wells.csv sengi_wells/index shape:point sindex:rtree >&2

shadoop rangequery sengi_wells/index sengi_wells/village shape:point rect:2000,2000,3000,3000 >&2
echo "Wells in the village: $(hadoop fs -cat sengi_wells/village | grep -c ,)"

shadoop knn sengi_wells/index sengi_wells/nearest shape:point point:5000,5000 k:3 >&2
echo "The three nearest to the mill:"
hadoop fs -cat sengi_wells/nearest | cut -d, -f2,3

# A spatial join pairs the shapes that meet.
shadoop sj sengi_wells/wells.csv sengi_wells/farms.tsv sengi_wells/pairs >&2
echo "Wells on a farm: $(hadoop fs -cat 'sengi_wells/pairs/part-*' | grep -c POLYGON)"

echo "Each farm's hectares and wells:"
pig farms.pig
