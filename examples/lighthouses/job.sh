#!/usr/bin/env bash
# A register of lighthouses in HBase: a table is made, loaded from a file, read, changed and dropped.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data lighthouses .

hbase shell -n <create.rb
hadoop fs -mkdir -p sengi_lighthouses
hadoop fs -put -f data/lighthouses.tsv sengi_lighthouses
hbase org.apache.hadoop.hbase.mapreduce.ImportTsv -Dimporttsv.columns=HBASE_ROW_KEY,tower:metres,lamp:colour,lamp:miles \
    sengi_lighthouses sengi_lighthouses/lighthouses.tsv
hbase shell -n <visit.rb
