#!/usr/bin/env bash
# Which three pages do mobile visitors spend the most time on?
# The question is answered twice, by Pig and by Hive. Each script also runs by itself, from this folder.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data clickstream .

echo "Pig:"
pig -f top_pages.pig

echo "Hive:"
hive -S -f top_pages.hql
