#!/usr/bin/env bash
# Who owes a rowing club the most?
# This is a day on a Hadoop 1 cluster: its commands, and the lines that you would type at Grunt's and Hive's prompts.
# To type them yourself, run `sengi pig` or `sengi hive` after this job.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data members .

# A cluster needed these first. Here they only say that there is nothing to do.
hadoop namenode -format >&2
start-all.sh >&2

if hadoop dfs -test -e sengi_members; then
    hadoop dfs -rmr -skipTrash sengi_members >&2
fi
hadoop dfs -mkdir -p sengi_members

echo "Grunt:"
pig <grunt.txt

echo "Hive:"
hive -S <hive.txt

stop-all.sh >&2
