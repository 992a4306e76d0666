#!/usr/bin/env bash
# How much fruit did each variety of an orchard give? Sqoop takes the pickings from a database to HDFS and to Hive, and the sums back.
#
# Usage: job.sh [JDBC_URL [SQOOP_OPTION...]], as in: job.sh jdbc:mysql://localhost/farm --username me --password-file file:///path
# The default is a temporary SQLite file. In any other database, the tables sengi_pickings and sengi_yields are made afresh.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data orchard .

if (($# == 0)); then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    touch "$scratch/orchard.db"
    set -- "jdbc:sqlite:$scratch/orchard.db"
fi
connect=(--connect "$@")
sql() { sqoop eval "${connect[@]}" --query "$1"; }

hadoop fs -rm -r -f -skipTrash sengi_orchard >&2
hadoop fs -mkdir -p sengi_orchard
hadoop fs -put data/pickings.csv sengi_orchard
hive -S -e 'DROP TABLE IF EXISTS sengi_pickings'

# The orchard's database.
sql 'DROP TABLE IF EXISTS sengi_pickings' >&2
sql 'DROP TABLE IF EXISTS sengi_yields' >&2
sql 'CREATE TABLE sengi_pickings (id INTEGER PRIMARY KEY, variety VARCHAR(20), tree INTEGER, kilos INTEGER)' >&2
sql 'CREATE TABLE sengi_yields (variety VARCHAR(20), trees INTEGER, kilos INTEGER)' >&2
sqoop export "${connect[@]}" --table sengi_pickings --export-dir sengi_orchard/pickings.csv
sqoop list-tables "${connect[@]}" >&2

echo "The heaviest pickings, imported to HDFS:"
sqoop import "${connect[@]}" --table sengi_pickings --where 'kilos >= 75' --target-dir sengi_orchard/heavy -m 1
hadoop fs -cat 'sengi_orchard/heavy/part-*'

echo "Each variety's trees and kilos, summed in Hive and exported:"
sqoop import "${connect[@]}" --table sengi_pickings --hive-import --create-hive-table
hive -S -e "INSERT OVERWRITE DIRECTORY 'sengi_orchard/yields' ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
            SELECT variety, count(DISTINCT tree), sum(kilos) FROM sengi_pickings GROUP BY variety"
sqoop export "${connect[@]}" --table sengi_yields --export-dir sengi_orchard/yields
sql 'SELECT * FROM sengi_yields ORDER BY variety'
