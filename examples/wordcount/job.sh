#!/usr/bin/env bash
# How often does each word occur in a ship's logbook?
# The question is answered twice, by Pig and by Hive. Each script also runs by itself, from this folder.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data wordcount .

echo "Pig:"
pig -f words.pig

echo "Hive:"
hive -S -f words.hql
